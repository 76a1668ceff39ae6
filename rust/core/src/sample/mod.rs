//! Estimates of the scores on all records, from a truth that covers only some whole entities.

mod estimates;

pub use estimates::{SAMPLE_MEASURES, estimates};

use crate::batch::{ABSENT, ALONE};
use crate::keys::Weights;
use crate::stats::Interval;
use crate::{Error, Result, Runner, memory};

/// How the entities were drawn.
#[derive(Clone, Copy)]
pub enum Design<'a> {
    /// Each with the same small chance.
    Uniform,
    /// By drawing this many records, with replacement.
    Draws(f64),
    /// With these chances, one for each entry.
    Chances(&'a [f64]),
}

/// All the records, as entries that each stand for a whole number of records that are alike.
pub struct Sample {
    pub(crate) entities: Vec<u32>,
    pub(crate) records: Vec<f64>,
    /// What the records of each entry count for: one over their chance, or zero if unsampled.
    pub(crate) weights: Vec<f64>,
    /// The records of each entity.
    pub(crate) sizes: Vec<f64>,
    total: f64,
    /// The weight of an entity that was not seen, unless that follows from its size.
    usual_weight: f64,
    draws: Option<f64>,
    /// Whether a weight says how much of the population was seen.
    has_chances: bool,
}

impl Sample {
    /// From the entity of each entry, and perhaps its number of records.
    pub fn new(
        mut entities: Vec<u32>,
        records: Option<Weights>,
        design: Design,
        runner: Runner,
    ) -> Result<Self> {
        let (records, fractional) = match records {
            Some(records) => records.read_all(entities.len(), runner)?,
            None => (memory::collect(entities.iter().map(|_| 1.0))?, false),
        };
        if fractional {
            return Err(Error::NeedsWholeWeights);
        } else if let Design::Chances(chances) = design
            && chances.len() != entities.len()
        {
            return Err(Error::LengthMismatch(entities.len(), chances.len()));
        }
        let named = entities.iter().filter(|&&entity| entity < ABSENT);
        let mut sizes: Vec<f64> = memory::zeroed(named.max().map_or(0, |&last| last as usize + 1))?;
        for (entity, &records) in entities.iter_mut().zip(&records) {
            *entity = if records == 0.0 { ABSENT } else { *entity };
            sizes.get_mut(*entity as usize).into_iter().for_each(|size| *size += records);
        }
        let mut sample = Self {
            total: records.iter().sum(),
            weights: memory::zeroed(entities.len())?,
            usual_weight: 1.0,
            draws: if let Design::Draws(draws) = design { Some(draws) } else { None },
            has_chances: !matches!(design, Design::Uniform),
            entities,
            records,
            sizes,
        };
        sample.weigh(design, runner)?;
        Ok(sample)
    }

    fn weigh(&mut self, design: Design, runner: Runner) -> Result<()> {
        let mut of_entity: Vec<f64> = memory::zeroed(self.sizes.len())?;
        let (mut units, mut all_weights) = (0.0, 0.0);
        for (entry, &entity) in self.entities.iter().enumerate().filter(|x| *x.1 != ABSENT) {
            runner.check_at(entry)?;
            let known = of_entity.get(entity as usize).copied().filter(|&weight| weight > 0.0);
            let weight = match design {
                Design::Chances(all) if all[entry] > 0.0 && all[entry] <= 1.0 => 1.0 / all[entry],
                Design::Chances(all) => return Err(Error::BadChance(all[entry])),
                _ => known.unwrap_or_else(|| self.weight_of_size(self.size_of(entity))),
            };
            if let Some(known) = known.filter(|&known| (known - weight).abs() > 1e-9 * known) {
                return Err(Error::UnequalChances(1.0 / known, 1.0 / weight));
            }
            self.weights[entry] = known.unwrap_or(weight);
            if known.is_none() {
                let copies = if entity == ALONE { self.records[entry] } else { 1.0 };
                (units, all_weights) = (units + copies, all_weights + copies * weight);
                of_entity.get_mut(entity as usize).into_iter().for_each(|each| *each = weight);
            }
        }
        if units < Interval::LEAST_UNITS {
            return Err(Error::TooFewEntities(units as u64));
        } else if let Some(draws) = self.draws.filter(|&draws| draws < units) {
            return Err(Error::TooFewDraws { draws: draws as u64, entities: units as u64 });
        }
        self.usual_weight = all_weights / units;
        Ok(())
    }

    pub(crate) fn size_of(&self, entity: u32) -> f64 {
        self.sizes.get(entity as usize).copied().unwrap_or(1.0)
    }

    fn weight_of_size(&self, size: f64) -> f64 {
        let missed = |draws: f64| draws * (-(size / self.total).min(1.0)).ln_1p();
        self.draws.map_or(self.usual_weight, |draws| -1.0 / missed(draws).exp_m1())
    }
}
