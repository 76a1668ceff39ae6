//! What became of each object: a match, or which kind of error.

use super::Overlaps;
use crate::{Result, Runner, memory};

/// The outcomes of a true object, and of a predicted one. In turn: it has a match; two or more
/// objects lie in it; it lies in an object in which another lies too; none of these.
pub const OUTCOMES: [[&str; 4]; 2] =
    [["matched", "split", "merged", "missed"], ["matched", "merger", "fragment", "false"]];

/// The objects of one side that count, in the order of their lines.
#[derive(Default)]
pub struct Outcomes {
    /// Its row or column.
    pub line: Vec<u32>,
    /// A position in [`OUTCOMES`].
    pub outcome: Vec<u8>,
    /// Its match, or else the first object of best IoU, or else -1.
    pub partner: Vec<i64>,
    /// With its partner.
    pub iou: Vec<f64>,
}

#[derive(Clone, Copy, Default)]
struct Object {
    partner: Option<u32>,
    iou: f64,
    is_matched: bool,
    /// The object that holds more than half of it.
    host: Option<u32>,
    guests: u32,
}

/// Those of the true objects, and of the predicted ones.
pub fn outcomes(image: &Overlaps, threshold: f64, runner: Runner) -> Result<[Outcomes; 2]> {
    let [rows, cols] =
        image.is_object.each_ref().map(|x| memory::collect(x.iter().map(|_| Object::default())));
    let mut objects = [rows?, cols?];
    for (step, each) in image.all.iter().enumerate() {
        runner.check_at(step)?;
        for side in 0..2 {
            let (line, other) = (each.lines[side] as usize, each.lines[1 - side]);
            let own = &mut objects[side][line];
            if (each.iou(), own.partner) > (own.iou, Some(other)) {
                (own.iou, own.partner) = (each.iou(), Some(other));
            }
            if 2.0 * each.shared > image.visible(side, line) {
                own.host = Some(other);
                objects[1 - side][other as usize].guests += 1;
            }
        }
    }
    for (lines, iou) in image.matches(threshold, runner)? {
        for side in 0..2 {
            let own = &mut objects[side][lines[side] as usize];
            (own.partner, own.iou, own.is_matched) = (Some(lines[1 - side]), iou, true);
        }
    }
    let mut found: [Outcomes; 2] = Default::default();
    for (side, found) in found.iter_mut().enumerate() {
        for line in image.objects(side) {
            let own = objects[side][line];
            if side == 1 && !own.is_matched && image.is_hidden(line) {
                continue;
            }
            let has_company =
                own.host.is_some_and(|host| objects[1 - side][host as usize].guests > 1);
            let tests = [own.is_matched, own.guests > 1, has_company];
            memory::push(&mut found.line, line as u32)?;
            memory::push(
                &mut found.outcome,
                tests.iter().take_while(|&&holds| !holds).count() as u8,
            )?;
            memory::push(&mut found.partner, own.partner.map_or(-1, i64::from))?;
            memory::push(&mut found.iou, own.iou)?;
        }
    }
    Ok(found)
}
