//! A walker 1.8 m tall and 0.6 m wide with the default gait, in three shapes and at three speeds.

mod bodies;
mod handling;
mod level;
mod random_levels;

use samestep::{Pose, QueryFilter};

use crate::kit::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Figure {
    Capsule,
    Box,
    Cylinder,
}

/// What the level is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Make {
    Boxes,
    Mesh,
    Field,
}

const FIGURES: [Figure; 3] = [Figure::Capsule, Figure::Box, Figure::Cylinder];
const SPEEDS: [f32; 3] = [1.0, 5.0, 12.0];
const MAKES: [Make; 3] = [Make::Boxes, Make::Mesh, Make::Field];

impl Figure {
    fn shape(self, height: f32) -> Shape {
        match self {
            Self::Capsule => Shape::capsule(0.3, height - 0.6),
            Self::Box => Shape::cuboid([0.3, 0.5 * height, 0.3]),
            Self::Cylinder => Shape::cylinder(0.3, height),
        }
        .unwrap()
    }

    fn at(self, feet: impl Into<Vec3>) -> BodyDef {
        BodyDef::character(self.shape(1.8)).position(feet.into())
    }
}

impl Make {
    /// Adds a fixed box by its full size. A height field cannot be one, so a mesh stands in.
    fn block(self, world: &mut World, size: impl Into<Vec3>, pose: impl Into<Pose>) {
        let mut collider = block(size);
        if self != Self::Boxes {
            let (vertices, triangles) = collider.shape.triangles();
            collider.shape = Shape::mesh(&vertices, &triangles).unwrap();
        }
        world.add(BodyDef::fixed().pose(pose.into()).collider(collider));
    }

    /// Adds a plane of 1 m tiles or cells, 40 m by 8, that faces a pose's y.
    fn tiles(self, world: &mut World, pose: impl Into<Pose>) {
        let pose = pose.into();
        let collider = match self {
            Self::Mesh => terrain(40, 1.0, |_, _| 0.0),
            Self::Field => solid(Shape::height_field(&[0.0; 41 * 9], [41, 9], [1.0; 2]).unwrap()),
            Self::Boxes => {
                let tile = |i: i32| Pose::from([(i / 8) as f32 - 19.5, -0.5, (i % 8) as f32 - 3.5]);
                return (0..320).for_each(|i| self.block(world, [1.0; 3], pose * tile(i)));
            }
        };
        world.add(BodyDef::fixed().pose(pose).collider(collider));
    }
}

/// Runs a case for each figure, speed and make. It gives named figures, each with its limit.
#[track_caller]
fn for_all<const N: usize>(
    makes: &[Make],
    case: impl Fn(Figure, f32, Make) -> [(&'static str, f32, f32); N],
) {
    let (mut failures, mut worst) = (Vec::new(), [("", f32::MIN, 0.0); N]);
    for figure in FIGURES {
        for speed in SPEEDS {
            for &make in makes {
                for (worst, row @ (what, value, limit)) in
                    worst.iter_mut().zip(case(figure, speed, make))
                {
                    if value > limit || value.is_nan() {
                        failures.push(format!(
                            "{figure:?} at {speed} m/s on {make:?}: {what} is {value}, over {limit}"
                        ));
                    }
                    *worst = if value > worst.1 { row } else { *worst };
                }
            }
        }
    }
    worst.iter().for_each(|(what, value, limit)| println!("{what}: {value} (at most {limit})"));
    none_of("Failures", 9 * N * makes.len(), &failures);
}

/// Where a character is after a tick, and whether it is on the ground.
type Track = Vec<(Vec3, bool)>;

fn walk(world: &mut World, id: BodyId, velocity: impl Into<Vec3>, ticks: u32) -> Track {
    world.character_mut(id).unwrap().set_wanted_velocity(velocity).unwrap();
    world.watch(id, ticks, |body| (body.position(), body.character().unwrap().ground().is_some()))
}

/// Adds a character, and lets it find its feet.
fn stand(world: &mut World, def: BodyDef) -> BodyId {
    let id = world.add(def);
    world.run(20);
    id
}

fn ticks_for(distance: f32, speed: f32) -> u32 {
    (distance / speed * 60.0) as u32
}

fn airborne(track: &[(Vec3, bool)]) -> f32 {
    track.iter().filter(|it| !it.1).count() as f32
}

fn moves(track: &[(Vec3, bool)]) -> impl Iterator<Item = Vec3> {
    track.windows(2).map(|pair| pair[1].0 - pair[0].0)
}

/// How deep a character is in anything, in millimetres.
fn overlap(world: &World, id: BodyId) -> f32 {
    let (body, filter) = (world.get(id), QueryFilter::SOLID.ignore(id));
    let collider = &body.colliders()[0];
    let hits =
        world.nearby(&collider.shape, body.exact_pose() * collider.pose, 0.0, filter).unwrap();
    1e3 * most(hits.iter().map(|hit| -hit.distance).chain([0.0]))
}
