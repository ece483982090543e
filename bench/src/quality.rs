//! How well a scene was simulated: speed at lower quality does not count.

use samestep::{Body, BodyId, BodyKind, Joint, Pose, QueryFilter, Vec3, World, scalar};

use crate::case::Case;
use crate::engines::Engine;

/// A height in metres below every floor and valley.
const UNDERGROUND: f32 = -1.0;

/// One figure about the last tick.
#[derive(Clone, Copy)]
pub struct Quality {
    pub what: &'static str,
    pub value: f32,
}

impl Quality {
    pub fn of(case: &Case, engine: &impl Engine) -> Vec<Self> {
        let start = case.world();
        let pose = |id: BodyId| engine.pose(id.index() as usize);
        let dynamic = || start.bodies().filter(|body| body.kind() == BodyKind::Dynamic);
        let mean = |value: &dyn Fn(Body) -> f32| {
            dynamic().map(value).sum::<f32>() / dynamic().count() as f32
        };
        let moved = |body: Body| pose(body.id()).position.distance(body.position());
        let gap = |joint: Joint<'_>| {
            let def = joint.def();
            let a = def.body_a.map_or(Pose::IDENTITY, pose) * def.frame_a.position;
            (pose(def.body_b) * def.frame_b.position).distance(a)
        };
        let widest_gap =
            || ("widest gap, mm", 1e3 * start.joints().map(gap).fold(0.0, scalar::max));
        let overlap = || ("deepest overlap, mm", 1e3 * deepest_overlap(case.world(), pose));
        let lost = |is_out: fn(Vec3) -> bool| {
            ("bodies lost", dynamic().filter(|it| is_out(pose(it.id()).position)).count() as f32)
        };
        let fallen = || lost(|at| at.y < UNDERGROUND);
        let figures = match case.name {
            "pyramids" | "pyramid" => {
                vec![("top moved, mm", 1e3 * dynamic().last().map_or(0.0, moved))]
            }
            // Bodies that sink into each other make a lower pile.
            "pile" => vec![("mean height, m", mean(&|it| pose(it.id()).position.y)), overlap()],
            "chains" | "net" => vec![widest_gap()],
            "ragdolls" => vec![widest_gap(), fallen()],
            "fast" => vec![lost(|at| (at - Vec3::Y * 50.0).abs().max_element() > 50.0), overlap()],
            "characters" | "cars" => vec![fallen(), ("mean way, m", mean(&moved))],
            _ => vec![fallen(), overlap()],
        };
        figures.into_iter().map(|(what, value)| Self { what, value }).collect()
    }
}

/// Every engine's poses are judged by Samestep's exact shapes.
fn deepest_overlap(mut world: World, pose: impl Fn(BodyId) -> Pose) -> f32 {
    let moving = world.bodies().filter(|body| body.kind() != BodyKind::Fixed);
    for id in moving.map(Body::id).collect::<Vec<_>>() {
        // One that an engine has thrown out of the world overlaps nothing.
        let mut body = world.body_mut(id).expect("the body exists");
        if body.set_pose(pose(id)).is_err() {
            body.set_enabled(false);
        }
    }
    let mut deepest = 0.0;
    for body in world.bodies().filter(|it| it.kind() == BodyKind::Dynamic && it.is_in_play()) {
        for collider in body.colliders() {
            let (pose, others) = (body.pose() * collider.pose, QueryFilter::ALL.ignore(body.id()));
            let hits = world.nearby(&collider.shape, pose, 0.0, others).expect("the pose is valid");
            deepest = hits.iter().map(|hit| -hit.distance).fold(deepest, scalar::max);
        }
    }
    deepest
}
