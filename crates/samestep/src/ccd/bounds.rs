//! How far the path of a dynamic body keeps from a simpler one.

use crate::broad_phase::{Course, LEGS};
use crate::geometry::Segment;
use crate::math::{Pose, Vec3, max};
use crate::scene::Scene;
use crate::solver::Solution;

/// How far its surface got from where a steady shift and turn would have had it. That is
/// most at a corner of its path.
pub(super) fn wander(scene: &Scene, solution: &Solution, slot: u32) -> f32 {
    let (body, delta) = (&scene.bodies[slot], solution.delta(slot));
    let steady = Segment { start: body.center.turn_only(), travel: delta.shift, turn: delta.turn };
    let off = |time: f32, center: Pose| {
        let (there, turned) = (steady.at(time), center.rotation.inverse());
        let angle = 2.0 * (there.rotation * turned).vector().length();
        (center.position - there.position).length() + angle * body.spin_reach
    };
    let (waypoints, vertices) = (solution.waypoints(slot), solution.vertices(slot));
    let each = 1.0 / waypoints.len() as f32;
    let corners = waypoints.zip(1..).map(|(it, done)| off(each * done as f32, it.center()));
    let most =
        corners.chain(vertices.iter().map(|it| off(it.time, it.place.center()))).fold(0.0, max);
    // Between corners, turns about other axes part by the product of their lengths.
    most * (1.0 + delta.angle * delta.angle)
}

/// How far its waypoints lie from a steady shift.
#[inline]
pub(super) fn swerve(solution: &Solution, slot: u32) -> f32 {
    let waypoints = solution.waypoints(slot);
    let each = solution.delta(slot).shift / waypoints.len() as f32;
    let off = waypoints.zip(1..).map(|(it, done)| it.shift() - each * done as f32);
    off.map(Vec3::length_squared).fold(0.0, max).sqrt()
}

/// A course that its centre keeps within.
pub(super) fn course(scene: &Scene, solution: &Solution, slot: u32) -> Course {
    let origin = scene.bodies[slot].center.position;
    let mut course = Course::through(origin, |time| solution.shift_at(slot, time));
    let (waypoints, bend) = (solution.waypoints(slot), solution.bend(slot));
    let (count, mut strays, mut bends) = (waypoints.len(), [0.0; LEGS], [0.0; LEGS]);
    // Those at the ends of legs are on the course, and usually that is all of them.
    for (waypoint, done) in waypoints.zip(1..if count == LEGS { 1 } else { count }) {
        let off = waypoint.shift() - course.part(done as f32 / count as f32, 0.0).start;
        strays[done * LEGS / count] = max(off.length(), strays[done * LEGS / count]);
    }
    for vertex in solution.vertices(slot) {
        let done = ((vertex.time * count as f32) as usize).min(count - 1);
        bends[done * LEGS / count..((done + 1) * LEGS).div_ceil(count)].fill(bend);
    }
    course.radii = std::array::from_fn(|leg| strays[leg] + bends[leg]);
    course
}
