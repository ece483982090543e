//! Hands out the pieces of one stage at a time, without locks.

use std::cell::Cell;
use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};

/// Enough pieces to even out the load, and few enough that claiming them costs little.
pub(super) const PIECES_PER_THREAD: usize = 4;
/// How often a waiting thread spins before it lets another have its core.
const SPINS: u32 = 200;
/// How often it spins before it steals, which is just before it would yield.
const PATIENCE: u32 = SPINS - 1;
/// How often it waits in all, after a step, before it parks: some tens of microseconds.
const LINGER: u32 = SPINS + 100;

type Stage<'a> = &'a (dyn Fn(usize) + Sync);

/// Keeps a value on a cache line of its own.
#[derive(Default)]
#[repr(align(128))]
struct Apart<T>(T);

#[derive(Default)]
pub(super) struct WorkQueue {
    /// Each thread's share of the pieces: the next in the low half, the end in the high half.
    /// A thread starts on its own share, so it meets the same data in each stage. It steals only once it
    /// has waited a while, since fetching that data from another core can take longer than the piece itself.
    shares: Vec<Apart<AtomicU64>>,
    /// Points to the current [`Stage`].
    stage: Apart<AtomicPtr<()>>,
    unfinished: Apart<AtomicUsize>,
    /// There are more threads than cores, so some share is always left to be stolen.
    is_crowded: bool,
    open: AtomicBool,
    dismissed: AtomicBool,
    panicked: AtomicBool,
}

/// Runs a function when dropped, in a panic too.
struct Finally<F: Fn()>(F);

impl<F: Fn()> Drop for Finally<F> {
    fn drop(&mut self) {
        self.0();
    }
}

impl WorkQueue {
    pub fn new(threads: usize) -> Self {
        let is_crowded = std::thread::available_parallelism().is_ok_and(|it| threads > it.get());
        Self {
            shares: (0..threads).map(|_| Apart::default()).collect(),
            is_crowded,
            ..Self::default()
        }
    }

    /// Keeps the workers serving until the result is dropped.
    pub fn open(&self) -> impl Sized {
        self.open.store(true, Release);
        Finally(|| self.open.store(false, Release))
    }

    /// Makes [`Self::serve`] return, once its thread is unparked.
    pub fn dismiss(&self) {
        self.dismissed.store(true, Release);
    }

    /// A worker's life. Between steps it lingers a little, since the next often follows at once,
    /// and then parks.
    pub fn serve(&self, thread: usize) {
        let mut idle = 0;
        while !self.dismissed.load(Acquire) {
            if self.work(thread, idle) {
                idle = 0;
            } else if self.open.load(Acquire) {
                idle = idle.min(SPINS);
                wait(&mut idle);
            } else if idle < LINGER {
                wait(&mut idle);
            } else {
                std::thread::park();
            }
        }
    }

    /// Returns when every piece is done. Only one thread may call it.
    pub fn run(&self, pieces: usize, stage: Stage) {
        self.stage.0.store(ptr::from_ref(&stage).cast_mut().cast(), Relaxed);
        self.unfinished.0.store(pieces, Relaxed);
        let start = |thread: usize| (thread * pieces).div_ceil(self.shares.len()) as u64;
        for (thread, share) in self.shares.iter().enumerate() {
            share.0.store(start(thread + 1) << 32 | start(thread), Release);
        }
        let finish = Finally(|| {
            let mut idle = 0;
            while self.unfinished.0.load(Acquire) != 0 {
                if !self.work(0, idle) {
                    wait(&mut idle);
                }
            }
        });
        self.work(0, 0);
        drop(finish);
        assert!(!self.panicked.load(Relaxed), "a worker thread panicked");
    }

    /// Does the pieces that a thread can claim after `idle` waits, and tells whether there were any.
    fn work(&self, thread: usize, idle: u32) -> bool {
        // They are reported all at once, since that count is the one line that all threads write.
        let (taken, returned) = (Cell::new(0), Cell::new(false));
        let _done = Finally(|| {
            if !returned.get() {
                self.panicked.store(true, Relaxed);
            }
            if taken.get() > 0 {
                self.unfinished.0.fetch_sub(taken.get(), Release);
            }
        });
        let reach = if idle >= PATIENCE || self.is_crowded { self.shares.len() } else { 1 };
        for share in self.shares[thread..].iter().chain(&self.shares[..thread]).take(reach) {
            let advance = |share: u64| ((share as u32) < (share >> 32) as u32).then(|| share + 1);
            while let Ok(claimed) = share.0.fetch_update(AcqRel, Acquire, advance) {
                taken.set(taken.get() + 1);
                // SAFETY: `run` stored the stage before it offered this piece, and keeps it alive
                // until the piece is counted as done.
                let stage = unsafe { *self.stage.0.load(Relaxed).cast::<Stage>() };
                stage(claimed as u32 as usize);
            }
        }
        returned.set(true);
        taken.get() > 0
    }
}

fn wait(idle: &mut u32) {
    *idle = idle.saturating_add(1);
    if *idle < SPINS {
        std::hint::spin_loop();
    } else {
        std::thread::yield_now();
    }
}
