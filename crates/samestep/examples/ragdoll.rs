//! A ragdoll of eleven bodies is pushed down a flight of steps, and comes to rest.
//!
//! `cargo run --example ragdoll`

use std::f32::consts::FRAC_PI_2;

use samestep::{
    Axis, BodyDef, BodyId, Drive, Error, JointDef, Limit, Pose, Quat, Settings, Shape, Vec3, World,
};

const STEPS: u8 = 5;
const RISE: f32 = 0.2;
const TREAD: f32 = 0.35;
/// The friction in every joint, in N·m, without which limbs would swing for ever.
const JOINT_FRICTION: f32 = 0.5;

fn main() -> Result<(), Error> {
    let mut world = World::new(Settings::default())?;
    world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
    for step in (0..STEPS).map(f32::from) {
        let position = [0.0, -RISE / 2.0 + RISE * (f32::from(STEPS) - step), TREAD * step - 1.0];
        let slab = Shape::cuboid([2.0, RISE / 2.0, 1.2])?;
        world.add_body(BodyDef::fixed().position(position).collider(slab))?;
    }
    let chest = Doll { world: &mut world, feet: Vec3::Y * RISE * f32::from(STEPS) }.build()?;
    world.body_mut(chest)?.apply_impulse([10.0, 0.0, 120.0])?;

    while world.tick() < 1200 && !world.body(chest)?.is_asleep() {
        if world.tick() % 30 == 0 {
            println!("tick {:3}: the chest is at {}", world.tick(), world.body(chest)?.position());
        }
        world.step();
    }
    let state = if world.body(chest)?.is_asleep() { "asleep" } else { "still moving" };
    println!("tick {:3}: {state}, with checksum {}", world.tick(), world.checksum());
    Ok(())
}

/// Builds a figure that stands upright, facing +z. Positions are measured from its feet.
struct Doll<'a> {
    world: &'a mut World,
    feet: Vec3,
}

impl Doll<'_> {
    /// Gives the chest.
    fn build(&mut self) -> Result<BodyId, Error> {
        let pelvis = self.part(Shape::cuboid([0.16, 0.1, 0.1])?, [0.0, 1.0, 0.0], 12.0)?;
        let chest = self.part(Shape::cuboid([0.18, 0.19, 0.11])?, [0.0, 1.31, 0.0], 24.0)?;
        let head = self.part(Shape::sphere(0.11)?, [0.0, 1.65, 0.0], 5.0)?;
        self.socket(pelvis, chest, [0.0, 1.11, 0.0], 0.5, 0.4)?;
        self.socket(chest, head, [0.0, 1.53, 0.0], 0.6, 0.8)?;
        for side in [-1.0, 1.0] {
            let (leg, arm) = (0.1 * side, 0.25 * side);
            let thigh = self.part(Shape::capsule(0.075, 0.3)?, [leg, 0.68, 0.0], 8.0)?;
            let shin = self.part(Shape::capsule(0.06, 0.33)?, [leg, 0.225, 0.0], 4.5)?;
            self.socket(pelvis, thigh, [leg, 0.9, 0.0], 1.2, 0.4)?;
            self.hinge(thigh, shin, [leg, 0.45, 0.0], 0.0, 2.4)?;
            let upper_arm = self.part(Shape::capsule(0.05, 0.2)?, [arm, 1.32, 0.0], 2.2)?;
            let forearm = self.part(Shape::capsule(0.045, 0.25)?, [arm, 1.0, 0.0], 1.6)?;
            self.socket(chest, upper_arm, [arm, 1.46, 0.0], 2.0, 0.8)?;
            self.hinge(upper_arm, forearm, [arm, 1.17, 0.0], -2.4, 0.0)?;
        }
        Ok(chest)
    }

    fn part(&mut self, shape: Shape, at: [f32; 3], mass: f32) -> Result<BodyId, Error> {
        self.world
            .add_body(BodyDef::dynamic().position(self.feet + at.into()).mass(mass).collider(shape))
    }

    /// A shoulder, hip or spine. A joint twists about its x axis, so that is turned upright.
    fn socket(
        &mut self,
        a: BodyId,
        b: BodyId,
        at: [f32; 3],
        swing: f32,
        twist: f32,
    ) -> Result<(), Error> {
        let pivot = Pose::new(self.feet + at.into(), Quat::from_axis_angle(Vec3::Z, FRAC_PI_2));
        let joint =
            JointDef::cone_twist(a, self.frame(a, pivot)?, b, self.frame(b, pivot)?, swing, twist);
        let joint =
            joint.drive(friction(Axis::X)).drive(friction(Axis::Y)).drive(friction(Axis::Z));
        self.world.add_joint(joint).map(drop)
    }

    /// A knee or an elbow.
    fn hinge(
        &mut self,
        a: BodyId,
        b: BodyId,
        at: [f32; 3],
        min: f32,
        max: f32,
    ) -> Result<(), Error> {
        let pivot = Pose::from(self.feet + at.into());
        let joint = JointDef::hinge(a, self.frame(a, pivot)?, b, self.frame(b, pivot)?);
        let joint = joint.limit(Limit::angular(&[Axis::X], min, max)).drive(friction(Axis::X));
        self.world.add_joint(joint).map(drop)
    }

    /// A pose in the world, as a body sees it.
    fn frame(&self, body: BodyId, pivot: Pose) -> Result<Pose, Error> {
        Ok(self.world.body(body)?.pose().inverse() * pivot)
    }
}

/// Dry friction is a motor that wants to stand still, with little strength.
fn friction(axis: Axis) -> Drive {
    Drive::angular(axis).velocity(0.0, 1000.0).max_force(JOINT_FRICTION)
}
