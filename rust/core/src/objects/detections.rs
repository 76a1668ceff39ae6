//! The scores of a data set of masks, added up image by image.

use super::Overlaps;
use super::overlaps::Overlap;
use crate::math::{ExactSum, cross, ratio};
use crate::{Result, Runner, memory};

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

impl Objects {
    /// No image yet.
    pub fn new(thresholds: &[f64]) -> Result<Self> {
        let thresholds = memory::collect(thresholds.iter().map(|&least| (least, [0.0; 3])))?;
        Ok(Self { thresholds, counts: [0.0; 2], jaccard: [0.0; 2], covered: 0.0 })
    }

    /// Adds an image. Ties in the aggregated Jaccard index go to the earlier column.
    pub fn add(&mut self, image: &Overlaps, runner: Runner) -> Result<()> {
        let mostly_hidden = image.objects(1).filter(|&col| image.is_hidden(col)).count();
        for (threshold, sums) in &mut self.thresholds {
            runner.check()?;
            let matched = image.matches(*threshold, runner)?;
            let found = matched.iter().filter(|link| image.is_hidden(link.0[1] as usize)).count();
            sums[0] += matched.len() as f64;
            sums[1] += ExactSum::of(matched.iter().map(|link| link.1));
            sums[2] += (mostly_hidden - found) as f64;
        }
        let unmet = |row| Overlap { lines: [0, u32::MAX], shared: 0.0, union: image.size(0, row) };
        let mut bests = memory::collect((0..image.is_object[0].len()).map(unmet))?;
        for &each in &image.all {
            let best = &mut bests[each.lines[0] as usize];
            let gain = cross(each.shared, best.union, best.shared, each.union);
            if (gain, each.shared, best.lines[1]) > (0.0, best.shared, each.lines[1]) {
                *best = each;
            }
        }
        let mut is_used: Vec<bool> = memory::zeroed(image.is_object[1].len())?;
        for best in image.objects(0).map(|row| bests[row]) {
            self.jaccard = [self.jaccard[0] + best.shared, self.jaccard[1] + best.union];
            is_used.get_mut(best.lines[1] as usize).into_iter().for_each(|each| *each = true);
        }
        let unused = image.objects(1).filter(|&col| !is_used[col]);
        self.jaccard[1] += ExactSum::of(unused.map(|col| image.visible(1, col)));
        (0..2).for_each(|side| self.counts[side] += image.objects(side).count() as f64);
        let covering =
            image.all.iter().filter(|x| 2.0 * x.shared > image.size(0, x.lines[0] as usize));
        self.covered += ExactSum::of(covering.map(|each| each.iou()));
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
