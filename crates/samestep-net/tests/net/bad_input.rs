//! One connection's packets are damaged, in both directions. The rest must not notice.

use std::time::Duration;

use samestep_game::Rng;
use samestep_net::{Mode, Outcome, Relay, Status};

use crate::pucks::wander;
use crate::table::{options, peer};

fn damaged(rng: &mut Rng, packet: &[u8]) -> Vec<u8> {
    let mut packet = packet.to_vec();
    let at = rng.range(0..packet.len() as i32) as usize;
    match rng.range(0..5) {
        0 => packet.truncate(at),
        1 => packet.resize(1201 + at * 50, 0),
        2 => packet[at] = rng.next_u32() as u8,
        3 => packet[at] ^= 1 << rng.range(0..8),
        // The largest 32-bit number, wherever a number was.
        _ => drop(packet.splice(at..=at, [0xff, 0xff, 0xff, 0xff, 0x0f])),
    }
    packet
}

#[test]
fn damaged_packets_end_at_most_their_own_connection() {
    for seed in 0..40 {
        let mut rng = Rng::new(seed);
        let mut options = options(3, Mode::Rollback, 90);
        options.start_with = Some(2);
        let mut relay = Relay::new(options).unwrap();
        let mut peers = [peer(3), peer(3), peer(3)];
        (0..3).for_each(|seat| relay.connect(seat).unwrap());
        let mut ends = [Ok(Status::Connecting), Ok(Status::Connecting)];
        for frame in 0..2400 {
            let now = Duration::from_secs(frame) / 60;
            // The third peer joins late, so that its save is damaged too.
            for (seat, peer) in peers.iter_mut().enumerate().take(if frame < 90 { 2 } else { 3 }) {
                let status = peer.update(now, |game| wander(seat, game.tick(), 5));
                ends.get_mut(seat).into_iter().for_each(|end| *end = status.clone());
                while let Some(packet) = peer.poll_packet() {
                    if seat == 2 && seed % 2 == 0 && rng.chance(1, 2) {
                        relay.receive(now, seat, &damaged(&mut rng, &packet));
                    }
                    relay.receive(now, seat, &packet);
                }
            }
            relay.update(now);
            while let Some((seat, packet)) = relay.poll_packet() {
                if seat == 2 && seed % 2 == 1 && rng.chance(1, 2) {
                    peers[seat].receive(now, &damaged(&mut rng, &packet));
                }
                peers[seat].receive(now, &packet);
            }
            if ends.iter().all(|end| matches!(end, Ok(Status::Finished) | Err(_))) {
                break;
            }
        }
        // A checksum that is damaged, or is of damaged inputs, is a true desync of that peer.
        match relay.outcome() {
            Some(Outcome::Desync { players, .. }) => assert_eq!(players, &[2], "seed {seed}"),
            _ => {
                assert_eq!(ends, [Ok(Status::Finished), Ok(Status::Finished)], "seed {seed}");
                assert_eq!(
                    (peers[0].agreed_tick(), peers[0].checksum()),
                    (90, peers[1].checksum())
                );
            }
        }
    }
}
