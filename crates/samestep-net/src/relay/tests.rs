//! The relay against well-formed messages that no honest peer would send.

use std::time::Duration;

use super::{Outcome, Relay};
use crate::protocol::*;
use crate::{MatchOptions, Mode};

/// A relay in the middle of a match, and the raw ends of its three connections.
struct Bench {
    relay: Relay,
    channels: [Channel; 3],
    now: Micros,
}

fn identity() -> Identity {
    let game = "test".into();
    Identity {
        game,
        game_version: 1,
        input_layout: 0,
        simulation_version: 1,
        tick_rate: 60,
        first_tick: 0,
        scene: [0; 16],
    }
}

impl Bench {
    /// Two players, at tick 10. The third seat is a spectator's, and is free.
    fn new() -> Self {
        let options = MatchOptions { spectators: 1, ..MatchOptions::new(2, Mode::Lockstep) };
        let channels = [(); 3].map(|()| Channel::new());
        let mut bench = Self { relay: Relay::new(options).unwrap(), channels, now: 0 };
        (0..2).for_each(|seat| bench.hello(seat, PROTOCOL_VERSION, &identity()));
        while bench.relay.confirmed_tick() < 10 {
            bench.wait(MILLISECOND);
        }
        bench
    }

    fn time(&self) -> Duration {
        Duration::from_micros(self.now as u64)
    }

    fn wait(&mut self, duration: Micros) {
        self.now += duration;
        self.relay.update(self.time());
    }

    fn hello(&mut self, seat: usize, protocol: u32, identity: &Identity) {
        self.relay.connect(seat).unwrap();
        let greeting = encode(&Greeting::Ready { round: None, identity: identity.clone() });
        let hello = ToRelay::Hello { protocol, time: 0, greeting };
        self.relay.receive(self.time(), seat, &encode(&hello));
    }

    fn send(&mut self, seat: usize, first: u32, runs: Vec<(u8, Vec<u8>)>) {
        let (id, time) = (seat as u32 + 1, self.time());
        let inputs = Inputs { time: 0, round_trip: 0, received: 1, copies: 2, first, runs };
        self.channels[seat].transmit(self.now, SECOND, [inputs], |packet| {
            self.relay.receive(time, seat, &encode(&ToRelay::Session { id, packet }));
        });
    }

    fn report(&mut self, seat: usize, report: &Report) {
        self.channels[seat].control.send(encode(report).into());
        self.send(seat, 0, Vec::new());
        self.wait(MILLISECOND);
    }

    fn close_reason(&mut self, seat: usize) -> Option<String> {
        std::iter::from_fn(|| self.relay.poll_packet()).find_map(|(to, packet)| {
            match decode(&packet)? {
                ToPeer::Closed(CloseReason::Dropped(why) | CloseReason::Refused(why))
                    if to == seat =>
                {
                    Some(why)
                }
                _ => None,
            }
        })
    }

    fn row(&self, tick: u64) -> Vec<Slot> {
        let mut found = None;
        self.relay
            .log
            .pack_after(tick - 1, INPUT_BUDGET)
            .0
            .unpack(2, |_, row| _ = found.get_or_insert(row.slots.clone()));
        found.unwrap()
    }
}

#[test]
fn another_protocol_or_simulation_version_is_refused_and_unseats_nobody() {
    let mut bench = Bench::new();
    bench.hello(1, 1, &identity());
    assert!(
        bench.close_reason(1).unwrap().starts_with("it speaks protocol 1, but the relay speaks 2")
    );
    bench.hello(1, PROTOCOL_VERSION, &Identity { simulation_version: 7, ..identity() });
    assert!(
        bench
            .close_reason(1)
            .unwrap()
            .starts_with("its simulation version is 7, but the match's is 1")
    );
    bench.hello(1, PROTOCOL_VERSION, &Identity { input_layout: 7, scene: [7; 16], ..identity() });
    assert!(bench.close_reason(1).unwrap().starts_with("its input has other fields"));
    bench.hello(1, PROTOCOL_VERSION, &Identity { tick_rate: 0, ..identity() });
    assert!(bench.close_reason(1).unwrap().starts_with("the tick rate is 0"));
    assert_eq!(bench.relay.players().count(), 2);
}

#[test]
fn a_match_has_failed_if_the_game_did_for_the_last_player_to_leave() {
    for (failures, outcome) in
        [([false, true], Outcome::Failed), ([true, false], Outcome::Abandoned)]
    {
        let mut bench = Bench::new();
        for (seat, failed) in failures.into_iter().enumerate() {
            let goodbye = encode(&ToRelay::Goodbye { id: seat as u32 + 1, failed });
            (0..2).for_each(|_| bench.relay.receive(bench.time(), seat, &goodbye));
            bench.wait(MILLISECOND);
        }
        assert_eq!(bench.relay.outcome(), Some(&outcome));
    }
}

#[test]
fn only_a_seats_first_timely_input_counts() {
    let mut bench = Bench::new();
    bench.hello(2, PROTOCOL_VERSION, &identity());
    bench.send(2, 20, vec![(5, vec![9])]);
    bench.send(0, 20, vec![(1, vec![1]), (1, vec![0; MAX_INPUT + 1])]);
    bench.send(0, 5, vec![(1, vec![2])]);
    bench.send(0, 20, vec![(1, vec![3])]);
    bench.send(1, 240, vec![(255, vec![4])]);
    bench.send(1, u32::MAX, vec![(255, vec![5]); 100]);
    while bench.relay.confirmed_tick() < 241 {
        bench.wait(10 * MILLISECOND);
        (0..2).for_each(|seat| bench.send(seat, 0, Vec::new()));
    }
    for tick in [5, 51, 240] {
        assert_eq!(bench.row(tick), [Slot::Idle, Slot::Idle], "tick {tick}");
    }
    for tick in [20, 21, 50] {
        assert_eq!(bench.row(tick), [Slot::Input(vec![1]), Slot::Idle], "tick {tick}");
    }
}

#[test]
fn a_false_report_ends_that_session_alone() {
    let reports = [
        Report::Checksums { first: 2, digests: vec![[0; 16]] },
        Report::Checksums { first: 1, digests: vec![[0; 16]; MAX_CHECKSUMS] },
        Report::Loaded { valid: true },
    ];
    for report in reports {
        let mut bench = Bench::new();
        bench.report(1, &report);
        assert!(bench.close_reason(1).is_some());
        assert_eq!(bench.relay.players().map(|(seat, _)| seat).collect::<Vec<_>>(), [0]);
        assert_eq!(bench.relay.outcome(), None);
    }
}

#[test]
fn an_endless_message_ends_its_session() {
    let mut bench = Bench::new();
    bench.channels[1].control.send(vec![0; 10_000].into());
    (0..2).for_each(|_| bench.send(1, 0, Vec::new()));
    assert_eq!(bench.close_reason(1).unwrap(), "it sent an oversized message");
}

#[test]
fn commands_past_their_limits_end_that_session() {
    let cases = [
        (1, 4097, 1, "an oversized command"),
        (1, 4096, 4, "too many commands"),
        (2, 1, 1, "only players"),
    ];
    for (seat, length, count, reason) in cases {
        let mut bench = Bench::new();
        bench.hello(2, PROTOCOL_VERSION, &identity());
        (0..count).for_each(|_| bench.channels[seat].commands.send(vec![0; length].into()));
        (0..2).for_each(|_| bench.send(seat, 0, Vec::new()));
        assert!(bench.close_reason(seat).unwrap().contains(reason));
        assert_eq!(bench.relay.members().count(), 2);
    }
}

#[test]
fn a_flood_is_dropped_and_costs_other_seats_nothing() {
    let mut bench = Bench::new();
    (0..2000).for_each(|_| bench.send(0, 0, Vec::new()));
    (0..2).for_each(|seat| bench.send(seat, 12, vec![(1, vec![7])]));
    bench.wait(SECOND / 5);
    assert_eq!(bench.row(12), [Slot::Idle, Slot::Input(vec![7])]);
}

#[test]
fn a_joiner_that_rejects_a_save_is_sent_another_peers_until_none_is_left() {
    let mut bench = Bench::new();
    (0..2).for_each(|seat| {
        bench.report(seat, &Report::Checksums { first: 1, digests: vec![[1; 16]; 5] })
    });
    bench.report(1, &Report::State { tick: 5, save: vec![1] });
    assert!(bench.relay.states.is_empty(), "a save that nobody asked for is kept");

    bench.hello(2, PROTOCOL_VERSION, &identity());
    bench.send(2, 0, Vec::new());
    for donor in 0..2 {
        // The donor before has 3 s to itself, unless it has answered.
        bench.wait(MILLISECOND);
        bench.report(donor, &Report::State { tick: 5, save: vec![1] });
        assert!(bench.relay.states.contains_key(&donor));
        bench.wait(RELAY_HEARTBEAT);
        bench.report(2, &Report::Loaded { valid: false });
    }
    assert!(bench.close_reason(2).unwrap().starts_with("no peer could supply a save"));
}
