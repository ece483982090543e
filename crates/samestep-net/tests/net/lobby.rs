//! Settings, seats' data and rematches.

use std::time::Duration;

use samestep_net::{Error, LocalMatch, MatchOptions, Mode, Outcome, Peer, Relay, Status};

use crate::pucks::{build, start};
use crate::table::{Table, Tape, line, options};

#[test]
fn a_start_that_the_host_decides_puts_out_a_peer_that_came_first_with_another() {
    let mut game = LocalMatch::new(Relay::new(options(2, Mode::Rollback, 10)).unwrap(), 1);
    let run = |game: &mut LocalMatch<_>| {
        (0..240).for_each(|_| game.step(|_, _| Default::default(), |_, _| {}));
    };
    game.join(1, Peer::new(start(3)).unwrap(), line(20, 0, 0.0)).unwrap();
    run(&mut game);
    game.relay_mut().decide_start(&mut start(2)).unwrap();
    game.join(0, Peer::new(start(2)).unwrap(), line(20, 0, 0.0)).unwrap();
    run(&mut game);
    assert_eq!(game.status(0), Some(&Ok(Status::Waiting)));
    assert!(matches!(game.status(1), Some(Err(Error::Refused(_)))));
}

#[test]
fn those_who_wait_see_who_else_does() {
    let waiting = |table: &Table, seat| table.peer(seat).waiting_players().collect::<Vec<_>>();
    for has_setup in [false, true] {
        let mut table = Table::empty(options(3, Mode::Rollback, 10), 1);
        for (seat, expected) in [(2, vec![2]), (0, vec![0, 2]), (1, vec![])] {
            match has_setup {
                true => table.bring(seat, Vec::new(), line(20, 0, 0.0)),
                false => table.join(seat, line(20, 0, 0.0)),
            }
            table.run_for(0.7);
            assert_eq!([waiting(&table, 2), waiting(&table, seat)], [expected.clone(), expected]);
        }
    }
}

#[test]
fn the_largest_setup_reaches_every_peer_and_a_late_one() {
    let mut options = options(64, Mode::Rollback, 240);
    (options.settings, options.start_with) = (vec![1; 4096], Some(2));
    options.seat_data = (0..64).map(|seat| vec![seat; if seat < 3 { 0 } else { 512 }]).collect();
    let mut table = Table::empty(options.clone(), 1);
    let bad = line(80, 30, 0.2);
    table.bring(0, vec![10; 512], bad);
    // Longer than any timeout.
    table.run_for(12.0);
    assert_eq!((table.game.status(0), table.peer(0).setup()), (Some(&Ok(Status::Waiting)), None));
    table.bring(3, vec![99], bad);
    table.run_to(30);
    table.bring(1, vec![11], bad);
    table.run();
    table.agreed([0, 1, 3]);
    options.seat_data[0] = vec![10; 512];
    for seat in [0, 1, 3] {
        let setup = table.peer(seat).setup().unwrap();
        assert_eq!((&setup.settings, &setup.seats), (&options.settings, &options.seat_data));
    }
}

#[test]
fn a_slow_build_does_not_lose_the_relay() {
    let (mut relay, mut now) =
        (Relay::new(options(1, Mode::Rollback, 10)).unwrap(), Duration::ZERO);
    let (mut peer, mut built) = (Peer::from_setup(start(1), Vec::new(), build).unwrap(), false);
    relay.connect(0).unwrap();
    while peer.update(now, |_| Default::default()).unwrap() != Status::Finished {
        std::iter::from_fn(|| peer.poll_packet()).for_each(|packet| relay.receive(now, 0, &packet));
        let slow = !built && !peer.simulation().level().bytes().is_empty();
        (built, now) = (built || slow, now + Duration::from_millis(if slow { 20_000 } else { 10 }));
        relay.update(now);
        std::iter::from_fn(|| relay.poll_packet())
            .for_each(|(_, packet)| peer.receive(now, &packet));
    }
    assert_eq!((built, peer.agreed_tick()), (true, 10));
}

#[test]
fn a_start_may_take_many_updates_in_each_round() {
    let options = options(1, Mode::Rollback, 10);
    let mut game = LocalMatch::new(Relay::new(options.clone()).unwrap(), 1);
    game.relay_mut().queue_rematch(options).unwrap();
    game.join(0, Peer::without_start(start(1), Vec::new()).unwrap(), line(20, 0, 0.0)).unwrap();
    assert!(game.peer_mut(0).unwrap().give_start(start(1)).is_err());
    let mut rounds = Vec::new();
    while !game.is_over() {
        game.step(|_, _| Default::default(), |_, _| {});
        if let Some(setup) = game.peer(0).unwrap().wanted_start().cloned() {
            // Ten seconds, which is longer than any timeout.
            (0..2400).for_each(|_| game.step(|_, _| Default::default(), |_, _| {}));
            game.peer_mut(0).unwrap().give_start(build(&setup).unwrap()).unwrap();
            rounds.push(setup.round);
        }
    }
    assert_eq!((rounds, game.status(0)), (vec![0, 1], Some(&Ok(Status::Finished))));
    assert_eq!(game.peer(0).unwrap().agreed_tick(), 10);
}

#[test]
fn another_level_or_game_and_too_much_data_are_refused() {
    let mut table = Table::empty(options(2, Mode::Rollback, 10), 2);
    table.game.join(0, Peer::new(start(2)).unwrap(), line(0, 0, 0.0)).unwrap();
    table.run_for(0.1);
    table.bring(1, Vec::new(), line(0, 0, 0.0));
    table.run_for(0.5);
    assert!(table.error(1).to_string().contains("same scene, level"), "{}", table.error(1));

    let mut chess = options(1, Mode::Rollback, 10);
    chess.game = Some("chess".into());
    let mut table = Table::new(chess.clone(), line(0, 0, 0.0), 2);
    table.run();
    assert!(table.error(0).to_string().contains(r#"is "pucks", but the match's is "chess""#));

    assert!(Peer::from_setup(start(1), vec![0; 513], build).is_err());
    chess.settings = vec![0; 4097];
    assert!(Relay::new(chess).err().unwrap().to_string().ends_with("at most 4096"));
}

#[test]
fn a_rematch_has_new_settings_and_a_replay_of_its_own() {
    let rules = |round: u8| {
        let mut options = options(3, Mode::Rollback, 60 + u64::from(round));
        options.settings = vec![round];
        options
    };
    let mut table = Table::empty(rules(0), 3);
    let mut bad = line(80, 50, 0.2);
    bad.duplicates = 0.2;
    (0..3).for_each(|seat| table.bring(seat, vec![seat as u8], bad));
    for round in 0..2 {
        table.game.relay_mut().queue_rematch(rules(round + 1)).unwrap();
        let tape = table.record(0);
        table.run_to_rematch();
        let result = (60 + u64::from(round), tape.verified());
        let kept = table.game.relay().earlier_rounds()[usize::from(round)];
        assert_eq!((kept.tick, kept.checksum), result);
        assert_eq!((table.peer(0).simulation().tick(), table.peer(0).checksum()), result);
    }
    // The last match goes on without a player who leaves before it.
    table.run_for(0.2);
    table.game.peer_mut(2).unwrap().leave().unwrap();
    let (tape, began): (Tape, _) = (table.record(0), table.game.now());
    table.run();
    assert_eq!(table.agreed(0..2), tape.verified());
    assert!((table.game.now() - began).as_secs() < 6);
    let setup = table.peer(1).setup().unwrap();
    assert_eq!((setup.round, &setup.settings[..], &setup.seats[1][..]), (2, &[2][..], &[1][..]));
}

#[test]
fn a_peer_that_was_given_its_start_plays_it_again_without_one_that_crashed() {
    let mut table = Table::new(options(2, Mode::Lockstep, 30), line(10, 0, 0.0), 4);
    table.game.relay_mut().queue_rematch(options(2, Mode::Rollback, 40)).unwrap();
    table.run_to_rematch();
    table.game.remove(1);
    let tape = table.record(0);
    table.run();
    assert_eq!(table.agreed([0]), tape.run_offline(|_| {}));
    assert_eq!((table.peer(0).round(), table.peer(0).agreed_tick()), (1, 40));
    assert!((30..35).contains(&table.game.now().as_secs()));
}

#[test]
fn a_rematch_needs_the_same_seats_and_somebody_to_play_it() {
    let mut table = Table::new(options(1, Mode::Lockstep, 10), line(0, 0, 0.0), 5);
    let mut queue =
        |players| table.game.relay_mut().queue_rematch(MatchOptions::new(players, Mode::Lockstep));
    assert!(matches!(queue(2), Err(Error::Invalid { what: "a rematch's seating", .. })));
    queue(1).unwrap();
    table.run_to_rematch();
    table.game.peer_mut(0).unwrap().leave().unwrap();
    table.run_for(0.1);
    assert_eq!(table.game.relay().outcome(), Some(&Outcome::Abandoned));
    assert!(table.game.relay_mut().queue_rematch(options(1, Mode::Lockstep, 10)).is_err());
}
