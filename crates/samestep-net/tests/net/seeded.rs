//! Matches drawn from a seed, with every fault of the network and every feature at once.

use std::time::Duration;

use samestep_game::Rng;
use samestep_net::{Conditions, Mode, OnDesync, Status};

use crate::desync::inject;
use crate::pucks::{Order, build};
use crate::table::{Table, line, options};

const TICKS: u64 = 300;

#[derive(Clone, Copy)]
enum Incident {
    Join,
    Leave,
    Crash,
    OutageBegins,
    OutageEnds,
    Say,
    Pause,
}

fn draw_line(rng: &mut Rng) -> Conditions {
    // A quarter of all draws are the worst that is promised.
    let mut up_to = |most: i32| if rng.chance(1, 4) { most } else { rng.range(0..=most) };
    let mut conditions = line(up_to(150) as u64, up_to(50) as u64, up_to(20) as f32 / 100.0);
    conditions.duplicates = up_to(10) as f32 / 100.0;
    conditions.clock_speed = [0.99, 1.0, 1.01][rng.range(0..3) as usize];
    conditions
}

/// What befalls a seat, and after how many seconds. The match runs from about 1.5 to 6.5.
fn draw_story(rng: &mut Rng, late: bool) -> Vec<(f32, Incident)> {
    let at = rng.range_f32(2.0..3.5);
    match rng.range(0..6) {
        _ if late => vec![(at, Incident::Join)],
        0 => vec![(at, Incident::Leave)],
        1 => vec![(at, Incident::Crash)],
        2 => vec![(at, Incident::Crash), (at + 1.0, Incident::Join)],
        3 => vec![(at, Incident::OutageBegins), (at + 2.0, Incident::OutageEnds)],
        _ => vec![],
    }
}

fn play(seed: u64) {
    let mut rng = Rng::new(seed);
    let players = if rng.chance(1, 8) { rng.range(5..=12) } else { rng.range(1..=4) } as usize;
    let mode = if rng.chance(1, 4) { Mode::Lockstep } else { Mode::Rollback };
    let mut options = options(players, mode, TICKS);
    let starters = 1.max(players - usize::from(rng.chance(1, 3)));
    (options.start_with, options.spectators) = (Some(starters), usize::from(rng.chance(1, 4)));
    (options.settings, options.referee) = (vec![seed as u8], rng.chance(1, 3));
    options.on_desync = OnDesync::Recover;
    let (seats, referee) = (players + options.spectators, options.referee_seat());
    let lines: Vec<Conditions> = (0..options.seats()).map(|_| draw_line(&mut rng)).collect();

    let warm_up = rng.chance(1, 4);
    let mut first = options.clone();
    if warm_up {
        (first.ticks, first.settings) = (Some(20), Vec::new());
    }
    let mut table = Table::empty(first, seed);
    (0..starters).chain(referee).for_each(|seat| table.bring(seat, vec![seat as u8], lines[seat]));
    if warm_up {
        table.game.relay_mut().queue_rematch(options).unwrap();
        table.run_to_rematch();
    }
    let tape = table.record(0);
    table.run_to(1);
    let began = table.game.now() - Duration::from_millis(1500).min(table.game.now());
    if referee.is_some() {
        inject(
            &mut table,
            rng.range(0..starters as i32) as usize,
            rng.range(40..=TICKS as i32) as u64,
        );
    }

    let mut script = vec![(rng.range_f32(1.5..2.0), 0, Incident::Pause)];
    script.extend((0..5).map(|_| (rng.range_f32(1.5..4.0), 0, Incident::Say)));
    for seat in 0..seats {
        let story = draw_story(&mut rng, seat >= starters);
        // Seat 0 stays, to record the confirmed inputs.
        if seat > 0 || matches!(story[..], [(_, Incident::OutageBegins), _]) {
            script.extend(story.into_iter().map(|(at, incident)| (at, seat, incident)));
        }
    }
    script.sort_by(|a, b| a.0.total_cmp(&b.0));

    let (mut stayers, mut said) = (vec![true; lines.len()], 0);
    for (at, seat, incident) in script {
        let at = began + Duration::from_secs_f32(at);
        table.run_for(at.saturating_sub(table.game.now()).as_secs_f32());
        match incident {
            Incident::Join => table.bring(seat, Vec::new(), lines[seat]),
            Incident::Leave => table.game.peer_mut(seat).unwrap().leave().unwrap(),
            Incident::Crash => drop(table.game.remove(seat)),
            Incident::OutageBegins => table.game.set_conditions(seat, line(0, 0, 1.0)).unwrap(),
            Incident::OutageEnds => table.game.set_conditions(seat, lines[seat]).unwrap(),
            Incident::Pause => _ = table.send(seat, Order::Pause(30)),
            Incident::Say => {
                said += u32::from(table.send(seat, Order::Say(said, "a".repeat(1500))).is_ok())
            }
        }
        stayers[seat] = !matches!(incident, Incident::Leave | Incident::Crash);
    }
    table.run();

    let offline = tape.run_from(build(table.peer(0).setup().unwrap()).unwrap(), |_| {});
    assert_eq!(tape.replay().checksum(TICKS), Some(offline), "seed {seed}");
    for seat in (0..lines.len()).filter(|&seat| stayers[seat]) {
        let peer = table.peer(seat);
        let found = (table.game.status(seat), peer.simulation().tick(), peer.checksum());
        assert_eq!(
            found,
            (Some(&Ok(Status::Finished)), TICKS, offline),
            "seed {seed}, seat {seat}"
        );
        let mut ids = peer.simulation().world().bodies().map(|body| body.id());
        assert!(ids.all(|id| peer.body_key(id).and_then(|key| peer.body_id(key)) == Some(id)));
    }
    // The last may still have been on their way when the match ended.
    let heard: Vec<u32> = table.peer(0).simulation().game().said(0).collect();
    assert!(heard.iter().copied().eq((0..said).take(heard.len())), "seed {seed}: {heard:?}");
}

#[test]
#[ignore = "takes many minutes"]
fn ten_thousand_matches_end_equal_to_an_offline_run() {
    let failed = |&seed: &u64| std::panic::catch_unwind(|| play(seed)).is_err();
    assert_eq!((0..10_000).filter(failed).collect::<Vec<_>>(), [0_u64; 0]);
}

#[test]
fn the_first_hundred_matches_end_equal_to_an_offline_run() {
    (0..100).for_each(play);
}

#[test]
fn the_second_hundred_matches_end_equal_to_an_offline_run() {
    (100..200).for_each(play);
}

#[test]
fn one_seed_gives_one_match() {
    let run = |seed| {
        let mut table = Table::new(options(2, Mode::Rollback, 120), line(60, 40, 0.2), seed);
        table.run();
        (table.agreed(0..2), table.peer(0).stats(), table.peer(1).stats())
    };
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
}
