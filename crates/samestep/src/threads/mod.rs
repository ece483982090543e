//! The stage runner.
//!
//! A step has hundreds of short stages, too many for fork and join. So the workers are woken once
//! per step, and watch a [`WorkQueue`]. The stepping thread posts each stage there, works on it too,
//! and goes on when the *work* is done. A worker that the system has paused holds up nobody, unless
//! it is in the middle of a piece. They are plain threads, because a pool allocates for each job.
#![allow(unsafe_code)]

mod float_mode;
mod queue;
mod shared;

pub(crate) use shared::Shared;

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use crate::error::{Error, Result};
use float_mode::DefaultFloatMode;
use queue::WorkQueue;

const MAX_THREADS: usize = 256;
/// No worker can be started in a browser, and the code to share a stage would be a download.
const HAS_THREADS: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

/// A world's worker threads. There are none by default.
#[derive(Default)]
pub(crate) struct ThreadPool {
    queue: Option<Arc<WorkQueue>>,
    workers: Vec<JoinHandle<()>>,
}

impl ThreadPool {
    /// `threads` counts the caller's.
    pub fn new(threads: usize) -> Result<Self> {
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::invalid(
                "number of threads",
                threads,
                format!("between 1 and {MAX_THREADS}"),
            ));
        }
        let mut pool = Self::default();
        for thread in 1..threads {
            let queue = pool.queue.get_or_insert_with(|| Arc::new(WorkQueue::new(threads))).clone();
            let worker =
                thread::Builder::new().name(format!("samestep-{thread}")).spawn(move || {
                    let _mode = DefaultFloatMode::enter();
                    queue.serve(thread);
                });
            pool.workers.push(worker.map_err(|error| Error::Threads(error.to_string()))?);
        }
        Ok(pool)
    }

    pub fn threads(&self) -> usize {
        self.workers.len() + 1
    }

    /// Runs `step` with the workers at hand, if `worthwhile`.
    pub fn enter(&mut self, worthwhile: bool, step: impl FnOnce(&mut TaskContext)) {
        let _mode = DefaultFloatMode::enter();
        let Some(queue) = self.queue.as_deref().filter(|_| worthwhile) else {
            return step(&mut TaskContext::serial());
        };
        let _open = queue.open();
        self.workers.iter().for_each(|worker| worker.thread().unpark());
        step(&mut TaskContext { queue: Some(queue), threads: self.threads() });
    }
}

impl Drop for ThreadPool {
    fn drop(&mut self) {
        self.queue.iter().for_each(|queue| queue.dismiss());
        for worker in self.workers.drain(..) {
            worker.thread().unpark();
            // A worker's panic has already been passed on by the step in which it happened.
            _ = worker.join();
        }
    }
}

/// The workers during a step. It is borrowed mutably, so only one stage runs at a time.
pub(crate) struct TaskContext<'a> {
    queue: Option<&'a WorkQueue>,
    /// How many threads are at work.
    pub threads: usize,
}

impl TaskContext<'_> {
    /// The calling thread by itself.
    pub fn serial() -> Self {
        Self { queue: None, threads: 1 }
    }

    /// Calls `work` on pieces of `items`, each with the index of its first. Pieces hold at least
    /// `grain` items, but for the last; how they are cut must not matter.
    #[inline]
    pub fn split<T: Send>(
        &mut self,
        items: &mut [T],
        grain: usize,
        work: impl Fn(usize, &mut [T]) + Sync,
    ) {
        let length = items.len();
        let Some(queue) = self.queue.filter(|_| HAS_THREADS && length >= 2 * grain) else {
            return if length > 0 {
                work(0, items)
            };
        };
        let size = length.div_ceil(self.threads * queue::PIECES_PER_THREAD).max(grain);
        let items = Shared::new(items);
        queue.run(length.div_ceil(size), &|piece| {
            let range = piece * size..length.min((piece + 1) * size);
            // SAFETY: the pieces do not overlap, and the queue hands out each of them once.
            work(range.start, unsafe { &mut *items.slice(range) });
        });
    }
}
