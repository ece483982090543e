use std::cell::RefCell;
use std::rc::Rc;

use samestep_game::Playback;
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::convert::{array, object, read};
use crate::world::{Owner, World};

impl Owner for Playback {
    fn world(&self) -> &samestep::World {
        self.world()
    }
}

#[wasm_bindgen]
pub struct Replay(pub(crate) Rc<RefCell<Playback>>);

/// Byte order marks, and the zeros of UTF-16, may come before the first brace or comment.
pub(crate) fn is_json(bytes: &[u8]) -> bool {
    matches!(bytes.iter().find(|byte| byte.is_ascii_graphic()), Some(b'{' | b'/'))
}

impl Replay {
    pub(crate) fn open(replay: samestep_game::Replay) -> Result<Self> {
        Ok(Self(Rc::new(RefCell::new(samestep_demos::replay::open(replay)?))))
    }
}

#[wasm_bindgen]
impl Replay {
    pub fn load(bytes: &JsValue) -> Result<Replay> {
        let bytes: Box<[u8]> = read(bytes, "the replay")?;
        if is_json(&bytes) {
            let advice = "this is JSON; make a .replay file of it with `samestep replay convert`";
            return Err(JsError::new(advice));
        }
        Self::open(samestep_game::Replay::from_bytes(&bytes)?)
    }

    pub fn world(&self) -> World {
        World::of(&self.0)
    }

    pub fn info(&self) -> JsValue {
        let playback = self.0.borrow();
        let replay = playback.replay();
        object! {
            "game": replay.game(),
            "firstTick": replay.first_tick() as f64,
            "lastTick": replay.last_tick() as f64,
            "keyframes": array(replay.keyframes().map(|tick| tick as f64)),
            "isComplete": replay.is_complete(),
            "isExact": playback.is_exact(),
        }
    }

    pub fn seek(&self, tick: &JsValue) -> Result<()> {
        Ok(self.0.borrow_mut().seek(read(tick, "the tick")?)?)
    }

    pub fn checksum(&self) -> String {
        self.0.borrow_mut().checksum().to_string()
    }

    pub fn recorded_checksum(&self, tick: &JsValue) -> Result<Option<String>> {
        let checksum = self.0.borrow().replay().checksum(read(tick, "the tick")?);
        Ok(checksum.map(|checksum| checksum.to_string()))
    }

    pub fn verify(&self) -> Result<Option<f64>> {
        Ok(self.0.borrow_mut().verify()?.diverged_at.map(|tick| tick as f64))
    }
}
