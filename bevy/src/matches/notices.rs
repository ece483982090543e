//! A game's own events, between their types and the match's bytes.

use bevy_ecs::prelude::*;
use samestep_game::Error;
use samestep_net::Stage;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// News of an event that the rules wrote. Each comes once as `Predicted`, and later once as
/// `Confirmed` or `Cancelled`. Play sounds on the first, and show what cannot be taken back on
/// `Confirmed`.
///
/// An equal event that a rollback moves by up to 0.2 s counts as the same one, so keep measurements
/// out of events.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Notice<E> {
    /// The same in both notices of an event. It means nothing to other peers.
    pub id: u64,
    /// The tick that produced the event, as far as is known.
    pub tick: u64,
    /// What the rules wrote.
    pub event: E,
    /// Which notice this is.
    pub stage: Stage,
}

type Drain = fn(&mut World, usize) -> Result<Vec<Vec<u8>>, Error>;

/// An event type, erased. An event is encoded as its type's index and then its CBOR.
#[derive(Clone, Copy)]
pub(super) struct EventCodec {
    drain: Drain,
    announce: fn(&mut World, Notice<&[u8]>),
}

impl EventCodec {
    pub fn of<E: Message + Serialize + DeserializeOwned>() -> Self {
        Self {
            drain: |world, index| {
                let encode = |event: E| {
                    let mut bytes = index.to_le_bytes().to_vec();
                    let failed =
                        |cause| Error::Invalid(format!("an event cannot be serialized: {cause}"));
                    ciborium::into_writer(&event, &mut bytes).map_err(failed).map(|()| bytes)
                };
                world.resource_mut::<Messages<E>>().drain().map(encode).collect()
            },
            announce: |world, Notice { id, tick, event, stage }| match ciborium::from_reader(event)
            {
                Ok(event) => _ = world.write_message(Notice::<E> { id, tick, event, stage }),
                Err(cause) => {
                    crate::error::report(
                        world,
                        None,
                        format!("an event cannot be read as it was written: {cause}"),
                    );
                }
            },
        }
    }
}

/// Takes the events that the rules have written.
pub(super) fn drain(world: &mut World, codecs: &[EventCodec]) -> Result<Vec<Vec<u8>>, Error> {
    let events = codecs.iter().enumerate().map(|(index, codec)| (codec.drain)(world, index));
    Ok(events.collect::<Result<Vec<_>, _>>()?.concat())
}

pub(super) fn announce(world: &mut World, codecs: &[EventCodec], notice: Notice<&[u8]>) {
    if let Some((&index, event)) = notice.event.split_first_chunk() {
        (codecs[usize::from_le_bytes(index)].announce)(world, Notice { event, ..notice });
    }
}
