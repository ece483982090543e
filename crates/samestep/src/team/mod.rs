//! The stage runner, and the home of all unsafe code in the engine.
//!
//! A step has hundreds of short stages, too many for fork and join. So the workers enter the pool
//! once per step, and watch a [`Board`]. The stepping thread posts each stage there, works on it
//! too, and goes on when the *work* is done. A worker that the system has paused holds up nobody,
//! unless it is in the middle of a piece.
#![allow(unsafe_code)]

mod board;
mod float_mode;
mod shared;

pub(crate) use shared::Shared;

use crate::error::{Error, Result};
use board::Board;
use float_mode::DefaultFloatMode;

const MAX_THREADS: usize = 256;

/// A world's worker threads. There are none by default.
#[derive(Default)]
pub(crate) struct Team {
    workers: Option<(rayon::ThreadPool, Board)>,
}

impl Team {
    /// `threads` counts the caller's.
    pub fn new(threads: usize) -> Result<Self> {
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::invalid(
                "number of threads",
                threads,
                format!("between 1 and {MAX_THREADS}"),
            ));
        }
        if threads == 1 {
            return Ok(Self::default());
        }
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads - 1);
        let pool = builder.thread_name(|index| format!("samestep-{index}")).build();
        let pool = pool.map_err(|error| Error::Threads(error.to_string()))?;
        Ok(Self { workers: Some((pool, Board::new(threads))) })
    }

    pub fn threads(&self) -> usize {
        self.workers.as_ref().map_or(1, |(_, board)| board.seats())
    }

    /// Runs `step` with the workers at hand, if `worthwhile`.
    pub fn enter(&mut self, worthwhile: bool, step: impl FnOnce(&mut Crew)) {
        let _mode = DefaultFloatMode::enter();
        let Some((pool, board)) = self.workers.as_ref().filter(|_| worthwhile) else {
            return step(&mut Crew(None));
        };
        pool.in_place_scope(|scope| {
            let _open = board.open();
            for seat in 1..board.seats() {
                scope.spawn(move |_| {
                    let _mode = DefaultFloatMode::enter();
                    board.serve(seat);
                });
            }
            step(&mut Crew(Some(board)));
        });
    }
}

/// The workers during a step. It is borrowed mutably, so only one stage runs at a time.
pub(crate) struct Crew<'a>(Option<&'a Board>);

impl Crew<'_> {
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
        let Some(board) = self.0.filter(|_| length >= 2 * grain) else {
            return if length > 0 {
                work(0, items)
            };
        };
        let size = length.div_ceil(board.seats() * board::PIECES_PER_SEAT).max(grain);
        let items = Shared::new(items);
        board.run(length.div_ceil(size), &|piece| {
            let range = piece * size..length.min((piece + 1) * size);
            // SAFETY: the pieces do not overlap, and the board hands out each of them once.
            work(range.start, unsafe { &mut *items.slice(range) });
        });
    }
}
