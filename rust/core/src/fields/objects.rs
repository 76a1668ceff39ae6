//! Matches the objects of two masks by their intersection over union.

use crate::math::{ExactSum, cross, ratio};
use crate::stats::matching::{Link, heaviest};
use crate::table::{Side, Table};
use crate::{Error, Result, Runner, memory};

/// What the scores of a data set are made of, added up over its tables.
pub struct Objects {
    /// Each threshold, with its number of matches and their total IoU.
    thresholds: Vec<(f64, [f64; 2])>,
    /// The true objects and the predicted ones.
    counts: [f64; 2],
    /// The two sums of the aggregated Jaccard index.
    jaccard: [f64; 2],
    /// The IoU of each true object with a prediction that covers most of it.
    covered: f64,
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
        let thresholds = memory::collect(thresholds.iter().map(|&least| (least, [0.0; 2])))?;
        Ok(Self { thresholds, counts: [0.0; 2], jaccard: [0.0; 2], covered: 0.0 })
    }

    /// Adds a table without singletons, given which of its lines are background. Ties in the
    /// aggregated Jaccard index go to the earlier column.
    pub fn add(&mut self, table: &Table, background: [&[bool]; 2], runner: Runner) -> Result<()> {
        let sizes = Side::BOTH.map(|side| table.sums(side));
        if (0..2).any(|side| background[side].len() != sizes[side].len()) {
            return Err(Error::MalformedTable("there is not one mark for each row and column"));
        }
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
            let union = (cell.sizes[0] - shared + cell.sizes[1]).max(shared);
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
            let (matches, total) = match_above(&links, *threshold, sizes.map(<[_]>::len), runner)?;
            *sums = [sums[0] + matches, sums[1] + total];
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

    /// For each threshold: true positives, false positives, false negatives, precision, recall,
    /// F1, average precision, mean matched IoU, mean true IoU and panoptic quality.
    pub fn detections(&self) -> impl ExactSizeIterator<Item = [f64; 10]> {
        let [truths, preds] = self.counts;
        self.thresholds.iter().map(move |&(_, [matches, total])| {
            [
                matches,
                preds - matches,
                truths - matches,
                self.share(matches, preds),
                self.share(matches, truths),
                self.share(2.0 * matches, truths + preds),
                self.share(matches, truths + preds - matches),
                self.share(total, matches),
                self.share(total, truths),
                self.share(2.0 * total, truths + preds),
            ]
        })
    }

    /// The aggregated Jaccard index.
    pub fn aggregated_jaccard(&self) -> f64 {
        self.share(self.jaccard[0], self.jaccard[1])
    }

    /// The SEG measure.
    pub fn seg(&self) -> f64 {
        self.share(self.covered, self.counts[0])
    }

    /// Two empty masks agree.
    fn share(&self, part: f64, whole: f64) -> f64 {
        if self.counts == [0.0; 2] { 1.0 } else { ratio(part, whole) }
    }
}

/// The most matches whose IoU reaches a threshold, and the largest total IoU of so many.
fn match_above(
    links: &[Link],
    threshold: f64,
    lines: [usize; 2],
    runner: Runner,
) -> Result<(f64, f64)> {
    let passing = || links.iter().filter(|link| link.1 >= threshold);
    let count = passing().count();
    if threshold > 0.5 {
        // No object can share more than half with two others.
        return Ok((count as f64, ExactSum::of(passing().map(|link| link.1))));
    }
    let (mut weighted, mut ious) = (memory::with_capacity(count)?, memory::with_capacity(count)?);
    // One more match outweighs any total of IoUs.
    let bonus = count.min(lines[0]).min(lines[1]) as f64;
    for &(ends, iou) in passing() {
        weighted.push((ends, bonus + iou));
        ious.push(iou);
    }
    let matched = heaviest(&weighted, lines, runner)?.links;
    Ok((matched.len() as f64, ExactSum::of(matched.iter().map(|&link| ious[link as usize]))))
}
