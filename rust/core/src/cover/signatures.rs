//! Items by their signature: the groups that they are in, on both sides.

use hashbrown::HashMap;

use super::{Covers, MOST_STEPS};
use crate::exec::Buckets;
use crate::{Error, Result, Runner, memory};

/// A signature of more groups has too many subsets to count by them.
pub(super) const MOST_GROUPS: usize = 16;
/// A subset costs about as much as meeting this many partners.
const STEPS_PER_SUBSET: usize = 4;

/// The distinct signatures. The predicted groups are numbered after the true ones.
pub(super) struct Signatures {
    /// The groups of each, in order.
    pub groups: Buckets<u32>,
    /// The items that have each.
    pub items: Vec<u64>,
    /// The signatures that hold each group.
    pub holders: Buckets<u32>,
    /// Whether each meets its partners one by one, since that is cheaper than by its subsets.
    pub is_direct: Vec<bool>,
    pub true_groups: u32,
    pub steps: usize,
}

impl Signatures {
    pub fn of(covers: &Covers, runner: Runner) -> Result<Self> {
        let [truth, pred] = &covers.sides;
        let (mut known, mut distinct, mut items) = (HashMap::new(), Vec::new(), Vec::new());
        for (step, signature) in truth.groups_of.iter().zip(pred.groups_of.iter()).enumerate() {
            runner.check_at(step)?;
            known.try_reserve(1)?;
            let index = *known.entry(signature).or_insert(distinct.len());
            if index == distinct.len() {
                memory::push(&mut distinct, signature)?;
                memory::push(&mut items, 0)?;
            }
            items[index] += 1;
        }
        drop(known);
        let true_groups = truth.len() as u32;
        let entries = (0..).zip(&distinct).flat_map(|(signature, (own, others))| {
            own.iter()
                .copied()
                .chain(others.iter().map(move |group| group + true_groups))
                .map(move |group| (signature, group))
        });
        let groups = Buckets::new(distinct.len(), entries.clone(), runner)?;
        let holders: Buckets<u32> = Buckets::new(
            truth.len() + pred.len(),
            entries.map(|(signature, group)| (group, signature)),
            runner,
        )?;
        let mut steps = 0;
        let is_direct = memory::collect(groups.iter().map(|groups| {
            let direct: usize = groups.iter().map(|&group| holders[group as usize].len()).sum();
            let by_subsets = if groups.len() <= MOST_GROUPS {
                STEPS_PER_SUBSET << groups.len()
            } else {
                usize::MAX
            };
            steps += direct.min(by_subsets);
            direct < by_subsets
        }))?;
        if steps as f64 > MOST_STEPS {
            return Err(Error::TooEntangled("omega and B-cubed", steps as f64));
        }
        Ok(Self { groups, items, holders, is_direct, true_groups, steps })
    }

    pub fn most_groups(&self) -> usize {
        self.groups.iter().map(<[_]>::len).max().unwrap_or(0)
    }

    /// The side of a group.
    #[inline]
    pub fn side(&self, group: u32) -> usize {
        usize::from(group >= self.true_groups)
    }

    /// How many true and predicted groups a signature has.
    pub fn sizes(&self, signature: usize) -> [usize; 2] {
        let groups = &self.groups[signature];
        let own = groups.partition_point(|&group| group < self.true_groups);
        [own, groups.len() - own]
    }
}
