//! Inputs and commands, between their types and the match's bytes.

use bevy_ecs::prelude::*;
use samestep_game::{Command, Error};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// What one player does in one tick, in up to 63 bytes. The default must mean "nothing pressed".
///
/// An input may be repeated or filled in, so make it a state ("the button is down"), and find
/// presses in the rules. Rules must cope with any value, since a modified client can send any.
pub trait Input:
    Default + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static
{
}

impl<T: Default + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static> Input for T {}

/// What all players do in this tick, for systems in [`MatchTick`](crate::MatchTick).
#[derive(Resource, Debug, Default)]
pub struct Inputs<I: Input> {
    tick: u64,
    inputs: Vec<Option<I>>,
    commands: Vec<Command>,
}

impl<I: Input> Inputs<I> {
    /// The tick that is being simulated, from 1. Notices, replays and desyncs give the same number.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// A player's input, or `None` while that seat is empty.
    pub fn get(&self, player: usize) -> Option<&I> {
        self.inputs.get(player)?.as_ref()
    }

    /// The players who are there, in order, with their inputs.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &I)> {
        (0..self.inputs.len()).filter_map(|player| Some((player, self.get(player)?)))
    }

    /// The [commands](crate::Match::send_command) of this tick that are a `C`, in order, with the
    /// players who sent them.
    pub fn commands<C: DeserializeOwned>(&self) -> impl Iterator<Item = (usize, C)> {
        self.commands.iter().filter_map(|command| Some((command.player, command.read()?)))
    }
}

/// What the players at this machine do. Write it in `PreUpdate`, and it counts in that frame.
#[derive(Resource, Debug)]
pub struct LocalInput<I: Input>(Vec<Option<I>>);

impl<I: Input> Default for LocalInput<I> {
    fn default() -> Self {
        Self(vec![Some(I::default())])
    }
}

impl<I: Input> LocalInput<I> {
    /// Sets the player's input, until it is set again. Without a network, that is the first seat's.
    pub fn set(&mut self, input: I) {
        self.set_seat(0, Some(input));
    }

    /// For a match without a network: fills a seat, or with `None` empties it.
    pub fn set_seat(&mut self, seat: usize, input: Option<I>) {
        self.0.resize_with(self.0.len().max(seat + 1), || None);
        self.0[seat] = input;
    }
}

pub(super) type Encoded = Vec<Option<Vec<u8>>>;
type Give = fn(&mut World, u64, &[Option<Vec<u8>>], Vec<Command>);

/// The input type, erased.
#[derive(Clone, Copy)]
pub(super) struct InputCodec {
    /// Encodes the [`LocalInput`].
    pub read: fn(&World) -> Result<Encoded, Error>,
    /// Fills the [`Inputs`].
    pub give: Give,
}

impl InputCodec {
    pub fn of<I: Input>() -> Self {
        Self {
            read: |world| {
                let seats = world.resource::<LocalInput<I>>().0.iter();
                seats.map(|input| input.as_ref().map(encode).transpose()).collect()
            },
            give: |world, tick, inputs, commands| {
                let inputs = inputs.iter().map(|input| input.as_deref().map(decode::<I>)).collect();
                *world.resource_mut() = Inputs { tick, inputs, commands };
            },
        }
    }
}

/// No bytes are the match's "nothing pressed".
fn encode<I: Input>(input: &I) -> Result<Vec<u8>, Error> {
    if *input == I::default() {
        return Ok(Vec::new());
    }
    postcard::to_allocvec(input)
        .map_err(|cause| Error::Invalid(format!("the input cannot be serialized: {cause}")))
}

/// Bytes that are no input count as the default, on every peer alike.
fn decode<I: Input>(bytes: &[u8]) -> I {
    Some(bytes)
        .filter(|it| !it.is_empty())
        .and_then(|it| postcard::from_bytes(it).ok())
        .unwrap_or_default()
}
