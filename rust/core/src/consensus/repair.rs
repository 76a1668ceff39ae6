//! Brings a partition within the limits, by the moves that lose least.
//!
//! Each round makes a share of the moves that are still needed, so there are few rounds.

use super::Limits;
use super::judge::{Brief, Judge, Scratch};
use super::search::{Piece, Search};
use super::tables::{Group, NEW};
use crate::{Result, memory};

/// A round makes one in so many of the moves that are needed.
const MOVES_PER_MADE: usize = 4;
/// The labels that a round may read to choose its splits, or its fillings.
const LABELS_OF_A_ROUND: usize = 1 << 22;

impl Search<'_> {
    /// A cluster that is too small is filled up if `keeps_small` and if there is room for it.
    /// Otherwise it goes, and where clusters are then too few, a split takes its place.
    pub(super) fn repair(
        &mut self,
        limits: Limits,
        ranked: &[usize],
        keeps_small: bool,
    ) -> Result<()> {
        self.limits = limits;
        let mut wanted = limits.clusters.map(|clusters| clusters as usize);
        if keeps_small && wanted.is_none() {
            let ((count, small), items) = (self.census()?, self.tables.sizes.iter().sum::<u32>());
            let room = (items / limits.least()) as usize;
            wanted = Some((count - small + small.div_ceil(2)).max(2).min(room)).filter(|&x| x > 0);
        }
        loop {
            let (count, small) = self.census()?;
            let excess = wanted.map_or(0, |wanted| count.saturating_sub(wanted));
            let doomed = if keeps_small && wanted.is_some() { small.min(excess) } else { small };
            let quota = if doomed > 0 { doomed } else { excess };
            if quota == 0 || !self.remove_clusters(quota.div_ceil(MOVES_PER_MADE), doomed > 0)? {
                break;
            }
        }
        loop {
            let count = self.census()?.0;
            let lacking = wanted.map_or(0, |wanted| wanted.saturating_sub(count));
            if lacking == 0 || !self.split_clusters(lacking.div_ceil(MOVES_PER_MADE), ranked)? {
                self.fill_clusters(lacking)?;
                return self.renumber();
            }
        }
    }

    /// The number of clusters, and of those that are too small.
    fn census(&mut self) -> Result<(usize, usize)> {
        self.renumber()?;
        let (sizes, limits) = (&self.tables.sizes, self.limits);
        let count = sizes.partition_point(|&size| limits.counts(size));
        Ok((count, sizes.iter().filter(|&&size| limits.is_too_small(size)).count()))
    }

    /// Merges or dissolves up to so many, and returns whether it could any.
    fn remove_clusters(&mut self, quota: usize, only_small: bool) -> Result<bool> {
        let (members, limits, mut ways) = (self.members()?, self.limits, Vec::new());
        let brief = Brief { limits, is_quick: true, margin: 0.0, pieces: 0 };
        let judge = Judge::new(&self.loss, &self.tables, brief, self.runner.level())?;
        let (mut scratch, mut group) = (Scratch::new(&self.tables)?, Group::default());
        for (from, part) in (0..).zip(members.iter()) {
            self.runner.check_at(64 * from as usize + 63)?;
            let size = self.tables.size(from);
            if !limits.counts(size) || (only_small && !limits.is_too_small(size)) {
                continue;
            }
            let own = part.iter().map(|&piece| self.pieces[piece as usize]);
            group.set_units(self.tables.runs, own.map(|x| (x.unit, x.items)), self.runner)?;
            let apart = limits
                .has_lone_items
                .then(|| (self.loss.gain_of_dissolving(&self.tables, &group), NEW));
            let choices = judge.best_merge(&group, from, &mut scratch).into_iter().chain(apart);
            if let Some((gain, to)) = choices.max_by(|a, b| a.0.total_cmp(&b.0)) {
                memory::push(&mut ways, (gain, from, to))?;
            }
        }
        ways.sort_by(|a, b| b.0.total_cmp(&a.0));
        // A cluster that has grown no longer has these members, and one that has gone takes none.
        let (mut has_grown, mut made): (Vec<bool>, _) = (memory::zeroed(members.len())?, 0);
        let mut heirs = memory::collect(0..members.len() as u32)?;
        for &(_, from, mut to) in &ways {
            while let Some(&heir) = heirs.get(to as usize).filter(|&&heir| heir != to) {
                heirs[to as usize] = heirs.get(heir as usize).copied().unwrap_or(NEW);
                to = heir;
            }
            if made == quota || has_grown[from as usize] || to == from {
                continue;
            }
            if to != NEW {
                self.gather(&members[from as usize])?;
                to = self.second_thought(from, to);
            }
            for &piece in &members[from as usize] {
                self.move_items(piece, u32::MAX, to)?;
            }
            has_grown.get_mut(to as usize).into_iter().for_each(|each| *each = true);
            (heirs[from as usize], made) = (to, made + 1);
        }
        Ok(made > 0)
    }

    /// Splits off up to so many parts that are large enough, and returns whether it could any.
    fn split_clusters(&mut self, quota: usize, ranked: &[usize]) -> Result<bool> {
        let (runs, members, least) = (self.tables.runs, self.members()?, self.limits.least());
        let splitters = ranked.iter().take((LABELS_OF_A_ROUND / runs.labels()).max(1));
        let (mut ways, mut listed) = (Vec::new(), Vec::new());
        // Without a run, each piece is a part.
        for run in splitters.map(Some).chain([None]) {
            for (from, own) in (0..).zip(members.iter()).filter(|each| each.1.len() > 1) {
                let mut keyed = memory::collect(own.iter().map(|&piece| {
                    let lines = runs.lines_of(self.pieces[piece as usize].unit);
                    (run.map_or(piece, |&run| lines[run]), piece)
                }))?;
                keyed.sort_unstable();
                for part in keyed.chunk_by(|a, b| a.0 == b.0) {
                    self.runner.check_at(64 * ways.len() + 63)?;
                    let items: u32 = part.iter().map(|x| self.pieces[x.1 as usize].items).sum();
                    if items.min(self.tables.size(from) - items) >= least {
                        let places = listed.len()..listed.len() + part.len();
                        listed.try_reserve(part.len())?;
                        listed.extend(part.iter().map(|each| each.1));
                        self.gather(&listed[places.clone()])?;
                        let gain =
                            self.loss.gain(&self.tables, &self.group, [from, NEW], &mut self.sums);
                        memory::push(&mut ways, (gain, from, places, items))?;
                    }
                }
            }
        }
        ways.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut made = 0;
        for (_, from, places, items) in ways {
            let part = &listed[places];
            let is_intact =
                || part.iter().all(|&piece| self.pieces[piece as usize].cluster == from);
            if made < quota && self.tables.size(from) >= items + least && is_intact() {
                self.gather(part)?;
                let to = self.make_move(from, NEW)?;
                part.iter().for_each(|&piece| self.pieces[piece as usize].cluster = to);
                made += 1;
            }
        }
        Ok(made > 0)
    }

    /// Fills the clusters that are too small, and so many new ones, with items that can be spared.
    fn fill_clusters(&mut self, new: usize) -> Result<()> {
        let (limits, old) = (self.limits, self.tables.sizes.len() as u32);
        let mut needy = memory::collect(0..old)?;
        needy.retain(|&cluster| limits.is_too_small(self.tables.size(cluster)));
        for _ in 0..new {
            memory::push(&mut needy, self.tables.open()?)?;
        }
        let spare = |search: &Self, piece: u32| {
            let size = search.tables.size(search.pieces[piece as usize].cluster);
            let is_lone =
                size == 1 && limits.has_lone_items && search.pieces[piece as usize].cluster < old;
            if is_lone { 1 } else { size.saturating_sub(limits.least()) }
        };
        // Neighbours in this list are mostly alike, so its end will do where all would cost too much.
        let mut donors = memory::collect(0..self.pieces.len() as u32)?;
        let width = self.tables.pairs.len();
        let reach = LABELS_OF_A_ROUND / (width * needy.len().max(1));
        for to in needy {
            while let lacking @ 1.. = limits.least().saturating_sub(self.tables.size(to)) {
                self.runner.check()?;
                let mut pool = Vec::new();
                while pool.len() < reach.max(2 * lacking as usize)
                    && let Some(piece) = donors.pop()
                {
                    let Piece { unit, cluster, .. } = self.pieces[piece as usize];
                    if spare(self, piece) > 0 {
                        self.group.set_unit(self.tables.runs.lines_of(unit), 1);
                        let gain = self.loss.gain(
                            &self.tables,
                            &self.group,
                            [cluster, to],
                            &mut self.sums,
                        );
                        memory::push(&mut pool, (gain, piece))?;
                    }
                }
                assert!(!pool.is_empty(), "the limits leave enough items for every cluster");
                donors.extend(pool.iter().rev().map(|each| each.1));
                pool.sort_by(|a, b| b.0.total_cmp(&a.0));
                // A new cluster grows round its first items.
                let goal =
                    self.tables.size(to) + lacking.div_ceil(2).min(self.tables.size(to).max(1));
                for (_, piece) in pool {
                    let items = (goal - self.tables.size(to)).min(spare(self, piece));
                    self.move_items(piece, items, to)?;
                }
            }
        }
        Ok(())
    }

    /// Moves up to so many items of a piece. Those that go to `NEW` each stand alone.
    fn move_items(&mut self, piece: u32, most: u32, to: u32) -> Result<()> {
        let Piece { unit, items, cluster: from } = self.pieces[piece as usize];
        let is_whole = most >= items;
        let strays = if !is_whole {
            most
        } else if to == NEW {
            items - 1
        } else {
            0
        };
        for _ in 0..strays {
            self.runner.check_at(self.pieces.len())?;
            self.group.set_unit(self.tables.runs.lines_of(unit), 1);
            let cluster = self.make_move(from, to)?;
            memory::push(&mut self.pieces, Piece { unit, items: 1, cluster })?;
        }
        self.pieces[piece as usize].items -= strays;
        if is_whole {
            self.runner.check_at(64 * piece as usize + 63)?;
            self.group.set_unit(self.tables.runs.lines_of(unit), items - strays);
            self.pieces[piece as usize].cluster = self.make_move(from, to)?;
        }
        Ok(())
    }
}
