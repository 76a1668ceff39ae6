//! The event of each cluster, and the rule that an id follows its largest part.

use bytemuck::Zeroable;

use crate::batch::{ABSENT, ALONE};
use crate::exec::simd::prefetch;
use crate::math::{ExactSum, ratio};
use crate::table::{Cells, Side, Table};
use crate::{Error, Result, Runner, memory};

/// The names of the events of an old cluster, and of a new one. In turn: it has no partner; it
/// is its one partner, wholly or on the shared items; it shares its one partner; it has several
/// partners to itself; any other.
pub const EVENTS: [[&str; 6]; 2] = [
    ["removed", "unchanged", "resized", "merged", "split", "regrouped"],
    ["new", "unchanged", "resized", "split", "merged", "regrouped"],
];
const LOOK_AHEAD: usize = 16;

/// The clusters of one release, in the order of their labels.
pub struct Clusters {
    /// A position in [`EVENTS`].
    pub event: Vec<u8>,
    /// All its items.
    pub size: Vec<i64>,
    /// Its items that are in no cluster of the other release.
    pub unshared: Vec<i64>,
    /// The clusters of the other release that it meets.
    pub partners: Vec<i64>,
    /// Its items that keep their id.
    pub kept: Vec<i64>,
    /// The partner that has most of its items, and the first on a tie; or 0 if there is none.
    pub best: Vec<u32>,
    /// The share of an item's cluster that the other release takes away from it, on average.
    pub rate: f64,
}

/// What differs between two releases.
pub struct Changes {
    /// The old clusters, and the new ones.
    pub clusters: [Clusters; 2],
    /// The items that both releases have, that only the old one has, and that only the new has.
    pub items: [u64; 3],
    /// Of the items that are in a cluster of both, the share whose id changes.
    pub ids_changed: f64,
}

/// What a cluster knows of its partners, in as little memory as random access likes.
#[derive(Clone, Copy, Zeroable)]
struct Links {
    most: f64,
    best: u32,
    partners: u32,
}

/// `places` has the position of each row and column among its release's clusters, or a mark.
pub fn changes(table: &Table, places: [&[u32]; 2], runner: Runner) -> Result<Changes> {
    let lens = places.map(|places| places.iter().filter(|&&place| place < ABSENT).count());
    for (side, places) in Side::BOTH.into_iter().zip(places) {
        let is_wrong = |&place: &u32| place < ABSENT && place as usize >= lens[side as usize];
        if places.len() != table.sums(side).len() || places.iter().any(is_wrong) {
            return Err(Error::MalformedTable("there is not one place for each row and column"));
        }
    }
    let (cells, runner) = (table.cells(runner)?, runner.for_steps(8 * (lens[0] + lens[1])));
    let placed = runner.map(0..2, |side| {
        memory::collect(cells.lines[side].iter().map(|&line| places[side][line as usize]))
    })?;
    let links = runner.map(0..2, |side| links_of(cells, &placed, side, lens[side], runner))?;
    let (mut items, mut clustered) = ([0.0; 3], 0.0);
    for ((&old, &new), count) in placed[0].iter().zip(&placed[1]).zip(&cells.counts) {
        match (old, new) {
            (ABSENT, ABSENT) => {}
            (_, ABSENT) => items[1] += count,
            (ABSENT, _) => items[2] += count,
            _ => items[0] += count,
        }
        clustered += if old.max(new) < ABSENT { *count } else { 0.0 };
    }
    if items[0] == 0.0 {
        return Err(Error::NoSharedItems);
    }
    let sizes = runner.map(Side::BOTH.into_iter(), |side| {
        let mut sizes: Vec<i64> = memory::zeroed(lens[side as usize])?;
        for (&place, &size) in places[side as usize].iter().zip(table.sums(side)) {
            sizes.get_mut(place as usize).into_iter().for_each(|each| *each = size as i64);
        }
        Ok(sizes)
    })?;
    let both = Both { cells, placed, links, sizes, shared: items[0] };
    let mut clusters = runner.map(0..2, |side| both.clusters(side, runner))?;
    clusters.iter_mut().zip(both.sizes).for_each(|(each, sizes)| each.size = sizes);
    let kept = clusters[0].kept.iter().sum::<i64>() as f64;
    Ok(Changes {
        clusters: clusters.try_into().unwrap_or_else(|_| unreachable!("there are two sides")),
        items: items.map(|count| count as u64),
        ids_changed: ratio(clustered - kept, clustered),
    })
}

fn links_of(
    cells: &Cells,
    placed: &[Vec<u32>],
    side: usize,
    len: usize,
    runner: Runner,
) -> Result<Vec<Links>> {
    let (mut links, own): (Vec<Links>, _) = (memory::zeroed(len)?, &placed[side]);
    for (cell, (&other, &count)) in placed[1 - side].iter().zip(&cells.counts).enumerate() {
        runner.check_at(cell)?;
        own.get(cell + LOOK_AHEAD).inspect(|&&later| prefetch(&links, later as usize));
        if let Some(links) = links.get_mut(own[cell] as usize).filter(|_| other < ABSENT) {
            links.partners += 1;
            if (count, links.best) > (links.most, other) {
                (links.most, links.best) = (count, other);
            }
        }
    }
    Ok(links)
}

struct Both<'a> {
    cells: &'a Cells,
    /// The old cluster of each cell, and the new one.
    placed: Vec<Vec<u32>>,
    links: Vec<Vec<Links>>,
    sizes: Vec<Vec<i64>>,
    shared: f64,
}

impl Both<'_> {
    /// All but their sizes.
    fn clusters(&self, side: usize, runner: Runner) -> Result<Clusters> {
        let (own, others) = (&self.links[side], &self.links[1 - side]);
        let (sizes, other_sizes) = (&self.sizes[side], &self.sizes[1 - side]);
        let (mut event, mut kept): (Vec<u8>, Vec<i64>) =
            (memory::zeroed(own.len())?, memory::zeroed(own.len())?);
        for (place, links) in own.iter().enumerate() {
            runner.check_at(place)?;
            if let Some(later) = own.get(place + LOOK_AHEAD) {
                prefetch(others, later.best as usize);
                prefetch(other_sizes, later.best as usize);
            }
            if links.partners > 0 {
                let (best, most) = (links.best as usize, links.most as i64);
                kept[place] = if others[best].best as usize == place { most } else { 0 };
                event[place] = match (links.partners, others[best].partners) {
                    (1, 1) if [sizes[place], other_sizes[best]] == [most; 2] => 1,
                    (1, 1) => 2,
                    (1, _) => 3,
                    _ => 4,
                };
            }
        }
        // Most clusters lie whole in one partner, so only the cells of the others are gathered.
        let (mut unshared, mut broken): (Vec<i64>, _) = (memory::zeroed(own.len())?, Vec::new());
        let cells = self.placed[side].iter().zip(&self.placed[1 - side]).zip(&self.cells.counts);
        for (step, ((&place, &other), &count)) in cells.enumerate().filter(|x| *x.1.0.0 < ABSENT) {
            runner.check_at(step)?;
            if other != ABSENT && event[place as usize] != 1 {
                memory::push(&mut broken, (place, other, count))?;
            }
            if other >= ABSENT {
                unshared[place as usize] += count as i64;
            } else if event[place as usize] == 4 && others[other as usize].partners > 1 {
                event[place as usize] = 5;
            }
        }
        broken.sort_unstable_by_key(|cell| cell.0);
        let lost = broken.chunk_by(|a, b| a.0 == b.0).map(|cells| {
            let size: f64 = cells.iter().map(|cell| cell.2).sum();
            let apart = |&(_, other, n): &(u32, u32, f64)| {
                n * (size - if other == ALONE { 1.0 } else { n })
            };
            cells.iter().map(apart).sum::<f64>() / size
        });
        Ok(Clusters {
            rate: ExactSum::of(lost) / self.shared,
            partners: memory::collect(own.iter().map(|links| links.partners.into()))?,
            best: memory::collect(own.iter().map(|links| links.best))?,
            size: Vec::new(),
            event,
            unshared,
            kept,
        })
    }
}
