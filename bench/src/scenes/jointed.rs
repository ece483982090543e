//! Nets and ragdolls.

use std::f32::consts::FRAC_PI_2;

use samestep::{
    Axis, BodyDef, BodyId, Collider, Error, Filter, JointDef, Limit, Pose, Quat, Settings, Shape,
    Vec3, World,
};

use super::{Built, Random, grid, ground};

/// After Box3D's joint grid.
pub fn net(factor: u32) -> Built {
    let mut settings = Settings::default();
    settings.sleep = false;
    let (mut world, columns, mut ids) = (World::new(settings)?, 50 * factor as usize, Vec::new());
    let ball = Collider::new(Shape::sphere(0.4)?).filter(Filter::new(1, 0));
    for i in 0..columns * 50 {
        let (column, row) = (i % columns, i / columns);
        let def = if row == 0 { BodyDef::fixed() } else { BodyDef::dynamic() };
        let def = def.position([column as f32, 60.0 - row as f32, 0.0]);
        ids.push(world.add_body(def.collider(ball.clone()))?);
        for (back, way) in [(columns, -Vec3::Y), (1, Vec3::X)] {
            if row > 0 && (column > 0 || back == columns) {
                world.add_joint(JointDef::ball(ids[i - back], way / 2.0, ids[i], way / -2.0))?;
            }
        }
    }
    Ok(world)
}

/// After Rapier's ragdolls.
pub fn ragdolls(factor: u32) -> Built {
    let (mut world, mut random) = (ground()?, Random(6));
    for place in grid([5 * factor, 5, 5], 2.0) {
        let lean = Quat::from_rotation_vector(random.point() * 0.3);
        Doll { world: &mut world, feet: Pose::new(place + Vec3::Y * 0.5, lean) }.build()?;
    }
    Ok(world)
}

/// A figure of eleven bodies. Places are measured from its feet.
struct Doll<'a> {
    world: &'a mut World,
    feet: Pose,
}

impl Doll<'_> {
    fn build(&mut self) -> Result<(), Error> {
        let pelvis = self.part(Shape::cuboid([0.16, 0.1, 0.1])?, 0.0, 1.0)?;
        let chest = self.part(Shape::cuboid([0.18, 0.19, 0.11])?, 0.0, 1.31)?;
        let head = self.part(Shape::sphere(0.11)?, 0.0, 1.65)?;
        self.socket([pelvis, chest], [0.0, 1.11, 0.0], 0.5, 0.4)?;
        self.socket([chest, head], [0.0, 1.53, 0.0], 0.6, 0.8)?;
        for side in [-1.0, 1.0] {
            let (leg, arm) = (0.1 * side, 0.25 * side);
            let thigh = self.part(Shape::capsule(0.075, 0.3)?, leg, 0.68)?;
            let shin = self.part(Shape::capsule(0.06, 0.33)?, leg, 0.225)?;
            self.socket([pelvis, thigh], [leg, 0.9, 0.0], 1.2, 0.4)?;
            self.hinge([thigh, shin], [leg, 0.45, 0.0], 0.0, 2.4)?;
            let upper_arm = self.part(Shape::capsule(0.05, 0.2)?, arm, 1.32)?;
            let forearm = self.part(Shape::capsule(0.045, 0.25)?, arm, 1.0)?;
            self.socket([chest, upper_arm], [arm, 1.46, 0.0], 1.5, 0.8)?;
            self.hinge([upper_arm, forearm], [arm, 1.17, 0.0], -2.4, 0.0)?;
        }
        Ok(())
    }

    fn part(&mut self, shape: Shape, x: f32, y: f32) -> Result<BodyId, Error> {
        let pose = self.feet * Pose::from([x, y, 0.0]);
        self.world.add_body(BodyDef::dynamic().pose(pose).collider(shape))
    }

    fn frames(&self, ids: [BodyId; 2], pivot: Pose) -> Result<[Pose; 2], Error> {
        let frame = |id| Ok::<_, Error>(self.world.body(id)?.pose().inverse() * self.feet * pivot);
        Ok([frame(ids[0])?, frame(ids[1])?])
    }

    fn socket(
        &mut self,
        ids: [BodyId; 2],
        at: [f32; 3],
        swing: f32,
        twist: f32,
    ) -> Result<(), Error> {
        let [a, b] = self.frames(ids, Pose::new(at, Quat::from_axis_angle(Vec3::Z, FRAC_PI_2)))?;
        self.world.add_joint(JointDef::cone_twist(ids[0], a, ids[1], b, swing, twist)).map(drop)
    }

    fn hinge(&mut self, ids: [BodyId; 2], at: [f32; 3], min: f32, max: f32) -> Result<(), Error> {
        let [a, b] = self.frames(ids, at.into())?;
        let hinge = JointDef::hinge(ids[0], a, ids[1], b);
        self.world.add_joint(hinge.limit(Limit::angular(&[Axis::X], min, max))).map(drop)
    }
}
