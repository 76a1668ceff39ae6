//! The helper threads of one call.
//!
//! They start when a step first wants them, serve every later step, and end with the call. None is
//! left behind, so a `fork` finds nothing to break, and no call waits in a queue behind another.

use std::sync::{Mutex, OnceLock};
use std::thread::{self, JoinHandle};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use super::threads::Presence;
use super::{lock, memory};

/// The C library aborts if a new thread cannot get its first few bytes. So helpers start only
/// with this much memory to spare, which is more than the caller can use up while they do.
const SPARE_BYTES: usize = 64 << 20;
/// For the stack of each helper, with room to spare.
const BYTES_PER_HELPER: usize = 4 << 20;

/// A pool of one thread, which can be lent work that borrows from the lender's stack.
pub(super) struct Helper {
    pool: ThreadPool,
    /// Its place in the team, after the calling thread's 0.
    seat: usize,
}

/// Up to a number of threads, the calling one included.
pub struct Team {
    size: usize,
    presence: OnceLock<Presence>,
    members: Mutex<Members>,
}

#[derive(Default)]
struct Members {
    idle: Vec<Helper>,
    threads: Vec<JoinHandle<()>>,
}

impl Team {
    /// A team that has started no thread yet.
    pub fn new(size: usize) -> Self {
        Self { size, presence: OnceLock::new(), members: Mutex::default() }
    }

    /// Whether a seat lies within this call's fair share of the threads just now.
    pub(super) fn may_work(&self, seat: usize) -> bool {
        seat == 0 || seat < self.size / self.presence.get_or_init(Presence::enter).calls()
    }

    /// Takes up to `wanted` helpers that have no work.
    pub(super) fn hire(&self, wanted: usize) -> Vec<Helper> {
        let Members { idle, threads } = &mut *lock(&self.members);
        let lacking =
            wanted.saturating_sub(idle.len()).min(self.size.saturating_sub(1 + threads.len()));
        if lacking > 0 && memory::has_room(SPARE_BYTES + BYTES_PER_HELPER * lacking) {
            // Where the system refuses a thread, the others take its share.
            let start = |_| self.may_work(threads.len() + 1).then(|| Helper::start(threads))?;
            idle.extend((0..lacking).map_while(start));
        }
        idle.sort_unstable_by_key(|helper| helper.seat);
        idle.drain(..wanted.min(idle.len())).collect()
    }

    pub(super) fn dismiss(&self, helpers: Vec<Helper>) {
        lock(&self.members).idle.extend(helpers);
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        let Members { idle, threads } = std::mem::take(&mut *lock(&self.members));
        drop(idle);
        threads.into_iter().for_each(|thread| drop(thread.join()));
    }
}

impl Helper {
    fn start(threads: &mut Vec<JoinHandle<()>>) -> Option<Self> {
        let builder = ThreadPoolBuilder::new().num_threads(1).spawn_handler(|worker| {
            threads.push(thread::Builder::new().spawn(|| worker.run())?);
            Ok(())
        });
        Some(Self { pool: builder.build().ok()?, seat: threads.len() })
    }

    /// Runs a job on each helper, given its seat, and `meanwhile` here. Returns when all have.
    pub fn lend<J: FnOnce() + Send>(
        helpers: &[Self],
        job: impl Fn(usize) -> J,
        meanwhile: impl FnOnce(),
    ) {
        let Some((first, others)) = helpers.split_first() else {
            drop(job);
            return meanwhile();
        };
        first.pool.in_place_scope(|scope| {
            let own = job(first.seat);
            scope.spawn(|_| own());
            Self::lend(others, job, meanwhile);
        });
    }
}
