//! Commands are applied exactly once, in order, at one tick for everyone.

use samestep_net::{Mode, Status};

use crate::pucks::Order;
use crate::table::{Table, line, options};

#[test]
fn commands_survive_loss_repeats_a_low_frame_rate_an_outage_and_a_late_join() {
    for mode in [Mode::Rollback, Mode::Lockstep] {
        let mut options = options(3, mode, 600);
        options.start_with = Some(2);
        let mut bad = line(60, 30, 0.2);
        (bad.frame_rate, bad.duplicates) = (30.0, 0.2);
        let mut table = Table::new(options, bad, 1);
        table.run_to(1);
        let tape = table.record(0);
        for serial in 0..40 {
            match serial {
                10 => table.game.set_conditions(1, line(0, 0, 1.0)).unwrap(),
                20 => table.game.set_conditions(1, bad).unwrap(),
                25 => table.join(2, bad),
                _ => {}
            }
            let length = if serial % 8 == 0 { 4000 } else { 5 };
            (0..2)
                .for_each(|seat| table.send(seat, Order::Say(serial, "a".repeat(length))).unwrap());
            table.run_for(0.15);
        }
        table.run();
        assert_eq!(table.agreed(0..3), tape.verified());
        (0..2).for_each(|seat| assert!(table.peer(2).simulation().game().said(seat).eq(0..40)));
    }
}

#[test]
fn a_pause_holds_every_drawn_pose_still() {
    let mut table = Table::new(options(2, Mode::Rollback, 300), line(50, 10, 0.02), 2);
    table.run_to(60);
    table.send(1, Order::Pause(120)).unwrap();
    let mut poses = Vec::new();
    table.watch(|seat, peer| {
        if seat == 0 && (140..180).contains(&peer.simulation().tick()) {
            poses.push(peer.pose(peer.simulation().game().puck(0).unwrap()));
        }
    });
    table.agreed(0..2);
    assert_eq!(table.peer(0).simulation().world().tick(), 180);
    assert!(poses.len() > 30 && poses.iter().all(|pose| *pose == poses[0]));
}

#[test]
fn a_player_who_sends_all_they_can_is_slowed_and_stalls_nobody() {
    let mut table = Table::new(options(2, Mode::Rollback, 420), line(50, 10, 0.02), 3);
    table.run_to(1);
    let mut sent = 0;
    while table.game.relay().confirmed_tick() < 240 {
        match table.send(1, Order::Say(sent, "a".repeat(950))) {
            Ok(()) => sent += 1,
            Err(error) => assert!(error.to_string().starts_with("the backlog of commands is")),
        }
        table.step(|_, _| {});
    }
    table.run();
    table.agreed(0..2);
    // Four seconds at 8 kB, and a backlog of 16.
    assert!((44..=52).contains(&sent), "{sent}");
    assert!(table.peer(0).simulation().game().said(1).eq(0..sent));
    assert_eq!(table.peer(0).stats().stalled_frames, 0);
}

#[test]
fn a_command_that_is_too_long_or_from_no_player_is_refused_and_junk_is_ignored() {
    let mut options = options(1, Mode::Rollback, 60);
    options.spectators = 1;
    let mut table = Table::new(options, line(0, 0, 0.0), 4);
    table.join(1, line(0, 0, 0.0));
    assert!(table.send(0, Order::Pause(1)).unwrap_err().to_string().contains("in the lobby"));
    table.run_to(1);
    assert!(table.send(1, Order::Pause(1)).unwrap_err().to_string().contains("a spectator"));
    let mut send = |length| table.game.peer_mut(0).unwrap().send_command_bytes(vec![0xff; length]);
    let message = send(4097).unwrap_err().to_string();
    assert_eq!(message, "the encoded command is 4097 bytes long; it must be at most 4096");
    assert_eq!([send(4096), send(0)], [Ok(()), Ok(())]);
    table.run();
    table.agreed(0..2);
    assert_eq!(table.game.status(0), Some(&Ok(Status::Finished)));
    assert_eq!(table.peer(0).simulation().world().tick(), 60);
}
