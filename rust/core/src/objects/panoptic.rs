//! Panoptic quality by class (Kirillov and others, 2019), added up image by image.

use super::Overlaps;
use crate::math::{ExactSum, ratio};
use crate::{Error, Result, Runner, memory};

#[derive(Default)]
struct Class {
    matches: f64,
    /// The objects without a match: true ones, and predicted ones.
    unmatched: [f64; 2],
    total_iou: ExactSum,
}

/// What each class has gathered so far.
#[derive(Default)]
pub struct Panoptic(Vec<Class>);

impl Panoptic {
    /// Adds an image, given the number of the class of each line, and which rows are crowds.
    pub fn add(
        &mut self,
        image: &Overlaps,
        classes: [&[u32]; 2],
        is_crowd: &[bool],
        runner: Runner,
    ) -> Result<()> {
        let lens = image.is_object.each_ref().map(Vec::len);
        if classes.map(<[_]>::len) != lens || is_crowd.len() != lens[0] {
            return Err(Error::MalformedTable("there is not one class for each row and column"));
        }
        let len = classes.iter().copied().flatten().max().map_or(0, |&last| last as usize + 1);
        self.0.try_reserve(len.saturating_sub(self.0.len()))?;
        self.0.resize_with(len.max(self.0.len()), Class::default);
        let mut is_settled = [memory::collect(is_crowd.iter().copied())?, memory::zeroed(lens[1])?];
        let mut excusing = memory::collect(image.hidden.iter().copied())?;
        for (step, each) in image.all.iter().enumerate() {
            runner.check_at(step)?;
            let [row, col] = each.lines.map(|line| line as usize);
            if classes[0][row] != classes[1][col] {
                continue;
            } else if is_crowd[row] {
                excusing[col] += each.shared;
            } else if 2.0 * each.shared > each.union {
                let class = &mut self.0[classes[0][row] as usize];
                class.matches += 1.0;
                class.total_iou.add(each.iou());
                (is_settled[0][row], is_settled[1][col]) = (true, true);
            }
        }
        for side in 0..2 {
            let is_excused = |line: usize| side == 1 && 2.0 * excusing[line] > image.size(1, line);
            for line in image.objects(side).filter(|&x| !is_settled[side][x] && !is_excused(x)) {
                self.0[classes[side][line] as usize].unmatched[side] += 1.0;
            }
        }
        Ok(())
    }

    /// Each score under its name, with a value for each class.
    pub fn scores(&self) -> [(&'static str, Vec<f64>); 6] {
        let column = |score: fn(&Class) -> f64| self.0.iter().map(score).collect();
        fn all(class: &Class) -> f64 {
            class.matches + (class.unmatched[0] + class.unmatched[1]) / 2.0
        }
        [
            ("tp", column(|x| x.matches)),
            ("fp", column(|x| x.unmatched[1])),
            ("fn", column(|x| x.unmatched[0])),
            ("sq", column(|x| ratio(x.total_iou.value(), x.matches))),
            ("rq", column(|x| ratio(x.matches, all(x)))),
            ("pq", column(|x| ratio(x.total_iou.value(), all(x)))),
        ]
    }
}
