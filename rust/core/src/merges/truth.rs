//! The class and the weight of every item of a sweep.

use crate::batch::{ALONE, EncodedLabels};
use crate::count::{Counted, count};
use crate::keys::{Numbers, Weights};
use crate::math::ExactSum;
use crate::table::{Sizes, Table, Treatment, sizes_apart};
use crate::{Error, Result, Runner, memory};

/// The items. One that is not scored has no weight.
pub struct Truth {
    pub(super) classes: Vec<u32>,
    pub(super) weights: Vec<f64>,
    /// The size of each class.
    pub(super) sizes: Vec<f64>,
    /// The items that are noise.
    pub(super) noise: f64,
    pub(super) total: f64,
    pub(super) fractional: bool,
}

impl Truth {
    /// Applies the treatments of the labels.
    pub fn new(labeling: &EncodedLabels, weights: Option<Weights>, runner: Runner) -> Result<Self> {
        let mut classes = labeling.to_codes(runner)?;
        let (mut weights, fractional) = match weights {
            Some(weights) => weights.read_all(classes.len(), runner)?,
            None => (memory::collect(classes.iter().map(|_| 1.0))?, false),
        };
        let (mut sizes, mut noise): (Vec<f64>, _) = (memory::zeroed(labeling.len())?, 0.0);
        for (step, (class, weight)) in classes.iter_mut().zip(&mut weights).enumerate() {
            runner.check_at(step)?;
            match labeling.treatment((*class).into()) {
                Treatment::Keep => sizes[*class as usize] += *weight,
                Treatment::Drop => *weight = 0.0,
                Treatment::Singletons if weight.fract() != 0.0 => {
                    return Err(Error::FractionalSingleton);
                }
                Treatment::Singletons => (*class, noise) = (ALONE, noise + *weight),
            }
        }
        let total = ExactSum::of(sizes.iter().copied().chain([noise]));
        if total == 0.0 && !classes.is_empty() {
            return Err(Error::NoItems);
        }
        Ok(Self { classes, weights, sizes, noise, total, fractional })
    }

    /// Whether any weight is not whole.
    pub fn is_fractional(&self) -> bool {
        self.fractional
    }

    /// The sizes of the classes, with the noise taken apart.
    pub(super) fn class_sizes(&self) -> Result<Sizes> {
        sizes_apart(self.sizes.iter().map(|&size| (size, false)).chain([(self.noise, true)]))
    }

    /// The table of the classes against these clusters.
    pub(super) fn table(&self, clusters: Vec<u32>, runner: Runner) -> Result<Table> {
        let weights = Some(Weights::Plain(&self.weights));
        let Counted { table, keys } =
            count(&Numbers(&self.classes[..]), &Numbers(clusters), weights, runner)?;
        let rows = memory::collect(keys[0].iter().map(|&class| class == ALONE.into()))?;
        table.with_singletons([rows, memory::zeroed(keys[1].len())?], runner)
    }
}
