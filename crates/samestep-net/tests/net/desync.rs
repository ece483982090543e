//! A fault that no seed can repeat is named to the tick, the player, the body and the field.

use std::hash::{BuildHasher, RandomState};

use samestep_game::Replay;
use samestep_net::{Desync, Error, MatchOptions, Mode, OnDesync, Outcome};

use crate::pucks::Order;
use crate::table::{Table, line, options};

/// Pushes puck 1, or else puck 0, by an unseeded amount, each time that `seat` produces `tick`.
pub fn inject(table: &mut Table, seat: usize, tick: u64) {
    table.game.peer_mut(seat).unwrap().inject_fault(move |world| {
        if let Some(puck) =
            world.find("puck1").or(world.find("puck0")).filter(|_| world.tick() == tick)
        {
            let random = (RandomState::new().hash_one(()) % 1_000_000) as f32;
            world.body_mut(puck).unwrap().apply_impulse([0.01 + random * 1e-6, 0.0, 0.0]).unwrap();
        }
    });
}

/// The account that all of these peers give.
#[track_caller]
fn account(table: &mut Table, seats: usize) -> Desync {
    table.run();
    let Error::Desync(desync) = table.error(0) else { panic!("{}", table.error(0)) };
    (1..seats).for_each(|seat| assert_eq!(table.error(seat), table.error(0)));
    assert!(
        matches!(table.game.relay().outcome(), Some(Outcome::Desync { tick, .. }) if *tick == desync.tick)
    );
    *desync
}

#[test]
fn lockstep_names_the_exact_tick_and_body() {
    let mut table = Table::new(options(2, Mode::Lockstep, 600), line(20, 0, 0.0), 1);
    inject(&mut table, 1, 300);
    let desync = account(&mut table, 2);
    assert_eq!((desync.tick, &desync.players[..]), (300, &[0, 1][..]));
    assert_eq!(desync.differences[0].body.as_deref(), Some("puck1"));
    assert!(desync.differences.iter().any(|it| it.field == "linear_velocity"));
    assert!(desync.to_string().starts_with("desync at tick 300: players 0, 1 differ\n"));

    let [a, b] = [0, 1].map(|side| Replay::from_bytes(&desync.reports[side].1).unwrap());
    assert_ne!(a.checksum(300), b.checksum(300));
    assert_eq!(
        a.keyframe(300).unwrap().diff(&b.keyframe(300).unwrap()).unwrap(),
        desync.differences
    );
}

#[test]
fn rollback_on_a_bad_line_blames_the_player_outside_the_majority() {
    for (seed, tick) in [(1, 1), (2, 97), (3, 200)] {
        let mut table = Table::new(options(4, Mode::Rollback, 200), line(150, 50, 0.2), seed);
        let tape = table.record(3);
        inject(&mut table, 0, tick);
        let desync = account(&mut table, 4);
        assert_eq!((desync.tick, &desync.players[..]), (tick, &[0][..]));
        assert!(desync.differences.iter().any(|it| it.body.as_deref() == Some("puck1")));
        assert_eq!(tape.verified(), table.peer(3).checksum());
    }
}

#[test]
fn half_is_no_majority() {
    let mut table = Table::new(options(4, Mode::Rollback, 200), line(10, 0, 0.0), 2);
    (2..4).for_each(|seat| inject(&mut table, seat, 50));
    let desync = account(&mut table, 4);
    assert_eq!(desync.players, [0, 1, 2, 3]);
    assert_eq!(desync.reports.iter().map(|it| it.0).collect::<Vec<_>>(), [0, 2, 3]);
}

#[test]
fn the_bad_tick_is_still_at_hand_after_an_outage() {
    let mut table = Table::new(options(3, Mode::Rollback, 600), line(40, 0, 0.0), 3);
    inject(&mut table, 1, 110);
    table.run_to(100);
    table.game.set_conditions(2, line(0, 0, 1.0)).unwrap();
    table.run_for(3.0);
    table.game.set_conditions(2, line(40, 0, 0.0)).unwrap();
    let desync = account(&mut table, 3);
    assert_eq!((desync.tick, &desync.players[..]), (110, &[1][..]));
    assert!(!desync.differences.is_empty());
}

#[test]
fn a_joiner_that_goes_wrong_while_catching_up_is_named() {
    let mut options = options(3, Mode::Rollback, 600);
    options.start_with = Some(2);
    let mut table = Table::new(options, line(100, 0, 0.0), 4);
    table.run_to(100);
    table.join(2, line(100, 0, 0.0));
    inject(&mut table, 2, 105);
    let desync = account(&mut table, 3);
    assert_eq!((desync.tick, &desync.players[..]), (105, &[2][..]));
}

#[test]
fn a_spectator_cannot_stop_a_match() {
    let mut options = options(2, Mode::Rollback, 120);
    options.spectators = 1;
    let mut table = Table::new(options, line(10, 0, 0.0), 5);
    table.join(2, line(10, 0, 0.0));
    inject(&mut table, 2, 40);
    table.run();
    table.agreed(0..2);
    assert_eq!(
        table.error(2),
        Error::Dropped("its state differs from the players' at tick 40".into())
    );
}

fn with_policy(players: usize, on_desync: OnDesync, referee: bool) -> MatchOptions {
    let mut options = options(players, Mode::Rollback, 400);
    (options.on_desync, options.referee) = (on_desync, referee);
    options
}

#[test]
fn the_minority_recovers_with_a_report_and_a_true_replay() {
    for (seed, tick) in [(1, 1), (2, 150), (3, 400)] {
        let mut table =
            Table::new(with_policy(3, OnDesync::Recover, false), line(80, 30, 0.1), seed);
        let tape = table.record(2);
        inject(&mut table, 2, tick);
        table.run_to(145);
        table.send(0, Order::Say(7, String::new())).unwrap();
        table.run();
        assert_eq!(table.agreed(0..3), tape.verified());
        assert_eq!(tape.replay().first_tick(), 0);
        assert_eq!((table.peer(2).stats().recoveries, table.game.relay().desyncs()), (1, 1));
        assert!(table.game.relay().filled_inputs(2) < 4);

        let [desync] = &table.game.peer_mut(2).unwrap().take_desyncs()[..] else { panic!() };
        assert_eq!((desync.tick, &desync.players[..], desync.reports.len()), (tick, &[2][..], 2));
        assert!(desync.differences.iter().any(|it| it.field == "linear_velocity"));
    }
}

#[test]
fn a_peer_that_keeps_going_wrong_is_dropped_and_a_tie_still_stops() {
    for (on_desync, recoveries) in [(OnDesync::Drop, 0), (OnDesync::Recover, 8)] {
        let mut table = Table::new(with_policy(3, on_desync, false), line(10, 0, 0.0), 4);
        table.game.peer_mut(1).unwrap().inject_fault(|world| {
            let Some(puck) = world.find("puck1") else { return };
            world.body_mut(puck).unwrap().apply_impulse([0.01, 0.0, 0.0]).unwrap();
        });
        table.run();
        table.agreed([0, 2]);
        let reason = format!("its state differs from the players' at tick {}", recoveries + 1);
        assert_eq!(
            (table.error(1), table.peer(1).stats().recoveries),
            (Error::Dropped(reason), recoveries)
        );

        let mut table = Table::new(with_policy(2, on_desync, false), line(10, 0, 0.0), 4);
        inject(&mut table, 1, 50);
        assert_eq!(account(&mut table, 2).players, [0, 1]);
    }
}

#[test]
fn a_referee_breaks_a_tie_and_overrules_a_majority() {
    let refereed = |players, on_desync| {
        let mut table = Table::new(with_policy(players, on_desync, true), line(30, 10, 0.05), 5);
        table.run_for(7.0);
        assert!(!table.game.relay().has_started());
        table.join(players, line(0, 0, 0.0));
        table
    };
    let mut table = refereed(2, OnDesync::Stop);
    inject(&mut table, 0, 50);
    let desync = account(&mut table, 3);
    assert!(desync.to_string().starts_with("desync at tick 50: player 0 differs from the referee"));
    assert_eq!(desync.reports.iter().map(|it| it.0).collect::<Vec<_>>(), [2, 0]);

    let mut table = refereed(3, OnDesync::Recover);
    for seat in 0..2 {
        table.game.peer_mut(seat).unwrap().inject_fault(|world| {
            if let Some(puck) = world.find("puck2").filter(|_| world.tick() == 50) {
                world.body_mut(puck).unwrap().set_position([9.0; 3]).unwrap();
            }
        });
    }
    let tape = table.record(0);
    table.run();
    assert_eq!(table.agreed(0..4), tape.run_offline(|_| {}));
    assert_eq!([0, 1, 2].map(|seat| table.peer(seat).stats().recoveries), [1, 1, 0]);
}

#[test]
fn a_dropped_player_has_the_report() {
    for tick in [1, 50, 400] {
        let mut table = Table::new(with_policy(3, OnDesync::Drop, false), line(60, 20, 0.1), 6);
        inject(&mut table, 1, tick);
        table.run();
        table.agreed([0, 2]);
        assert!(table.error(1).to_string().ends_with(&format!("players' at tick {tick}")));
        let [desync] = &table.game.peer_mut(1).unwrap().take_desyncs()[..] else { panic!() };
        assert_eq!((desync.tick, desync.recovered, desync.reports.len()), (tick, false, 2));
        assert!(desync.differences.iter().any(|it| it.field == "linear_velocity"));
    }
}
