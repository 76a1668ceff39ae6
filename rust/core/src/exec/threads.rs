//! The process-wide limit on threads, shared between concurrent calls.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

/// Zero until first asked for or set.
static LIMIT: AtomicUsize = AtomicUsize::new(0);

/// The process id in the high half, and the calls that use helpers in the low half. A forked child
/// has none of its parent's calls, so it disregards a count made under another id.
static CALLS: AtomicU64 = AtomicU64::new(0);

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

/// Counts one call among those that share the threads, until it is dropped.
pub(super) struct Presence;

impl Presence {
    pub fn enter() -> Self {
        update_calls(|calls| calls + 1);
        Self
    }

    /// How many calls there are, this one included.
    pub fn calls(&self) -> usize {
        (CALLS.load(Relaxed) as u32).max(1) as usize
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        update_calls(|calls| calls.saturating_sub(1));
    }
}

fn update_calls(change: impl Fn(u32) -> u32) {
    let process = u64::from(std::process::id());
    // The closure never declines, so the update cannot fail.
    let _ = CALLS.fetch_update(Relaxed, Relaxed, |packed| {
        let calls = if packed >> 32 == process { packed as u32 } else { 0 };
        Some(process << 32 | u64::from(change(calls)))
    });
}
