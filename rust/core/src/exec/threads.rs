//! The process-wide limit on threads, shared between concurrent calls.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use crate::memory;

/// The C library aborts if a new thread cannot get its first few bytes. So helpers start only
/// with this much memory to spare, which is more than the caller can use up while they do.
const SPARE_BYTES: usize = 64 << 20;
/// For the stack of each helper, with room to spare.
const BYTES_PER_HELPER: usize = 4 << 20;

/// Zero until first asked for or set.
static LIMIT: AtomicUsize = AtomicUsize::new(0);

/// The process id in the high half, and the threads now at work in the low half. A forked child
/// has none of its parent's threads, so it disregards a count made under another id.
static BUSY: AtomicU64 = AtomicU64::new(0);

/// The most threads that a call may use: the cores available, unless set.
pub fn limit() -> usize {
    if LIMIT.load(Relaxed) == 0 {
        set_limit(std::thread::available_parallelism().map_or(1, usize::from));
    }
    LIMIT.load(Relaxed)
}

/// Sets the most threads that a call may use.
pub fn set_limit(threads: usize) {
    LIMIT.store(threads, Relaxed);
}

/// A claim on the calling thread and on helpers, given back when dropped.
pub(crate) struct Lease {
    pub helpers: usize,
}

impl Lease {
    /// Claims as many of the `wanted` helpers as keep the process within `limit` threads.
    pub fn claim(wanted: usize, limit: usize) -> Self {
        let affordable = memory::has_room(SPARE_BYTES + BYTES_PER_HELPER * wanted.min(limit));
        let (wanted, mut helpers) = (if affordable { wanted } else { 0 }, 0);
        update_busy(|busy| {
            helpers = wanted.min(limit.saturating_sub(busy + 1));
            busy + 1 + helpers
        });
        Self { helpers }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        update_busy(|busy| busy.saturating_sub(1 + self.helpers));
    }
}

fn update_busy(mut change: impl FnMut(usize) -> usize) {
    let process = u64::from(std::process::id());
    // The closure never declines, so the update cannot fail.
    let _ = BUSY.fetch_update(Relaxed, Relaxed, |packed| {
        let busy = if packed >> 32 == process { packed as u32 } else { 0 };
        Some(process << 32 | change(busy as usize) as u64)
    });
}
