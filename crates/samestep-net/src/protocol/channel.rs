//! One end of a session: numbers packets, measures their loss, and carries two reliable streams.
//! Saves have a stream of their own, so that checksums never queue behind one.
//!
//! Loss is read from the gaps in the sequence numbers:
//!
//! ```text
//! loss = (lost + PRIOR_LOST) / (expected + PRIOR_PACKETS)
//! ```
//!
//! The prior makes a new connection look bad, and fades as packets arrive. Both counts are halved
//! every so often ([`LOSS_MEMORY`]), so that the estimate follows a line that changes.

use serde::{Deserialize, Serialize};

use super::stream::{Ack, Segment, Stream, TooLong};
use super::{MAX_STATE, MILLISECOND, Micros, ReplayWindow};

/// Bytes. One rides along with the inputs in a packet.
const CONTROL_SEGMENT: usize = 272;
/// The most control segments with a packet to themselves in one round of sending.
const CONTROL_BURST: usize = 32;
/// Bytes. Each has a packet to itself.
const BULK_SEGMENT: usize = 1080;
/// Bytes of a bulk message besides its save.
const BULK_HEADER: usize = 64;
/// The time that a bulk segment is given, which paces a save at 540 kB/s.
const BULK_INTERVAL: Micros = 2 * MILLISECOND;
/// The most bulk segments in a burst, which a socket's buffer must hold.
const BULK_BURST: Micros = 32;
/// A gap of more packets than this is an outage, and says nothing about the loss that follows.
const OUTAGE_GAP: u32 = 16;
/// Packets after which the loss counts are halved: about ten seconds' worth.
const LOSS_MEMORY: u32 = 600;
/// Imagined packets, and the lost ones among them. They keep the estimate cautious, at 25%, while
/// there are few real ones to go by.
const PRIOR_PACKETS: u32 = 4;
const PRIOR_LOST: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Packet<Body> {
    sequence: u32,
    acks: [Ack; 2],
    content: Content<Body>,
}

#[derive(Serialize, Deserialize)]
enum Content<Body> {
    Body(Body, Option<Segment>),
    Control(Segment),
    Bulk(Segment),
}

/// What a packet brought.
pub(crate) struct Delivery<Body> {
    pub body: Option<Body>,
    pub messages: Vec<Vec<u8>>,
}

pub(crate) struct Channel {
    pub control: Stream,
    pub bulk: Stream,
    bulk_paid_until: Micros,
    sequence: u32,
    window: ReplayWindow,
    expected: u32,
    arrived: u32,
}

impl Channel {
    pub fn new() -> Self {
        Self {
            control: Stream::new(CONTROL_SEGMENT, CONTROL_SEGMENT),
            bulk: Stream::new(BULK_SEGMENT, MAX_STATE + BULK_HEADER),
            bulk_paid_until: 0,
            sequence: 0,
            window: ReplayWindow::new(),
            expected: 0,
            arrived: 0,
        }
    }

    /// A packet for each body, and then for as much of a save as is due.
    pub fn transmit<Body>(
        &mut self,
        now: Micros,
        round_trip: Micros,
        bodies: impl IntoIterator<Item = Body>,
        mut send: impl FnMut(Packet<Body>),
    ) {
        for body in bodies {
            let control = self.control.next_segment(now, round_trip);
            send(self.packet(Content::Body(body, control)));
        }
        // At high tick rates and low frame rates, checksums outrun the packets with a body. One
        // message that a resend has displaced can wait for the next, which saves a header.
        for _ in 0..self.control.backlog().saturating_sub(1).min(CONTROL_BURST) {
            if let Some(segment) = self.control.next_segment(now, round_trip) {
                send(self.packet(Content::Control(segment)));
            }
        }
        self.bulk_paid_until = self.bulk_paid_until.max(now - BULK_BURST * BULK_INTERVAL);
        while self.bulk_paid_until < now
            && let Some(segment) = self.bulk.next_segment(now, round_trip)
        {
            self.bulk_paid_until += BULK_INTERVAL;
            send(self.packet(Content::Bulk(segment)));
        }
    }

    fn packet<Body>(&mut self, content: Content<Body>) -> Packet<Body> {
        self.sequence = self.sequence.wrapping_add(1);
        Packet { sequence: self.sequence, acks: [self.control.ack(), self.bulk.ack()], content }
    }

    /// A repeated or very old packet delivers nothing.
    pub fn receive<Body>(&mut self, packet: Packet<Body>) -> Result<Delivery<Body>, TooLong> {
        let mut delivery = Delivery { body: None, messages: Vec::new() };
        if !self.count_arrival(packet.sequence) {
            return Ok(delivery);
        }
        self.control.acknowledge(packet.acks[0]);
        self.bulk.acknowledge(packet.acks[1]);
        match packet.content {
            Content::Body(body, control) => {
                delivery.body = Some(body);
                if let Some(segment) = control {
                    self.control.receive(segment, &mut delivery.messages)?;
                }
            }
            Content::Control(segment) => self.control.receive(segment, &mut delivery.messages)?,
            Content::Bulk(segment) => self.bulk.receive(segment, &mut delivery.messages)?,
        }
        Ok(delivery)
    }

    /// Whether the packet is new.
    fn count_arrival(&mut self, sequence: u32) -> bool {
        let gap = sequence.saturating_sub(self.window.newest);
        self.expected += if gap > OUTAGE_GAP { 1 } else { gap };
        let is_new = self.window.admit(sequence);
        self.arrived += u32::from(is_new);
        if self.expected > LOSS_MEMORY {
            let lost = self.expected.saturating_sub(self.arrived);
            self.expected /= 2;
            self.arrived = self.expected - lost / 2;
        }
        is_new
    }

    /// Thousandths of the incoming packets that are lost.
    pub fn loss(&self) -> u16 {
        let lost = self.expected.saturating_sub(self.arrived);
        (1000 * (lost + PRIOR_LOST) / (self.expected + PRIOR_PACKETS)) as u16
    }
}
