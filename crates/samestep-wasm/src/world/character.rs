//! Adding, reading and moving a character.

use samestep::{BodyDef, Collider, Vec3};
use wasm_bindgen::prelude::*;

use super::World;
use crate::Result;
use crate::convert::{Fields, ToJs, array, invalid, read};

#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Reading {
    Up = "up",
    WantedVelocity = "wantedVelocity",
    WalkedVelocity = "walkedVelocity",
    Velocity = "velocity",
    Ground = "ground",
    Hits = "hits",
}

#[wasm_bindgen]
impl World {
    pub fn add_character(&self, def: &JsValue) -> Result<JsValue> {
        let def = Fields::read(def, "character", |fields| {
            let mut colliders = fields.required::<Vec<Collider>>("colliders")?.into_iter();
            let first = colliders.next().ok_or_else(|| {
                invalid("the number of a character's colliders", &0.into(), "at least 1")
            })?;
            let def = colliders.fold(BodyDef::character(first), BodyDef::collider);
            let def = fields.body(def)?;
            fields.build("gait", def, BodyDef::gait)
        })?;
        Ok(self.edit()?.add_body(def)?.to_js())
    }

    pub fn character(&self, id: &JsValue, reading: Reading) -> Result<JsValue> {
        let world = self.view()?;
        let character = world.character(read(id, "the character")?)?;
        Ok(match reading {
            Reading::Up => character.up().to_js(),
            Reading::WantedVelocity => character.wanted_velocity().to_js(),
            Reading::WalkedVelocity => character.walked_velocity().to_js(),
            Reading::Velocity => character.velocity().to_js(),
            Reading::Ground => character.ground().to_js(),
            Reading::Hits => array(character.hits()),
            _ => JsValue::UNDEFINED,
        })
    }

    pub fn set_wanted_velocity(&self, id: &JsValue, velocity: &JsValue) -> Result<()> {
        let velocity: Vec3 = read(velocity, "wantedVelocity")?;
        Ok(self.edit()?.character_mut(read(id, "the character")?)?.set_wanted_velocity(velocity)?)
    }

    pub fn set_up(&self, id: &JsValue, up: &JsValue) -> Result<()> {
        let up: Vec3 = read(up, "up")?;
        Ok(self.edit()?.character_mut(read(id, "the character")?)?.set_up(up)?)
    }

    pub fn jump(&self, id: &JsValue, speed: &JsValue) -> Result<()> {
        let speed = read(speed, "jump speed")?;
        Ok(self.edit()?.character_mut(read(id, "the character")?)?.jump(speed)?)
    }

    pub fn set_character_shape(&self, id: &JsValue, shape: &JsValue) -> Result<bool> {
        let shape = read(shape, "shape")?;
        Ok(self.edit()?.character_mut(read(id, "the character")?)?.set_shape(shape)?)
    }
}
