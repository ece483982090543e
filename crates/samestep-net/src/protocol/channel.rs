//! One end of a session: numbers packets, measures their loss, and carries three reliable streams.
//! Saves and commands have their own, so that checksums never queue behind either.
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
const BULK_HEADER: usize = 256;
/// Bytes of a message on the commands' stream: more than the relay's rate lets into one tick.
const LONGEST_BATCH: usize = 16 << 10;
/// A lost command holds up its tick, so it is repeated as a row is.
const COMMAND_COPIES: u8 = 2;
/// The most segments of commands in one round of sending.
const COMMAND_BURST: usize = 8;
/// Packets that acknowledge a save or a command after it has arrived. The rest save those bytes.
const ACK_COPIES: u8 = 16;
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
    control_ack: Ack,
    /// For the bulk stream and the commands'.
    other_acks: Option<[Ack; 2]>,
    content: Content<Body>,
}

#[derive(Serialize, Deserialize)]
enum Content<Body> {
    Body(Body, Option<Segment>),
    Control(Segment),
    Bulk(Segment),
    Commands(Segment),
}

/// What a packet brought.
pub(crate) struct Delivery<Body> {
    pub body: Option<Body>,
    /// From the control and the bulk stream.
    pub messages: Vec<Vec<u8>>,
    pub commands: Vec<Vec<u8>>,
}

pub(crate) struct Channel {
    pub control: Stream,
    pub bulk: Stream,
    pub commands: Stream,
    acks_owed: u8,
    bulk_paid_until: Micros,
    sequence: u32,
    window: ReplayWindow,
    expected: u32,
    arrived: u32,
}

impl Channel {
    pub fn new() -> Self {
        Self {
            control: Stream::new(CONTROL_SEGMENT, CONTROL_SEGMENT, 0),
            bulk: Stream::new(BULK_SEGMENT, MAX_STATE + BULK_HEADER, 0),
            commands: Stream::new(BULK_SEGMENT, LONGEST_BATCH, COMMAND_COPIES),
            acks_owed: 0,
            bulk_paid_until: 0,
            sequence: 0,
            window: ReplayWindow::new(),
            expected: 0,
            arrived: 0,
        }
    }

    /// A packet for each segment of commands and each body, and then for as much of a save as is
    /// due.
    pub fn transmit<Body>(
        &mut self,
        now: Micros,
        round_trip: Micros,
        bodies: impl IntoIterator<Item = Body>,
        mut send: impl FnMut(Packet<Body>),
    ) {
        for _ in 0..COMMAND_BURST {
            let Some(segment) = self.commands.next_segment(now, round_trip) else { break };
            send(self.packet(Content::Commands(segment)));
        }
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
        let other_acks = (self.acks_owed > 0).then(|| [self.bulk.ack(), self.commands.ack()]);
        self.acks_owed = self.acks_owed.saturating_sub(1);
        Packet { sequence: self.sequence, control_ack: self.control.ack(), other_acks, content }
    }

    /// A repeated or very old packet delivers nothing.
    pub fn receive<Body>(&mut self, packet: Packet<Body>) -> Result<Delivery<Body>, TooLong> {
        let mut delivery = Delivery { body: None, messages: Vec::new(), commands: Vec::new() };
        if !self.count_arrival(packet.sequence) {
            return Ok(delivery);
        }
        self.control.acknowledge(packet.control_ack);
        if let Some([bulk, commands]) = packet.other_acks {
            self.bulk.acknowledge(bulk);
            self.commands.acknowledge(commands);
        }
        if matches!(packet.content, Content::Bulk(_) | Content::Commands(_)) {
            self.acks_owed = ACK_COPIES;
        }
        match packet.content {
            Content::Body(body, control) => {
                delivery.body = Some(body);
                if let Some(segment) = control {
                    self.control.receive(segment, &mut delivery.messages)?;
                }
            }
            Content::Control(segment) => self.control.receive(segment, &mut delivery.messages)?,
            Content::Commands(segment) => self.commands.receive(segment, &mut delivery.commands)?,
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
