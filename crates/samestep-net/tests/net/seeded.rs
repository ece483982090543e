//! Matches drawn from a seed, with every fault of the network at once.

use std::time::Duration;

use samestep_game::Rng;
use samestep_net::{Conditions, Mode, Status};

use crate::table::{Table, line, options};

const TICKS: u64 = 300;

#[derive(Clone, Copy)]
enum Incident {
    Join,
    Leave,
    Crash,
    OutageBegins,
    OutageEnds,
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
    let players = if rng.chance(1, 8) { rng.range(5..=8) } else { rng.range(2..=4) } as usize;
    let mode = if rng.chance(1, 4) { Mode::Lockstep } else { Mode::Rollback };
    let mut options = options(players, mode, TICKS);
    let starters = players - usize::from(rng.chance(1, 3));
    (options.start_with, options.spectators) = (Some(starters), usize::from(rng.chance(1, 4)));
    let seats = players + options.spectators;
    let lines: Vec<Conditions> = (0..seats).map(|_| draw_line(&mut rng)).collect();

    let mut table = Table::empty(options, seed);
    (0..starters).for_each(|seat| table.join(seat, lines[seat]));
    let tape = table.record(0);
    let mut script = Vec::new();
    for seat in 0..seats {
        let story = draw_story(&mut rng, seat >= starters);
        // Seat 0 stays, to record the confirmed inputs.
        if seat > 0 || matches!(story[..], [(_, Incident::OutageBegins), _]) {
            script.extend(story.into_iter().map(|(at, incident)| (at, seat, incident)));
        }
    }
    script.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut stayers = vec![true; seats];
    for (at, seat, incident) in script {
        table.run_for(Duration::from_secs_f32(at).saturating_sub(table.game.now()).as_secs_f32());
        match incident {
            Incident::Join => table.join(seat, lines[seat]),
            Incident::Leave => table.game.peer_mut(seat).unwrap().leave().unwrap(),
            Incident::Crash => drop(table.game.remove(seat)),
            Incident::OutageBegins => table.game.set_conditions(seat, line(0, 0, 1.0)).unwrap(),
            Incident::OutageEnds => table.game.set_conditions(seat, lines[seat]).unwrap(),
        }
        stayers[seat] = !matches!(incident, Incident::Leave | Incident::Crash);
    }
    table.run();

    let offline = tape.run_offline(|_| {});
    for seat in (0..seats).filter(|&seat| stayers[seat]) {
        let peer = table.peer(seat);
        let found = (table.game.status(seat), peer.simulation().tick(), peer.checksum());
        assert_eq!(
            found,
            (Some(&Ok(Status::Finished)), TICKS, offline),
            "seed {seed}, seat {seat}"
        );
    }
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
