//! The scores that give each group its best counterpart on the other side.

use std::cmp::Reverse;

use super::{Covers, MOST_STEPS};
use crate::exec::ranges;
use crate::exec::simd::prefetch;
use crate::math::{ExactSum, Precise, ratio};
use crate::{Error, Result, Runner, memory};

const GROUPS_PER_TASK: usize = 16;
/// A membership costs about as much as counting this many items.
const STEPS_PER_MEMBERSHIP: usize = 16;

/// A group's greatest mutual information with a group that may explain it, and its best F-measure.
type Best = [f64; 2];

/// `h(k) = (k/N) ln(N/k)`, for the sizes that two groups can make.
struct Terms {
    items: f64,
    /// `h(k)` and `h(N - k)`.
    table: Vec<[f64; 2]>,
}

impl Terms {
    fn new(items: u64, largest_union: u64) -> Result<Self> {
        let total = items as f64;
        let h = |k: f64| if k == 0.0 { 0.0 } else { k / total * ((total - k) / k).ln_1p() };
        let sizes = 0..largest_union.min(items) as usize + 1;
        Ok(Self {
            items: total,
            table: memory::collect(sizes.map(|k| [h(k as f64), h(total - k as f64)]))?,
        })
    }

    fn entropy(&self, size: u32) -> f64 {
        self.table[size as usize][0] + self.table[size as usize][1]
    }

    /// The mutual information of two groups, or 0 if they agree no more than they differ.
    #[inline]
    fn gain(&self, both: u32, [x, y]: [u32; 2]) -> f64 {
        let union = x - both + y;
        let agree = self.table[both as usize][0] + self.table[union as usize][1];
        let differ = self.table[(x - both) as usize][0] + self.table[(y - both) as usize][0];
        let is_close = (agree - differ).abs() <= 1e-13 * differ;
        let passes = if is_close { self.passes_exactly(both, [x, y]) } else { agree > differ };
        if passes { (self.entropy(x) + self.entropy(y)) - (agree + differ) } else { 0.0 }
    }

    /// Exact ties occur, and fail.
    #[cold]
    fn passes_exactly(&self, both: u32, [x, y]: [u32; 2]) -> bool {
        let ln_total = Precise::from(self.items).ln();
        let h =
            |k: f64| if k == 0.0 { Precise::ZERO } else { (ln_total - Precise::from(k).ln()) * k };
        let [both, x, y] = [both, x, y].map(f64::from);
        (h(both) + h(self.items - (x - both + y)) - h(x - both) - h(y - both)).value()
            > 1e-26 * self.items
    }
}

/// One thread's working space.
struct Search {
    /// The items that the current true group shares with each predicted one.
    shared: Vec<u32>,
    met: Vec<u32>,
    bests: Vec<Best>,
}

/// Refuses covers in which too many true and predicted groups meet, as when all share one item.
pub(super) fn check_steps(covers: &Covers) -> Result<()> {
    /// Comparing two groups costs about as much as this many meetings.
    const STEPS_PER_PAIR: f64 = 16.0;
    let [truth, pred] = &covers.sides;
    let memberships = truth.groups_of.iter().zip(pred.groups_of.iter());
    let meetings: f64 = memberships.map(|(own, other)| (own.len() * other.len()) as f64).sum();
    let steps = meetings + STEPS_PER_PAIR * meetings.min((truth.len() * pred.len()) as f64);
    if steps > MOST_STEPS {
        return Err(Error::TooEntangled("the NMIs and best-match F", steps));
    }
    Ok(())
}

/// Both overlapping NMIs, and best-match F.
pub(super) fn scores(covers: &Covers, runner: Runner) -> Result<[f64; 3]> {
    let [truth, pred] = &covers.sides;
    let sizes = [truth.sizes()?, pred.sizes()?];
    let terms = Terms::new(
        covers.items,
        sizes.iter().map(|sizes| u64::from(*sizes.iter().max().unwrap_or(&0))).sum(),
    )?;
    let mut largest_first = memory::collect(0..pred.len() as u32)?;
    largest_first.sort_unstable_by_key(|&group| Reverse(sizes[1][group as usize]));
    let mut true_bests: Vec<Best> = memory::zeroed(truth.len())?;
    let searches = runner.for_steps(STEPS_PER_MEMBERSHIP * truth.members.len()).fold(
        ranges(0..truth.len(), GROUPS_PER_TASK).zip(true_bests.chunks_mut(GROUPS_PER_TASK)),
        || {
            Ok(Search {
                shared: memory::zeroed(pred.len())?,
                met: memory::zeroed(pred.len() + 1)?,
                bests: memory::zeroed(pred.len())?,
            })
        },
        |Search { shared, met, bests }, (groups, own_bests)| {
            for (group, own) in groups.zip(own_bests) {
                let (members, mut len) = (truth.group(group), 0);
                members.iter().for_each(|&item| prefetch(&pred.groups_of[item as usize], 0));
                for (step, &item) in members.iter().enumerate() {
                    runner.check_at(step)?;
                    for &other in &pred.groups_of[item as usize] {
                        met[len] = other;
                        len += usize::from(shared[other as usize] == 0);
                        shared[other as usize] += 1;
                    }
                }
                let mut compare = |other: u32, both: u32| {
                    let pair = [members.len() as u32, sizes[1][other as usize]];
                    let found = [
                        terms.gain(both, pair),
                        2.0 * f64::from(both) / f64::from(pair[0] + pair[1]),
                    ];
                    raise(own, found);
                    raise(&mut bests[other as usize], found);
                };
                // Disjoint groups can pass only if they hold more than half of the items.
                let is_large = |&&other: &&u32| {
                    2 * (members.len() as u64 + u64::from(sizes[1][other as usize])) > covers.items
                };
                largest_first
                    .iter()
                    .take_while(is_large)
                    .filter(|&&other| shared[other as usize] == 0)
                    .for_each(|&other| compare(other, 0));
                met[..len]
                    .iter()
                    .for_each(|&other| compare(other, std::mem::take(&mut shared[other as usize])));
            }
            Ok(())
        },
    )?;
    let mut pred_bests: Vec<Best> = memory::zeroed(pred.len())?;
    for search in searches {
        pred_bests.iter_mut().zip(search.bests).for_each(|(best, found)| raise(best, found));
    }
    let [first, second] =
        [summary(&true_bests, &sizes[0], &terms), summary(&pred_bests, &sizes[1], &terms)];
    let nmi = ratio((first.gain + second.gain) / 2.0, first.entropy.max(second.entropy));
    Ok([nmi, (first.mean_share + second.mean_share) / 2.0, (first.mean_f + second.mean_f) / 2.0]
        .map(|score| score.min(1.0)))
}

/// Takes the larger of each part. Nothing is NaN, which spares the care of `f64::max`.
#[inline]
fn raise(best: &mut Best, found: Best) {
    *best = [0, 1].map(|part| if found[part] > best[part] { found[part] } else { best[part] });
}

struct Summary {
    gain: f64,
    entropy: f64,
    mean_share: f64,
    mean_f: f64,
}

fn summary(bests: &[Best], sizes: &[u32], terms: &Terms) -> Summary {
    // A group of all items has no entropy, and explains nothing.
    let informative = || {
        bests
            .iter()
            .zip(sizes)
            .map(|(best, &size)| (best[0], terms.entropy(size)))
            .filter(|each| each.1 > 0.0)
    };
    Summary {
        gain: ExactSum::of(informative().map(|each| each.0)),
        entropy: ExactSum::of(informative().map(|each| each.1)),
        mean_share: ratio(
            ExactSum::of(informative().map(|each| each.0 / each.1)),
            informative().count() as f64,
        ),
        mean_f: ratio(ExactSum::of(bests.iter().map(|best| best[1])), bests.len() as f64),
    }
}
