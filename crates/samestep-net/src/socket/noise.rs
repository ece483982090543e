//! Encrypted datagrams: the Noise protocol's `NNpsk0` handshake, as `snow` implements it.
//!
//! The pre-shared key is the invite's. Both ends add a new ephemeral key for each connection, so
//! no two connections share keys, even if an opening is played back. Each direction has its own
//! key and one counter, which is the nonce and never repeats.
//!
//! ```text
//! opening:  OPENING  match id, seat   ephemeral key, tag
//! answer:   ANSWER                    ephemeral key, tag
//! packet:   counter                   ciphertext, tag
//! ```
//!
//! Every datagram begins with a little-endian `u32`. An answer is shorter than an opening, so a
//! forged sender's address gains an attacker nothing.

use snow::{Builder, HandshakeState, StatelessTransportState};

use super::SeatId;
use crate::invite::Key;
use crate::protocol::{MAX_PACKET, ReplayWindow};

const PATTERN: &str = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s";
/// Bound into the handshake with the opening's header, so that the key serves no other purpose.
const CONTEXT: &[u8] = b"samestep udp 2";
const OPENING: u32 = u32::MAX;
/// Also the bound on counters. A connection that reaches it goes quiet, and the peer opens another.
const ANSWER: u32 = u32::MAX - 1;
/// Bytes of the number that begins a datagram, and of the tag that ends it.
const PREFIX: usize = 4;
const TAG: usize = 16;
/// Bytes of an opening before its Noise message.
const OPENING_HEADER: usize = PREFIX + 5;
/// Bytes of either Noise message of the handshake.
const HANDSHAKE: usize = 32 + TAG;
pub(super) const MAX_DATAGRAM: usize = PREFIX + MAX_PACKET + TAG;

pub(super) type Opening = [u8; OPENING_HEADER + HANDSHAKE];
pub(super) type Answer = [u8; PREFIX + HANDSHAKE];

fn handshake(header: &[u8], key: &Key, initiator: bool) -> Result<HandshakeState, snow::Error> {
    let prologue = [CONTEXT, header].concat();
    let builder = Builder::new(PATTERN.parse()?).prologue(&prologue)?.psk(0, key)?;
    if initiator { builder.build_initiator() } else { builder.build_responder() }
}

/// A peer's side of a handshake.
pub(super) struct Initiator {
    state: Option<Box<HandshakeState>>,
    opening: Opening,
}

impl Initiator {
    pub fn new(seat: SeatId, key: &Key) -> Result<Self, snow::Error> {
        let mut opening = [0; _];
        let (header, message) = opening.split_at_mut(OPENING_HEADER);
        let fields = [&OPENING.to_le_bytes()[..], &seat.match_id.to_le_bytes(), &[seat.seat]];
        header.copy_from_slice(&fields.concat());
        let mut state = handshake(header, key, true)?;
        state.write_message(&[], message)?;
        Ok(Self { state: Some(Box::new(state)), opening })
    }

    /// The same bytes each time, so that repeating it encrypts nothing anew.
    pub fn opening(&self) -> &Opening {
        &self.opening
    }

    /// `None` unless `datagram` is the answer, which may then still come.
    pub fn finish(&mut self, datagram: &[u8]) -> Option<Cipher> {
        let message = datagram.strip_prefix(&ANSWER.to_le_bytes())?;
        self.state.as_mut()?.read_message(message, &mut []).ok()?;
        Cipher::new(*self.state.take()?)
    }
}

/// The seat that a datagram asks for, if it has the form of an opening.
pub(super) fn as_opening(datagram: &[u8]) -> Option<(SeatId, &Opening)> {
    let (match_id, rest) = datagram.strip_prefix(&OPENING.to_le_bytes())?.split_first_chunk()?;
    let seat = SeatId { match_id: u32::from_le_bytes(*match_id), seat: *rest.first()? };
    Some((seat, datagram.try_into().ok()?))
}

/// The relay's side of a handshake. `None` unless the opening was made with `key`.
pub(super) fn answer(opening: &Opening, key: &Key) -> Option<(Answer, Cipher)> {
    let (header, message) = opening.split_at(OPENING_HEADER);
    let mut state = handshake(header, key, false).ok()?;
    state.read_message(message, &mut []).ok()?;
    let mut answer = [0; _];
    answer[..PREFIX].copy_from_slice(&ANSWER.to_le_bytes());
    state.write_message(&[], &mut answer[PREFIX..]).ok()?;
    Some((answer, Cipher::new(state)?))
}

/// One connection's keys and counters.
pub(super) struct Cipher {
    transport: StatelessTransportState,
    sent: u32,
    received: ReplayWindow,
}

impl Cipher {
    fn new(state: HandshakeState) -> Option<Self> {
        let transport = state.into_stateless_transport_mode().ok()?;
        Some(Self { transport, sent: 0, received: ReplayWindow::new() })
    }

    pub fn seal<'a>(&mut self, packet: &[u8], out: &'a mut [u8; MAX_DATAGRAM]) -> Option<&'a [u8]> {
        self.sent = Some(self.sent + 1).filter(|&counter| counter < ANSWER)?;
        out[..PREFIX].copy_from_slice(&self.sent.to_le_bytes());
        let length = self.transport.write_message(self.sent.into(), packet, &mut out[PREFIX..]);
        Some(&out[..PREFIX + length.ok()?])
    }

    /// `None` for a datagram that is forged, damaged or repeated.
    pub fn open<'a>(&mut self, datagram: &[u8], out: &'a mut [u8]) -> Option<&'a [u8]> {
        let (counter, sealed) = datagram.split_first_chunk().filter(|it| it.1.len() >= TAG)?;
        let counter = u32::from_le_bytes(*counter);
        let length = self.transport.read_message(counter.into(), sealed, out).ok()?;
        self.received.admit(counter).then(|| &out[..length])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SEAT: SeatId = SeatId { match_id: 7, seat: 1 };
    const KEY: Key = [9; 32];

    fn sealed(cipher: &mut Cipher) -> Option<Vec<u8>> {
        cipher.seal(&[0; 32], &mut [0; _]).map(<[u8]>::to_vec)
    }

    /// Zeros encrypt to the key stream, which repeats exactly when a key and a nonce do.
    #[test]
    fn no_key_stream_repeats_even_if_an_opening_is_played_back() {
        let mut initiator = Initiator::new(SEAT, &KEY).unwrap();
        let [(reply, relay), (_, again)] =
            [(); 2].map(|()| answer(initiator.opening(), &KEY).unwrap());
        let mut streams = std::collections::BTreeSet::new();
        for mut cipher in [initiator.finish(&reply).unwrap(), relay, again] {
            for _ in 0..100 {
                assert!(streams.insert(sealed(&mut cipher).unwrap()[PREFIX..][..32].to_vec()));
            }
            cipher.sent = ANSWER - 2;
            assert_eq!([(); 3].map(|()| sealed(&mut cipher).is_some()), [true, false, false]);
        }
    }

    #[test]
    fn damage_and_repeats_are_dropped_and_spoil_nothing() {
        let flipped = |bytes: &[u8], at: usize| {
            let mut bytes = bytes.to_vec();
            bytes[at] ^= 1;
            bytes
        };
        let mut initiator = Initiator::new(SEAT, &KEY).unwrap();
        let opening = *initiator.opening();
        assert_eq!(as_opening(&opening).unwrap().0, SEAT);
        assert!(answer(&opening, &[8; 32]).is_none());
        for at in 0..opening.len() {
            assert!(as_opening(&flipped(&opening, at)).and_then(|it| answer(it.1, &KEY)).is_none());
        }
        let (reply, mut relay) = answer(&opening, &KEY).unwrap();
        for at in 0..reply.len() {
            assert!(
                initiator.finish(&flipped(&reply, at)).or(initiator.finish(&reply[..at])).is_none()
            );
        }
        let datagram = sealed(&mut initiator.finish(&reply).unwrap()).unwrap();
        let out = &mut [0; MAX_DATAGRAM];
        for at in 0..datagram.len() {
            assert!(relay.open(&flipped(&datagram, at), out).is_none());
            assert!(relay.open(&datagram[..at], out).is_none());
        }
        assert_eq!(relay.open(&datagram, out), Some(&[0; 32][..]));
        assert_eq!(relay.open(&datagram, out), None);
    }
}
