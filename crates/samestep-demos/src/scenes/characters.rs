use samestep::{Body, BodyDef, BodyId, Shape, Vec3, World};

use super::SceneError;
use super::arena::{height, terrain};
use super::parts::{centered, check, noise};

/// Metres between neighbours at the start.
const PITCH: f32 = 2.0;
/// In m/s.
const SPEED: f32 = 3.0;
/// Ticks between two turns of one character.
const TURN_PERIOD: u64 = 120;

/// Capsules, `character0` onwards, that stroll over the arena's hills and turn every two seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Characters {
    /// How many, at most 50,000.
    pub characters: u32,
}

impl Default for Characters {
    fn default() -> Self {
        Self { characters: 500 }
    }
}

impl Characters {
    fn side(&self) -> u32 {
        self.characters.saturating_sub(1).isqrt() + 1
    }

    /// The new velocity that a character at `position` gets before the step from `tick`, if it turns then.
    /// It is random, with a pull towards the centre.
    pub fn turn(&self, character: u32, tick: u64, position: Vec3) -> Option<Vec3> {
        let [u, w] = noise(character, tick);
        let pull = Vec3 { y: 0.0, ..position } / (self.side() as f32 * PITCH);
        let way = (Vec3::new(u, 0.0, w) - pull).normalized().unwrap_or(Vec3::X);
        (tick == 0 || (tick + u64::from(character)).is_multiple_of(TURN_PERIOD))
            .then_some(way * SPEED)
    }

    pub(super) fn populate(&self, world: &mut World) -> Result<(), SceneError> {
        check("characters", self.characters, 1..=50_000)?;
        let (side, capsule) = (self.side(), Shape::capsule(0.3, 1.2)?);
        for i in 0..self.characters {
            let [x, z] = [i % side, i / side].map(|place| centered(place, side, PITCH));
            let def = BodyDef::character(capsule.clone()).name(format!("character{i}"));
            world.add_body(def.position([x, height(x, z) + 0.02, z]))?;
        }
        world
            .add_body(BodyDef::fixed().name("terrain").collider(terrain(3 * side as i32 + 10)?))?;
        // They walk from the first step, even in a world that is stepped without the script.
        self.script(world);
        Ok(())
    }

    pub(super) fn script(&self, world: &mut World) {
        for i in 0..self.characters {
            // One that the user has removed or changed just misses its turn.
            let id = BodyId::from_bits(i.into());
            let position = world.body(id).ok().map(Body::position);
            if let Some(velocity) = position.and_then(|at| self.turn(i, world.tick(), at)) {
                let _ = world.character_mut(id).and_then(|mut it| it.set_wanted_velocity(velocity));
            }
        }
    }
}
