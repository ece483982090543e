//! Finds the contacts that go stale within a step.
//!
//! A contact keeps its normal and its arms for a whole step, however many substeps that has. Where those
//! change too much meanwhile, only slices help, since each builds the contact anew:
//!
//! | Contact | Without slices |
//! |---|---|
//! | On a flipper, a blade or a drum that turns far | It pushes the wrong way |
//! | Under cargo in a free container that tumbles fast | It brakes the container |
//! | Under a top, a spinning coin or a pencil that rolls fast | Its arm lags behind the wobble, and feeds it |
//! | On a light hook or ring under a heavy load | The pull that straightens it comes late, and it thrashes |

use super::Trial;
use crate::def::BodyKind;
use crate::islands::Kind;
use crate::math::{Vec3, min};
use crate::narrow_phase::outruns_its_cargo;
use crate::scene::{BodyCache, Scene};
use crate::state::ContactRow;

/// A driven body pushes the wrong way if its contact's normal goes stale by this many radians.
const STALE_NORMAL: f32 = 0.1;
/// A body whirls if it turns by this many radians in a step. Its wobble is about as fast.
const WHIRL: f32 = 0.75;
/// The most that a hooked body's swing may advance in a step, as the square of its phase in radians.
const SWING: f32 = 0.5;
/// Two bodies are jammed if all their contacts add up to under this share of the force in one.
const JAMMED: f32 = 0.5;

/// Tells `found` the bodies of each. `rows` is scratch.
pub(super) fn find(
    scene: &Scene,
    trial: Trial,
    rows: &mut Vec<u32>,
    mut found: impl FnMut([u32; 2]),
) {
    let Trial { set, graph, solution } = trial;
    let sweeps =
        |slot: u32| is_driven(&scene.bodies[slot]) && solution.delta(slot).angle > STALE_NORMAL;
    let is_suspect =
        |slot: u32| whirls(scene, slot) || scene.bodies[slot].may_hang() || sweeps(slot);
    if !set.slots().iter().any(|&slot| is_suspect(slot)) {
        return;
    }
    let dt = set.interval.dt;
    for row in graph.edges[Kind::Contact].iter().map(|edge| &scene.state.contacts[edge.slot]) {
        if !row.key.bodies.into_iter().any(is_suspect) {
            continue;
        }
        let [a, b] = row.key.bodies.map(|slot| &scene.bodies[slot]);
        // It is the larger body whose face gives the normal.
        let large = row.key.bodies[usize::from(a.extent < b.extent)];
        let is_swept_aside =
            sweeps(large) && solution.delta(large).turn.cross(row.normal).length() > STALE_NORMAL;
        let force = row.force(scene.state.settings());
        let whirls = row.key.bodies.iter().any(|&slot| whirls(scene, slot));
        let swings = |body: &BodyCache, side: usize| {
            body.may_hang() && force * swing_per_newton(body, row, side) * dt * dt > SWING
        };
        let pivots = force > 0.0 && !row.has_area();
        let is_flung =
            row.is(ContactRow::TOUCHING) && (outruns_its_cargo(a, b) || outruns_its_cargo(b, a));
        let mut thrashes = || (swings(a, 0) || swings(b, 1)) && !is_jammed(scene, row, rows);
        if is_swept_aside || is_flung || pivots && (whirls || thrashes()) {
            found(row.key.bodies);
        }
    }
}

fn is_driven(body: &BodyCache) -> bool {
    let is_powered = body.mechanism.as_ref().is_some_and(|it| it.powered);
    (body.kind == BodyKind::Kinematic || is_powered) && body.spin_reach > 0.0
}

/// No joint steadies it, and its few contacts leave it free to rock.
fn whirls(scene: &Scene, slot: u32) -> bool {
    let body = &scene.bodies[slot];
    body.turn.length_squared() > WHIRL * WHIRL && body.joints.is_empty() && scene.may_rock(slot)
}

/// A force F that pulls at the arm r turns a body back with the torque F · r for each radian. This is the
/// ω² of that swing for each newton, with the mean inertia across the normal.
fn swing_per_newton(body: &BodyCache, row: &ContactRow, side: usize) -> f32 {
    let along = (body.center.rotation * body.mass.axes).inverse() * row.normal;
    0.5 * row.pull(side) * body.mass.inverse_moments.dot(Vec3::splat(1.0) - along.scale(along))
}

/// Whether a contact's force is borne by others between the same two bodies, as when a table's top is forced between
/// another's legs. It then swings nothing, however great it is.
fn is_jammed(scene: &Scene, row: &ContactRow, rows: &mut Vec<u32>) -> bool {
    let (contacts, bodies) = (&scene.state.contacts, row.key.bodies);
    let [a, b] = bodies.map(|slot| &scene.bodies[slot]);
    scene.list_contacts(bodies[usize::from(b.extent < a.extent)], rows);
    let (mut force, mut torque) = (Vec3::ZERO, Vec3::ZERO);
    for other in rows.iter().map(|&slot| &contacts[slot]).filter(|it| it.key.bodies == bodies) {
        let mut add = |anchor: Vec3, impulse: Vec3| {
            force += impulse;
            torque += (anchor - row.points[0].anchor).cross(impulse);
        };
        for (point, impulse) in other.points().iter().zip(other.impulses) {
            add(point.anchor, other.normal * impulse);
        }
        add(other.arms()[0], other.friction_impulse);
        torque += other.normal * other.twist_impulse + other.rolling_impulse;
    }
    let most = JAMMED * row.impulses.iter().sum::<f32>();
    force.length() < most && torque.length() < most * min(a.thickness, b.thickness)
}
