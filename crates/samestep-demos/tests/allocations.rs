//! A step in steady state allocates nothing. The counter is global, so this is a program of its own.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use samestep::{Settings, World};
use samestep_demos::{Chains, Pile, Scene};

struct Counter;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

#[global_allocator]
static COUNTER: Counter = Counter;

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for Counter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: the caller's contract is `System`'s.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

fn allocations(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.load(Relaxed);
    work();
    ALLOCATIONS.load(Relaxed) - before
}

fn sleepless(scene: Scene, threads: usize) -> World {
    let mut settings = Settings::default();
    settings.sleep = false;
    let mut world = scene.build(settings).unwrap();
    world.set_threads(threads).unwrap();
    world
}

#[test]
fn a_step_in_steady_state_allocates_nothing() {
    let (mut pile, mut chains) = (Pile::default(), Chains::default());
    (pile.bodies, pile.side, chains.chains, chains.links) = (200, 5, 10, 8);
    for scene in ["pyramids".parse().unwrap(), Scene::Pile(pile), Scene::Chains(chains)] {
        for threads in [1, 2] {
            let (mut world, mut kept) = (sleepless(scene, threads), VecDeque::new());
            let mut play = |ticks: u32| {
                for _ in 0..ticks {
                    world.step();
                    world.checksum();
                    kept.push_back(world.checkpoint());
                    if kept.len() > 8 {
                        world.forget_before(kept.pop_front().unwrap()).unwrap();
                    }
                }
            };
            play(400);
            assert_eq!(allocations(|| play(60)), 0, "{scene:?} on {threads} threads");
        }
    }

    // A lively scene may still set a new record now and then, but not once its buffers have seen it.
    let arena: Scene = "arena".parse().unwrap();
    let mut world = arena.build(Settings::default()).unwrap();
    (0..60).for_each(|_| arena.step(&mut world));
    let start = world.checkpoint();
    let mut replay = || {
        world.restore(start).unwrap();
        (0..60).for_each(|_| arena.step(&mut world));
    };
    (0..3).for_each(|_| replay());
    assert_eq!(allocations(replay), 0, "arena");
}
