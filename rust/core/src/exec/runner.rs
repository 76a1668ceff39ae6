//! Runs tasks on threads, and stops them on request.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use super::team::{Helper, Team};
use crate::exec::simd::Level;
use crate::{Error, Result, memory};

/// Feels immediate to a person, and is rare enough that taking an interpreter's lock is free.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// How long a helper rests while other calls need its core: little beside a step that is shared.
const REST: Duration = Duration::from_micros(500);

/// Simple steps that make a task: at most milliseconds, and far more than it costs to claim one.
pub(crate) const TASK_STEPS: usize = 1 << 16;

/// Asks, now and then and only on the thread that made it, whether the work should stop.
pub struct Watch<'a> {
    should_stop: &'a (dyn Fn() -> bool + Sync),
    owner: ThreadId,
    last_poll: Mutex<Option<Instant>>,
    stopped: AtomicBool,
}

impl<'a> Watch<'a> {
    /// Watches `should_stop` from the current thread.
    pub fn new(should_stop: &'a (dyn Fn() -> bool + Sync)) -> Self {
        let owner = thread::current().id();
        Self { should_stop, owner, last_poll: Mutex::new(None), stopped: AtomicBool::new(false) }
    }

    fn is_stopped(&self) -> bool {
        if !self.stopped.load(Relaxed) && thread::current().id() == self.owner {
            let mut last_poll = lock(&self.last_poll);
            if last_poll.get_or_insert_with(Instant::now).elapsed() >= POLL_INTERVAL {
                self.stopped.store((self.should_stop)(), Relaxed);
                *last_poll = Some(Instant::now());
            }
        }
        self.stopped.load(Relaxed)
    }
}

/// How much of its work a call has done, for another thread to show.
#[derive(Default)]
pub struct Progress(AtomicU64);

impl Progress {
    /// The share that is done, from 0 to 1.
    pub fn share(&self) -> f64 {
        f64::from_bits(self.0.load(Relaxed))
    }

    /// Records that `done` of `total` steps are behind. It never goes back.
    pub(crate) fn reach(&self, done: usize, total: usize) {
        // Floats that are not negative are ordered as their bits are.
        self.0.fetch_max((done as f64 / total.max(1) as f64).to_bits(), Relaxed);
    }
}

/// How a call may use the machine.
#[derive(Clone, Copy)]
pub struct Runner<'a> {
    threads: usize,
    level: Level,
    watch: Option<&'a Watch<'a>>,
    team: Option<&'a Team>,
}

impl<'a> Runner<'a> {
    /// Uses up to `threads` threads and the preferred vector instructions.
    pub fn new(threads: usize) -> Self {
        Self { threads: threads.max(1), level: Level::preferred(), watch: None, team: None }
    }

    /// The same, with other vector instructions.
    pub fn with_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// The same, but it can be interrupted.
    pub fn watched_by(self, watch: &'a Watch<'a>) -> Self {
        Self { watch: Some(watch), ..self }
    }

    /// The same, with helpers that outlive a step. Without a team, each step starts its own.
    pub fn with_team(self, team: &'a Team) -> Self {
        Self { team: Some(team), ..self }
    }

    /// The vector instructions in use.
    pub fn level(self) -> Level {
        self.level
    }

    /// The same, on no more than `threads` threads.
    pub(crate) fn at_most(self, threads: usize) -> Self {
        Self { threads: self.threads.min(threads).max(1), ..self }
    }

    /// The same, on no more threads than `steps` simple steps repay.
    pub(crate) fn for_steps(self, steps: usize) -> Self {
        self.at_most(steps / TASK_STEPS)
    }

    /// Fails if the work should stop.
    pub(crate) fn check(self) -> Result<()> {
        if self.watch.is_some_and(Watch::is_stopped) { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Checks once in a task's worth of steps, for a loop that knows its `step`.
    #[inline]
    pub(crate) fn check_at(self, step: usize) -> Result<()> {
        if step % TASK_STEPS == TASK_STEPS - 1 { self.check() } else { Ok(()) }
    }

    /// Shares `tasks` out between threads, each with a state of its own, and returns the states.
    pub(crate) fn fold<T, S: Send>(
        self,
        tasks: impl Iterator<Item = T> + Send,
        start: impl Fn() -> Result<S> + Sync,
        step: impl Fn(&mut S, T) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        let threads = self.threads.min(tasks.size_hint().1.unwrap_or(usize::MAX));
        if threads <= 1 {
            let mut state = start()?;
            for (done, task) in tasks.enumerate() {
                if done > 0 {
                    self.check()?;
                }
                step(&mut state, task)?;
            }
            return memory::collect(std::iter::once(state));
        }
        let queue = Mutex::new(Some(tasks));
        let next_task = || lock(&queue).as_mut().and_then(Iterator::next);
        let drain = |may_work: &dyn Fn() -> bool| {
            let mut state = start()?;
            loop {
                while !may_work() && lock(&queue).is_some() {
                    thread::sleep(REST);
                }
                let Some(task) = next_task() else { return Ok(state) };
                self.check()?;
                step(&mut state, task)?;
            }
        };
        self.on_threads(threads, &|may_work| {
            // At the end, and after an error or a panic, the others stop too.
            let _closer = Closer(&queue);
            drain(may_work)
        })
    }

    /// Maps `tasks` in parallel, with scratch space for each thread, and keeps their order.
    pub(crate) fn map_with<T, S: Send, R: Send>(
        self,
        tasks: impl ExactSizeIterator<Item = T> + Send,
        scratch: impl Fn() -> Result<S> + Sync,
        step: impl Fn(&mut S, T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let mut results = memory::collect((0..tasks.len()).map(|_| None))?;
        self.fold(tasks.zip(&mut results), scratch, |scratch, (task, result)| {
            *result = Some(step(scratch, task)?);
            Ok(())
        })?;
        memory::collect(results.into_iter().map(|result| result.expect("every task has run")))
    }

    /// Maps `tasks` in parallel, and keeps their order.
    pub(crate) fn map<T, R: Send>(
        self,
        tasks: impl ExactSizeIterator<Item = T> + Send,
        step: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        self.map_with(tasks, || Ok(()), |(), task| step(task))
    }

    /// Runs `work` on two tasks at once. Its own steps get the threads that are left.
    pub(crate) fn both<T: Send, R: Send>(
        self,
        tasks: [T; 2],
        work: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<[R; 2]> {
        let mut results = self.map(tasks.into_iter(), work)?;
        Ok([results.remove(0), results.remove(0)])
    }

    /// Runs `work` here and on helpers. This thread keeps watch until the last of them is done.
    fn on_threads<S: Send>(self, threads: usize, work: &Work<S>) -> Result<Vec<S>> {
        let own_team = Team::new(threads);
        let team = self.team.unwrap_or(&own_team);
        let mut results = memory::with_capacity(threads)?;
        let helpers = team.hire(threads - 1);
        let (sender, receiver) = sync_channel(helpers.len());
        let job = move |seat| {
            let sender = sender.clone();
            move || drop(sender.send(work(&|| team.may_work(seat))))
        };
        Helper::lend(&helpers, job, || {
            results.push(work(&|| true));
            loop {
                match receiver.recv_timeout(POLL_INTERVAL) {
                    Ok(result) => results.push(result),
                    Err(RecvTimeoutError::Timeout) => drop(self.check()),
                    Err(RecvTimeoutError::Disconnected) => break,
                }
            }
        });
        team.dismiss(helpers);
        self.check()?;
        results.into_iter().collect()
    }
}

/// One thread's part of a step, given a test of whether it may take another task.
type Work<'a, S> = dyn Fn(&dyn Fn() -> bool) -> Result<S> + Sync + 'a;

/// Empties a queue when it is dropped.
struct Closer<'a, T>(&'a Mutex<Option<T>>);

impl<T> Drop for Closer<'_, T> {
    fn drop(&mut self) {
        *lock(self.0) = None;
    }
}

/// Cuts `range` into consecutive ranges of at most `len`.
pub(crate) fn ranges(
    range: Range<usize>,
    len: usize,
) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
    let end = range.end;
    range.step_by(len).map(move |start| start..end.min(start + len))
}

/// A panic on another thread is reported when its scope ends, so poisoning adds nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
