//! Four triangles near the convex shape, in that shape's frame.
//!
//! Most triangles whose boxes meet the shape's give no contact, and which do is as good as random. So the tests
//! that rule them out run side by side, without a branch, and only what is left becomes a [`Facet`].

use super::MeshPair;
use super::facet::{Facet, GENTLE_SINE};
use crate::geometry::{Core, Packet};
use crate::math::branch::{LANES, Points};
use crate::simd::{Float4, Mask, V3, lanes_in};

/// A [`Facet`] in each lane.
pub(super) struct Facets<'a, F> {
    pub pair: &'a MeshPair<'a>,
    /// A bit for each lane that counts.
    pub lanes: u8,
    indices: [u32; LANES],
    pub corners: [V3<F>; 3],
    pub outward: [V3<F>; 3],
    pub normal: V3<F>,
    pub offset: F,
    /// A bit for each lane.
    is_front: u8,
    pub spread: F,
    gap: F,
    pub margin: F,
}

impl<'a, F: Float4> Facets<'a, F> {
    /// Those of some `lanes` of a packet whose planes are within the margin of the shape, if any are.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn near(zero: F, pair: &'a MeshPair<'a>, packet: &Packet, lanes: u8) -> Option<Self> {
        let origin = zero.constant3(pair.origin);
        let load = |points: &Points| zero.each3(points);
        let [a, b, c] = &packet.corners;
        let [mut a, mut b, mut c] = [load(a) - origin, load(b) - origin, load(c) - origin];
        let (mut front, spread) = (load(&packet.normals), zero.each(packet.spreads));
        // The plane is found before turning, which would round a large triangle's corners.
        let (offset, rise) = (front.dot(a), front.dot(zero.constant3(pair.margin.travel)));
        if pair.is_turned {
            let [x, y, z] = pair.axes.0;
            let axes = [zero.constant3(x), zero.constant3(y), zero.constant3(z)];
            [a, b, c, front] = [a.along(axes), b.along(axes), c.along(axes), front.along(axes)];
        }
        let is_back = front.dot(zero.constant3(pair.center)).lt(offset);
        let (normal, offset) =
            ((-front).or_else(is_back, front), (-offset).or_else(is_back, offset));
        let gap = -extents(pair, -normal, lanes) - offset;

        // Travel closes on a plane in the normal cone by at most spread |travel| - normal · travel.
        let travel = zero.constant(pair.travel_length);
        let approach = (spread * travel - (-rise).or_else(is_back, rise)).max(zero).min(travel);
        let margin =
            travel.or_else(zero.constant(GENTLE_SINE).lt(spread), approach) + pair.margin.gap;
        let lanes = lanes & !margin.lt(gap).bits();
        if lanes == 0 {
            return None;
        }
        Some(Self {
            pair,
            lanes,
            indices: packet.indices,
            corners: [a, b, c],
            outward: [(b - a).cross(front), (c - b).cross(front), (a - c).cross(front)],
            normal,
            offset,
            is_front: !is_back.bits(),
            spread,
            gap,
            margin,
        })
    }

    /// See [`Facet::is_gentle`].
    #[inline(always)]
    pub fn are_gentle(&self) -> u8 {
        !self.spread.constant(GENTLE_SINE).lt(self.spread).bits()
    }

    /// The squares of each triangle's edges.
    #[inline(always)]
    pub fn lengths_squared(&self) -> V3<F> {
        let [u, v, w] = self.outward;
        V3::new(u.dot(u), v.dot(v), w.dot(w))
    }

    #[inline(never)]
    pub fn get(&self, lane: usize) -> Facet<'a> {
        let three = |[a, b, c]: &[V3<F>; 3]| [a.lane(lane), b.lane(lane), c.lane(lane)];
        Facet {
            pair: self.pair,
            index: self.indices[lane % LANES],
            corners: three(&self.corners),
            outward: three(&self.outward),
            normal: self.normal.lane(lane),
            offset: self.offset.lane(lane),
            is_front: self.is_front >> lane & 1 != 0,
            spread: self.spread.lane(lane),
            gap: self.gap.lane(lane),
            margin: self.margin.lane(lane),
        }
    }
}

/// See [`MeshPair::extent`]. It is only sure to be right in these `lanes`.
#[inline(always)]
fn extents<F: Float4>(pair: &MeshPair, direction: V3<F>, lanes: u8) -> F {
    let (any, convex) = (direction.x, &pair.convex);
    match convex.core {
        Core::Point(_) => any.constant(convex.radius),
        Core::Segment([_, end]) => any.constant3(end).dot(direction).abs() + convex.radius,
        Core::Cuboid(half) => any.constant3(half).dot(direction.abs()),
        _ => {
            let mut extents = [0.0; LANES];
            lanes_in(lanes).for_each(|lane| extents[lane] = convex.extent(direction.lane(lane)));
            any.each(extents)
        }
    }
}
