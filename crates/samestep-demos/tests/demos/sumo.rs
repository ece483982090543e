use samestep_demos::sumo::{Bot, Event, Steer, Sumo};
use samestep_game::{Fixed, Playback, Recorder, Replay, Simulation, SyncTest};

fn bots(simulation: &Simulation<Sumo>, players: usize, seed: u64) -> Vec<Option<Steer>> {
    (0..players).map(|player| Some(Bot::new(seed, player).steer(simulation))).collect()
}

/// The replay of a match between bots, and all its events.
pub fn record(players: usize, seed: u64, ticks: u64) -> (Vec<u8>, Vec<Event>) {
    let mut sumo = Sumo::start(players, seed).unwrap();
    let mut recorder = Recorder::new(Vec::new(), &sumo.save(), sumo.checksum(), players).unwrap();
    let mut events = Vec::new();
    for _ in 0..ticks {
        let inputs = bots(&sumo, players, seed);
        sumo.advance(&inputs).unwrap();
        recorder.record_tick(&mut sumo, &inputs).unwrap();
        events.extend(sumo.events());
    }
    (recorder.finish().unwrap(), events)
}

#[test]
fn it_passes_the_sync_test_while_players_come_and_go() {
    let mut test = SyncTest::new(Sumo::start(8, 3).unwrap());
    for tick in 0..400 {
        let mut inputs = bots(test.simulation(), 8, 3);
        inputs[tick / 50] = None;
        test.advance(&inputs).unwrap();
        assert!(test.simulation().world().find(&format!("ball{}", tick / 50)).is_none());
    }
}

#[test]
fn ten_minutes_of_four_players_fit_in_two_megabytes() {
    let (file, events) = record(4, 1, 36_000);
    let falls = events.iter().filter(|event| matches!(event, Event::Fell { .. })).count();
    println!("{} bytes, {falls} falls, {} bumps", file.len(), events.len() - falls);
    assert!(file.len() <= 2_000_000 && falls > 10 && events.len() > falls + 100);

    let mut playback = Playback::new::<Sumo>(Replay::from_bytes(&file).unwrap()).unwrap();
    playback.seek(35_999).unwrap();
    assert_eq!(Some(playback.checksum()), playback.replay().checksum(35_999));
}

#[test]
fn standing_still_scores_by_the_distance_and_falling_costs_five() {
    let mut sumo = Sumo::start(2, 1).unwrap();
    let inputs = [Some(Steer::default()), Some(Steer { x: -128, z: 0 })];
    (0..60).for_each(|_| sumo.advance(&inputs).unwrap());
    assert!((sumo.game().score(0).to_f32() - 3.0 / 8.0).abs() < 1e-3);

    let fell = (0..120).any(|_| {
        sumo.advance(&inputs).unwrap();
        sumo.events() == [Event::Fell { player: 1 }]
    });
    assert!(fell && sumo.game().score(1) < Fixed::from(-4) && sumo.game().ball(1).is_none());
    sumo.advance(&inputs).unwrap();
    assert_eq!(sumo.game().ball(1), sumo.world().find("ball1"));
}

#[test]
fn the_seed_decides_the_match() {
    assert!(
        record(3, 1, 100).0 == record(3, 1, 100).0 && record(3, 1, 100).0 != record(3, 2, 100).0
    );
    assert!(Sumo::start(0, 1).is_err() && Sumo::start(65, 1).is_err());
}
