use godot::classes::notify::Node3DNotification;
use godot::classes::{IRigidBody3D, RigidBody3D, Shape3D};
use godot::prelude::*;
use samestep::{Character, CharacterMut, Gait, Quat, Vec3};

use super::{edit, fit, prepare, read, touch};
use crate::convert::{Matrix, vec3, vector3};
use crate::physics;

/// In kg.
const ADULT_MASS: f32 = 80.0;

/// A body that walks, and rolls back exactly.
///
/// Give it a velocity, and it slides along walls, climbs steps, keeps to the ground, rides platforms
/// and pushes what it walks into. It falls by itself, and impulses knock it back. It needs one
/// `CollisionShape3D` with a convex shape, usually a capsule. Its own y is its up.
///
/// ```gdscript
/// set_wanted_velocity(Vector3(stick.x, 0, stick.y) * 5.0)
/// if wants_to_jump and is_on_ground():
///     jump(5.0)
/// ```
#[derive(GodotClass)]
#[class(base = RigidBody3D)]
pub struct SamestepCharacter3D {
    /// The highest ledge that it steps onto.
    #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    step_height: f32,
    /// The steepest ground that it stands on, in radians. It slides down anything steeper.
    #[export(range = (0.0, 90.0, 0.1, radians_as_degrees))]
    #[var(set)]
    max_slope: f32,
    /// The deepest drop that it follows without leaving the ground.
    #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    snap_distance: f32,
    /// The most force with which it pushes what it walks into.
    #[export(range = (0.0, 5000.0, 1.0, or_greater, suffix = "N"))]
    #[var(set)]
    push_force: f32,
    base: Base<RigidBody3D>,
}

#[godot_api]
impl IRigidBody3D for SamestepCharacter3D {
    fn init(base: Base<RigidBody3D>) -> Self {
        prepare(base.to_init_gd(), ADULT_MASS);
        let Gait { step_height, max_slope, snap_distance, push_force, .. } = Gait::default();
        Self { step_height, max_slope, snap_distance, push_force, base }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::ENTER_TREE {
            self.refit();
        }
    }
}

#[godot_api]
impl SamestepCharacter3D {
    /// Has it walk at this velocity, in world axes and over its ground, until it is given another. That
    /// takes effect at once, in the air too. Leave gravity out. To climb or swim, set `gravity_scale`
    /// to 0 and give the velocity a part along up.
    #[func]
    fn set_wanted_velocity(&self, velocity: Vector3) {
        self.edit(|character| character.set_wanted_velocity(vec3(velocity)));
    }

    /// Has it leave the ground at this speed along up. It works in the air too.
    #[func]
    fn jump(&self, speed: f32) {
        self.edit(|character| character.jump(speed));
    }

    /// Turns it about its up until its −z is nearest to a direction. Unlike `look_at` and `rotation`,
    /// this gives the same bits everywhere. A direction along up, or zero, changes nothing.
    #[func]
    fn face(&mut self, direction: Vector3) {
        self.pass_on_move();
        edit(&self.base(), |world, id| {
            let (up, rotation) = (world.character(id)?.up(), world.body(id)?.rotation());
            match turn_about(up, rotation * -Vec3::Z, vec3(direction)) {
                Some(turn) => world.body_mut(id)?.set_rotation(turn * rotation),
                None => Ok(()),
            }
        });
        self.show_turn();
    }

    /// Turns it by the shortest way until its up, against which it falls, lies along a direction.
    #[func]
    fn set_up(&mut self, up: Vector3) {
        self.pass_on_move();
        self.edit(|character| character.set_up(vec3(up)));
        self.show_turn();
    }

    /// Has it walk with another shape, its feet in place, as for a crouch. If there is no room it
    /// changes nothing and gives false. Its `CollisionShape3D` stays as it is.
    #[func]
    fn set_shape(&self, shape: Option<Gd<Shape3D>>) -> bool {
        let rid = shape.map_or(Rid::Invalid, |shape| shape.get_rid());
        let shape = physics::run(|physics| {
            match &*physics.shapes.get_mut(rid)?.bake(Matrix::IDENTITY, true)? {
                [(shape, _)] => Ok(Some(shape.clone())),
                _ => Err(physics::Error::Refused(
                    "a character's shape must be one convex solid".into(),
                )),
            }
        });
        shape.is_some_and(|shape| self.edit(|character| character.set_shape(shape)))
    }

    /// Whether it stood on something after the last step. Too steep a slope does not count.
    #[func]
    fn is_on_ground(&self) -> bool {
        self.read(|character| character.ground().is_some())
    }

    /// What it stands on: `collider`, `shape`, `position`, `normal` and `velocity`. It is empty in the air.
    #[func]
    fn get_ground(&self) -> VarDictionary {
        let ground = self.read(|character| character.ground());
        ground.map(|ground| touch(&self.base(), ground)).unwrap_or_default()
    }

    /// The walls, ceilings and bodies that it walked into in the last step, each as in `get_ground`.
    #[func]
    fn get_hits(&self) -> Array<VarDictionary> {
        let hits: Vec<_> = self.read(|character| character.hits().collect());
        hits.into_iter().map(|hit| touch(&self.base(), hit)).collect()
    }

    /// Its velocity in the world. `linear_velocity` leaves the walking out.
    #[func]
    fn get_velocity(&self) -> Vector3 {
        vector3(self.read(|character| character.velocity()))
    }

    /// What was given to `set_wanted_velocity`.
    #[func]
    fn get_wanted_velocity(&self) -> Vector3 {
        vector3(self.read(|character| character.wanted_velocity()))
    }

    /// How fast it really walked in the last step, for animation.
    #[func]
    fn get_walked_velocity(&self) -> Vector3 {
        vector3(self.read(|character| character.walked_velocity()))
    }

    #[func]
    fn set_step_height(&mut self, height: f32) {
        self.step_height = height;
        self.refit();
    }

    #[func]
    fn set_max_slope(&mut self, angle: f32) {
        self.max_slope = angle;
        self.refit();
    }

    #[func]
    fn set_snap_distance(&mut self, distance: f32) {
        self.snap_distance = distance;
        self.refit();
    }

    #[func]
    fn set_push_force(&mut self, force: f32) {
        self.push_force = force;
        self.refit();
    }
}

impl SamestepCharacter3D {
    fn refit(&self) {
        let gait = Gait::default()
            .step_height(self.step_height)
            .max_slope(self.max_slope)
            .snap_distance(self.snap_distance)
            .push_force(self.push_force);
        fit(&self.base(), move |body| {
            // A frozen one is no character, and neither is one whose shape is switched off.
            let walks = super::is_dynamic(body) && !body.get().colliders().is_empty();
            let gait = walks.then_some(gait);
            let is_so = body.get().character().map(Character::gait) == gait;
            if is_so { Ok(()) } else { body.set_gait(gait) }
        });
    }

    /// Godot would tell the server of a new `position` only at the end of the frame.
    fn pass_on_move(&mut self) {
        if self.base().is_inside_tree() {
            self.base_mut().force_update_transform();
        }
    }

    /// A script expects `basis` to have changed at once, and not only after the step.
    fn show_turn(&mut self) {
        let rid = self.base().get_rid();
        let turned = physics::run(|physics| physics.transform(rid).map(Some));
        if let Some(turned) = turned.filter(|_| self.base().is_inside_tree()) {
            self.base_mut().set_global_transform(turned);
        }
    }

    fn read<T: Default>(&self, call: impl FnOnce(Character) -> T) -> T {
        read(&self.base(), |body| body.character().map(call))
    }

    fn edit<T: Default>(
        &self,
        call: impl FnOnce(&mut CharacterMut) -> Result<T, samestep::Error>,
    ) -> T {
        edit(&self.base(), |world, id| call(&mut world.character_mut(id)?))
    }
}

/// The turn about `axis` from one direction to another, by half-angle formulas and so with no
/// trigonometry. `None` if there is nothing to turn.
fn turn_about(axis: Vec3, from: Vec3, to: Vec3) -> Option<Quat> {
    /// Radians. Rounding leaves less than this after a turn, and another would wake the body for nothing.
    const FACING: f32 = 1e-5;
    let to = (to - axis * to.dot(axis)).normalized()?;
    let (cos, sin) = (from.dot(to), from.cross(to).dot(axis));
    // Of the two equal ratios, the one that does not cancel.
    let (along, w) = if cos > 0.0 { (sin, 1.0 + cos) } else { (1.0 - cos, sin) };
    let Vec3 { x, y, z } = axis * along;
    Quat { x, y, z, w }.normalized().filter(|_| cos < 0.0 || sin.abs() > FACING)
}
