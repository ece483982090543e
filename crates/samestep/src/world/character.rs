//! The public handles of characters.

use std::fmt;

use super::{Body, BodyMut, Edit, World};
use crate::def::check::{self, MAX_RATE};
use crate::def::{BodyId, Collider, ColliderId, Gait};
use crate::error::{Error, Result};
use crate::geometry::Shape;
use crate::math::{Aabb, ExactPoint, Quat, Vec3};
use crate::query::{Mover, QueryFilter, Surroundings};
use crate::state::{CharacterRow, Stance, Touched};

/// In skins: how much deeper than the old one a new shape may lie in anything.
const SQUEEZE: f32 = 2.0;

/// A view of a body that walks, from [`World::character`].
///
/// It slides along walls, climbs steps, keeps to the ground and rides platforms. It is also a dynamic body
/// that cannot turn by itself: it falls, weighs on what it stands on, and is knocked back by what hits it.
/// Its own y is its up.
///
/// ```
/// use samestep::{BodyDef, Settings, Shape, World};
///
/// let mut world = World::new(Settings::default())?;
/// world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
/// let player = world.add_body(BodyDef::character(Shape::capsule(0.3, 1.2)?))?;
///
/// world.character_mut(player)?.set_wanted_velocity([5.0, 0.0, 0.0])?;
/// for _ in 0..60 {
///     world.step();
/// }
/// assert!((world.body(player)?.position().x - 5.0).abs() < 0.01);
/// assert!(world.character(player)?.ground().is_some());
/// # Ok::<(), samestep::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Character<'a>(Body<'a>);

/// Changes a character, from [`World::character_mut`].
pub struct CharacterMut<'a>(BodyMut<'a>);

/// Where a character or a wheel touches something, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch {
    /// What it touches.
    pub collider: ColliderId,
    /// Where.
    pub point: Vec3,
    /// The same in double precision.
    pub exact_point: ExactPoint,
    /// The unit normal, out of the collider.
    pub normal: Vec3,
    /// How fast the collider's surface moves there, in m/s.
    pub velocity: Vec3,
}

impl World {
    /// A character, to read.
    pub fn character(&self, id: BodyId) -> Result<Character<'_>> {
        self.body(id)?.character().ok_or(Error::NotACharacter(id))
    }

    /// A character, to change.
    pub fn character_mut(&mut self, id: BodyId) -> Result<CharacterMut<'_>> {
        self.character(id)?;
        self.body_mut(id).map(CharacterMut)
    }
}

impl<'a> Body<'a> {
    /// The body as a character, if it has a [`Gait`].
    pub fn character(self) -> Option<Character<'a>> {
        self.scene.state.characters.contains(self.slot).then_some(Character(self))
    }
}

impl BodyMut<'_> {
    /// Makes the body a character, changes its gait, or with `None` makes it a plain body again, as for
    /// a fall. Its rotation stays locked until you [free it](Self::set_locks).
    pub fn set_gait(&mut self, gait: Option<Gait>) -> Result<()> {
        self.rebuild(usize::MAX, |row| row.gait = gait.map(Box::new))
    }
}

impl<'a> Character<'a> {
    fn row(self) -> &'a CharacterRow {
        &self.0.scene.state.characters[self.0.slot]
    }

    /// Its body.
    pub fn body(self) -> Body<'a> {
        self.0
    }

    /// What it can climb and push.
    pub fn gait(self) -> Gait {
        self.0.row().gait.as_deref().copied().unwrap_or_default()
    }

    /// Its up, as a unit vector.
    pub fn up(self) -> Vec3 {
        self.0.scene.up(self.0.slot)
    }

    /// The velocity that it was [given](CharacterMut::set_wanted_velocity).
    pub fn wanted_velocity(self) -> Vec3 {
        self.row().velocity
    }

    /// How fast it really walked in the last step, over its ground or through the air.
    pub fn walked_velocity(self) -> Vec3 {
        self.row().stance.walked
    }

    /// How fast it moves in the world. Its body's own velocity is this less the walking.
    pub fn velocity(self) -> Vec3 {
        self.0.linear_velocity() + self.walked_velocity() + self.row().stance.lag
    }

    /// What it stands on after the last step. It is `None` in the air and on too steep a slope.
    pub fn ground(self) -> Option<Touch> {
        let Stance { ground, surface, ground_velocity, .. } = self.row().stance;
        Some(Touch { normal: surface, velocity: ground_velocity, ..self.touch(&ground)? })
    }

    /// The walls, ceilings and bodies that it walked into in the last step, in order. What runs into
    /// it, and what it lands on, is in the contact events.
    pub fn hits(self) -> impl Iterator<Item = Touch> + 'a {
        self.row().hits.iter().filter_map(move |hit| self.touch(hit))
    }

    fn touch(self, &Touched { what, point, normal }: &Touched) -> Option<Touch> {
        let (scene, exact_point) = (self.0.scene, self.0.exact_position() + point);
        let velocity = scene.velocity_at(scene.body_of(what)?, exact_point);
        Some(Touch {
            collider: what.id()?,
            point: exact_point.rounded(),
            exact_point,
            normal,
            velocity,
        })
    }

    /// The depth of its deepest overlap if it had another collider, in skins.
    fn depth_with(self, collider: &Collider) -> f32 {
        let Body { scene, slot } = self.0;
        let is_solid = |id: ColliderId, _: &Collider| !scene.are_exempt([slot, id.body.index]);
        let filter = QueryFilter::from(collider.filter).ignore(self.0.id()).only(&is_solid);
        let (placed, mut near) =
            ((&collider.shape, self.0.exact_pose() * collider.pose), Surroundings::default());
        let mut mover = Mover::new(scene, placed, (Aabb::default(), 0.0), &filter, &mut near);
        mover.depth(Vec3::ZERO) / mover.skin
    }
}

impl CharacterMut<'_> {
    /// The character, to read.
    pub fn get(&self) -> Character<'_> {
        Character(self.0.get())
    }

    /// Has it walk at this velocity, in m/s in world space, until it is given another.
    ///
    /// The velocity is over its ground, and takes effect at once, in the air too. Leave gravity out. A part
    /// along up lifts it, as on a ladder, and needs a [gravity](Gait::gravity) of 0 to last.
    pub fn set_wanted_velocity(&mut self, velocity: impl Into<Vec3>) -> Result<()> {
        let velocity = check::vector("walking velocity", velocity.into(), MAX_RATE)?;
        if velocity != self.get().wanted_velocity() {
            self.0.scene.state.characters.edit(self.0.slot).velocity = velocity;
            self.0.wake();
        }
        Ok(())
    }

    /// Has it leave its ground at `speed` m/s along up. It keeps that ground's velocity.
    ///
    /// It works in the air too, so ask for its [`ground`](Character::ground) first unless you want that.
    pub fn jump(&mut self, speed: f32) -> Result<()> {
        let speed = check::range("jump speed", speed, 0.0, MAX_RATE)?;
        let (up, velocity) = (self.get().up(), self.0.get().linear_velocity());
        let rise = (velocity - self.get().row().stance.ground_velocity).dot(up);
        self.0.set_velocities(velocity + up * (speed - rise), Vec3::ZERO, Edit::Push)?;
        let stance = &mut self.0.scene.state.characters.edit(self.0.slot).stance;
        *stance = Stance { walked: stance.walked, ..Stance::default() };
        Ok(())
    }

    /// Gives it another shape with its feet where they are, to crouch or to stand up.
    ///
    /// Returns `false`, and changes nothing, if there is no room for it.
    pub fn set_shape(&mut self, shape: Shape) -> Result<bool> {
        let old = &self.0.get().colliders()[0];
        let mut collider = Collider { shape, ..old.clone() };
        collider.pose.position.y += old.bottom() - collider.bottom();
        let fits = !collider.shape.is_solid()
            || self.get().depth_with(&collider) <= self.get().depth_with(old) + SQUEEZE;
        if fits && collider != *old {
            self.0.set_collider(0, collider)?;
        }
        Ok(fits)
    }

    /// Turns it about its origin, by the shortest way, until its up lies along a direction.
    pub fn set_up(&mut self, up: impl Into<Vec3>) -> Result<()> {
        let up: Vec3 = up.into();
        let unit =
            up.normalized().ok_or_else(|| Error::invalid("up", up, "finite and not zero"))?;
        let rotation = Quat::from_rotation_arc(self.get().up(), unit) * self.0.get().rotation();
        self.0.set_rotation(rotation)
    }
}

impl fmt::Debug for CharacterMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}
