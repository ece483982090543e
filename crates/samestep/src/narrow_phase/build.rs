//! Makes contact rows from manifolds, and hands them the impulses of the rows that they replace.

use super::SLOPS_PER_MARGIN;
use super::rocking::trace_back;
use crate::broad_phase::{NONE, Pair, Proxy};
use crate::geometry::Segment;
use crate::geometry::manifold::Manifold;
use crate::math::{Pose, Vec3, both, max, min};
use crate::scene::{BodyCache, Scene};
use crate::simd::lanes_in;
use crate::state::{ContactPoint, ContactRow, PairKey};

/// The cosine of the widest angle at which a new manifold takes over an old one's impulses.
const SAME_CONTACT: f32 = 0.95;

/// Builds one pair's rows. Positions are from where A's centre of mass is now.
pub(super) struct Builder<'a> {
    scene: &'a Scene,
    pair: &'a Pair,
    pub bodies: [&'a BodyCache; 2],
    pub proxies: [&'a Proxy; 2],
    pub centers: [Pose; 2],
    pub margin: f32,
    pub dt: f32,
    rows: &'a mut Vec<ContactRow>,
    first: usize,
}

impl<'a> Builder<'a> {
    #[inline(always)]
    pub fn new(scene: &'a Scene, pair: &'a Pair, dt: f32, rows: &'a mut Vec<ContactRow>) -> Self {
        let (bodies, proxies) =
            (both(|side| &scene.bodies[pair.bodies[side]]), scene.proxies(pair));
        let margin = min(proxies[0].margin, proxies[1].margin);
        let centers = scene.centers(scene.key(pair));
        Self { scene, pair, bodies, proxies, centers, margin, dt, first: rows.len(), rows }
    }

    /// Whether one body sleeps, and the other has begun its wait for that.
    pub fn is_still_beside_sleeper(&self) -> bool {
        let [a, b] = self.pair.bodies;
        let is_still = |slot: u32| self.scene.state.motions[slot].still_ticks > 0;
        self.scene.is_sleeper(a) && is_still(b) || self.scene.is_sleeper(b) && is_still(a)
    }

    /// Adds a manifold that was found with the centres of mass at `centers`.
    pub fn add(&mut self, manifold: &Manifold, centers: [Pose; 2], flags: u8) -> &mut ContactRow {
        let [a, b] = self.proxies;
        let key = PairKey { bodies: self.pair.bodies, colliders: [a.collider, b.collider] };
        let material = a.material.combined(&b.material);
        let rotations = both(|side| self.bodies[side].center.rotation);
        let index = self.rows.len();
        self.rows.push(ContactRow {
            key,
            ordinal: (index - self.first) as u8,
            count: manifold.count,
            flags: flags | if material.restitution > 0.0 { ContactRow::BOUNCY } else { 0 },
            rotations,
            normal: manifold.normal,
            static_friction: max(material.static_friction, material.dynamic_friction),
            offset: centers[1].position - centers[0].position,
            dynamic_friction: material.dynamic_friction,
            restitution: material.restitution,
            slop: self.margin / SLOPS_PER_MARGIN,
            spread: spread(&manifold.points.map(|it| it.position)[..manifold.points().len()]),
            triangle: manifold.triangle,
            ..ContactRow::default()
        });
        let row = &mut self.rows[index];
        if a.surface_velocity != Vec3::ZERO || b.surface_velocity != Vec3::ZERO {
            row.surface_velocity =
                rotations[1] * b.surface_velocity - rotations[0] * a.surface_velocity;
            row.flags |= if row.surface_velocity == Vec3::ZERO { 0 } else { ContactRow::POWERED };
        }
        for (index, point) in manifold.points().iter().enumerate() {
            row.points[index] = ContactPoint {
                anchor: point.position - centers[0].position,
                separation: point.separation,
            };
            row.features[index] = point.id;
        }
        if material.rolling_resistance > 0.0 {
            // It is the smaller body that rolls, about its centre of mass.
            let from_b = !self.bodies[0].is_dynamic()
                || (self.bodies[1].is_dynamic() && self.bodies[1].extent < self.bodies[0].extent);
            let arm = row.points[0].anchor - if from_b { row.offset } else { Vec3::ZERO };
            row.rolling_arm = material.rolling_resistance * arm.dot(row.normal).abs();
        }
        if self.scene.state.characters.slots() > 0 {
            super::grip::fit(self.scene, row);
        }
        row
    }

    /// Adds a manifold that was found a fraction `time` into the step.
    pub fn add_swept(&mut self, manifold: &Manifold, segments: &[Segment; 2], time: f32) {
        let mut touching = self.rows[self.first..].iter().filter(|row| !row.is(ContactRow::SWEPT));
        // It adds nothing to one that touches if their planes part by under a slop along the way.
        let way = (segments[1].travel - segments[0].travel).length() * (1.0 - time);
        let way = max(way, self.margin);
        if touching.any(|row| (row.normal - manifold.normal).length() * way < row.slop) {
            return;
        }
        let then = both(|side| segments[side].at(time));
        let (all, travel) = trace_back(manifold, segments, then, time);
        let mut traced = Manifold { count: 0, ..all };
        for &point in all.points() {
            if point.separation + travel > 0.0 || time == 0.0 {
                traced.points[usize::from(traced.count)] = point;
                traced.count += 1;
            }
        }
        if traced.count > 0 {
            self.add(&traced, then, ContactRow::SWEPT | ContactRow::CLOSING | ContactRow::STALE)
                .due_or_sag = time;
        }
    }

    /// Whether a triangle lies under the plane of a contact that is already there, which then
    /// keeps the other shape off it.
    pub fn covers(&self, triangle: [Vec3; 3]) -> bool {
        let side = if self.proxies[0].shape.as_mesh().is_some() { 1.0 } else { -1.0 };
        self.rows[self.first..].iter().any(|row| {
            let ContactPoint { anchor, separation } = row.points[0];
            let height = |corner: Vec3| side * row.normal.dot(corner - anchor) + 0.5 * separation;
            triangle.iter().all(|&corner| height(corner) <= row.slop)
        })
    }

    pub fn finish(self) {
        if self.rows.len() == self.first {
            return;
        }
        let old_rows = || {
            self.scene
                .broad_phase
                .pairs
                .rows(self.pair)
                .map(|slot| &self.scene.state.contacts[slot])
        };
        let touching = old_rows().next().map_or(0, |old| old.flags & ContactRow::TOUCHING);
        // An anchor is compared from the smaller body, on which it moves least.
        let from_b = self.bodies[1].extent < self.bodies[0].extent;
        let near = 0.5 * min(self.proxies[0].thickness, self.proxies[1].thickness);
        let may_be_embedded = old_rows().next().is_none_or(|old| old.is(ContactRow::EMBEDDED));
        let rows = &mut self.rows[self.first..];
        // Two that meet at speed have flown into each other, and were not put there. Those with other parts might
        // be hooked together all the same, and would never part if they were kept from sinking in.
        let is_plain =
            |it: &&BodyCache| !it.is_dynamic() || it.proxies.len() == 1 && it.joints.is_empty();
        let arrives = |row: &ContactRow| {
            self.pair.first_row == NONE
                && row.is(ContactRow::CLOSING)
                && row.lowest() > -2.0 * near
                && self.bodies.iter().all(is_plain)
        };
        let embedded =
            may_be_embedded && rows.iter().any(|row| row.lowest() < -0.5 * near && !arrives(row));
        let mut inherited = 0_u32;
        for row in rows {
            row.flags |= touching | if embedded { ContactRow::EMBEDDED } else { 0 };
            let mut best = (SAME_CONTACT, None);
            for old in old_rows().filter(|old| inherited & 1 << (old.ordinal % 32) == 0) {
                if old.normal.dot(row.normal) > best.0 {
                    best = (old.normal.dot(row.normal), Some(old));
                }
            }
            if let Some(old) = best.1.filter(|_| !row.is(ContactRow::SWEPT)) {
                inherited |= 1 << (old.ordinal % 32);
                inherit(row, old, if from_b { old.offset - row.offset } else { Vec3::ZERO }, near);
            }
        }
    }
}

/// The two eigenvalues of the points' covariance. Its determinant is the sum of the squared cross
/// products of their spokes (the Cauchy–Binet formula).
#[inline]
pub(crate) fn spread(points: &[Vec3]) -> [f32; 2] {
    if points.len() < 3 {
        return [0.0; 2];
    }
    let (share, origin) = (1.0 / points.len() as f32, points[0]);
    let center = points.iter().fold(Vec3::ZERO, |sum, point| sum + (*point - origin)) * share;
    let (mut trace, mut determinant) = (0.0, 0.0);
    for (index, point) in points.iter().enumerate() {
        let spoke = *point - origin - center;
        trace += spoke.length_squared() * share;
        for other in &points[..index] {
            determinant += spoke.cross(*other - origin - center).length_squared() * (share * share);
        }
    }
    let difference = max(trace * trace - 4.0 * determinant, 0.0).sqrt();
    [0.5 * (trace - difference), 0.5 * (trace + difference)]
}

/// Matches points by feature, and the rest by place. `shift` takes new anchors to old ones.
fn inherit(row: &mut ContactRow, old: &ContactRow, shift: Vec3, near: f32) {
    (row.friction_impulse, row.twist_impulse) = (old.friction_impulse, old.twist_impulse);
    row.rolling_impulse = old.rolling_impulse;
    let (mut unmatched, mut unused) = ((1_u8 << row.count) - 1, (1_u8 << old.count) - 1);
    let members = |set: u8| lanes_in(set).map(|index| index % 4);
    for new in members(unmatched) {
        if let Some(same) = members(unused).find(|&index| old.features[index] == row.features[new])
        {
            row.impulses[new] = old.impulses[same];
            (unmatched, unused) = (unmatched ^ 1 << new, unused ^ 1 << same);
        }
    }
    for new in members(unmatched) {
        let distance = |&index: &usize| {
            (row.points[new].anchor + shift - old.points[index].anchor).length_squared()
        };
        let nearest = members(unused).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        if let Some(same) = nearest.filter(|index| distance(index) < near * near) {
            row.impulses[new] = old.impulses[same];
            unused ^= 1 << same;
        }
    }
    let (mut left, mut moment) = (0.0, Vec3::ZERO);
    for index in members(unused) {
        left += old.impulses[index];
        moment += (old.points[index].anchor - shift) * old.impulses[index];
    }
    // Sag without the force that goes with it would all be withheld.
    if left == 0.0 || old.has_area() && share_out(row, left, moment / left) {
        row.set_sag(old.sag());
    }
}

/// Adds an impulse that acts `at` an anchor to a face's points, as a stiff plate would hand it on to its feet.
/// Tells whether the face lies flat, as it must for that.
///
/// A face of many corners rests on any four, and they change as it slides. If the load on those that left were
/// lost, the centre of pressure would leap aside, and friction would turn the body.
#[inline(never)]
fn share_out(row: &mut ContactRow, impulse: f32, at: Vec3) -> bool {
    let points = &row.points[..row.count.into()];
    if !row.has_area() || points.iter().any(|it| it.separation > row.slop) {
        return false;
    }
    let (share, middle) = (1.0 / points.len() as f32, row.arms()[0]);
    let turned = |it: &ContactPoint| (it.anchor - middle).cross(row.normal);
    // With C the points' covariance, each takes 1 + s · C⁻¹ d times an even share. In a plane, C⁻¹ is C turned
    // by a right angle, over its determinant.
    let lean = points.iter().map(|it| turned(it) * turned(it).dot(at - middle)).sum::<Vec3>()
        * (share / (row.spread[0] * row.spread[1]));
    for (own, point) in row.impulses.iter_mut().zip(points) {
        *own = max(*own + impulse * share * (1.0 + lean.dot(point.anchor - middle)), 0.0);
    }
    true
}
