//! Ordered, reliable messages over packets that may be lost, repeated or reordered.
//!
//! Only what was lost is sent again (selective repeat). Checksums are most of what a player
//! sends, and repeating each until it is acknowledged would triple their bandwidth.
//!
//! A segment is sent again once `round trip + ACK_DELAY` has passed without an acknowledgement,
//! and from then on every `round trip / 2 + ACK_DELAY`. Unlike TCP's, the timeout does not back
//! off: a peer whose checksums are late is dropped. A stream that cannot wait even that long sends
//! a few *copies* of each segment without being asked.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{MILLISECOND, Micros};

/// Segments in flight: one for each bit of [`Ack::beyond`].
const WINDOW: usize = 128;
/// Allowed on top of the round trip for an acknowledgement, which waits for the next packet.
pub(crate) const ACK_DELAY: Micros = 80 * MILLISECOND;
/// Between the copies of an urgent segment: a little less than a frame at 60 Hz.
const COPY_INTERVAL: Micros = 15 * MILLISECOND;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Segment {
    number: u32,
    ends_message: bool,
    bytes: Vec<u8>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Ack {
    /// Every segment before this one has arrived.
    next: u32,
    /// Bit `i` says that segment `next + i` has arrived.
    beyond: u128,
}

struct SentSegment {
    segment: Segment,
    resend_at: Micros,
    copies_left: u8,
    acknowledged: bool,
}

/// Both directions of one stream.
pub(crate) struct Stream {
    segment_size: usize,
    longest_message: usize,
    /// How often a segment is repeated before its timeout.
    copies: u8,
    unsent: VecDeque<Arc<[u8]>>,
    /// Bytes of the first unsent message that are in flight already.
    offset: usize,
    in_flight: VecDeque<SentSegment>,
    next_number: u32,
    expected: u32,
    early: BTreeMap<u32, Segment>,
    partial: Vec<u8>,
}

/// The other end sent a longer message than the stream allows.
pub(crate) struct TooLong;

impl Stream {
    pub fn new(segment_size: usize, longest_message: usize, copies: u8) -> Self {
        Self {
            segment_size,
            longest_message,
            copies,
            unsent: VecDeque::new(),
            offset: 0,
            in_flight: VecDeque::new(),
            next_number: 0,
            expected: 0,
            early: BTreeMap::new(),
            partial: Vec::new(),
        }
    }

    pub fn send(&mut self, message: Arc<[u8]>) {
        self.unsent.push_back(message);
    }

    /// Messages that have not been sent even once.
    pub fn backlog(&self) -> usize {
        self.unsent.len()
    }

    /// The segment that is most overdue, or else a new one.
    pub fn next_segment(&mut self, now: Micros, round_trip: Micros) -> Option<Segment> {
        let overdue = (self.in_flight.iter_mut())
            .filter(|sent| !sent.acknowledged && sent.resend_at <= now)
            .min_by_key(|sent| sent.resend_at);
        if let Some(sent) = overdue {
            // A run of losses at a whole round trip each would soon look like a dead peer.
            let wait = match sent.copies_left {
                0 => round_trip / 2 + ACK_DELAY,
                1 => round_trip + ACK_DELAY,
                _ => COPY_INTERVAL,
            };
            (sent.resend_at, sent.copies_left) = (now + wait, sent.copies_left.saturating_sub(1));
            return Some(sent.segment.clone());
        }

        let message = self.unsent.front().filter(|_| self.in_flight.len() < WINDOW)?;
        let end = message.len().min(self.offset + self.segment_size);
        let bytes = message[self.offset..end].to_vec();
        let segment =
            Segment { number: self.next_number, ends_message: end == message.len(), bytes };
        self.next_number += 1;
        self.offset = end;
        if segment.ends_message {
            self.unsent.pop_front();
            self.offset = 0;
        }
        let resend_at = now + if self.copies > 0 { COPY_INTERVAL } else { round_trip + ACK_DELAY };
        self.in_flight.push_back(SentSegment {
            segment: segment.clone(),
            resend_at,
            copies_left: self.copies,
            acknowledged: false,
        });
        Some(segment)
    }

    pub fn ack(&self) -> Ack {
        let beyond = self.early.keys().fold(0, |bits, number| bits | 1 << (number - self.expected));
        Ack { next: self.expected, beyond }
    }

    pub fn acknowledge(&mut self, ack: Ack) {
        while self.in_flight.pop_front_if(|sent| sent.segment.number < ack.next).is_some() {}
        for sent in &mut self.in_flight {
            let bits = ack.beyond.checked_shr(sent.segment.number - ack.next).unwrap_or(0);
            sent.acknowledged |= bits & 1 == 1;
        }
    }

    /// Adds the messages that `segment` completes to `messages`.
    pub fn receive(
        &mut self,
        segment: Segment,
        messages: &mut Vec<Vec<u8>>,
    ) -> Result<(), TooLong> {
        let ahead = segment.number.checked_sub(self.expected);
        if ahead.is_some_and(|ahead| (ahead as usize) < WINDOW) {
            self.early.insert(segment.number, segment);
        }
        while let Some(segment) = self.early.remove(&self.expected) {
            if self.partial.len() + segment.bytes.len() > self.longest_message {
                return Err(TooLong);
            }
            self.expected = self.expected.checked_add(1).ok_or(TooLong)?;
            self.partial.extend(segment.bytes);
            if segment.ends_message {
                messages.push(std::mem::take(&mut self.partial));
            }
        }
        Ok(())
    }
}
