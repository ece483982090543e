//! Follows the point of contact of cargo on a turning carrier: a turntable, a centrifuge, a tumbling container.
//!
//! A contact's arms r are kept for a whole step. Cargo would then go along a tangent, and creep, and a ball would
//! spiral outwards. So the solver is told how fast the arms move, as Σ ω × Δr, and bends the path, as it does for
//! a body that rocks (`rocking.rs`). It also takes the arms to be where they will be in the middle of the step.
//! Left where they began, they would lag behind the centripetal force, which would spin a free carrier ever faster.

use crate::broad_phase::Proxy;
use crate::geometry::Kind;
use crate::math::{Vec3, both};
use crate::scene::BodyCache;
use crate::state::ContactRow;

/// A body carries one that is under this share of its size...
const CARGO: f32 = 0.5;
/// ...round a curve, if it turns by this many radians in a step.
const LEAST_TURN: f32 = 1e-3;
/// Past this turn, what is left out here would still spin a dynamic carrier up.
const MOST_FREE_TURN: f32 = 0.1;
/// A cylinder touches with its cap if the normal is within this cosine of its axis.
const ON_ITS_CAP: f32 = 0.999;

/// How a contact moves in a step.
#[derive(Clone, Copy, Default)]
pub(crate) struct Carrying {
    /// Of each arm.
    pub moves: [Vec3; 2],
    /// As [`ContactRow::turning`].
    pub turning: Vec3,
}

#[inline(always)]
fn is_cargo(body: &BodyCache, carrier: &BodyCache) -> bool {
    body.extent < CARGO * carrier.extent
}

/// Whether either of two bodies may carry the other round a curve.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(crate) fn may_carry([a, b]: [&BodyCache; 2]) -> bool {
    let carries = |carrier: &BodyCache, cargo: &BodyCache| {
        let turn = carrier.turn.length_squared();
        is_cargo(cargo, carrier)
            && turn > LEAST_TURN * LEAST_TURN
            && (turn < MOST_FREE_TURN * MOST_FREE_TURN || !carrier.is_dynamic())
    };
    carries(a, b) | carries(b, a)
}

/// Whether a free container turns too far to carry anything. Slices then bring it within reach.
#[inline]
pub(crate) fn outruns_its_cargo(container: &BodyCache, cargo: &BodyCache) -> bool {
    container.may_hang()
        && cargo.is_dynamic()
        && is_cargo(cargo, container)
        && container.turn.length_squared() >= MOST_FREE_TURN * MOST_FREE_TURN
}

impl Carrying {
    /// For a pair that [`may_carry`], if its cargo goes round with the carrier, or is a ball on a face.
    #[inline(never)]
    pub fn of(
        row: &ContactRow,
        bodies: [&BodyCache; 2],
        proxies: [&Proxy; 2],
        dt: f32,
    ) -> Option<Self> {
        let side = usize::from(bodies[1].extent < bodies[0].extent);
        let (cargo, carrier, arms) = (bodies[side], bodies[1 - side], row.arms());
        // Its impulses would not tell: a step along a tangent ends without any.
        let lies = row.is(ContactRow::TOUCHING)
            && !row.is(ContactRow::SWEPT)
            && is_flat(row, 1 - side, proxies[1 - side]);
        let is_ball =
            cargo.spin_reach == 0.0 && matches!(proxies[side].shape.kind(), Kind::Sphere { .. });
        let is_slight = |turn: Vec3| turn.length_squared() < carrier.turn.length_squared();
        let own_turn = cargo.turn - carrier.turn;
        // A face that has been knocked into a tumble is about to be stopped or to lift off.
        let stays_flat = row.has_area() && is_slight(own_turn.cross(row.normal));
        let tangents = if lies && is_ball {
            // A ball's own spin does not move its point of contact.
            let own = carrier.turn.cross(arms[side]);
            both(|it| if it == side { own } else { own + (cargo.travel - carrier.travel) })
        } else if stays_flat || lies && is_slight(own_turn) {
            both(|it| bodies[it].turn.cross(arms[it]))
        } else {
            return None;
        };
        // The chords of their arcs, so that one step's arms end where the next one's begin.
        let moves = tangents.map(|tangent| {
            let inward = carrier.turn.cross(tangent);
            tangent + inward * 0.5 + carrier.turn.cross(inward) * (1.0 / 6.0)
        });
        let [a, b] = both(|it| bodies[it].turn.cross(moves[it]));
        Some(Self { moves, turning: (b - a) / dt })
    }
}

fn is_flat(row: &ContactRow, side: usize, proxy: &Proxy) -> bool {
    match proxy.shape.kind() {
        Kind::Cylinder(_) => proxy.axis(row.rotations[side]).dot(row.normal).abs() > ON_ITS_CAP,
        _ => !proxy.shape.is_round(),
    }
}
