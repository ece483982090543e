//! Eight contacts, as the kernels hold them.

use crate::simd::{BUNDLE, Float, Lanes, V3, Wide, Wide3, prefetch, prefetch_item};
use crate::solver::gather::{BodyRows, Ends, WideInverseMass};
use crate::solver::softness::firmness;

/// Locked axes can make friction's matrix singular. This share of its trace on its diagonal cures that.
const REGULARIZATION: f32 = 1e-6;

#[derive(Clone, Copy, Default)]
pub(in crate::solver) struct Point {
    /// Each body's arm, crossed with the normal.
    pub angular: [Wide3; 2],
    /// Zero for a point that a lane does not have.
    pub mass: Wide,
    pub impulse: Wide,
    pub gap: Wide,
    /// The gap as the step began.
    pub first_gap: Wide,
    /// Its distance from the centre of friction, with which it resists twist.
    pub radius: Wide,
}

#[derive(Clone, Copy, Default)]
pub(in crate::solver) struct Friction {
    pub tangents: [Wide3; 2],
    pub arms: [Wide3; 2],
    /// The effective mass in the two tangents: first, second, and their coupling.
    pub mass: Wide3,
    pub impulses: [Wide; 2],
    /// The surfaces' own speed along each tangent.
    pub belt: [Wide; 2],
    pub twist_mass: Wide,
    pub twist_impulse: Wide,
    /// The slip along each tangent that a unit of twist impulse gives.
    pub twist_coupling: [Wide; 2],
    pub coefficient: Wide,
}

#[derive(Clone, Copy, Default)]
pub(in crate::solver) struct Rolling {
    /// The most angular impulse for each unit of normal impulse.
    pub arm: Wide,
    pub mass: Wide,
    pub impulse: Wide3,
}

/// Eight contacts of one colour.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(in crate::solver) struct ContactBundle {
    pub ends: [Ends; 2],
    /// Slots in the contact table, for the first `lanes` lanes.
    pub rows: [u32; BUNDLE],
    pub lanes: usize,
    /// The most points in any lane.
    pub count: usize,
    /// Whether any lane can have an impact.
    pub eventful: bool,
    /// Whether any lane has rolling resistance.
    pub rolls: bool,
    /// Whether any lane has a point of contact that moves: it rocks, or is carried round a curve.
    pub rocks: bool,
    /// A bit for each lane that [`is_piece`](crate::islands::Edge::is_piece).
    pub pieces: u8,
    pub normal: Wide3,
    /// The share of the usual stiffness that its points have. See [`firmness`].
    pub firmness: Wide,
    pub bodies: [WideInverseMass; 2],
    pub friction: Friction,
    /// The normal impulse over the step so far.
    pub total: Wide,
    pub points: [Point; 4],
    /// An approach faster than this is an impact. It is infinite where there can be none.
    pub impact_speed: Wide,
    /// What gravity and forces add to the approach in a substep.
    pub gain: Wide,
    /// The least gap as the step began, and the gap that counts as touching.
    pub nearest: Wide,
    pub slop: Wide,
    /// How much deeper it is than the points' gaps say. See `handover.rs`.
    pub withheld: Wide,
    /// See `islands/splitting.rs`.
    pub splits: [Wide; 2],
    pub rolling: Rolling,
    /// What its move adds to the speed along the normal now...
    pub rising: Wide,
    /// ...and to that and to `belt` in each substep.
    pub turning: Wide3,
}

/// The gap of a point that is missing or has been called off, in metres.
pub(in crate::solver) const FAR: f32 = 1e6;

impl ContactBundle {
    /// Asks for what a pass reads. Its head has yet to arrive, so it is taken to be `like` one near it.
    #[inline(always)]
    pub(super) fn prefetch(&self, like: &Self, with_friction: bool) {
        prefetch_item(std::slice::from_ref(self), 0, std::mem::offset_of!(Self, friction));
        if with_friction {
            prefetch(&self.friction);
        }
        prefetch(&self.total);
        self.points[..like.count].iter().for_each(prefetch);
        if like.rocks {
            prefetch(&self.rising);
            prefetch(&self.turning[1..]);
        }
    }

    /// A number in the lanes of its pieces, and zero in the others.
    #[inline(always)]
    pub(super) fn only_pieces<L: Lanes>(&self, l: L, value: L::F) -> L::F {
        let bits = Wide(std::array::from_fn(|lane| (self.pieces >> lane & 1).into()));
        value.only(l.load(&bits).positive())
    }

    /// Reads the bodies' inertia, and works out every effective mass. Doing it again while the
    /// inertia is the same changes no bit.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn update_effective_masses<L: Lanes>(&mut self, l: L, rows: &BodyRows) {
        let (a, b) = (rows.inverse_mass(l, &self.ends[0]), rows.inverse_mass(l, &self.ends[1]));
        self.bodies[0].store(l, a);
        self.bodies[1].store(l, b);
        let (a, b) = (a.times(l.load(&self.splits[0])), b.times(l.load(&self.splits[1])));
        let (normal, linear) = (l.load3(&self.normal), a.linear + b.linear);
        let along_normal = normal.dot(linear.scale(normal));
        let mut sum = l.splat(0.0);
        for point in &mut self.points[..self.count] {
            let (on_a, on_b) = (l.load3(&point.angular[0]), l.load3(&point.angular[1]));
            let inverse = along_normal + on_a.dot(a.angular * on_a) + on_b.dot(b.angular * on_b);
            let present = l.load(&point.first_gap).lt(l.splat(0.5 * FAR));
            let mass = inverse.reciprocal().only(present);
            l.store(&mut point.mass, mass);
            sum = sum + mass;
        }
        l.store(&mut self.firmness, firmness(sum * along_normal));

        let friction = &mut self.friction;
        let (spin_a, spin_b) = (a.angular * normal, b.angular * normal);
        l.store(&mut friction.twist_mass, normal.dot(spin_a + spin_b).reciprocal());
        let (u, v) = (l.load3(&friction.tangents[0]), l.load3(&friction.tangents[1]));
        let (arm_a, arm_b) = (l.load3(&friction.arms[0]), l.load3(&friction.arms[1]));
        let (ua, ub, va, vb) = (arm_a.cross(u), arm_b.cross(u), arm_a.cross(v), arm_b.cross(v));
        l.store(&mut friction.twist_coupling[0], ua.dot(spin_a) + ub.dot(spin_b));
        l.store(&mut friction.twist_coupling[1], va.dot(spin_a) + vb.dot(spin_b));
        let (by_u, by_ua, by_ub) = (linear.scale(u), a.angular * ua, b.angular * ub);
        let uu = u.dot(by_u) + ua.dot(by_ua) + ub.dot(by_ub);
        let uv = v.dot(by_u) + va.dot(by_ua) + vb.dot(by_ub);
        let vv = v.dot(linear.scale(v)) + va.dot(a.angular * va) + vb.dot(b.angular * vb);
        let scale = (uu + vv).reciprocal();
        let (uu, vv, uv) = (uu * scale + REGULARIZATION, vv * scale + REGULARIZATION, uv * scale);
        let scale = scale * (uu * vv - uv * uv).reciprocal();
        l.store3(&mut friction.mass, V3::new(vv, uu, -uv) * scale);
        if self.rolls {
            // One mass for all axes: the largest that cannot overshoot about any (Gershgorin's bound).
            let (d, m) =
                (a.angular.diagonal + b.angular.diagonal, a.angular.mixed + b.angular.mixed);
            let m = m.abs();
            let most = (d.x + m.y + m.z).max(d.y + m.z + m.x).max(d.z + m.x + m.y);
            l.store(&mut self.rolling.mass, most.reciprocal());
        }
    }

    /// Moves the points of contact on by a substep of `h` seconds.
    #[inline(always)]
    pub(super) fn rock<L: Lanes>(&mut self, l: L, h: f32) {
        let (V3 { x: u, y: v, z: normal }, rising) = (l.load3(&self.turning), l.load(&self.rising));
        for (belt, more) in self.friction.belt.iter_mut().zip([u, v]) {
            l.store(belt, l.load(belt) + more);
        }
        l.store(&mut self.rising, rising + normal);
        for point in &mut self.points[..self.count] {
            let gap = l.load(&point.first_gap) + (rising + normal * 0.5) * h;
            l.store(&mut point.first_gap, gap);
        }
    }

    /// Brings the gaps up to the bodies' travel.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn update_gaps<L: Lanes>(&mut self, l: L, rows: &BodyRows) {
        let [a, b] = &self.ends;
        let along = l.load3(&self.normal).dot(rows.shift(l, b) - rows.shift(l, a));
        let (turn_a, turn_b) = (rows.turn(l, a), rows.turn(l, b));
        for point in &mut self.points[..self.count] {
            let turned =
                l.load3(&point.angular[1]).dot(turn_b) - l.load3(&point.angular[0]).dot(turn_a);
            l.store(&mut point.gap, l.load(&point.first_gap) + (along + turned));
        }
    }
}
