//! The pieces that may soon want to move, and when each is worth judging again.
//!
//! Late in a search a pass moves a few items, which matter to few of the pieces that waver.

use super::judge::Verdict;
use crate::{Result, memory};

struct Watched {
    piece: u32,
    /// Its own cluster, and the one that it likes next best.
    clusters: [u32; 2],
    /// It is due once their traffic has reached this.
    due_at: u64,
}

#[derive(Default)]
pub(super) struct Watch {
    watched: Vec<Watched>,
    /// The items that have entered or left each cluster.
    traffic: Vec<u64>,
}

impl Watch {
    pub fn is_empty(&self) -> bool {
        self.watched.is_empty()
    }

    /// Adds a piece that has just been judged in the cluster `from`.
    pub fn add(&mut self, piece: u32, from: u32, verdict: Verdict) -> Result<()> {
        let watched = match verdict {
            Verdict::Waver { rival, lead } => {
                let due_at = traffic_of(&self.traffic, [from, rival]) + u64::from(lead) + 1;
                Watched { piece, clusters: [from, rival], due_at }
            }
            _ => Watched { piece, clusters: [from; 2], due_at: 0 },
        };
        memory::push(&mut self.watched, watched)
    }

    pub fn note_move(&mut self, items: u32, clusters: [u32; 2]) -> Result<()> {
        for cluster in clusters {
            while self.traffic.len() <= cluster as usize {
                memory::push(&mut self.traffic, 0)?;
            }
            self.traffic[cluster as usize] += u64::from(items);
        }
        Ok(())
    }

    /// Takes out those that wanted to move, or whose lead may be gone.
    pub fn take_due(&mut self) -> Result<Vec<u32>> {
        let mut due = memory::with_capacity(self.watched.len())?;
        let is_due = |x: &mut Watched| traffic_of(&self.traffic, x.clusters) >= x.due_at;
        due.extend(self.watched.extract_if(.., is_due).map(|each| each.piece));
        due.sort();
        Ok(due)
    }

    /// Takes out all, since a third cluster may have overtaken the two.
    pub fn take_all(&mut self) -> Result<Vec<u32>> {
        self.watched.iter_mut().for_each(|each| each.due_at = 0);
        self.take_due()
    }
}

fn traffic_of(traffic: &[u64], clusters: [u32; 2]) -> u64 {
    clusters.iter().filter_map(|&cluster| traffic.get(cluster as usize)).sum()
}
