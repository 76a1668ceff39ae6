//! What a move gains, and which move of a group gains most.
//!
//! With the group taken out, its *affinity* to a cluster is a pull from each cell that they share,
//! less a push from the cluster's size in each run. A new cluster has neither. For the variation of
//! information, the difference of two affinities is the gain. For ARI it is the gradient, which
//! errs by a known bound, and a move within that bound is worked out exactly.

use super::Objective;
use super::runs::{Run, Runs};
use super::tables::{Cell, Group, NEW, Tables};
use crate::exec::simd::{Level, bit_mask, set_bits};
use crate::math::ExactSum;
use crate::{Result, memory};

/// A move must gain this much a run: above rounding, and below what is promised.
const LEAST_GAIN: f64 = 3e-13;
/// Of a longer line, only so many cells are always read: those of the largest clusters.
const HEAD: usize = 48;
/// Where clusters are few, the pulls of so many at a time are added as vectors.
const BLOCK: usize = 32;
const MOST_DENSE_PULLS: usize = 1 << 20;
/// A group whose second choice is within this share of its first's affinity may soon want to move.
pub(super) const WIDEST_MARGIN: f64 = 0.2;

/// The objective, with the table of `x ln x` that the variation of information needs.
pub(super) struct Loss {
    objective: Objective,
    logs: Vec<f64>,
}

impl Loss {
    pub fn new(objective: Objective, runs: &Runs) -> Result<Self> {
        let len = if objective == Objective::Vi { runs.unit_of.len() + 1 } else { 0 };
        let logs = memory::collect((0..len).map(|x| x as f64 * (x.max(1) as f64).ln()))?;
        Ok(Self { objective, logs })
    }

    /// What putting two blocks together adds to the pairs, or to the sum of `x ln x`.
    #[inline(always)]
    fn joining(&self, first: u32, second: u32) -> f64 {
        if self.objective == Objective::Ari {
            return f64::from(first) * f64::from(second);
        }
        // Only a bound asks for more items than there are.
        let log = |x: u32| self.logs.get(x as usize).copied().unwrap_or(f64::INFINITY);
        log(first.saturating_add(second)) - log(first) - log(second)
    }

    /// The sum of the distances to the runs, less a constant.
    pub fn of(&self, tables: &Tables) -> f64 {
        let runs = &tables.runs.runs;
        if self.objective == Objective::Ari {
            return runs
                .iter()
                .zip(&tables.pairs)
                .map(|(run, &pairs)| rand_distance(run, pairs))
                .sum();
        }
        let [mut sizes, mut cells] = <[ExactSum; 2]>::default();
        for (index, run) in runs.iter().enumerate() {
            let seen = (0..tables.sizes.len() as u32).map(|cluster| tables.seen(index, cluster));
            seen.for_each(|size| sizes.add(self.logs[size as usize] / run.items));
        }
        for (line, &run) in (0..).zip(&tables.runs.run_of_line) {
            let counts = tables.cells(line).iter().map(|cell| cell.count as usize);
            counts.for_each(|count| cells.add(self.logs[count] / runs[run as usize].items));
        }
        sizes.value() - 2.0 * cells.value()
    }

    /// Whether moving a group out of one cluster and into another is worth it.
    pub fn is_gain(
        &self,
        tables: &Tables,
        group: &Group,
        path: [u32; 2],
        sums: &mut Vec<f64>,
    ) -> bool {
        self.gain(tables, group, path, sums) > LEAST_GAIN * group.seen.len() as f64
    }

    fn gain(
        &self,
        tables: &Tables,
        group: &Group,
        [from, to]: [u32; 2],
        in_cells: &mut Vec<f64>,
    ) -> f64 {
        let change =
            |items, left, joined| self.joining(items, joined) - self.joining(items, left - items);
        in_cells.clear();
        in_cells.resize(group.seen.len(), 0.0);
        for &(run, line, items) in &group.shares {
            in_cells[run as usize] +=
                change(items, tables.count(line, from), tables.count(line, to));
        }
        let of_run = |(index, run): (usize, &Run)| {
            let in_sizes =
                change(group.seen[index], tables.seen(index, from), tables.seen(index, to));
            if self.objective == Objective::Vi {
                return (2.0 * in_cells[index] - in_sizes) / run.items;
            }
            let [both, own] = tables.pairs[index];
            rand_distance(run, [both, own])
                - rand_distance(run, [both + in_cells[index], own + in_sizes])
        };
        tables.runs.runs.iter().enumerate().map(of_run).sum()
    }
}

fn all_pairs(run: &Run) -> f64 {
    run.items * (run.items - 1.0) / 2.0
}

/// The pairs on which a run and the consensus would disagree by chance.
fn by_chance(run: &Run, own: f64) -> f64 {
    let all = all_pairs(run);
    (own * (all - run.together) + run.together * (all - own)) / all
}

/// One less ARI, from the pairs that are together in both, and in the consensus.
fn rand_distance(run: &Run, [both, own]: [f64; 2]) -> f64 {
    let disagreements = (own - both) + (run.together - both);
    if disagreements == 0.0 { 0.0 } else { disagreements / by_chance(run, own) }
}

/// One thread's working space.
pub(super) struct Scratch {
    /// The pull of each cluster so far. Zero between uses.
    pulls: Vec<f64>,
    /// The clusters that have any, and then one spare place.
    met: Vec<u32>,
    is_met: Vec<bool>,
    is_long: Vec<bool>,
    sums: Vec<f64>,
}

impl Scratch {
    pub fn new(tables: &Tables) -> Result<Self> {
        let clusters = tables.sizes.len();
        Ok(Self {
            pulls: memory::zeroed(clusters)?,
            met: memory::zeroed(clusters + 1)?,
            is_met: memory::zeroed(clusters)?,
            is_long: memory::zeroed(tables.pairs.len())?,
            sums: Vec::new(),
        })
    }
}

/// What a group should do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Stay,
    /// Stay, but only just.
    Waver,
    Move(u32),
}

/// Judges moves against tables that stand still. It misses none if the clusters are numbered by
/// falling size.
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
    level: Level,
    /// A group wavers if its second choice has this share of its first's affinity.
    close: f64,
}

impl<'a> Judge<'a> {
    pub fn new(loss: &'a Loss, tables: &'a Tables<'a>, margin: f64, level: Level) -> Result<Self> {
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
            level,
            close: 1.0 - margin,
        })
    }

    /// The best move of a group that lies in the cluster `from`.
    pub fn best_move(&self, group: &Group, from: u32, scratch: &mut Scratch) -> Verdict {
        let met = if self.suits_vectors(group) {
            self.gather_pulls_as_vectors(group, from, scratch)
        } else {
            self.gather_pulls(group, from, scratch)
        };
        let Scratch { pulls, met: clusters, is_met, sums, .. } = scratch;
        let staying = pulls[from as usize] - self.push(group, from, from);
        let least_gain = LEAST_GAIN * group.seen.len() as f64;
        let (mut best, mut rival) = ((least_gain, Verdict::Stay), 0.0f64);
        let is_whole = group.items == self.tables.size(from);
        for to in clusters[..met].iter().copied().chain((!is_whole).then_some(NEW)) {
            let pull = pulls.get(to as usize).copied().unwrap_or(0.0);
            let error = self.error(group, self.tables.size(to).max(self.tables.size(from)));
            let at_most =
                pull - self.complete * self.loss.joining(group.items, self.tables.size(to));
            if to == from || at_most + error < staying.min(self.close * staying) {
                continue;
            }
            let affinity = pull - self.push(group, to, from);
            rival = rival.max(affinity);
            let gain = match affinity - staying {
                gain if gain + error <= best.0 => continue,
                gain if gain - error > least_gain => gain,
                _ => self.loss.gain(self.tables, group, [from, to], sums),
            };
            if gain > best.0 {
                best = (gain, Verdict::Move(to));
            }
        }
        for &cluster in &clusters[..met] {
            (pulls[cluster as usize], is_met[cluster as usize]) = (0.0, false);
        }
        // With a new cluster as its only rival, the margin is measured against the push.
        let is_close = rival > self.close * staying
            || staying < (1.0 - self.close) * self.push(group, from, from);
        if best.1 == Verdict::Stay && is_close { Verdict::Waver } else { best.1 }
    }

    /// The most by which a difference of affinities can miss the gain, among clusters of this size.
    #[inline]
    fn error(&self, group: &Group, size: u32) -> f64 {
        let pairs = f64::from(group.items) * f64::from(size);
        if pairs >= self.least_room {
            return f64::INFINITY;
        }
        let of_gradient = 4.0 * pairs * self.all_pulls * (pairs / self.least_room);
        if !self.suits_vectors(group) {
            return of_gradient;
        }
        let most_pull = self.all_pulls * self.loss.joining(group.items, size);
        of_gradient + most_pull * (group.shares.len() + 3) as f64 * f64::from(f32::EPSILON)
    }

    /// Whether clusters are few, and each pull is proportional to the items of its share.
    #[inline]
    fn suits_vectors(&self, group: &Group) -> bool {
        !self.dense.is_empty() && (self.loss.objective == Objective::Ari || group.items == 1)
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
        let (small_from, only_met) =
            (self.too_small_from(group, from, met, scratch), self.are_tails_weak(group, scratch));
        let in_heads = met;
        for (share, tail) in tails() {
            let large = &tail[..tail.partition_point(|cell| cell.cluster < small_from)];
            let find = |cluster: u32| match tail.binary_search_by_key(&cluster, |cell| cell.cluster)
            {
                Ok(at) => &tail[at..=at],
                Err(_) => &[],
            };
            if only_met && large.len() > 8 * in_heads {
                for index in 0..in_heads {
                    let cluster = scratch.met[index];
                    met = self.pull(
                        if cluster == from { &[] } else { find(cluster) },
                        share,
                        from,
                        met,
                        scratch,
                    );
                }
                met = self.pull(find(from), share, from, met, scratch);
            } else {
                met = self.pull(large, share, from, met, scratch);
                met = self.pull(
                    if from < small_from { &[] } else { find(from) },
                    share,
                    from,
                    met,
                    scratch,
                );
            }
        }
        met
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
        let least = staying.min(self.close * staying) - self.error(group, self.tables.size(0));
        let (mut met, items) = (1, f64::from(group.items));
        for (block, pushes) in self.dense_pushes.iter().enumerate() {
            let first = (block * BLOCK) as u32;
            if self.all_pulls * self.loss.joining(group.items, self.tables.size(first)) < least {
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

    /// The first cluster that is too small to come close to the best affinity so far.
    fn too_small_from(&self, group: &Group, from: u32, met: usize, scratch: &Scratch) -> u32 {
        let strongest = scratch.met[..met]
            .iter()
            .copied()
            .max_by(|&a, &b| scratch.pulls[a as usize].total_cmp(&scratch.pulls[b as usize]));
        let affinity =
            |cluster: u32| scratch.pulls[cluster as usize] - self.push(group, cluster, from);
        let best = strongest.map_or(0.0, affinity).max(affinity(from));
        let least = self.close * best - 2.0 * self.error(group, self.tables.size(0));
        let most = |size: u32| self.all_pulls * self.loss.joining(group.items, size);
        self.tables.sizes.partition_point(|&size| most(size) >= least) as u32
    }

    /// Whether a cluster that only the long lines share with a group is worse than a new one.
    fn are_tails_weak(&self, group: &Group, scratch: &mut Scratch) -> bool {
        scratch.is_long.fill(false);
        let long = group.shares.iter().filter(|share| self.tables.cells(share.1).len() > HEAD);
        long.for_each(|share| scratch.is_long[share.0 as usize] = true);
        let pulls = self.weights.iter().zip(&scratch.is_long).filter(|each| *each.1);
        // The gradient is within a tenth of the gain, and the factor covers that.
        let safety = if self.loss.objective == Objective::Ari { 1.5 } else { 1.0 };
        let pairs = f64::from(group.items) * f64::from(self.tables.size(0));
        10.0 * pairs < self.least_room
            && safety * pulls.map(|each| each.0[0]).sum::<f64>() <= self.complete
    }
}
