//! Late joins, spectators, reconnects, leaves and endings.

use samestep::{BodyDef, Settings, Shape, Vec3, World};
use samestep_game::Rng;
use samestep_net::{Error, MatchOptions, Mode, Outcome, Peer};

use crate::pucks::Pucks;
use crate::table::{Table, line, options};

#[test]
fn a_late_player_and_a_spectator_start_from_a_save() {
    let mut options = options(3, Mode::Rollback, 400);
    (options.start_with, options.spectators) = (Some(2), 1);
    let mut table = Table::new(options, line(50, 20, 0.1), 1);
    table.run_to(200);
    let tapes = [2, 3].map(|seat| {
        table.join(seat, line(50, 20, 0.1));
        table.record(seat)
    });
    table.run();
    let checksum = table.agreed(0..4);
    for tape in tapes {
        assert!((150..220).contains(&tape.replay().first_tick()));
        assert_eq!(tape.verified(), checksum);
    }
    let (changes, tick) = table.peer(0).simulation().game().changes[2];
    assert!(changes == 1 && (200..320).contains(&tick), "seated {changes} times, at {tick}");
    assert_eq!(table.peer(3).stats().rollbacks, 0);
}

#[test]
fn a_large_scene_that_starts_after_tick_0_reaches_a_joiner_over_a_bad_line() {
    let start = || {
        let mut rng = Rng::new(1);
        let mut coordinate = || rng.range_f32(50.0..90.0);
        let points: Vec<_> =
            (0..9000).map(|_| Vec3::new(coordinate(), coordinate(), coordinate())).collect();
        let triangles: Vec<_> = (0..3000).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
        let mut world = World::new(Settings::default()).unwrap();
        world
            .add_body(BodyDef::fixed().collider(Shape::mesh(&points, &triangles).unwrap()))
            .unwrap();
        (0..50).for_each(|_| world.step());
        Peer::new(Pucks::with(2, world)).unwrap()
    };
    let mut options = options(2, Mode::Rollback, 900);
    options.start_with = Some(1);
    let mut table = Table::empty(options, 2);
    table.game.join(0, start(), line(150, 50, 0.2)).unwrap();
    table.run_to(150);
    table.game.join(1, start(), line(150, 50, 0.2)).unwrap();
    table.run();
    table.agreed(0..2);
    assert_eq!(table.peer(1).confirmed_tick(), 950);
    assert!(table.peer(0).simulation().game().puck(1).is_some());
    // The mesh, which both have, is 144 kB.
    let received = [0, 1].map(|seat| table.peer(seat).stats().bytes_received);
    assert!(received[1] < received[0] + 10_000, "{received:?}");
}

#[test]
fn a_crashed_player_comes_back_before_or_after_being_dropped() {
    for (away, changes) in [(1.0, 1), (6.0, 3)] {
        let mut table = Table::new(options(2, Mode::Rollback, 700), line(30, 10, 0.05), 3);
        table.run_to(100);
        table.game.remove(1);
        table.run_for(away);
        table.join(1, line(30, 10, 0.05));
        table.run();
        table.agreed(0..2);
        assert_eq!(table.peer(0).simulation().game().changes[1].0, changes);
    }
}

#[test]
fn a_join_survives_the_crash_of_the_peer_that_was_to_send_the_save() {
    let mut options = options(3, Mode::Rollback, 700);
    options.start_with = Some(2);
    let mut table = Table::new(options, line(30, 0, 0.0), 4);
    table.run_to(100);
    table.game.remove(0);
    table.join(2, line(30, 0, 0.0));
    table.run();
    table.agreed(1..3);
}

#[test]
fn a_leave_takes_effect_at_one_tick_even_if_the_last_packets_are_lost() {
    for (last_words, leaves_at) in [(line(80, 30, 0.0), 100..120), (line(0, 0, 1.0), 370..420)] {
        let mut table = Table::new(options(4, Mode::Rollback, 500), line(80, 30, 0.1), 5);
        let tape = table.record(0);
        table.run_to(100);
        table.game.set_conditions(3, last_words).unwrap();
        table.run_for(0.1);
        table.game.peer_mut(3).unwrap().leave().unwrap();
        table.run();
        assert_eq!(table.agreed(0..3), tape.run_offline(|_| {}));
        let (changes, tick) = table.peer(1).simulation().game().changes[3];
        assert!(changes == 2 && leaves_at.contains(&tick), "left at {tick}");
    }
}

#[test]
fn a_peer_that_falls_5_seconds_behind_is_dropped_and_history_is_freed() {
    let mut table = Table::new(options(2, Mode::Rollback, 900), line(10, 0, 0.0), 6);
    table.run_to(60);
    let history = |table: &Table| table.peer(0).simulation().world().history_bytes();
    let usual = history(&table);
    let mut crawling = line(10, 0, 0.0);
    crawling.frame_rate = 1.0;
    table.game.set_conditions(1, crawling).unwrap();
    table.run_for(4.0);
    assert!(history(&table) > 4 * usual);
    assert!(table.peer(0).confirmed_tick() > 280);
    table.run();
    assert_eq!(table.error(1), Error::Dropped("it fell more than 5 s behind".into()));
    table.agreed([0]);
    assert!(history(&table) <= 2 * usual, "{} against {usual}", history(&table));
}

#[test]
fn a_lost_relay_is_a_clear_error_and_leaves_a_valid_replay() {
    let mut table = Table::new(options(2, Mode::Rollback, 900), line(30, 0, 0.0), 7);
    let tape = table.record(0);
    table.run_to(200);
    (0..2).for_each(|seat| table.game.set_conditions(seat, line(0, 0, 1.0)).unwrap());
    table.run();
    let tick = table.peer(0).simulation().tick();
    assert!(matches!(table.error(0), Error::RelayLost { tick: at, .. } if at == tick && at >= 198));
    assert_eq!(tape.verified(), table.peer(0).checksum());
}

#[test]
fn an_open_ended_match_finishes_at_one_tick_for_everyone() {
    let mut table = Table::new(MatchOptions::new(3, Mode::Rollback), line(60, 30, 0.2), 8);
    table.run_to(150);
    let last = table.game.relay().confirmed_tick();
    table.game.finish();
    table.run();
    table.agreed(0..3);
    assert_eq!(table.peer(2).simulation().tick(), last);
    table.run_for(0.5);
    assert!(table.game.relay().is_closed());
}

#[test]
fn a_match_that_every_player_leaves_is_abandoned() {
    let mut table = Table::new(MatchOptions::new(2, Mode::Lockstep), line(0, 0, 0.0), 9);
    table.run_to(30);
    (0..2).for_each(|seat| table.game.peer_mut(seat).unwrap().leave().unwrap());
    table.run_for(0.1);
    assert_eq!(table.game.relay().outcome(), Some(&Outcome::Abandoned));
    assert!(table.game.relay().is_closed());
}

#[test]
fn a_replay_that_cannot_be_written_is_an_error_for_that_peer_alone() {
    let mut table = Table::new(options(2, Mode::Rollback, 60), line(0, 0, 0.0), 10);
    table.run_to(10);
    table.game.peer_mut(1).unwrap().record(std::io::Cursor::new([0; 16])).unwrap();
    table.run();
    assert!(matches!(table.error(1), Error::Game(_)));
    table.agreed([0]);
}

#[test]
fn the_only_player_cannot_restart_and_is_told_why() {
    let mut table = Table::new(options(1, Mode::Rollback, 400), line(10, 0, 0.0), 9);
    table.run_to(60);
    table.join(0, line(10, 0, 0.0));
    table.run();
    assert!(table.error(0).to_string().contains("no other peer is left"), "{}", table.error(0));
}
