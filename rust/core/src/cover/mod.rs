//! Scores two covers: sets of groups that may overlap.

mod groups;
mod partners;
mod signatures;
mod subsets;

use crate::count::encode_keys;
use crate::exec::Buckets;
use crate::keys::{Extent, Key, Numbers};
use crate::{Error, Result, Runner, memory};

const OF_GROUPS: [&str; 3] = ["overlapping_nmi", "overlapping_nmi_lfk", "best_match_f"];
const OF_PAIRS: [&str; 4] = ["omega", "bcubed_precision", "bcubed_recall", "bcubed_f"];

/// The names of the scores, in the order in which they are reported.
pub const COVER_MEASURES: [&str; 7] =
    [OF_GROUPS[0], OF_GROUPS[1], OF_PAIRS[0], OF_GROUPS[2], OF_PAIRS[1], OF_PAIRS[2], OF_PAIRS[3]];

/// Some minutes of work.
const MOST_STEPS: f64 = 1e11;

/// Ids serve as they are while their range is at most this many times the memberships.
const SPAN_PER_MEMBERSHIP: usize = 4;

/// The groups of one side. None is empty, and none holds an item twice.
struct Cover {
    /// The members of all groups, end to end.
    members: Vec<u32>,
    ends: Vec<usize>,
    /// The groups of each item, in order.
    groups_of: Buckets<u32>,
}

impl Cover {
    fn new(mut members: Vec<u32>, sizes: &[u64], items: usize, runner: Runner) -> Result<Self> {
        if sizes.iter().try_fold(0u64, |sum, &size| sum.checked_add(size))
            != Some(members.len() as u64)
        {
            return Err(Error::MalformedInput("the sizes do not fit the members"));
        }
        let (mut ends, mut groups) =
            (memory::with_capacity(sizes.len())?, memory::with_capacity(members.len())?);
        // A bit for each item, small enough to stay in cache, marks those of the current group.
        let mut met: Vec<u64> = memory::zeroed(items.div_ceil(64))?;
        let (mut read, mut kept) = (0, 0);
        for (group, &size) in sizes.iter().filter(|&&size| size > 0).enumerate() {
            runner.check_at(64 * group + 63)?;
            let first = kept;
            for index in read..read + size as usize {
                let item = members[index];
                let (word, bit) = (&mut met[item as usize / 64], 1 << (item % 64));
                members[kept] = item;
                kept += usize::from(*word & bit == 0);
                *word |= bit;
            }
            members[first..kept].iter().for_each(|&item| met[item as usize / 64] = 0);
            read += size as usize;
            groups.resize(kept, group as u32);
            ends.push(kept);
        }
        members.truncate(kept);
        let groups_of =
            Buckets::new(items, members.iter().copied().zip(groups.iter().copied()), runner)?;
        Ok(Self { members, ends, groups_of })
    }

    fn len(&self) -> usize {
        self.ends.len()
    }

    fn group(&self, group: usize) -> &[u32] {
        &self.members[group.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[group]]
    }

    fn sizes(&self) -> Result<Vec<u32>> {
        memory::collect((0..self.len()).map(|group| self.group(group).len() as u32))
    }

    /// The groups in one order, whatever order they and their members came in.
    fn in_order(&self, runner: Runner) -> Result<Vec<Vec<u32>>> {
        let mut groups = runner.for_steps(16 * self.members.len()).map(0..self.len(), |group| {
            let mut members = memory::collect(self.group(group).iter().copied())?;
            members.sort_unstable();
            Ok(members)
        })?;
        groups.sort_unstable();
        Ok(groups)
    }
}

/// A true and a predicted cover of the same items.
pub struct Covers {
    sides: [Cover; 2],
    /// All items, those in no group included.
    items: u64,
    is_identical: bool,
}

impl Covers {
    /// From the ids of the members of each side's groups, end to end, and the size of each group.
    pub fn new(
        ids: [&[Key]; 2],
        sizes: [&[u64]; 2],
        items: Option<u64>,
        runner: Runner,
    ) -> Result<Self> {
        let ([truth, pred], span) = numbered(ids, runner)?;
        let runner = runner.for_steps(8 * (truth.len() + pred.len()));
        let sides = runner.both([(truth, sizes[0]), (pred, sizes[1])], |(members, sizes)| {
            Cover::new(members, sizes, span, runner)
        })?;
        let memberships = sides[0].groups_of.iter().zip(sides[1].groups_of.iter());
        let seen = memberships.filter(|(truth, pred)| !(truth.is_empty() & pred.is_empty())).count()
            as u64;
        if let Some(given) = items.filter(|&given| given < seen) {
            return Err(Error::TooFewItems { given, seen });
        }
        let is_identical = (sides[0].len(), sides[0].members.len())
            == (sides[1].len(), sides[1].members.len())
            && sides[0].in_order(runner)? == sides[1].in_order(runner)?;
        Ok(Self { sides, items: items.unwrap_or(seen), is_identical })
    }

    /// The scores that have these names, which are among [`COVER_MEASURES`].
    pub fn scores(&self, names: &[&str], runner: Runner) -> Result<Vec<f64>> {
        let is_wanted =
            |kind: &[&str]| !self.is_identical && kind.iter().any(|x| names.contains(x));
        if is_wanted(&OF_GROUPS) {
            groups::check_steps(self)?;
        }
        let by_pairs =
            if is_wanted(&OF_PAIRS) { partners::scores(self, runner)? } else { [1.0; 4] };
        let by_groups =
            if is_wanted(&OF_GROUPS) { groups::scores(self, runner)? } else { [1.0; 3] };
        let named = || OF_PAIRS.iter().zip(by_pairs).chain(OF_GROUPS.iter().zip(by_groups));
        let score = |name| named().find(|each| each.0 == name).map_or(f64::NAN, |each| each.1);
        Ok(names.iter().map(score).collect())
    }
}

/// The ids of both sides as small numbers, and a bound on those.
fn numbered(ids: [&[Key]; 2], runner: Runner) -> Result<([Vec<u32>; 2], usize)> {
    let memberships = ids[0].len() + ids[1].len();
    if memberships >= u32::MAX as usize / SPAN_PER_MEMBERSHIP {
        return Err(Error::TooManyItems);
    }
    let extent = Extent::of(&Numbers(ids[0]), runner)?.union(Extent::of(&Numbers(ids[1]), runner)?);
    if extent.span() <= SPAN_PER_MEMBERSHIP * memberships {
        // Bounded once more, since another thread may write to the ids.
        let last = extent.span().saturating_sub(1) as u32;
        let offsets = |ids: &[Key]| {
            memory::collect(ids.iter().map(|id| (id.wrapping_sub(extent.min) as u32).min(last)))
        };
        return Ok((runner.for_steps(memberships).both(ids, offsets)?, extent.span()));
    }
    let mut all = memory::with_capacity(memberships)?;
    ids.iter().for_each(|ids| all.extend_from_slice(ids));
    let interned = encode_keys(&all, runner)?;
    let (truth, pred) = interned.ids.split_at(ids[0].len());
    Ok((
        [memory::collect(truth.iter().copied())?, memory::collect(pred.iter().copied())?],
        interned.keys.len(),
    ))
}
