//! Matches the objects of two masks by their intersection over union.

use crate::math::{ExactSum, cross, ratio};
use crate::stats::matching::{Link, heaviest};
use crate::table::{Side, Table};
use crate::{Error, Result, Runner, memory};

/// What the scores of a data set are made of, added up over its tables.
pub struct Objects {
    /// Each threshold, with its matches, their total IoU, and the predictions that are excused
    /// since they are unmatched and lie mostly in void.
    thresholds: Vec<(f64, [f64; 3])>,
    /// The true objects and the predicted ones.
    counts: [f64; 2],
    /// The two sums of the aggregated Jaccard index.
    jaccard: [f64; 2],
    /// The IoU of each true object with a prediction that covers most of it.
    covered: f64,
}

/// The objects of both sides at one threshold, their matches, and the total IoU of those.
#[derive(Clone, Copy)]
struct Found {
    truths: f64,
    preds: f64,
    matches: f64,
    total: f64,
}

/// The best prediction for a true object.
#[derive(Clone, Copy)]
struct Best {
    shared: f64,
    union: f64,
    col: u32,
}

impl Objects {
    /// No image yet.
    pub fn new(thresholds: &[f64]) -> Result<Self> {
        let thresholds = memory::collect(thresholds.iter().map(|&least| (least, [0.0; 3])))?;
        Ok(Self { thresholds, counts: [0.0; 2], jaccard: [0.0; 2], covered: 0.0 })
    }

    /// Adds a table without singletons, given which of its lines are background and which rows
    /// are void. Ties in the aggregated Jaccard index go to the earlier column.
    pub fn add(
        &mut self,
        table: &Table,
        background: [&[bool]; 2],
        void: &[bool],
        runner: Runner,
    ) -> Result<()> {
        let sizes = Side::BOTH.map(|side| table.sums(side));
        if (0..2).any(|side| background[side].len() != sizes[side].len())
            || void.len() != sizes[0].len()
        {
            return Err(Error::MalformedTable("there is not one mark for each row and column"));
        }
        let no_objects = memory::collect(background[0].iter().zip(void).map(|(a, b)| a | b))?;
        let background = [&no_objects[..], background[1]];
        let mut hidden: Vec<f64> = memory::zeroed(sizes[1].len())?;
        for ([row, col], count) in table.cells(runner)?.iter() {
            hidden[col as usize] += if void[row as usize] { count } else { 0.0 };
        }
        let is_hidden = |col: usize| !background[1][col] && 2.0 * hidden[col] > sizes[1][col];
        let mostly_hidden = (0..hidden.len()).filter(|&col| is_hidden(col)).count();
        let least = self.thresholds.iter().fold(f64::INFINITY, |least, each| least.min(each.0));
        let mut links = memory::with_capacity(table.cells(runner)?.counts.len())?;
        let mut bests = memory::collect(sizes[0].iter().map(|&union| Best {
            shared: 0.0,
            union,
            col: u32::MAX,
        }))?;
        let mut covered = ExactSum::default();
        table.for_each_entry(runner, |cell| {
            let ([row, col], shared) = (cell.lines, cell.count);
            if background[0][row as usize] || background[1][col as usize] {
                return;
            }
            let union =
                (cell.sizes[0] - shared + (cell.sizes[1] - hidden[col as usize])).max(shared);
            if shared / union >= least {
                links.push((cell.lines, shared / union));
            }
            if 2.0 * shared > cell.sizes[0] {
                covered.add(shared / union);
            }
            let best = &mut bests[row as usize];
            if (cross(shared, best.union, best.shared, union), shared, best.col)
                > (0.0, best.shared, col)
            {
                *best = Best { shared, union, col };
            }
        })?;
        for (threshold, sums) in &mut self.thresholds {
            runner.check()?;
            let matched = match_above(&links, *threshold, sizes.map(<[_]>::len), runner)?;
            let found = matched.iter().filter(|link| is_hidden(link.0[1] as usize)).count();
            sums[0] += matched.len() as f64;
            sums[1] += ExactSum::of(matched.iter().map(|link| link.1));
            sums[2] += (mostly_hidden - found) as f64;
        }
        let mut is_counted = memory::collect(background[1].iter().copied())?;
        for (best, _) in bests.iter().zip(background[0]).filter(|each| !each.1) {
            self.jaccard = [self.jaccard[0] + best.shared, self.jaccard[1] + best.union];
            if let Some(is_counted) = is_counted.get_mut(best.col as usize) {
                *is_counted = true;
            }
        }
        self.jaccard[1] += ExactSum::of(
            sizes[1].iter().zip(is_counted).filter(|each| !each.1).map(|each| *each.0),
        );
        for (count, marks) in self.counts.iter_mut().zip(background) {
            *count += marks.iter().filter(|&&marked| !marked).count() as f64;
        }
        self.covered += covered.value();
        Ok(())
    }

    /// Each score under its name, with a value for each threshold.
    pub fn detections(&self) -> [(&'static str, Vec<f64>); 10] {
        let [truths, preds] = self.counts;
        let column = |score: &dyn Fn(Found) -> f64| {
            let found = self.thresholds.iter().map(|&(_, [matches, total, excused])| Found {
                truths,
                preds: preds - excused,
                matches,
                total,
            });
            found.map(score).collect()
        };
        let share = |parts: fn(Found) -> [f64; 2]| {
            column(&|found| share_unless_empty(parts(found), [found.truths, found.preds]))
        };
        [
            ("tp", column(&|x| x.matches)),
            ("fp", column(&|x| x.preds - x.matches)),
            ("fn", column(&|x| x.truths - x.matches)),
            ("precision", share(|x| [x.matches, x.preds])),
            ("recall", share(|x| [x.matches, x.truths])),
            ("f1", share(|x| [2.0 * x.matches, x.truths + x.preds])),
            ("average_precision", share(|x| [x.matches, x.truths + x.preds - x.matches])),
            ("mean_matched_iou", share(|x| [x.total, x.matches])),
            ("mean_true_iou", share(|x| [x.total, x.truths])),
            ("panoptic_quality", share(|x| [2.0 * x.total, x.truths + x.preds])),
        ]
    }

    /// The aggregated Jaccard index.
    pub fn aggregated_jaccard(&self) -> f64 {
        share_unless_empty(self.jaccard, self.counts)
    }

    /// The SEG measure.
    pub fn seg(&self) -> f64 {
        share_unless_empty([self.covered, self.counts[0]], self.counts)
    }
}

/// Two masks without objects agree.
fn share_unless_empty([part, whole]: [f64; 2], objects: [f64; 2]) -> f64 {
    if objects == [0.0; 2] { 1.0 } else { ratio(part, whole) }
}

/// The most matches whose IoU reaches a threshold, with the largest total IoU of so many.
fn match_above(
    links: &[Link],
    threshold: f64,
    lines: [usize; 2],
    runner: Runner,
) -> Result<Vec<Link>> {
    let mut passing = memory::with_capacity(links.len())?;
    passing.extend(links.iter().filter(|link| link.1 >= threshold));
    if threshold > 0.5 {
        // No object can share more than half with two others.
        return Ok(passing);
    }
    // One more match outweighs any total of IoUs.
    let bonus = passing.len().min(lines[0]).min(lines[1]) as f64;
    let weighted = memory::collect(passing.iter().map(|&(ends, iou)| (ends, bonus + iou)))?;
    let matched = heaviest(&weighted, lines, runner)?.links;
    memory::collect(matched.iter().map(|&link| passing[link as usize]))
}
