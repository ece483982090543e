//! The record of a body or an area: its shapes, its properties and its callbacks.

use std::sync::Arc;

use godot::classes::{CollisionObject3D, PhysicsDirectBodyState3D};
use godot::prelude::*;
use samestep::{BodyId, BodyMut, ExactPose, Vec3};

use super::error::{number, placement};
use super::overlaps::Overlap;
use super::showing::Shown;
use super::{Contact, Error, Mode, Physics, Props, Result};

/// Adds to a body what Godot's server has no word for. It runs after each commit of the body.
pub type Fitting = Arc<dyn Fn(&mut BodyMut) -> std::result::Result<(), samestep::Error>>;

pub struct Object {
    pub props: Props,
    /// The hash of the properties that its body last had.
    pub(super) committed: u64,
    pub slots: Vec<Slot>,
    /// Its colliders must be made anew from its slots.
    pub(super) is_reshaped: bool,
    pub(super) fitting: Option<Fitting>,

    pub space: Rid,
    /// Its key among that space's residents.
    pub(super) entry: u64,
    pub id: Option<BodyId>,
    pub(super) name: String,
    /// A restore has taken a body from it since it entered.
    pub(super) has_lost_body: bool,
    /// Its motion while it has no body.
    pub(super) kept: Kept,

    pub instance: u64,
    /// The node whose own RID this is, while it is in a space.
    pub(super) node: Option<Gd<CollisionObject3D>>,
    pub(super) shown: Shown,
    /// That node has no `_integrate_forces`, so no script can keep the state that it is given.
    pub(super) is_plain: bool,
    pub hooks: Option<Arc<Hooks>>,
    pub state: Option<Gd<PhysicsDirectBodyState3D>>,

    /// The bodies that it passes through, and those that list it so.
    pub exceptions: Vec<Rid>,
    pub(super) excepted_by: Vec<Rid>,
    pub(super) joints: Vec<Rid>,
    pub contacts: Vec<Contact>,
    /// Of an area: what it calls for bodies and for areas, and the overlaps that it has reported.
    pub(super) monitors: [Option<Callable>; 2],
    pub(super) reported: Vec<Overlap>,

    pub is_pickable: bool,
    pub wants_ccd: bool,
    pub user_flags: u32,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub shape: Rid,
    pub transform: Transform3D,
    pub is_disabled: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Kept {
    pub pose: ExactPose,
    pub velocity: [Vec3; 2],
    /// An impulse at its origin and an angular one, which wait for its mass to be known.
    pub impulse: [Vec3; 2],
    /// An impulse at its centre of mass, likewise.
    pub central_impulse: Vec3,
    pub is_asleep: bool,
}

/// What is called when a body has moved.
#[derive(Clone, Default)]
pub struct Hooks {
    pub integrate: Option<(Callable, Variant)>,
    pub sync: Option<Callable>,
}

// SAFETY: hooks are never changed while shared, and Godot counts references to their parts atomically.
unsafe impl Send for Hooks {}
// SAFETY: as for `Send`.
unsafe impl Sync for Hooks {}

impl Object {
    pub fn slot(&self, index: i32) -> Result<Slot> {
        let count = self.slots.len();
        let slot = usize::try_from(index).ok().and_then(|index| self.slots.get(index));
        slot.copied()
            .ok_or_else(|| Error::invalid("the shape index", index, format!("below {count}")))
    }
}

impl Physics {
    pub fn create_object(&mut self, mode: Mode) -> Rid {
        self.objects.insert(Object {
            props: Props { mode, ..Props::DEFAULT },
            committed: 0,
            slots: Vec::new(),
            is_reshaped: false,
            fitting: None,
            space: Rid::Invalid,
            entry: 0,
            id: None,
            name: String::new(),
            has_lost_body: false,
            kept: Kept::default(),
            instance: 0,
            node: None,
            shown: Shown::default(),
            is_plain: false,
            hooks: None,
            state: None,
            exceptions: Vec::new(),
            excepted_by: Vec::new(),
            joints: Vec::new(),
            contacts: Vec::new(),
            monitors: [None, None],
            reported: Vec::new(),
            is_pickable: true,
            wants_ccd: false,
            user_flags: 0,
        })
    }

    pub(super) fn free_object(&mut self, rid: Rid) -> Result<()> {
        self.set_space(rid, Rid::Invalid)?;
        self.clear_slots(rid)?;
        let Some(mut object) = self.objects.remove(rid) else { return Ok(()) };
        for &other in object.exceptions.iter().chain(&object.excepted_by) {
            let Ok(other) = self.objects.get_mut(other) else { continue };
            other.exceptions.retain(|&it| it != rid);
            other.excepted_by.retain(|&it| it != rid);
        }
        self.retire(object.state.take());
        self.discard(object);
        Ok(())
    }

    pub fn props(&self, rid: Rid) -> Result<&Props> {
        Ok(&self.objects.get(rid)?.props)
    }

    pub fn set_priority(&mut self, rid: Rid, priority: f32) -> Result<()> {
        let priority = number("the priority", priority, [1e-9, 1e9])?;
        self.edit(rid, |props| props.priority = priority)
    }

    pub fn set_max_contacts(&mut self, rid: Rid, count: u32) -> Result<()> {
        self.edit(rid, |props| props.max_contacts = count)?;
        self.gather_contacts(rid).map(drop)
    }

    /// Changes its properties. They reach its body at the next commit.
    pub fn edit<T>(&mut self, rid: Rid, change: impl FnOnce(&mut Props) -> T) -> Result<T> {
        let object = self.objects.get_mut(rid)?;
        if let (Ok(space), Some(id)) = (self.spaces.get_mut(object.space), object.id) {
            space.edited.insert(id);
        }
        Ok(change(&mut object.props))
    }

    pub(super) fn reshape(&mut self, rid: Rid) -> Result<()> {
        self.objects.get_mut(rid)?.is_reshaped = true;
        self.edit(rid, |_| ())
    }

    pub fn set_fitting(&mut self, rid: Rid, fitting: Option<Fitting>) -> Result<()> {
        self.objects.get_mut(rid)?.fitting = fitting;
        self.edit(rid, |_| ())
    }

    pub fn set_hooks(&mut self, rid: Rid, change: impl FnOnce(&mut Hooks)) -> Result<()> {
        let object = self.objects.get_mut(rid)?;
        let old = object.hooks.take();
        let mut hooks = old.as_deref().cloned().unwrap_or_default();
        change(&mut hooks);
        object.hooks = (hooks.sync.is_some() || hooks.integrate.is_some()).then(|| Arc::new(hooks));
        self.discard(old);
        Ok(())
    }
}

/// Shapes.
impl Physics {
    pub fn add_slot(
        &mut self,
        rid: Rid,
        shape: Rid,
        transform: Transform3D,
        off: bool,
    ) -> Result<()> {
        self.shapes.get(shape)?;
        self.objects.get_mut(rid)?.slots.push(Slot { shape, transform, is_disabled: off });
        self.count_use(shape, rid, 1);
        self.reshape(rid)
    }

    pub fn edit_slot(
        &mut self,
        rid: Rid,
        index: i32,
        change: impl FnOnce(&mut Slot),
    ) -> Result<()> {
        let old = self.objects.get(rid)?.slot(index)?;
        let mut slot = old;
        change(&mut slot);
        self.shapes.get(slot.shape)?;
        if slot.transform != old.transform {
            placement(slot.transform)?;
        }
        self.objects.get_mut(rid)?.slots[index as usize] = slot;
        self.count_use(slot.shape, rid, 1);
        self.count_use(old.shape, rid, -1);
        self.reshape(rid)
    }

    pub fn remove_slot(&mut self, rid: Rid, index: i32) -> Result<()> {
        let object = self.objects.get_mut(rid)?;
        let slot = object.slot(index)?;
        object.slots.remove(index as usize);
        self.count_use(slot.shape, rid, -1);
        self.reshape(rid)
    }

    pub fn clear_slots(&mut self, rid: Rid) -> Result<()> {
        for slot in std::mem::take(&mut self.objects.get_mut(rid)?.slots) {
            self.count_use(slot.shape, rid, -1);
        }
        self.reshape(rid)
    }

    fn count_use(&mut self, shape: Rid, user: Rid, change: i32) {
        let Ok(shape) = self.shapes.get_mut(shape) else { return };
        let count = shape.users.entry(user).or_default();
        *count = count.saturating_add_signed(change);
        if *count == 0 {
            shape.users.remove(&user);
        }
    }
}
