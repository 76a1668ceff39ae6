//! Which move of a group gains most.
//!
//! With the group taken out, its *affinity* to a cluster is a pull from each cell that they share,
//! less a push from the cluster's size in each run. A new cluster has neither. For the variation of
//! information, the difference of two affinities is the gain. For ARI it is the gradient, which
//! errs by a known bound, and a move within that bound is worked out exactly.

use super::favourites::{Favourite, MOST_LINES, favourites};
use super::loss::{LEAST_GAIN, Loss, all_pairs, by_chance, rand_distance};
use super::tables::{Cell, Group, NEW, Tables};
use super::{Limits, Objective};
use crate::exec::simd::{Level, bit_mask, set_bits};
use crate::{Result, memory};

/// Of a longer line, only so many cells are always read: those of the largest clusters.
const HEAD: usize = 48;
/// A quick judge reads no further than this into a line.
pub(super) const QUICK_CELLS: usize = 4 * HEAD;
/// Under limits, so many of the smallest clusters are tried, whether or not they pull.
const FALLBACKS: usize = 64;
/// Of the merges that must be made though they lose, so many are worked out exactly.
const EXACT_MERGES: usize = 16;
/// Where clusters are few, the pulls of so many at a time are added as vectors.
const BLOCK: usize = 32;
const MOST_DENSE_PULLS: usize = 1 << 20;
/// A group whose second choice is within this share of its first's affinity may soon want to move.
pub(super) const WIDEST_MARGIN: f64 = 0.2;

/// One thread's working space.
pub(super) struct Scratch {
    /// The pull of each cluster so far. Zero between uses.
    pulls: Vec<f64>,
    /// The clusters that have any, and then one spare place.
    met: Vec<u32>,
    is_met: Vec<bool>,
    sums: Vec<f64>,
}

impl Scratch {
    pub fn new(tables: &Tables) -> Result<Self> {
        let clusters = tables.sizes.len();
        Ok(Self {
            pulls: memory::zeroed(clusters)?,
            met: memory::zeroed(clusters + 1)?,
            is_met: memory::zeroed(clusters)?,
            sums: Vec::new(),
        })
    }

    fn clear(&mut self, met: usize) {
        for &cluster in &self.met[..met] {
            (self.pulls[cluster as usize], self.is_met[cluster as usize]) = (0.0, false);
        }
    }
}

/// What a group should do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Stay,
    /// Stay, but only just. Its `rival` cannot overtake its cluster until more than `lead` items
    /// have entered or left the two.
    Waver {
        rival: u32,
        lead: u32,
    },
    Move(u32),
}

/// How a judge goes about it.
#[derive(Clone, Copy)]
pub(super) struct Brief {
    pub limits: Limits,
    /// Whether it may overlook the smallest clusters of long lines.
    pub is_quick: bool,
    /// A group wavers if its second choice is within this share of its first's affinity.
    pub margin: f64,
    /// How many single pieces it will judge.
    pub pieces: usize,
}

/// Judges moves against tables that stand still. Unless it is quick, it misses none if the
/// clusters are numbered by falling size.
pub(super) struct Judge<'a> {
    loss: &'a Loss,
    tables: &'a Tables<'a>,
    /// For each run, the weights of its pull and of its push.
    weights: Vec<[f64; 2]>,
    /// The sum of the pushes of the runs without gaps, and the runs with gaps.
    complete: f64,
    gapped: Vec<usize>,
    all_pulls: f64,
    /// The least of ARI's denominators. It is infinite where affinities are exact.
    least_room: f64,
    /// For each block of clusters and each line, their pulls on one more item. Empty unless
    /// clusters are few. In 32 bits they stay in cache, and `error` covers the rounding.
    dense: Vec<[f32; BLOCK]>,
    /// For each block of clusters, their pushes on one more item in the runs without gaps.
    dense_pushes: Vec<[f64; BLOCK]>,
    /// For each line. Empty unless clusters are many and lines are long.
    favourites: Vec<Favourite>,
    level: Level,
    brief: Brief,
    /// Where a new cluster is forbidden, the least push may be the best.
    fallbacks: Vec<u32>,
    close: f64,
}

impl<'a> Judge<'a> {
    pub fn new(loss: &'a Loss, tables: &'a Tables<'a>, brief: Brief, level: Level) -> Result<Self> {
        let (runs, mut least_room) = (&tables.runs.runs, f64::INFINITY);
        let weights = memory::collect(runs.iter().zip(&tables.pairs).map(|(run, &pairs)| {
            if loss.objective == Objective::Vi {
                return [2.0 / run.items, 1.0 / run.items];
            }
            let (room, share) = (by_chance(run, pairs[1]) / 2.0, run.together / all_pairs(run));
            let slope = share + (1.0 - rand_distance(run, pairs)) * (0.5 - share);
            least_room = least_room.min(room);
            if room > 0.0 { [1.0 / room, slope / room] } else { [0.0; 2] }
        }))?;
        let (whole, gapped): (Vec<_>, _) =
            (0..runs.len()).partition(|&run| tables.runs.is_complete(run));
        let complete: f64 = whole.iter().map(|&run| weights[run][1]).sum();
        let all_pulls = weights.iter().map(|weights| weights[0]).sum();
        let (lines, blocks) = (&tables.runs.run_of_line, tables.sizes.len().div_ceil(BLOCK));
        let are_few =
            blocks * BLOCK * lines.len() <= (4 * tables.runs.labels()).min(MOST_DENSE_PULLS);
        let mut dense: Vec<[f32; BLOCK]> =
            memory::zeroed(if are_few { blocks * lines.len() } else { 0 })?;
        for (line, &run) in lines.iter().enumerate().take(dense.len()) {
            for cell in tables.cells(line as u32) {
                let (block, place) = (cell.cluster as usize / BLOCK, cell.cluster as usize % BLOCK);
                dense[block * lines.len() + line][place] =
                    (weights[run as usize][0] * loss.joining(1, cell.count)) as f32;
            }
        }
        let push = |cluster: usize| complete * loss.joining(1, tables.size(cluster as u32));
        let dense_pushes = memory::collect(
            (0..if are_few { blocks } else { 0 })
                .map(|block| std::array::from_fn(|place| push(block * BLOCK + place))),
        )?;
        let favourites =
            favourites(loss, tables, &weights, if are_few { 0 } else { brief.pieces })?;
        let limits = brief.limits;
        let from_smallest = (0..tables.sizes.len() as u32).rev().take_while(|_| limits.are_set());
        let smallest = |counts: bool| {
            let is_wanted = move |size: u32| size > 0 && limits.counts(size) == counts;
            from_smallest.clone().filter(move |&x| is_wanted(tables.size(x))).take(FALLBACKS)
        };
        // An item may also leave a pair for a lone item, which keeps the number of clusters.
        let lone = smallest(false).take_while(|_| limits.clusters.is_some());
        let mut fallbacks: Vec<_> = smallest(true).chain(lone).collect();
        if gapped.is_empty() {
            // Clusters of one size then push alike. Of two, one is not the group's own.
            let alike = fallbacks.chunk_by(|&a, &b| tables.size(a) == tables.size(b));
            fallbacks = alike.flat_map(|own| own.iter().take(2)).copied().collect();
        }
        Ok(Self {
            loss,
            tables,
            weights,
            complete,
            gapped,
            all_pulls,
            least_room,
            dense,
            dense_pushes,
            favourites,
            level,
            brief,
            fallbacks,
            close: 1.0 - brief.margin,
        })
    }

    /// The best move of a group that lies in the cluster `from`.
    pub fn best_move(&self, group: &Group, from: u32, scratch: &mut Scratch) -> Verdict {
        let left = self.tables.size(from) - group.items;
        if self.brief.limits.is_too_small(left) {
            return Verdict::Stay;
        }
        let met = if self.suits_vectors(group) {
            self.gather_pulls_as_vectors(group, from, scratch)
        } else if let Some(met) = self.gather_pulls_of_favourites(group, from, scratch) {
            met
        } else {
            self.gather_pulls(group, from, scratch)
        };
        let Scratch { pulls, met: clusters, sums, .. } = scratch;
        let staying = pulls[from as usize] - self.push(group, from, from);
        let least_gain = LEAST_GAIN * group.seen.len() as f64;
        let (mut best, mut rival, mut leaving) = ((least_gain, Verdict::Stay), (0.0, NEW), None);
        let others = self.fallbacks.iter().copied().chain((left > 0).then_some(NEW));
        for to in clusters[..met].iter().copied().chain(others) {
            let (pull, size) =
                (pulls.get(to as usize).copied().unwrap_or(0.0), self.tables.size(to));
            let error = self.error(group, size.max(left), left);
            let at_most = pull - self.complete * self.loss.joining(group.items, size);
            if to == from
                || at_most + error < staying.min(self.close * staying)
                || !self.allows(group, from, to)
            {
                continue;
            }
            let affinity = pull - self.push(group, to, from);
            rival = if affinity > rival.0 { (affinity, to) } else { rival };
            let mut exact = |to| self.loss.gain(self.tables, group, [from, to], sums);
            let gain = match affinity - staying {
                gain if gain + error <= best.0 => continue,
                gain if gain - error > least_gain => gain,
                // Most of the error lies in leaving, which is the same for all small clusters.
                _ if size < left
                    && *leaving.get_or_insert_with(|| exact(NEW))
                        + affinity
                        + self.error(group, size, left)
                        <= best.0 =>
                {
                    continue;
                }
                _ => exact(to),
            };
            if gain > best.0 {
                best = (gain, Verdict::Move(to));
            }
        }
        scratch.clear(met);
        // With a new cluster as its only rival, the margin is measured against the push.
        let is_close = rival.0 > self.close * staying
            || staying < (1.0 - self.close) * self.push(group, from, from);
        if best.1 != Verdict::Stay || !is_close {
            return best.1;
        }
        let of_one_item = self.all_pulls * self.loss.joining(group.items, 1);
        Verdict::Waver { rival: rival.1, lead: ((staying - rival.0) / of_one_item) as u32 }
    }

    /// What merging the whole cluster `from` gains at best, however little, and with which.
    pub fn best_merge(
        &self,
        group: &Group,
        from: u32,
        scratch: &mut Scratch,
    ) -> Option<(f64, u32)> {
        let met = self.gather_pulls(group, from, scratch);
        let all = scratch.met[..met].iter().chain(&self.fallbacks).copied();
        let mut others: Vec<_> = all
            .filter(|&to| to != from && self.brief.limits.counts(self.tables.size(to)))
            .map(|to| (scratch.pulls[to as usize] - self.push(group, to, from), to))
            .collect();
        scratch.clear(met);
        others.sort_by(|a, b| b.0.total_cmp(&a.0));
        others.dedup();
        let exact = |&(_, to): &(f64, u32)| {
            (self.loss.gain(self.tables, group, [from, to], &mut scratch.sums), to)
        };
        others.iter().take(EXACT_MERGES).map(exact).max_by(|a, b| a.0.total_cmp(&b.0))
    }

    #[inline]
    fn allows(&self, group: &Group, from: u32, to: u32) -> bool {
        self.brief.limits.allow(group.items, [self.tables.size(from), self.tables.size(to)])
    }

    /// The most by which the affinity to a cluster of this size can miss its part of the gain,
    /// when the group leaves `left` items behind. For the larger of the two, it covers the whole.
    #[inline]
    fn error(&self, group: &Group, size: u32, left: u32) -> f64 {
        let pairs = f64::from(group.items) * f64::from(size.max(left));
        if pairs >= self.least_room {
            return f64::INFINITY;
        }
        let mut share = 4.0 * pairs / self.least_room;
        let mut size = size;
        if self.suits_vectors(group) {
            share += (group.shares.len() + 3) as f64 * f64::from(f32::EPSILON);
            // The pull of its own cluster is rounded with the group still in it.
            size += if size >= left { group.items } else { 0 };
        }
        share * self.all_pulls * self.loss.joining(group.items, size)
    }

    #[inline]
    fn suits_vectors(&self, group: &Group) -> bool {
        !self.dense.is_empty() && self.is_linear(group)
    }

    /// Whether each pull is proportional to the items of its share.
    #[inline]
    fn is_linear(&self, group: &Group) -> bool {
        self.loss.objective == Objective::Ari || group.items == 1
    }

    #[inline]
    fn push(&self, group: &Group, cluster: u32, from: u32) -> f64 {
        let without =
            |size: u32, own: u32| self.loss.joining(own, size - own * u32::from(cluster == from));
        let of_run = |&run: &usize| {
            self.weights[run][1] * without(self.tables.seen(run, cluster), group.seen[run])
        };
        self.complete * without(self.tables.size(cluster), group.items)
            + self.gapped.iter().map(of_run).sum::<f64>()
    }

    /// Adds up the pull of every cluster that could be the best, and returns how many it met.
    fn gather_pulls(&self, group: &Group, from: u32, scratch: &mut Scratch) -> usize {
        let (mut met, mut has_tails) = (0, false);
        for &(run, line, items) in &group.shares {
            let cells = self.tables.cells(line);
            has_tails |= cells.len() > HEAD;
            met = self.pull(&cells[..cells.len().min(HEAD)], (run, items), from, met, scratch);
        }
        if !has_tails {
            return met;
        }
        let tails = || {
            let tail = |&(run, line, items): &(u32, u32, u32)| {
                Some(((run, items), self.tables.cells(line).get(HEAD..)?))
            };
            group.shares.iter().filter_map(tail).filter(|each| !each.1.is_empty())
        };
        for (share, tail) in tails().filter(|each| each.1[0].cluster <= from) {
            met = self.pull(Cell::find(tail, from), share, from, met, scratch);
        }
        let own_pull = scratch.pulls[from as usize];
        let needed = self.needed_affinity(group, from, met, scratch);
        let mut small_from =
            self.too_small_from(group, group.shares.iter().map(|x| x.0), needed, from);
        // A cluster that has not been met has only the pull of the tails.
        let mut unmet_from = self.too_small_from(group, tails().map(|x| x.0.0), needed, from);
        for (_, tail) in tails().filter(|_| self.brief.is_quick) {
            unmet_from =
                tail.get(QUICK_CELLS - HEAD).map_or(unmet_from, |x| x.cluster.min(unmet_from));
        }
        small_from = small_from.max(unmet_from);
        let limits = self.brief.limits;
        if !limits.allow(group.items, [self.tables.size(from), 1]) {
            let lone_from = self.tables.sizes.partition_point(|&size| limits.counts(size)) as u32;
            (small_from, unmet_from) = (small_from.min(lone_from), unmet_from.min(lone_from));
        }
        let in_heads = met;
        for (share, tail) in tails() {
            let (large, rest) =
                tail.split_at(tail.iter().take_while(|x| x.cluster < unmet_from).count());
            met = self.pull(large, share, from, met, scratch);
            for index in
                (0..in_heads).take_while(|_| rest.first().is_some_and(|x| x.cluster < small_from))
            {
                let cluster = scratch.met[index];
                if cluster >= rest[0].cluster && cluster < small_from && cluster != from {
                    met = self.pull(Cell::find(rest, cluster), share, from, met, scratch);
                }
            }
        }
        scratch.pulls[from as usize] = own_pull;
        met
    }

    /// The same from the favourites of the group's lines, if no other cluster can come close.
    fn gather_pulls_of_favourites(
        &self,
        group: &Group,
        from: u32,
        scratch: &mut Scratch,
    ) -> Option<usize> {
        if self.favourites.is_empty() || group.shares.len() > MOST_LINES || !self.is_linear(group) {
            return None;
        }
        let gather = |cluster: u32, met: usize, scratch: &mut Scratch| {
            group.shares.iter().fold(met, |met, &(run, line, items)| {
                let cell = Cell::find(self.tables.cells(line), cluster);
                self.pull(cell, (run, items), from, met, scratch)
            })
        };
        let favourites = group.shares.iter().map(|x| (self.favourites[x.1 as usize], x.2));
        let others: f64 = favourites.clone().map(|(x, items)| x.runner_up * f64::from(items)).sum();
        let mut met = gather(from, 0, scratch);
        let staying = scratch.pulls[from as usize] - self.push(group, from, from);
        if others + self.error(group, self.tables.size(0), 0) >= self.close * staying {
            scratch.clear(met);
            return None;
        }
        for (favourite, _) in favourites {
            if scratch.is_met.get(favourite.cluster as usize) == Some(&false) {
                met = gather(favourite.cluster, met, scratch);
            }
        }
        Some(met)
    }

    /// The same for a group that suits vectors. It meets only the clusters that come close.
    fn gather_pulls_as_vectors(&self, group: &Group, from: u32, scratch: &mut Scratch) -> usize {
        let own_block = self.block_of_pulls(group, from as usize / BLOCK);
        let weight = |run: u32| self.weights[run as usize][0];
        let staying = if self.loss.objective == Objective::Vi {
            let pull = |&(run, line, _): &_| {
                weight(run) * self.loss.joining(1, self.tables.count(line, from) - 1)
            };
            group.shares.iter().map(pull).sum()
        } else if group.is_in_one_line_of_each_run {
            own_block[from as usize % BLOCK] - self.all_pulls * f64::from(group.items).powi(2)
        } else {
            let on_itself = |&(run, _, items): &(_, _, u32)| weight(run) * f64::from(items).powi(2);
            own_block[from as usize % BLOCK] - group.shares.iter().map(on_itself).sum::<f64>()
        };
        (scratch.pulls[from as usize], scratch.met[0]) = (staying, from);
        let staying = staying - self.push(group, from, from);
        let least = staying.min(self.close * staying) - self.error(group, self.tables.size(0), 0);
        let (mut met, items) = (1, f64::from(group.items));
        for (block, pushes) in self.dense_pushes.iter().enumerate() {
            let first = (block * BLOCK) as u32;
            let most = self.loss.joining(group.items, self.tables.size(first));
            if (self.all_pulls - self.complete).max(0.0) * most < least {
                break;
            }
            let is_own = block == from as usize / BLOCK;
            let pulls = if is_own { own_block } else { self.block_of_pulls(group, block) };
            let is_rival = |i: usize| (pulls[i] > 0.0) & (pulls[i] - items * pushes[i] >= least);
            for place in set_bits(bit_mask(BLOCK, is_rival)) {
                let cluster = first + place as u32;
                if cluster != from {
                    (scratch.pulls[cluster as usize], scratch.met[met]) = (pulls[place], cluster);
                    met += 1;
                }
            }
        }
        met
    }

    fn block_of_pulls(&self, group: &Group, block: usize) -> [f64; BLOCK] {
        let of_lines = &self.dense[block * self.tables.runs.run_of_line.len()..];
        self.level.run(
            #[inline(always)]
            || {
                let mut sums = [0.0f32; BLOCK];
                for &(_, line, items) in &group.shares {
                    let pulls = &of_lines[line as usize];
                    for i in 0..BLOCK {
                        sums[i] += items as f32 * pulls[i];
                    }
                }
                sums.map(f64::from)
            },
        )
    }

    /// Adds the pulls of some cells of a line, of which a group has a share.
    #[inline(always)]
    fn pull(
        &self,
        cells: &[Cell],
        (run, items): (u32, u32),
        from: u32,
        mut met: usize,
        scratch: &mut Scratch,
    ) -> usize {
        let weight = self.weights[run as usize][0];
        for &Cell { cluster, count } in cells {
            let others = count - items * u32::from(cluster == from);
            scratch.pulls[cluster as usize] += weight * self.loss.joining(items, others);
            if !scratch.is_met[cluster as usize] {
                (scratch.met[met], scratch.is_met[cluster as usize]) = (cluster, true);
                met += 1;
            }
        }
        met
    }

    /// What a cluster must offer to matter: more than staying, or than a move that surely gains.
    fn needed_affinity(&self, group: &Group, from: u32, met: usize, scratch: &Scratch) -> f64 {
        let staying = scratch.pulls[from as usize] - self.push(group, from, from);
        let left = self.tables.size(from) - group.items;
        let pull = |cluster: u32| scratch.pulls.get(cluster as usize).copied().unwrap_or(0.0);
        let strongest =
            scratch.met[..met].iter().copied().max_by(|&a, &b| pull(a).total_cmp(&pull(b)));
        let others = strongest
            .into_iter()
            .chain([NEW])
            .filter(|&to| to != from && self.allows(group, from, to));
        let sure = others.filter_map(|to| {
            let affinity = pull(to) - self.push(group, to, from);
            (affinity - staying > self.error(group, self.tables.size(to).max(left), left))
                .then_some(affinity)
        });
        let needed = sure.fold(staying - self.error(group, left, left), f64::max);
        needed.min(self.close * needed)
    }

    /// The first cluster that is too small to offer so much, if only these runs pull.
    fn too_small_from(
        &self,
        group: &Group,
        runs: impl Iterator<Item = u32>,
        needed: f64,
        from: u32,
    ) -> u32 {
        // A group of several units may have several lines in one run.
        let pulls = runs.map(|run| self.weights[run as usize][0]).sum::<f64>().min(self.all_pulls);
        let left = self.tables.size(from) - group.items;
        let most = |size| {
            (pulls - self.complete) * self.loss.joining(group.items, size)
                + self.error(group, size, left)
        };
        self.tables.sizes.partition_point(|&size| needed < 0.0 || most(size) > needed) as u32
    }
}
