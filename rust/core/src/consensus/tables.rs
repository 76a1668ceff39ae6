//! The tables of the consensus against all runs, as they change.

use std::cmp::Reverse;

use bytemuck::Zeroable;
use hashbrown::HashMap;

use super::runs::{ALONE, Runs, UNSEEN};
use crate::exec::sorted;
use crate::{Error, Result, Runner, memory};

/// In place of a cluster: a new one.
pub(super) const NEW: u32 = u32::MAX;
/// The cells that a line has room for at first.
const FIRST_ROOM: u32 = 4;
/// A new cell that would shift more than this many waits for the next [`Tables::tidy`].
const MOST_SHIFTED: usize = 256;

/// The items that a line shares with a cluster of the consensus. It may have fallen to zero.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Cell {
    pub cluster: u32,
    pub count: u32,
}

impl Cell {
    /// That of one cluster, if it is among these.
    #[inline]
    pub fn find(cells: &[Self], cluster: u32) -> &[Self] {
        cells.binary_search_by_key(&cluster, |cell| cell.cluster).map_or(&[], |at| &cells[at..=at])
    }
}

/// Where the cells of a line lie.
#[derive(Clone, Copy)]
struct Span {
    start: u32,
    len: u32,
    room: u32,
}

/// Some items of one cluster, as the runs see them.
#[derive(Default)]
pub(super) struct Group {
    pub items: u32,
    /// A run, one of its lines, and the items that are in that.
    pub shares: Vec<(u32, u32, u32)>,
    /// The items that each run labels.
    pub seen: Vec<u32>,
    /// Whether it is a unit that no run leaves out or alone.
    pub is_in_one_line_of_each_run: bool,
    /// For each line, one more than its position among the shares. Zero between uses.
    positions: Vec<u32>,
}

impl Group {
    /// Makes this some items of one unit.
    #[inline]
    pub fn set_unit(&mut self, lines: &[u32], items: u32) {
        self.items = items;
        self.seen.clear();
        self.seen.extend(lines.iter().map(|&line| if line == UNSEEN { 0 } else { items }));
        self.shares.clear();
        self.shares.extend(lines.iter().enumerate().map(|(run, &line)| (run as u32, line, items)));
        self.is_in_one_line_of_each_run =
            lines.iter().fold(0, |last, &line| line.max(last)) < ALONE;
        if !self.is_in_one_line_of_each_run {
            self.shares.retain(|share| share.1 < ALONE);
        }
    }

    /// Makes this some units, each with its number of items.
    pub fn set_units(
        &mut self,
        runs: &Runs,
        units: impl Iterator<Item = (u32, u32)>,
        runner: Runner,
    ) -> Result<()> {
        if self.positions.is_empty() {
            self.positions = memory::zeroed(runs.line_sizes.len())?;
        }
        (self.items, self.is_in_one_line_of_each_run) = (0, false);
        self.shares.clear();
        self.seen.clear();
        self.seen.resize(runs.runs.len(), 0);
        for (step, (unit, items)) in units.enumerate() {
            runner.check_at(64 * step + 63)?;
            self.items += items;
            self.shares.try_reserve(self.seen.len())?;
            for ((run, &line), seen) in (0..).zip(runs.lines_of(unit)).zip(&mut self.seen) {
                *seen += if line == UNSEEN { 0 } else { items };
                let Some(position) = self.positions.get_mut(line as usize) else { continue };
                if *position == 0 {
                    self.shares.push((run, line, 0));
                    *position = self.shares.len() as u32;
                }
                self.shares[*position as usize - 1].2 += items;
            }
        }
        self.shares.iter().for_each(|share| self.positions[share.1 as usize] = 0);
        Ok(())
    }
}

/// The cells of each line are in the order of their clusters.
pub(super) struct Tables<'a> {
    pub runs: &'a Runs,
    spans: Vec<Span>,
    cells: Vec<Cell>,
    /// The counts of cells that are not yet in their lines, by line and cluster.
    waiting: HashMap<[u32; 2], u32>,
    /// The items of each cluster.
    pub sizes: Vec<u32>,
    /// For each cluster, its items that each run with gaps labels.
    seen: Vec<u32>,
    gapped: usize,
    /// For each run, the pairs that are together in both, and those of its items in the consensus.
    pub pairs: Vec<[f64; 2]>,
}

impl<'a> Tables<'a> {
    /// Without any cluster.
    pub fn new(runs: &'a Runs) -> Result<Self> {
        let mut end = 0;
        let spans = memory::collect(runs.line_sizes.iter().map(|&size| {
            let room = size.min(FIRST_ROOM);
            end += room;
            Span { start: end - room, len: 0, room }
        }))?;
        let gapped = runs.runs.iter().filter(|run| run.gapped.is_some()).count();
        Ok(Self {
            runs,
            spans,
            cells: memory::zeroed(end as usize)?,
            waiting: HashMap::new(),
            sizes: Vec::new(),
            seen: Vec::new(),
            gapped,
            pairs: memory::zeroed(runs.runs.len())?,
        })
    }

    /// It lacks the new cells since the last [`Self::tidy`].
    #[inline]
    pub fn cells(&self, line: u32) -> &[Cell] {
        let span = self.spans[line as usize];
        &self.cells[span.start as usize..][..span.len as usize]
    }

    pub fn has_lines_past(&self, cells: usize) -> bool {
        self.spans.iter().any(|span| span.len as usize > cells)
    }

    /// The items that a line shares with a cluster, which may be new.
    #[inline]
    pub fn count(&self, line: u32, cluster: u32) -> u32 {
        match Cell::find(self.cells(line), cluster) {
            [cell] => cell.count,
            _ if self.waiting.is_empty() => 0,
            _ => self.waiting.get(&[line, cluster]).copied().unwrap_or(0),
        }
    }

    /// The items of a cluster, which may be new.
    #[inline]
    pub fn size(&self, cluster: u32) -> u32 {
        self.sizes.get(cluster as usize).copied().unwrap_or(0)
    }

    /// Those of them that a run labels.
    #[inline]
    pub fn seen(&self, run: usize, cluster: u32) -> u32 {
        match self.runs.runs[run].gapped {
            Some(gap) if cluster != NEW => self.seen[cluster as usize * self.gapped + gap],
            _ => self.size(cluster),
        }
    }

    /// Makes an empty cluster.
    pub fn open(&mut self) -> Result<u32> {
        self.seen.try_reserve(self.gapped)?;
        self.seen.resize(self.seen.len() + self.gapped, 0);
        memory::push(&mut self.sizes, 0)?;
        Ok(self.sizes.len() as u32 - 1)
    }

    /// Puts a group into a cluster or, if `sign` is -1, takes it out.
    pub fn add(&mut self, group: &Group, cluster: u32, sign: i32) -> Result<()> {
        // The count after the change, and how many pairs that makes or breaks.
        let changed = |count: &mut u32, items: u32| {
            let before = f64::from(*count);
            *count = if sign > 0 { *count + items } else { *count - items };
            (f64::from(*count) - before) * (f64::from(*count) + before - 1.0) / 2.0
        };
        for &(run, line, items) in &group.shares {
            let pairs = changed(self.count_mut(line, cluster)?, items);
            self.pairs[run as usize][0] += pairs;
        }
        let in_all = changed(&mut self.sizes[cluster as usize], group.items);
        for ((run, pairs), &items) in self.runs.runs.iter().zip(&mut self.pairs).zip(&group.seen) {
            pairs[1] += match run.gapped {
                Some(gap) => changed(&mut self.seen[cluster as usize * self.gapped + gap], items),
                None => in_all,
            };
        }
        Ok(())
    }

    /// The count of a cell, which is made if need be.
    #[inline]
    fn count_mut(&mut self, line: u32, cluster: u32) -> Result<&mut u32> {
        let (cells, start) = (self.cells(line), self.spans[line as usize].start as usize);
        let place = match cells.binary_search_by_key(&cluster, |cell| cell.cluster) {
            Ok(place) => return Ok(&mut self.cells[start + place].count),
            Err(place) => place,
        };
        // Lines only grow, so a cell that waits keeps coming this way.
        if cells.len() - place > MOST_SHIFTED {
            self.waiting.try_reserve(1)?;
            return Ok(self.waiting.entry([line, cluster]).or_default());
        }
        let cells = &mut self.lengthen(line, 1)?[place..];
        cells.copy_within(..cells.len() - 1, 1);
        cells[0] = Cell { cluster, count: 0 };
        Ok(&mut cells[0].count)
    }

    /// The cells of a line, with this many more at its end.
    fn lengthen(&mut self, line: u32, more: u32) -> Result<&mut [Cell]> {
        let span = &mut self.spans[line as usize];
        if span.len + more > span.room {
            let (start, room) = (self.cells.len(), 2 * (span.len + more) as usize);
            u32::try_from(start + room).map_err(|_| Error::TooManyItems)?;
            self.cells.try_reserve(room)?;
            self.cells.extend_from_within(span.start as usize..(span.start + span.len) as usize);
            self.cells.resize(start + room, Cell::zeroed());
            (span.start, span.room) = (start as u32, room as u32);
        }
        span.len += more;
        Ok(&mut self.cells[span.start as usize..][..span.len as usize])
    }

    /// Puts the cells that wait into their lines.
    pub fn tidy(&mut self, runner: Runner) -> Result<()> {
        let waiting = memory::collect(std::mem::take(&mut self.waiting).into_iter())?;
        let key =
            |&([line, cluster], _): &([u32; 2], u32)| u64::from(line) << 32 | u64::from(cluster);
        let waiting = sorted(waiting.len(), |at| Ok(waiting[at]), key, runner)?;
        for own in waiting.chunk_by(|a, b| a.0[0] == b.0[0]) {
            runner.check()?;
            let cells = self.lengthen(own[0].0[0], own.len() as u32)?;
            let mut end = cells.len() - own.len();
            for (before, &([_, cluster], count)) in own.iter().enumerate().rev() {
                let place = cells[..end].partition_point(|cell| cell.cluster < cluster);
                cells.copy_within(place..end, place + before + 1);
                (cells[place + before], end) = (Cell { cluster, count }, place);
            }
        }
        Ok(())
    }

    /// Numbers the clusters by falling size, drops what is empty, and returns each one's new number.
    pub fn renumber(&mut self, runner: Runner) -> Result<Vec<u32>> {
        self.tidy(runner)?;
        let mut order = memory::collect(0..self.sizes.len() as u32)?;
        order.sort_unstable_by_key(|&cluster| (Reverse(self.size(cluster)), cluster));
        order.truncate(order.partition_point(|&cluster| self.size(cluster) > 0));
        let mut names = memory::zeroed(self.sizes.len())?;
        order.iter().zip(0..).for_each(|(&cluster, name)| names[cluster as usize] = name);
        let mut seen = memory::with_capacity(order.len() * self.gapped)?;
        for &cluster in &order {
            seen.extend_from_slice(&self.seen[cluster as usize * self.gapped..][..self.gapped]);
        }
        (self.sizes, self.seen) = (memory::collect(order.iter().map(|&x| self.size(x)))?, seen);
        for (step, span) in self.spans.iter_mut().enumerate() {
            runner.check_at(step)?;
            let (cells, mut len) = (&mut self.cells[span.start as usize..][..span.len as usize], 0);
            for at in 0..cells.len() {
                let Cell { cluster, count } = cells[at];
                cells[len] = Cell { cluster: names[cluster as usize], count };
                len += usize::from(count > 0);
            }
            cells[..len].sort_unstable_by_key(|cell| cell.cluster);
            span.len = len as u32;
        }
        Ok(names)
    }
}
