//! Tells which contacts are giving way under their load.

use super::allowance::allowance;
use crate::geometry::Convex;
use crate::math::{Vec3, max, min};
use crate::narrow_phase::SLOPS_PER_MARGIN;
use crate::scene::Scene;
use crate::state::ContactRow;

/// A contact that is pressed in by this share of the way to a collider's centre, and past its allowance, is giving
/// way. At 1 the centre would be across, and a mesh or a thin wall would then push it out on the far side.
const CRUSHED: f32 = 0.5;
/// Two bodies are jammed if all their contacts add up to under this share of the force in one.
const JAMMED: f32 = 0.5;

/// Whether a contact that has been pressed further in, to this `gap`, is giving way.
pub(super) fn is_crushed(scene: &Scene, row: &ContactRow, gap: f32) -> bool {
    if gap > -row.slop * SLOPS_PER_MARGIN {
        return false;
    }
    let ways = [row.normal, -row.normal].into_iter().zip(row.rotations);
    let proxies = scene.proxies_of(row.key).map(|id| scene.broad_phase.proxy(id));
    let share = max(CRUSHED, allowance(scene, proxies));
    proxies.into_iter().zip(ways).any(|(proxy, (way, rotation))| {
        let way = (rotation * proxy.from_center.rotation).inverse() * way;
        let depth = |convex: Convex| convex.extent(way) - way.dot(proxy.shape.inner_center());
        -gap > share * proxy.thickness
            && proxy.shape.convex().is_some_and(|convex| -gap > share * depth(convex))
    })
}

/// Whether a contact is pressed in only by others between the same two bodies, as when a table's top is forced between
/// another's legs. There is no room for it to rise, so slices would not help, and no load to push it through.
/// `rows` is scratch.
pub(super) fn is_jammed(scene: &Scene, row: &ContactRow, rows: &mut Vec<u32>) -> bool {
    let (contacts, bodies) = (&scene.state.contacts, row.key.bodies);
    let [a, b] = bodies.map(|slot| &scene.bodies[slot]);
    scene.list_contacts(bodies[usize::from(b.extent < a.extent)], rows);
    let (mut force, mut torque) = (Vec3::ZERO, Vec3::ZERO);
    for other in rows.iter().map(|&slot| &contacts[slot]).filter(|it| it.key.bodies == bodies) {
        let mut add = |anchor: Vec3, impulse: Vec3| {
            force += impulse;
            torque += (anchor - row.points[0].anchor).cross(impulse);
        };
        other
            .points()
            .iter()
            .zip(other.impulses)
            .for_each(|(it, size)| add(it.anchor, other.normal * size));
        add(other.arms()[0], other.friction_impulse);
        torque += other.normal * other.twist_impulse + other.rolling_impulse;
    }
    let most = JAMMED * row.impulses.iter().sum::<f32>();
    force.length() < most && torque.length() < most * min(a.thickness, b.thickness)
}
