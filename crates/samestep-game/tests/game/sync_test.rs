//! Each test commits one of the classic faults, which the lints would otherwise forbid.
#![allow(clippy::disallowed_types)]

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, SystemTime};

use samestep::{BodyId, World};
use samestep_game::{Difference, Error, Game, Simulation, SyncTest};
use serde::{Deserialize, Serialize};

use crate::kickabout::{inputs, pitch, start};

const FAULTY_TICK: u64 = 25;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Fault {
    #[default]
    None,
    UnseededRandom,
    WallClock,
    HashOrder,
    StoredHashMap,
    Global,
    SkippedField,
    RandomEvent,
}

#[derive(Default, Serialize, Deserialize)]
struct Faulty {
    ball: BodyId,
    started: Duration,
    turns: Vec<u32>,
    ammo: HashMap<u32, u32>,
    #[serde(skip)]
    age: u32,
}

impl Game for Faulty {
    const NAME: &'static str = "faulty";
    const VERSION: u32 = 1;
    type Input = Fault;
    type Event = u64;

    fn advance(
        &mut self,
        world: &mut World,
        inputs: &[Option<Fault>],
        events: &mut Vec<u64>,
    ) -> Result<(), Error> {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        let random = RandomState::new().hash_one(0);
        let map = || (0..20).map(|key| (key, 0)).collect::<HashMap<_, _>>();
        self.age += 1;
        match inputs[0].unwrap() {
            Fault::None => {}
            Fault::UnseededRandom => {
                let push = (random >> 40) as f32 / 1e7;
                world.body_mut(self.ball)?.set_linear_velocity([push, 0.0, 0.0])?;
            }
            Fault::WallClock => self.started = SystemTime::UNIX_EPOCH.elapsed().unwrap(),
            Fault::HashOrder => self.turns = map().into_keys().collect(),
            Fault::StoredHashMap => self.ammo = map(),
            Fault::Global => self.turns.push(NEXT_ID.fetch_add(1, Ordering::Relaxed)),
            Fault::SkippedField => self.turns.push(self.age),
            Fault::RandomEvent => events.push(random),
        }
        world.step();
        Ok(())
    }
}

/// The first difference, which must be found at the very tick of the fault.
fn caught(fault: Fault) -> Difference {
    let (world, ball) = pitch(1);
    let mut test =
        SyncTest::new(Simulation::new(world, Faulty { ball, ..Faulty::default() }).unwrap());
    (1..FAULTY_TICK).for_each(|_| test.advance(&[Some(Fault::None)]).unwrap());
    match test.advance(&[Some(fault)]) {
        Err(Error::Desync { tick: FAULTY_TICK, mut differences, .. }) => differences.remove(0),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_sound_game_passes_and_ends_as_it_would_untested() {
    let (mut test, mut plain) = (SyncTest::new(start()).depth(3), start());
    for tick in 1..=120 {
        test.advance(&inputs(tick)).unwrap();
        plain.advance(&inputs(tick)).unwrap();
        assert_eq!(test.simulation().events(), plain.events());
    }
    assert_eq!(test.simulation().save(), plain.save());
}

#[test]
fn it_catches_an_unseeded_random_number() {
    let difference = caught(Fault::UnseededRandom);
    assert_eq!((difference.body.as_deref(), &*difference.field), (Some("ball"), "linear_velocity"));
}

#[test]
fn it_catches_a_wall_clock() {
    assert!(caught(Fault::WallClock).field.starts_with("game.started."));
}

#[test]
fn it_catches_hash_map_order() {
    assert!(caught(Fault::HashOrder).field.starts_with("game.turns["));
    assert_eq!(caught(Fault::StoredHashMap).field, "game.ammo (order of keys)");
}

#[test]
fn it_catches_state_kept_outside_the_game() {
    assert_eq!(caught(Fault::Global).to_string(), "game.turns[0]: 0 vs 1");
    assert_eq!(caught(Fault::SkippedField).field, "game.turns[0]");
}

#[test]
fn it_catches_events_that_differ() {
    assert_eq!(caught(Fault::RandomEvent).field, "events[0]");
}
