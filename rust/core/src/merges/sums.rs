//! Keeps the running statistics of a table as its cells and clusters join.

use super::Truth;
use super::clusters::Column;
use crate::batch::ALONE;
use crate::math::{Precise, Remembered, ln_binomial};
use crate::stats::Needs;
use crate::stats::chance::SmoothTerms;
use crate::stats::description::model_cost;
use crate::stats::running::{Logs, Part, Running};
use crate::{Result, Runner, memory};

/// The running sums, and what it takes to keep them.
pub(super) struct Sums<'a> {
    truth: &'a Truth,
    needs: Needs,
    pub running: Running,
    logs: Logs,
    costs: Remembered<f64>,
    terms: Option<SmoothTerms>,
    /// The largest cell of each class, if that is needed.
    most: Vec<f64>,
}

impl<'a> Sums<'a> {
    /// The sums of the classes and of the noise, with no other cell and no cluster yet.
    pub fn new(truth: &'a Truth, needs: Needs, runner: Runner) -> Result<Self> {
        let (mut running, mut logs) = (Running::new(needs, truth.fractional), Logs::new()?);
        let classes = truth.class_sizes()?;
        running.set_total(truth.total, &mut logs);
        classes
            .iter()
            .for_each(|blocks| running.add(Part::Rows, blocks.size, blocks.copies, &mut logs));
        running.add(Part::Cells, 1.0, truth.noise, &mut logs);
        (running.majority[0], running.bcubed[0]) = (truth.noise.into(), truth.noise.into());
        if needs.has(Needs::MODEL_COST) {
            running.model_cost[0] =
                model_cost(&classes, running.blocks(Part::Rows), runner)?.into();
        }
        let terms = needs
            .has(Needs::CHANCE)
            .then(|| SmoothTerms::new(&classes, truth.total))
            .transpose()?;
        let most = memory::zeroed(if needs.has(Needs::MAJORITY) { truth.sizes.len() } else { 0 })?;
        Ok(Self { truth, needs, running, logs, costs: Remembered::new(10)?, terms, most })
    }

    /// Adds items of one weight, each as a cluster.
    pub fn add_items(&mut self, size: f64, classes: &[u32]) {
        let mut cells = 0.0;
        for &class in classes.iter().filter(|&&class| class != ALONE) {
            self.grow_row(class, size, size * size);
            cells += 1.0;
        }
        self.running.add(Part::Cells, size, cells, &mut self.logs);
        self.add_columns(Column { size, most: size, squares: size * size }, cells);
        self.add_columns(Column { size, most: 1.0, squares: size }, classes.len() as f64 - cells);
    }

    pub fn join_cells(&mut self, class: u32, n: f64, m: f64) {
        for (size, copies) in [(n, -1.0), (m, -1.0), (n + m, 1.0)] {
            self.running.add(Part::Cells, size, copies, &mut self.logs);
        }
        self.grow_row(class, n + m, 2.0 * n * m);
    }

    /// A class has a new cell, and the sum of the squares of its cells has risen.
    fn grow_row(&mut self, class: u32, cell: f64, squares: f64) {
        if let Some(most) = self.most.get_mut(class as usize).filter(|most| cell > **most) {
            self.running.majority[0] += Precise::plus(cell, -std::mem::replace(most, cell));
        }
        if self.needs.has(Needs::BCUBED) {
            self.running.bcubed[0] += (squares / self.truth.sizes[class as usize]).into();
        }
    }

    pub fn add_columns(&mut self, column: Column, copies: f64) {
        let (running, size) = (&mut self.running, column.size);
        if size == 0.0 {
            return;
        }
        running.add(Part::Cols, size, copies, &mut self.logs);
        if self.needs.has(Needs::MAJORITY) {
            running.majority[1] += Precise::times(column.most, copies);
        }
        if self.needs.has(Needs::BCUBED) {
            running.bcubed[1] += Precise::times(column.squares / size, copies);
        }
        if self.needs.has(Needs::MODEL_COST) {
            let others = running.blocks(Part::Rows) - 1.0;
            running.model_cost[1] +=
                Precise::times(self.costs.get(size, |size| ln_binomial(size, others)), copies);
        }
        if let Some(terms) = self.terms.as_mut().filter(|_| size > 1.0) {
            running.shared_terms += Precise::times(terms.of(size), copies);
        }
    }
}
