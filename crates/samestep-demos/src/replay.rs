//! Replays of the demo game and of scenes.
//!
//! A scene is recorded as a game without players or state, so that its checksums are its world's.
//! What drives it between steps is stored once, in the replay's note.

use std::io::Write;

use samestep::{Body, World};
use samestep_game::{Error, Game, Playback, Recorder, Replay, Save};
use serde::{Deserialize, Serialize};

use crate::Scene;
use crate::sumo::Sumo;

/// Where a recorded scene came from, and so what drives it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Origin {
    /// One of [`Scene::NAMES`].
    BuiltIn(String),
    /// A glTF file, with its animations.
    Gltf(samestep_gltf::Script),
}

impl Origin {
    /// The origin of a replay's scene, or `None` for a replay of a game.
    pub fn of(replay: &Replay) -> Result<Option<Self>, Error> {
        (replay.game() == Unplayed::NAME).then(|| replay.note()).transpose()
    }

    /// The glTF node that a body was made from.
    pub fn node(&self, body: Body<'_>) -> Option<usize> {
        matches!(self, Self::Gltf(_)).then(|| body.user_data() as usize)
    }
}

#[derive(Serialize, Deserialize)]
struct Unplayed;

impl Game for Unplayed {
    const NAME: &'static str = "scene";
    const VERSION: u32 = 1;
    type Input = ();
    type Event = ();

    fn advance(
        &mut self,
        world: &mut World,
        _: &[Option<()>],
        _: &mut Vec<()>,
    ) -> Result<(), Error> {
        world.step();
        Ok(())
    }
}

/// This build's version of a game, if it is one that [`open`] can play.
pub fn game_version(game: &str) -> Option<u32> {
    match game {
        Sumo::NAME => Some(Sumo::VERSION),
        Unplayed::NAME => Some(Unplayed::VERSION),
        _ => None,
    }
}

/// Opens a replay of `sumo` or of a scene.
pub fn open(replay: Replay) -> Result<Playback, Error> {
    match Origin::of(&replay)? {
        Some(Origin::BuiltIn(name)) => {
            let scene = name.parse::<Scene>().map_err(|error| Error::Invalid(error.to_string()))?;
            Playback::with_script::<Unplayed>(replay, move |world| {
                scene.script(world);
                Ok(())
            })
        }
        Some(Origin::Gltf(script)) => {
            Playback::with_script::<Unplayed>(replay, move |world| Ok(script.drive(world)?))
        }
        None if replay.game() == Sumo::NAME => Playback::new::<Sumo>(replay),
        None => Err(Error::Invalid(format!(
            "it holds the game {:?}, which this program does not contain; play it with \
             `samestep_game::Playback` in a program that does",
            replay.game()
        ))),
    }
}

/// Writes the replay of a scene as it runs.
pub struct SceneRecorder<W: Write>(Recorder<W>);

impl<W: Write> SceneRecorder<W> {
    /// Starts at the world's present tick.
    pub fn new(writer: W, world: &mut World, origin: &Origin) -> Result<Self, Error> {
        let start = Save::new(world, &Unplayed)?;
        Recorder::with_note(writer, &start, world.checksum(), 0, origin).map(Self)
    }

    /// Call this after every step.
    pub fn record(&mut self, world: &mut World) -> Result<(), Error> {
        self.0.record::<()>(&[], world.checksum(), || Save::new(world, &Unplayed))
    }

    /// As [`Recorder::flush`].
    pub fn flush(&mut self) -> Result<(), Error> {
        self.0.flush()
    }

    /// Stores the last state, so that every release shows the same ending, and completes the replay.
    pub fn finish(mut self, world: &World) -> Result<W, Error> {
        self.0.keyframe(&Save::new(world, &Unplayed)?)?;
        self.0.finish()
    }
}
