//! One class for every world, whether JavaScript may change it or only look at it.

mod body;
mod character;
mod history;
mod plugin;
mod poses;
mod query;
mod touches;
mod vehicle;

use std::cell::{Ref, RefCell, RefMut};
use std::ops::Range;
use std::rc::Rc;

use samestep::{Body, ExactPose, Joint};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::convert::{Fields, ToJs, array, object, read};

/// Whatever a world lives in.
pub(crate) trait Owner {
    fn world(&self) -> &samestep::World;

    /// `None` if only the owner may change it.
    fn world_mut(&mut self) -> Option<&mut samestep::World> {
        None
    }

    /// Where to draw a body.
    fn pose(&self, body: Body<'_>, alpha: f32) -> ExactPose {
        body.exact_interpolated_pose(alpha)
    }
}

impl Owner for samestep::World {
    fn world(&self) -> &samestep::World {
        self
    }

    fn world_mut(&mut self) -> Option<&mut samestep::World> {
        Some(self)
    }
}

#[wasm_bindgen]
#[derive(Clone)]
pub struct World(Rc<RefCell<dyn Owner>>);

impl World {
    pub(crate) fn new(world: samestep::World) -> Self {
        Self(Rc::new(RefCell::new(world)))
    }

    pub(crate) fn of(owner: &Rc<RefCell<impl Owner + 'static>>) -> Self {
        Self(owner.clone())
    }

    pub(crate) fn view(&self) -> Result<Ref<'_, samestep::World>> {
        Ok(Ref::map(self.0.try_borrow().map_err(|_| busy())?, Owner::world))
    }

    pub(crate) fn edit(&self) -> Result<RefMut<'_, samestep::World>> {
        RefMut::filter_map(self.0.try_borrow_mut().map_err(|_| busy())?, Owner::world_mut).map_err(
            |_| JsError::new("this world is read-only; load its save to get one to change"),
        )
    }
}

fn read_range(first: &JsValue, end: &JsValue) -> Result<Range<u32>> {
    Ok(read(first, "the first index")?..read(end, "the end of the indices")?)
}

fn busy() -> JsError {
    JsError::new("the world is in use; a getter of an argument must not call it")
}

#[wasm_bindgen]
impl World {
    pub fn create(settings: &JsValue) -> Result<World> {
        Ok(Self::new(samestep::World::new(read(settings, "settings")?)?))
    }

    pub fn tick(&self) -> Result<f64> {
        Ok(self.view()?.tick() as f64)
    }

    pub fn step(&self) -> Result<()> {
        self.edit()?.step();
        Ok(())
    }

    pub fn set_reuse(&self, reuse: &JsValue) -> Result<()> {
        let reuse = read(reuse, "reuse")?;
        self.edit().map(|mut world| world.set_reuse(reuse))
    }

    pub fn counters(&self) -> Result<JsValue> {
        let counters = self.view()?.counters();
        Ok(object! {
            "simulatedBodies": counters.simulated_bodies as f64,
            "reusedBodies": counters.reused_bodies as f64,
        })
    }

    pub fn settings(&self) -> Result<JsValue> {
        Ok(self.view()?.settings().to_js())
    }

    pub fn set_settings(&self, changes: &JsValue) -> Result<()> {
        let present = *self.view()?.settings();
        let settings = Fields::read(changes, "settings", |fields| fields.settings(present))?;
        Ok(self.edit()?.set_settings(settings)?)
    }

    pub fn add_body(&self, def: &JsValue) -> Result<JsValue> {
        let def = read(def, "body")?;
        Ok(self.edit()?.add_body(def)?.to_js())
    }

    pub fn add_body_in(&self, first: &JsValue, end: &JsValue, def: &JsValue) -> Result<JsValue> {
        let (indices, def) = (read_range(first, end)?, read(def, "body")?);
        Ok(self.edit()?.add_body_in(indices, def)?.to_js())
    }

    pub fn remove_body(&self, id: &JsValue) -> Result<()> {
        Ok(self.edit()?.remove_body(read(id, "the body")?)?)
    }

    pub fn ignore_pair(&self, a: &JsValue, b: &JsValue, ignore: &JsValue) -> Result<()> {
        let (a, b) = (read(a, "the first body")?, read(b, "the second body")?);
        Ok(self.edit()?.ignore_pair(a, b, read(ignore, "ignore")?)?)
    }

    pub fn is_pair_ignored(&self, a: &JsValue, b: &JsValue) -> Result<bool> {
        Ok(self.view()?.is_pair_ignored(read(a, "the first body")?, read(b, "the second body")?)?)
    }

    pub fn body_ids(&self) -> Result<JsValue> {
        Ok(array(self.view()?.bodies().map(Body::id)))
    }

    pub fn find(&self, name: &JsValue) -> Result<JsValue> {
        Ok(self.view()?.find(&read::<String>(name, "the name")?).to_js())
    }

    pub fn add_joint(&self, def: &JsValue) -> Result<JsValue> {
        let def = read(def, "joint")?;
        Ok(self.edit()?.add_joint(def)?.to_js())
    }

    pub fn add_joint_in(&self, first: &JsValue, end: &JsValue, def: &JsValue) -> Result<JsValue> {
        let (indices, def) = (read_range(first, end)?, read(def, "joint")?);
        Ok(self.edit()?.add_joint_in(indices, def)?.to_js())
    }

    pub fn set_joint(&self, id: &JsValue, def: &JsValue) -> Result<()> {
        let def = read(def, "joint")?;
        Ok(self.edit()?.set_joint(read(id, "the joint")?, def)?)
    }

    pub fn remove_joint(&self, id: &JsValue) -> Result<()> {
        Ok(self.edit()?.remove_joint(read(id, "the joint")?)?)
    }

    pub fn joint(&self, id: &JsValue) -> Result<JsValue> {
        Ok(self.view()?.joint(read(id, "the joint")?)?.to_js())
    }

    pub fn joint_ids(&self) -> Result<JsValue> {
        Ok(array(self.view()?.joints().map(Joint::id)))
    }

    pub fn events(&self) -> Result<JsValue> {
        Ok(array(self.view()?.events()))
    }

    pub fn contacts(&self) -> Result<JsValue> {
        Ok(array(self.view()?.contacts()))
    }
}
