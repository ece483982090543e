//! Speed, stalls, filled inputs and bandwidth, by the simulated clock.

use samestep::{Settings, World};
use samestep_net::{MatchOptions, Mode, Peer, Stats};

use crate::pucks::{Order, Pucks};
use crate::table::{Table, line, options};

/// Rollback with a window of 8.
fn narrow(players: usize, ticks: u64) -> MatchOptions {
    let mut options = options(players, Mode::Rollback, ticks);
    options.window = 8;
    options
}

#[track_caller]
fn assert_smooth(stats: Stats, ticks: u64) {
    assert!(stats.filled_inputs * 100 < ticks, "{stats:?}");
    assert!(stats.stalled_frames * 50 < stats.frames, "{stats:?}");
}

#[test]
fn two_peers_agree_at_each_of_600_lockstep_ticks() {
    let mut table = Table::new(options(2, Mode::Lockstep, 600), line(30, 10, 0.05), 1);
    let tapes = [table.record(0), table.record(1)];
    table.watch(|_, peer| assert_eq!(peer.simulation().tick(), peer.confirmed_tick()));
    let [first, second] = tapes.each_ref().map(|tape| tape.replay());
    for tick in 0..=600 {
        assert_eq!(first.checksum(tick).unwrap(), second.checksum(tick).unwrap(), "tick {tick}");
    }
    assert_eq!(tapes[0].verified(), table.agreed(0..2));
    assert_eq!(table.peer(0).stats().rollbacks, 0);
}

#[test]
fn lockstep_holds_60_ticks_a_second_with_a_delay_close_to_the_round_trip() {
    for latency in [0, 25, 67, 150] {
        let mut table = Table::new(options(3, Mode::Lockstep, 900), line(latency, 0, 0.0), 2);
        table.run_to(60);
        let before = table.peer(0).simulation().tick();
        table.run_for(12.0);
        // The delay shrinks meanwhile, as the line proves to be free of loss.
        let ticks = table.peer(0).simulation().tick() - before;
        assert!((720..=723).contains(&ticks), "{ticks} ticks at {latency} ms");
        let stats = table.peer(0).stats();
        assert_eq!((stats.stalled_frames, stats.filled_inputs), (0, 0), "{latency} ms");
        let round_trip = (2 * latency * 60).div_ceil(1000) as u32;
        assert!((round_trip..=round_trip + 4).contains(&stats.input_delay), "{stats:?}");
    }
}

#[test]
fn the_worst_promised_line_fills_under_1_percent_and_stalls_under_2() {
    for mode in [Mode::Rollback, Mode::Lockstep] {
        let mut table = Table::empty(options(3, mode, 1800), 3);
        for (seat, clock_speed) in [0.99, 1.0, 1.01].into_iter().enumerate() {
            let mut conditions = line(150, 50, 0.2);
            conditions.clock_speed = clock_speed;
            table.join(seat, conditions);
        }
        table.run();
        table.agreed(0..3);
        (0..3).for_each(|seat| assert_smooth(table.peer(seat).stats(), 1800));
    }
}

#[test]
fn light_loss_is_as_smooth_as_heavy_loss() {
    for (latency, jitter, loss) in [(20, 0, 0.01), (50, 5, 0.03), (80, 0, 0.07), (10, 50, 0.12)] {
        let mut table = Table::new(options(2, Mode::Rollback, 900), line(latency, jitter, loss), 4);
        table.run();
        (0..2).for_each(|seat| assert_smooth(table.peer(seat).stats(), 900));
    }
}

#[test]
fn any_frame_rate_keeps_up() {
    let mut table = Table::empty(options(4, Mode::Rollback, 600), 5);
    for (seat, frame_rate) in [6.0, 22.0, 144.0, 240.0].into_iter().enumerate() {
        let mut conditions = line(40, 10, 0.05);
        conditions.frame_rate = frame_rate;
        table.join(seat, conditions);
    }
    table.run();
    table.agreed(0..4);
    (0..4).for_each(|seat| assert_smooth(table.peer(seat).stats(), 600));
}

#[test]
fn any_tick_rate_keeps_up() {
    for (tick_rate, input_delay) in [(1, 1), (5, 60), (30, 0), (1000, 1)] {
        let ticks = 8 * u64::from(tick_rate);
        let mut options = options(2, Mode::Lockstep, ticks);
        options.input_delay = input_delay;
        let mut table = Table::empty(options, 11);
        for (seat, frame_rate) in [20.0, 60.0].into_iter().enumerate() {
            let (mut settings, mut conditions) = (Settings::default(), line(40, 10, 0.05));
            (settings.tick_rate, conditions.frame_rate) = (tick_rate, frame_rate);
            let start = Pucks::with(2, World::new(settings).unwrap());
            table.game.join(seat, Peer::new(start).unwrap(), conditions).unwrap();
        }
        table.run();
        table.agreed(0..2);
        (0..2).for_each(|seat| assert_smooth(table.peer(seat).stats(), ticks));
        assert!(table.game.now().as_secs() < 12, "{:?} at {tick_rate} Hz", table.game.now());
    }
}

#[test]
fn each_player_delays_input_only_for_their_own_line() {
    let mut table = Table::empty(narrow(2, 600), 6);
    table.join(0, line(10, 0, 0.0));
    table.join(1, line(150, 0, 0.0));
    table.run_to(500);
    assert_eq!(table.peer(0).stats().input_delay, 1);
    assert!(table.peer(1).stats().input_delay + 8 >= 18, "{:?}", table.peer(1).stats());
}

#[test]
fn the_delay_follows_the_line_up_and_down() {
    let mut table = Table::new(narrow(2, 2000), line(10, 0, 0.0), 7);
    table.run_to(120);
    table.game.set_conditions(1, line(150, 0, 0.0)).unwrap();
    table.run_for(5.0);
    let slow = table.peer(1).stats();
    table.run_for(3.0);
    let later = table.peer(1).stats();
    assert_eq!(
        (later.stalled_frames, later.filled_inputs),
        (slow.stalled_frames, slow.filled_inputs)
    );
    assert!(later.input_delay + 8 >= 18, "{later:?}");
    table.game.set_conditions(1, line(10, 0, 0.0)).unwrap();
    table.run_for(6.0);
    assert_eq!(table.peer(1).stats().input_delay, 1);
}

#[test]
fn a_drifting_clock_is_corrected_without_a_jump() {
    let mut table = Table::empty(options(2, Mode::Rollback, 1200), 8);
    for (seat, clock_speed) in [0.99, 1.01].into_iter().enumerate() {
        let mut conditions = line(40, 0, 0.0);
        conditions.clock_speed = clock_speed;
        table.join(seat, conditions);
    }
    let mut ticks = [0_u64; 2];
    table.watch(|seat, peer| {
        let tick = peer.simulation().tick();
        assert!(tick - ticks[seat] <= 2, "seat {seat} jumps to tick {tick}");
        ticks[seat] = tick;
        assert!(ticks[0].abs_diff(ticks[1]) <= 4, "{ticks:?}");
    });
    table.agreed(0..2);
}

#[test]
fn prediction_stops_at_the_window_and_a_silent_player_freezes_nobody() {
    let mut table = Table::new(narrow(3, 600), line(20, 0, 0.0), 9);
    table.run_to(100);
    table.game.set_conditions(2, line(0, 0, 1.0)).unwrap();
    table.run_for(2.0);
    let cut_off = table.peer(2);
    assert_eq!(cut_off.simulation().tick(), cut_off.confirmed_tick() + 8);
    assert!(table.peer(0).confirmed_tick() > 210);

    table.game.set_conditions(2, line(20, 0, 0.0)).unwrap();
    table.run();
    table.agreed(0..3);
    (0..2).for_each(|seat| assert_smooth(table.peer(seat).stats(), 600));
    let filled = table.game.relay().filled_inputs(2);
    assert!((105..=125).contains(&filled), "{filled}");
    assert_eq!(table.peer(2).stats().filled_inputs, filled);
}

#[test]
fn each_of_8_players_sends_at_most_8_kb_a_second() {
    for conditions in [line(0, 0, 0.0), line(150, 50, 0.2)] {
        let mut table = Table::new(options(8, Mode::Lockstep, 420), conditions, 10);
        // An analogue stick: a new input in every tick.
        table.hold = 1;
        table.run_to(60);
        let sent =
            |table: &Table| [0, 1, 2, 3, 4, 5, 6, 7].map(|it| table.peer(it).stats().bytes_sent);
        let before = sent(&table);
        table.run_for(5.0);
        let rates = before.into_iter().zip(sent(&table)).map(|(from, to)| (to - from) / 5);
        let most = rates.max().unwrap();
        println!("{most} B/s with {conditions:?}");
        assert!(most <= 8000, "{most} B/s");
    }
}

#[test]
fn on_an_ordinary_line_32_players_keep_to_their_bandwidth_and_a_delay_of_2_ticks() {
    let mut table = Table::new(options(32, Mode::Rollback, 330), line(50, 10, 0.02), 12);
    // Every input changes in every tick, and pausing makes that cheap to simulate.
    table.hold = 1;
    table.run_to(1);
    table.send(0, Order::Pause(1000)).unwrap();
    table.run_to(120);
    let stats = |table: &Table| (0..32).map(|seat| table.peer(seat).stats()).collect::<Vec<_>>();
    let before = stats(&table);
    table.run_for(3.0);
    let after = stats(&table);
    let most = |get: fn(&Stats) -> u64| {
        before.iter().zip(&after).map(|(a, b)| (get(b) - get(a)) / 3).max()
    };
    let (sent, received) = (most(|it| it.bytes_sent), most(|it| it.bytes_received));
    println!("sent {sent:?} B/s, received {received:?} B/s");
    assert!(sent <= Some(8000) && received <= Some(30_000), "{sent:?}, {received:?}");
    table.run();
    table.agreed(0..32);
    for stats in after {
        assert_smooth(stats, 300);
        assert!(stats.input_delay <= 2, "{stats:?}");
    }
}

#[test]
fn one_player_and_64_finish_in_sync() {
    for players in [1, 64] {
        let mut table = Table::new(options(players, Mode::Lockstep, 40), line(30, 10, 0.1), 13);
        table.hold = 1;
        table.run();
        table.agreed(0..players);
    }
}
