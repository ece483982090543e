//! Who is refused, and what they are told.

use std::time::Duration;

use samestep::{BodyDef, Settings, World};
use samestep_game::{Error as GameError, Game, Simulation};
use samestep_net::{Error, LocalMatch, MatchOptions, Mode, Peer, Relay};
use serde::{Deserialize, Serialize};

use crate::pucks::{Pucks, start};
use crate::table::{Table, line, options};

#[derive(Serialize, Deserialize)]
struct Chatter;

impl Game for Chatter {
    const NAME: &'static str = "chatter";
    const VERSION: u32 = 1;
    type Input = Vec<u8>;
    type Event = ();

    fn advance(
        &mut self,
        world: &mut World,
        _: &[Option<Vec<u8>>],
        _: &mut Vec<()>,
    ) -> Result<(), GameError> {
        world.step();
        Ok(())
    }
}

fn empty_world() -> World {
    World::new(Settings::default()).unwrap()
}

fn refusal<G: Game>(theirs: Simulation<G>) -> String {
    let relay = Relay::for_game(options(2, Mode::Rollback, 60), start(2)).unwrap();
    let mut game = LocalMatch::new(relay, 1);
    game.join(0, Peer::new(theirs).unwrap(), line(50, 20, 0.5)).unwrap();
    while !game.is_over() {
        assert!(game.now() < Duration::from_secs(4));
        game.step(|_, _| G::Input::default(), |_, _| {});
    }
    match game.status(0) {
        Some(Err(Error::Refused(reason))) => reason.clone(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn another_game_version_or_scene_is_refused_with_the_reason() {
    let reason = refusal(Simulation::new(empty_world(), Chatter).unwrap());
    assert!(reason.starts_with(r#"its game is "chatter", but the match's is "pucks""#), "{reason}");
    let reason = refusal(Pucks::<2>::with(2, empty_world()));
    assert!(reason.starts_with("its game version is 2, but the match's is 1"), "{reason}");
    let mut furnished = empty_world();
    furnished.add_body(BodyDef::fixed()).unwrap();
    assert!(refusal(Pucks::<1>::with(2, furnished)).starts_with("its scene's checksum is"));
}

#[test]
fn a_finished_match_lets_nobody_in() {
    let mut table = Table::new(options(2, Mode::Lockstep, 10), line(0, 0, 0.0), 1);
    table.run();
    table.join(1, line(0, 0, 0.0));
    table.run();
    assert_eq!(table.error(1), Error::Refused("the match is over".into()));
}

#[test]
fn options_out_of_range_are_refused() {
    let message = |change: fn(&mut MatchOptions)| {
        let mut options = MatchOptions::new(2, Mode::Rollback);
        change(&mut options);
        Relay::new(options).err().unwrap().to_string()
    };
    assert_eq!(message(|it| it.players = 65), "player count is 65; it must be from 1 to 64");
    assert_eq!(message(|it| it.window = 0), "rollback window is 0; it must be from 1 to 60");
    assert!(message(|it| it.start_with = Some(3)).ends_with("is 3; it must be from 1 to 2"));
    assert!(message(|it| it.ticks = Some(u64::MAX)).starts_with("match length"));
}

#[test]
fn eight_inputs_of_64_bytes_travel_and_one_of_65_is_an_error() {
    let mut game = LocalMatch::new(Relay::new(options(8, Mode::Rollback, 240)).unwrap(), 1);
    for seat in 0..8 {
        let peer = Peer::new(Simulation::new(empty_world(), Chatter).unwrap()).unwrap();
        game.join(seat, peer, line(100, 20, 0.05)).unwrap();
    }
    while !game.is_over() {
        assert!(game.now() < Duration::from_secs(7));
        // One more byte holds the length.
        let length = |seat, tick| if seat == 7 && tick > 200 { 64 } else { 63 };
        game.step(|seat, it| vec![it.tick() as u8; length(seat, it.tick())], |_, _| {});
    }
    assert_eq!(game.peer(0).unwrap().agreed_tick(), 240);
    assert!(game.peer(0).unwrap().stats().stalled_frames < 5);
    let error = game.status(7).unwrap().clone().unwrap_err();
    assert_eq!(error.to_string(), "the encoded input is 65 bytes long; it must be at most 64");
}
