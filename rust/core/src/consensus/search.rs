//! The search from one start.
//!
//! A pass first judges its moves in parallel, against tables that stand still. It then makes them
//! in order, each only if it still gains. So no result depends on the threads.

use super::judge::{Brief, Judge, QUICK_CELLS, Scratch, Verdict, WIDEST_MARGIN};
use super::loss::Loss;
use super::runs::{ALONE, Runs};
use super::smallest::Smallest;
use super::tables::{Group, NEW, Tables};
use super::watch::Watch;
use super::{Limits, Objective};
use crate::exec::{Buckets, ranges};
use crate::{Result, Runner, memory};

/// The labels that one task judges.
const LABELS_PER_TASK: usize = 1 << 14;
/// Judging a label costs about as much as counting this many items.
const STEPS_PER_LABEL: usize = 8;
/// The labels that may be read to try splits by different runs, before the search gives up on them.
const LABELS_OF_ALL_SPLITS: usize = 1 << 24;
/// A cluster is small, and cheap to merge, if it has at most one piece in this many.
const PIECES_PER_SMALL: usize = 128;
/// Splits that gain less than this a run are made, but count as a failure.
const WORTHY_SPLIT: f64 = 1e-5;

/// The clusters to begin with.
#[derive(Clone, Copy)]
pub(super) enum Start {
    /// Those of a run. What it does not label is alone.
    Run(usize),
    Together,
    Apart,
}

/// Some items of a unit. A unit comes apart only if one of its items is better off elsewhere.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub unit: u32,
    pub items: u32,
    pub cluster: u32,
}

/// A partition that no move of one item and no merge improves.
pub(super) struct Found {
    pub loss: f64,
    pieces: Vec<Piece>,
}

impl Found {
    pub fn clusters_of_items(mut self, runs: &Runs) -> Result<Vec<Option<u32>>> {
        // Each piece that came off a unit is one item.
        let mut strays = self.pieces.split_off(runs.units());
        strays.sort_by_key(|piece| piece.unit);
        memory::collect(runs.unit_of.iter().map(|&unit| {
            let piece = self.pieces.get_mut(unit as usize)?;
            if piece.items > 0 {
                piece.items -= 1;
                return Some(piece.cluster);
            }
            let stray =
                strays.partition_point(|x| x.unit < unit || (x.unit == unit && x.items == 0));
            strays[stray].items = 0;
            Some(strays[stray].cluster)
        }))
    }
}

pub(super) struct Search<'a> {
    pub tables: Tables<'a>,
    pub loss: Loss,
    pub pieces: Vec<Piece>,
    pub group: Group,
    pub sums: Vec<f64>,
    /// What every move must keep to.
    pub limits: Limits,
    /// Empty unless limits are set.
    smallest: Smallest,
    /// Whether the smallest clusters of long lines may be overlooked, as they are until the end.
    is_quick: bool,
    pub runner: Runner<'a>,
}

impl<'a> Search<'a> {
    pub fn new(
        runs: &'a Runs,
        objective: Objective,
        start: Start,
        runner: Runner<'a>,
    ) -> Result<Self> {
        let (mut tables, mut group) = (Tables::new(runs)?, Group::default());
        let mut cluster_of = memory::collect((0..runs.line_sizes.len() + 1).map(|_| NEW))?;
        let mut pieces = memory::with_capacity(runs.units())?;
        for (unit, &items) in (0..).zip(&runs.weights) {
            runner.check_at(64 * unit as usize + 63)?;
            let line = match start {
                Start::Run(run) => runs.lines_of(unit)[run],
                Start::Together => 0,
                Start::Apart => ALONE,
            };
            let cluster = match cluster_of.get_mut(line as usize) {
                Some(known) if *known == NEW => {
                    *known = tables.open()?;
                    *known
                }
                Some(known) => *known,
                None => tables.open()?,
            };
            group.set_unit(runs.lines_of(unit), items);
            tables.add(&group, cluster, 1)?;
            pieces.push(Piece { unit, items, cluster });
        }
        Ok(Self {
            tables,
            loss: Loss::new(objective, runs)?,
            pieces,
            group,
            sums: Vec::new(),
            limits: Limits::NONE,
            smallest: Smallest::default(),
            is_quick: true,
            runner,
        })
    }

    /// Splits are tried by the runs in this order. `report` takes a guess of the share that is done.
    pub fn improve(&mut self, ranked: &[usize], report: impl Fn(f64)) -> Result<()> {
        self.is_quick = true;
        let patience =
            (LABELS_OF_ALL_SPLITS / self.tables.runs.labels().max(1)).clamp(1, ranked.len());
        let (mut splitters, mut failures) = (ranked.iter().cycle(), 0);
        for round in 1.. {
            let mut moves = self.settle()?;
            // Merges of large clusters are dear to judge, and rare after the first round.
            if round == 1 || moves == 0 {
                moves += self.move_groups(None, usize::MAX)?;
            }
            report(1.0 - 0.6f64.powi(round));
            // Splits cost as much as a pass each, so they wait until the rest has slowed down.
            let is_slow = 100 * moves < self.pieces.len().max(100);
            while is_slow && failures < patience {
                let before = self.loss.of(&self.tables);
                moves += self.move_groups(splitters.next().copied(), usize::MAX)?;
                if self.loss.of(&self.tables)
                    < before - WORTHY_SPLIT * self.tables.pairs.len() as f64
                {
                    failures /= 2;
                    break;
                }
                failures += 1;
            }
            if moves == 0 && self.move_single_items()? == 0 {
                if !self.is_quick || !self.tables.has_lines_past(QUICK_CELLS) {
                    break;
                }
                self.is_quick = false;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Found {
        Found { loss: self.loss.of(&self.tables), pieces: self.pieces }
    }

    fn judge(&self, is_quick: bool, margin: f64, pieces: usize) -> Result<Judge<'_>> {
        let brief = Brief { limits: self.limits, is_quick, margin, pieces };
        Judge::new(&self.loss, &self.tables, brief, self.runner.level())
    }

    /// The pieces of each cluster.
    pub fn members(&self) -> Result<Buckets<u32>> {
        let homes = self.pieces.iter().zip(0..).map(|(piece, index)| (piece.cluster, index));
        Buckets::new(self.tables.sizes.len(), homes, self.runner)
    }

    /// Makes `self.group` these pieces.
    pub fn gather(&mut self, part: &[u32]) -> Result<()> {
        let own = part.iter().map(|&piece| self.pieces[piece as usize]);
        self.group.set_units(self.tables.runs, own.map(|x| (x.unit, x.items)), self.runner)
    }

    /// Moves `self.group`, and returns where it went.
    pub fn make_move(&mut self, from: u32, to: u32) -> Result<u32> {
        let to = if to == NEW { self.tables.open()? } else { to };
        self.tables.add(&self.group, from, -1)?;
        self.tables.add(&self.group, to, 1)?;
        self.note_sizes([from, to])?;
        Ok(to)
    }

    fn note_sizes(&mut self, clusters: impl IntoIterator<Item = u32>) -> Result<()> {
        for cluster in clusters.into_iter().take_while(|_| self.limits.are_set()) {
            if self.limits.counts(self.tables.size(cluster)) {
                self.smallest.note(cluster, self.tables.size(cluster))?;
            }
        }
        Ok(())
    }

    /// The place that was chosen for `self.group`, or the smallest cluster if that is now better.
    pub fn second_thought(&mut self, from: u32, chosen: u32) -> u32 {
        let Some(smallest) = self.smallest.other_than(from, &self.tables) else { return chosen };
        let mut gain = |to| self.loss.gain(&self.tables, &self.group, [from, to], &mut self.sums);
        if smallest != chosen && gain(smallest) > gain(chosen) { smallest } else { chosen }
    }

    pub fn renumber(&mut self) -> Result<()> {
        let names = self.tables.renumber(self.runner)?;
        self.pieces.iter_mut().for_each(|piece| piece.cluster = names[piece.cluster as usize]);
        self.smallest = Smallest::default();
        self.note_sizes(0..self.tables.sizes.len() as u32)
    }

    /// Moves any piece that gains, and then those that wavered and small clusters, until none moves.
    fn settle(&mut self) -> Result<usize> {
        self.renumber()?;
        let (mut due, mut moves) = (memory::collect(0..self.pieces.len() as u32)?, 0);
        let (mut watch, mut margin) = (Watch::default(), WIDEST_MARGIN);
        loop {
            let (were_all_due, before) = (watch.is_empty(), moves);
            let verdicts = self.judge_pieces(&due, u32::MAX, margin)?;
            // The tables change less with each pass, so fewer pieces need watching.
            margin = (margin * 0.7).max(WIDEST_MARGIN / 10.0);
            for &(piece, verdict) in &verdicts {
                watch.add(piece, self.pieces[piece as usize].cluster, verdict)?;
            }
            moves += self.move_pieces(&verdicts, &mut watch)?;
            due = if moves > before { watch.take_due()? } else { watch.take_all()? };
            if moves == before && were_all_due {
                if moves > 0 {
                    moves += self.move_groups(None, self.pieces.len() / PIECES_PER_SMALL)?;
                }
                if moves == before {
                    return Ok(moves);
                }
            }
        }
    }

    /// Makes those of the wanted moves that still gain, and returns their number.
    fn move_pieces(&mut self, verdicts: &[(u32, Verdict)], watch: &mut Watch) -> Result<usize> {
        // Pieces that want to be alone may rather join the first few that have left.
        let (most_clusters, mut moves) = (2 * self.tables.sizes.len() + 16, 0);
        for (step, &(piece, verdict)) in verdicts.iter().enumerate() {
            self.runner.check_at(64 * step + 63)?;
            let Verdict::Move(to) = verdict else { continue };
            if to == NEW && self.tables.sizes.len() >= most_clusters {
                continue;
            }
            let Piece { unit, items, cluster } = self.pieces[piece as usize];
            self.group.set_unit(self.tables.runs.lines_of(unit), items);
            if let Some(to) = self.try_move(cluster, to)? {
                (self.pieces[piece as usize].cluster, moves) = (to, moves + 1);
                watch.note_move(items, [cluster, to])?;
            }
        }
        self.tables.tidy(self.runner)?;
        Ok(moves)
    }

    /// Those of some pieces that waver or want to move, with at most so many items of each.
    fn judge_pieces(
        &self,
        watched: &[u32],
        most_items: u32,
        margin: f64,
    ) -> Result<Vec<(u32, Verdict)>> {
        let (runs, judge) = (self.tables.runs, self.judge(self.is_quick, margin, watched.len())?);
        let width = runs.runs.len();
        let parts = self.runner.for_steps(STEPS_PER_LABEL * width * watched.len()).map_with(
            watched.chunks(LABELS_PER_TASK.div_ceil(width)),
            || Ok((Group::default(), Scratch::new(&self.tables)?)),
            |(group, scratch), some| {
                let mut verdicts = Vec::new();
                for &piece in some {
                    let Piece { unit, items, cluster } = self.pieces[piece as usize];
                    group.set_unit(runs.lines_of(unit), items.min(most_items));
                    let verdict = judge.best_move(group, cluster, scratch);
                    if verdict != Verdict::Stay {
                        memory::push(&mut verdicts, (piece, verdict))?;
                    }
                }
                Ok(verdicts)
            },
        )?;
        memory::joined(parts)
    }

    /// Moves `self.group` if that gains, and returns where it went.
    fn try_move(&mut self, from: u32, chosen: u32) -> Result<Option<u32>> {
        let other = self.second_thought(from, chosen);
        let allows =
            |to| self.limits.allow(self.group.items, [from, to].map(|x| self.tables.size(x)));
        let to = if allows(other) { other } else { chosen };
        let is_good =
            allows(to) && self.loss.is_gain(&self.tables, &self.group, [from, to], &mut self.sums);
        is_good.then(|| self.make_move(from, to)).transpose()
    }

    /// Moves whole clusters, which merges them; or the parts that one run cuts them into.
    fn move_groups(&mut self, run: Option<usize>, most_pieces: usize) -> Result<usize> {
        let (runs, pieces, runner) = (self.tables.runs, &self.pieces, self.runner);
        // No promise is made of splits.
        let (members, judge) =
            (self.members()?, self.judge(self.is_quick || run.is_some(), 0.0, 0)?);
        let per_task = (LABELS_PER_TASK * members.len() / runs.labels().max(1)).max(1);
        let wishes = runner.for_steps(runs.labels()).map_with(
            ranges(0..members.len(), per_task),
            || Ok((Group::default(), Scratch::new(&self.tables)?, Vec::new())),
            |(group, scratch, sorted), clusters| {
                let mut wishes = Vec::new();
                for from in clusters.filter(|&from| members[from].len() <= most_pieces) {
                    let line = |piece: u32| {
                        run.map_or(0, |run| runs.lines_of(pieces[piece as usize].unit)[run])
                    };
                    sorted.clear();
                    sorted.try_reserve(members[from].len())?;
                    sorted.extend(members[from].iter().map(|&piece| (line(piece), piece)));
                    sorted.sort_unstable();
                    for part in sorted.chunk_by(|a, b| a.0 == b.0) {
                        if part.len() < 2 || (run.is_some() && part.len() == sorted.len()) {
                            continue;
                        }
                        let own = part.iter().map(|&(_, piece)| pieces[piece as usize]);
                        group.set_units(
                            runs,
                            own.map(|piece| (piece.unit, piece.items)),
                            runner,
                        )?;
                        if let Verdict::Move(to) = judge.best_move(group, from as u32, scratch) {
                            let part = memory::collect(part.iter().map(|each| each.1))?;
                            memory::push(&mut wishes, (part, [from as u32, to]))?;
                        }
                    }
                }
                Ok(wishes)
            },
        )?;
        let mut moves = 0;
        for (part, [from, to]) in memory::joined(wishes)? {
            self.gather(&part)?;
            if let Some(to) = self.try_move(from, to)? {
                part.iter().for_each(|&piece| self.pieces[piece as usize].cluster = to);
                moves += 1;
            }
        }
        self.tables.tidy(self.runner)?;
        Ok(moves)
    }

    /// Takes one item off each piece of several, where that gains.
    fn move_single_items(&mut self) -> Result<usize> {
        let mut large = memory::collect(0..self.pieces.len() as u32)?;
        large.retain(|&piece| self.pieces[piece as usize].items > 1);
        let before = self.pieces.len();
        for (piece, verdict) in self.judge_pieces(&large, 1, 0.0)? {
            let (Verdict::Move(to), Piece { unit, cluster, .. }) =
                (verdict, self.pieces[piece as usize])
            else {
                continue;
            };
            self.group.set_unit(self.tables.runs.lines_of(unit), 1);
            while self.pieces[piece as usize].items > 1
                && let Some(cluster) = self.try_move(cluster, to)?
            {
                self.runner.check_at(self.pieces.len())?;
                self.pieces[piece as usize].items -= 1;
                memory::push(&mut self.pieces, Piece { unit, items: 1, cluster })?;
            }
        }
        self.tables.tidy(self.runner)?;
        Ok(self.pieces.len() - before)
    }
}
