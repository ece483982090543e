//! One compound: its tree, and the padded boxes that follow from its leeway.

use crate::broad_phase::proxy::MAX_MARGIN;
use crate::broad_phase::tree::Test;
use crate::broad_phase::{LOOKAHEAD, MAX_LOOKAHEAD, PADDING, Proxy, Tree};
use crate::math::branch::{Boxes, overlapping};
use crate::math::{Aabb, ExactPose, Mat3, Vec3, max, min};
use crate::scene::ROUNDING;
use crate::simd::{Float, Float4, V3, zeros};

/// With fewer colliders, a box for each is quicker in a heap, and not much slower in the open.
const MANY: usize = 24;
/// A leeway covers this many steps of turning. It pads all round, so it is less than for travel.
const TURNS_AHEAD: f32 = 1.0;
/// A leeway is cut down once it is this many times as wide as a new one.
const LOOSE: f32 = 4.0;
/// No turn pads a collider's box by more than this many times the body's reach.
const WIDEST_TURN: f32 = 6.0;

/// What a body does in a step, as far as that enlarges its colliders' boxes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stride {
    pub travel: Vec3,
    /// In radians.
    pub turn: f32,
    /// In metres, all round.
    pub stray: f32,
    /// It says how the body goes on, so a loose leeway is cut down for it.
    pub is_expected: bool,
}

#[derive(Clone, Copy, Default)]
struct Leeway {
    anchor: ExactPose,
    /// Where the centre may be from there, with the widest margin around it.
    shifts: Aabb,
    /// How far a point may get by turning, for each metre of its arm.
    turn: f32,
}

#[derive(Default)]
pub(crate) struct Compound {
    pub(super) body: u32,
    /// The boxes of its colliders in the body's frame, from the centre of mass, and their union. Leaves are proxy ids
    /// by their places in `proxies`.
    tree: Tree,
    bounds: Aabb,
    proxies: Vec<u32>,
    /// The most [`Proxy::orbit`].
    reach: f32,
    leeway: Leeway,
    /// The proxies that are fitted. They include all that are in a pair.
    pub(super) fitted: Vec<u32>,
    /// Its search for pairs is still to come.
    pub(super) is_moved: bool,
}

impl Compound {
    /// Whether a body that is not fixed is worth making one. A plane reaches everywhere in any case.
    pub fn suits(mut colliders: impl ExactSizeIterator<Item = bool>) -> bool {
        colliders.len() >= MANY && !colliders.any(|is_plane| is_plane)
    }

    pub(super) fn add(&mut self, id: u32, proxy: &Proxy) {
        let bounds = proxy.shape.bounds(proxy.from_center);
        self.tree.insert(self.proxies.len() as u32, bounds);
        self.bounds = if self.proxies.is_empty() { bounds } else { self.bounds.union(bounds) };
        (self.body, self.reach) = (proxy.body, max(proxy.orbit, self.reach));
        self.proxies.push(id);
    }

    /// A box around all its colliders through a stride, measured from the centre.
    pub fn swept_box(&self, center: ExactPose, stride: Stride) -> Aabb {
        self.widened(
            &Leeway::of(center, stride),
            self.bounds.placed(center.turn_only()),
            self.reach,
        )
    }

    /// Widens its leeway to hold a stride, and tells whether that took a new one.
    pub(super) fn allow(&mut self, center: ExactPose, stride: Stride) -> bool {
        let (old, mut new) = (&self.leeway, Leeway::of(center, stride));
        let (shifted, turned) = (
            center.position - old.anchor.position,
            2.0 * (center.rotation * old.anchor.rotation.inverse()).vector().length(),
        );
        let shifts = Aabb { min: new.shifts.min + shifted, max: new.shifts.max + shifted };
        let fits = old.shifts.contains(&shifts) && turned + new.turn <= old.turn;

        let most = Vec3::splat(MAX_LOOKAHEAD);
        let padding = min(PADDING, 0.05 * self.reach);
        new.shifts =
            new.shifts.padded(padding).swept((stride.travel * LOOKAHEAD).min(most).max(-most));
        new.turn +=
            min(TURNS_AHEAD * stride.turn + padding / self.reach, MAX_LOOKAHEAD / self.reach);
        let width = |it: &Leeway| it.shifts.half_extents().max_element() + it.turn * self.reach;
        let is_new = !fits || stride.is_expected && width(old) > LOOSE * width(&new);
        if is_new {
            self.leeway = new;
        }
        is_new
    }

    /// The padded box of the whole body.
    pub(super) fn padded(&self) -> Aabb {
        self.in_world(self.bounds.placed(self.leeway.anchor.turn_only()), self.reach)
    }

    /// That of one collider.
    pub(super) fn padded_part(&self, proxy: &Proxy) -> Aabb {
        self.in_world(proxy.bounds(self.leeway.anchor), proxy.orbit)
    }

    /// Visits the proxies whose padded boxes may meet a box.
    pub fn query(&self, bounds: &Aabb, visit: &mut dyn FnMut(u32)) {
        self.search(&|boxes, used| overlapping(boxes, bounds) as u8 & used, visit);
    }

    /// The same for any `test` that larger boxes pass too.
    pub(in crate::broad_phase) fn search(&self, test: Test, visit: &mut dyn FnMut(u32)) {
        let Leeway { anchor, shifts, turn } = self.leeway;
        let rounding = ROUNDING * (anchor.position.max_abs() as f32 + self.reach);
        let (shifts, axes) = (
            shifts.padded(rounding).in_world(anchor.position),
            Mat3::from(anchor.rotation.inverse()),
        );
        let zero = zeros();
        let rows = |Mat3(rows): Mat3| rows.map(|row| zero.constant3(row));
        let (rows, spans) = (rows(axes), rows(axes.abs()));
        let passes = |[low, high]: &Boxes, used: u8| {
            let (low, high) = (zero.each3(low), zero.each3(high));
            let (center, half) =
                ((low + high) * zero.constant(0.5), (high - low) * zero.constant(0.5));
            // An orbit is the way to a point in the box, and on from there to another.
            let orbit = (center.length() + half.length() * 3.0).min(zero.constant(self.reach));
            let turning = (orbit * turn).min(zero.constant(WIDEST_TURN * self.reach));
            let (center, half) = (center.along(rows), half.along(spans) + V3::splat(turning));
            let (min, max) = (zero.constant3(shifts.min), zero.constant3(shifts.max));
            test(&[(center - half + min).points(), (center + half + max).points()], used)
        };
        self.tree.search(&passes, &mut |place| visit(self.proxies[place as usize]));
    }

    #[inline]
    fn in_world(&self, bounds: Aabb, orbit: f32) -> Aabb {
        self.widened(&self.leeway, bounds, orbit).in_world(self.leeway.anchor.position)
    }

    /// All that a box at the anchor covers within a leeway, if its colliders keep within an `orbit`.
    #[inline]
    fn widened(&self, leeway: &Leeway, bounds: Aabb, orbit: f32) -> Aabb {
        let turning = min(leeway.turn * orbit, WIDEST_TURN * self.reach) + ROUNDING * self.reach;
        let Aabb { min, max } = bounds.padded(turning);
        Aabb { min: min + leeway.shifts.min, max: max + leeway.shifts.max }
    }
}

impl Leeway {
    /// The least that holds a stride. See [`BodyCache::swept_box`](crate::scene::BodyCache::swept_box).
    fn of(anchor: ExactPose, Stride { travel, turn, stray, .. }: Stride) -> Self {
        let rounding = ROUNDING * travel.taxicab_length();
        let shifts = Aabb::default().swept(travel).padded(stray + MAX_MARGIN + rounding);
        Self { anchor, shifts, turn: turn * (1.0 + 0.5 * turn) }
    }
}
