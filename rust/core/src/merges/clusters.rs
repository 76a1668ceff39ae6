//! The cells of each cluster, as clusters merge.

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use crate::batch::ABSENT;
use crate::exec::simd::prefetch;
use crate::{Result, memory};

/// The cells of a cluster, but for noise, whose cells never grow.
#[derive(Clone, Copy)]
enum Classes {
    None,
    One(u32, f64),
    /// The position of a map from class to count.
    Several(u32),
}

/// What the statistics need of a column.
#[derive(Clone, Copy)]
pub(super) struct Column {
    pub size: f64,
    /// Its largest cell.
    pub most: f64,
    /// The sum of the squares of its cells.
    pub squares: f64,
}

pub(super) struct Clusters {
    clusters: Vec<(Column, Classes)>,
    /// With a fixed seed, so that fractions are added in the same order in every call.
    maps: Vec<HashMap<u32, f64, FixedState>>,
    /// Small maps that are empty, and can be used again without an allocation.
    spare: Vec<u32>,
}

impl Clusters {
    /// A larger map would be slow to walk through when it holds only two classes again.
    const MOST_SPARE_CAPACITY: usize = 64;
    const FIRST_CAPACITY: usize = 7;

    /// Every item on its own. Noise, and items outside a sample, have no class.
    pub fn new(classes: &[u32], weights: &[f64]) -> Result<Self> {
        let single = |(&class, &size): (&u32, &f64)| {
            let is_cell = class < ABSENT && size > 0.0;
            let most = if is_cell { size } else { size.min(1.0) };
            (
                Column { size, most, squares: most * size },
                if is_cell { Classes::One(class, size) } else { Classes::None },
            )
        };
        let clusters = memory::collect(classes.iter().zip(weights).map(single))?;
        Ok(Self { clusters, maps: Vec::new(), spare: Vec::new() })
    }

    pub fn column(&self, cluster: u32) -> Column {
        self.clusters[cluster as usize].0
    }

    pub fn prefetch(&self, pair: [u32; 2]) {
        for cluster in pair {
            // One may end in the cache line where the next begins.
            [0, 1].iter().for_each(|step| prefetch(&self.clusters, cluster as usize + step));
        }
    }

    /// For clusters that have arrived themselves.
    pub fn prefetch_maps(&self, pair: [u32; 2]) {
        for cluster in pair {
            if let Classes::Several(index) = self.clusters[cluster as usize].1 {
                prefetch(&self.maps, index as usize);
            }
        }
    }

    /// Merges the second cluster into the first. `on_join` gets each class that both hold, with
    /// its two counts.
    pub fn merge(&mut self, pair: [u32; 2], mut on_join: impl FnMut(u32, f64, f64)) -> Result<()> {
        let [(first, a), (second, b)] = pair.map(|cluster| self.clusters[cluster as usize]);
        let mut column = Column {
            size: first.size + second.size,
            most: first.most.max(second.most),
            squares: first.squares + second.squares,
        };
        let mut join = |class, n: f64, m: f64| {
            (column.most, column.squares) = (column.most.max(n + m), column.squares + 2.0 * n * m);
            on_join(class, n, m);
            n + m
        };
        // The fewer cells move, so that none moves more than a logarithmic number of times.
        let classes = match if self.len(a) >= self.len(b) { (a, b) } else { (b, a) } {
            (kept, Classes::None) => kept,
            (Classes::One(class, n), Classes::One(other, m)) if class == other => {
                Classes::One(class, join(class, n, m))
            }
            (kept, Classes::One(class, count)) => {
                self.insert(kept, [(class, count)].into_iter(), join)?
            }
            (kept, Classes::Several(index)) => {
                let mut moved = std::mem::take(&mut self.maps[index as usize]);
                let kept = self.insert(kept, moved.drain(), join)?;
                if moved.capacity() <= Self::MOST_SPARE_CAPACITY {
                    self.maps[index as usize] = moved;
                }
                memory::push(&mut self.spare, index)?;
                kept
            }
        };
        self.clusters[pair[0] as usize] = (column, classes);
        Ok(())
    }

    fn len(&self, classes: Classes) -> usize {
        match classes {
            Classes::None => 0,
            Classes::One(..) => 1,
            Classes::Several(index) => self.maps[index as usize].len(),
        }
    }

    fn insert(
        &mut self,
        kept: Classes,
        cells: impl ExactSizeIterator<Item = (u32, f64)>,
        mut join: impl FnMut(u32, f64, f64) -> f64,
    ) -> Result<Classes> {
        let index = match kept {
            Classes::Several(index) => index,
            _ => self.empty_map()?,
        };
        let map = &mut self.maps[index as usize];
        // Growing costs more than the room that this may waste.
        map.try_reserve(if map.is_empty() { Self::FIRST_CAPACITY } else { cells.len() })?;
        if let Classes::One(class, count) = kept {
            map.insert(class, count);
        }
        for (class, m) in cells {
            map.entry(class).and_modify(|n| *n = join(class, *n, m)).or_insert(m);
        }
        Ok(Classes::Several(index))
    }

    fn empty_map(&mut self) -> Result<u32> {
        if let Some(index) = self.spare.pop() {
            return Ok(index);
        }
        memory::push(&mut self.maps, HashMap::with_hasher(FixedState::default()))?;
        Ok(self.maps.len() as u32 - 1)
    }
}
