//! Speculative contacts: the manifolds that a pair needs for the coming step, before it touches.
//!
//! A contact across a gap lets the gap close, but no further. It is a plane without edges, though,
//! which would deflect a quick body that only passes by (a ghost hit). So what a pair gets depends on
//! how far it can move in the step:
//!
//! | The pair | Gets |
//! |---|---|
//! | Is slow: it moves under [`QUICK`] of its margin | Every manifold within the margin |
//! | Is quick, and touches | The manifolds that touch, and the mesh faces that it is about to |
//! | Is quick, and apart | One only for a real hit, built from the geometry at the time of impact |
//!
//! That time is read off the manifold's gaps if the pair moves less than half its thickness and
//! hardly turns, and is checked there. Otherwise it comes from a sweep. A mesh is swept even while
//! it touches, since another of its triangles may lie ahead.

use super::SLOPS_PER_MARGIN;
use super::build::Builder;
use super::rocking;
use crate::broad_phase::Proxy;
use crate::geometry::manifold::{self, Collector, Manifold, ManifoldPoint, Margin};
use crate::geometry::{Relative, Segment, Sweep, Target};
use crate::math::{Pose, Vec3, both, max, min};
use crate::scene::{BodyCache, Scene};
use crate::state::ContactRow;

/// A pair is quick when it can move this share of its margin in a step.
pub(super) const QUICK: f32 = 0.75;
/// A pair that moves less than this share of its inner radius cannot skip a feature of the other.
const BRISK: f32 = 0.5;
/// Up to this turn in a step, in radians, a contact's linear gap tells whether it will close.
const SMALL_TURN: f32 = 0.25;
/// An approach of this many m/s has the solver watch for an impact.
const CLOSING_SPEED: f32 = 0.8;

/// False if a pair is sure to be quick. One collider may move far less than the `pace` of its body says.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn may_be_slow([a, b]: [&BodyCache; 2], proxies: [&Proxy; 2], pace: f32) -> bool {
    let extent = min(proxies[0].extent, proxies[1].extent);
    pace <= QUICK * min(proxies[0].margin, proxies[1].margin)
        || Relative::may_help([(a.turn, a.spin_reach), (b.turn, b.spin_reach)], extent)
}

/// `pace` bounds how far the two surfaces can move against each other, gravity aside.
#[inline(always)]
pub(super) fn collide(
    builder: &mut Builder,
    collector: &mut Collector,
    old: Option<&ContactRow>,
    pace: f32,
) {
    let ([a, b], proxies) = (builder.bodies, builder.proxies);
    let (margin, slop) = (builder.margin, builder.margin / SLOPS_PER_MARGIN);
    let fall = (b.fall - a.fall).length();
    let segments = both(|side| builder.bodies[side].expected_path(builder.centers[side]));
    let shapes = || both(|side| builder.bodies[side].swept_shape(proxies[side]));
    let (mut pace, mut spin_travel) = (pace, a.spin_travel + b.spin_travel);
    let mut travel = segments[1].travel - segments[0].travel;
    if pace > QUICK * margin
        && may_be_slow(builder.bodies, proxies, pace)
        && let Some(relative) = Relative::of(&shapes(), &segments)
        && let own_pace = (relative.travel - (b.fall - a.fall)).length() + relative.stray()
        && own_pace < pace
    {
        (pace, spin_travel, travel) = (own_pace, relative.stray(), relative.travel);
    }
    let (reach, thickness) = (pace + fall, min(proxies[0].thickness, proxies[1].thickness));
    let on_mesh = proxies.iter().any(|proxy| proxy.shape.as_mesh().is_some());
    // A mesh is only searched so far around, and a sweep looks further.
    let (slow, brisk) = (pace <= QUICK * margin, reach <= BRISK * thickness);
    let look = if slow {
        // A sleeper does not fall, so a contact is kept from as far as it may have woken one. A neighbour that lies
        // still wakes it only from nearer. Or the two could part again, and take turns to sleep and to wake each other.
        let further = match old {
            Some(_) => max(fall, max(a.fall.length(), b.fall.length())),
            None if builder.is_still_beside_sleeper() => 0.0,
            None => fall,
        };
        (margin + further).into()
    } else if on_mesh && !brisk {
        // What touches a face is not swept against it, so all corners that may swing down are wanted.
        let mover = proxies[usize::from(proxies[0].shape.as_mesh().is_some())];
        let swing = if old.is_some() {
            min((b.turn - a.turn).length(), 2.0) * mover.spin_reach
        } else {
            0.0
        };
        (margin + max(min(reach, margin), swing)).into()
    } else {
        Margin { travel, ..(margin + spin_travel).into() }
    };
    let look = Margin { last_normal: old.map(|row| row.normal), ..look };
    let touch = if old.is_some() { 2.0 * slop } else { slop };
    if old.is_some_and(|last| {
        rock(builder, collector, last, &segments, look, (!slow).then_some(touch))
    }) {
        if !slow && on_mesh && !brisk {
            sweep(builder, collector, segments, reach);
        }
        return;
    }

    // Most pairs that fly at each other miss, which a sweep tells sooner than a manifold.
    let mut hit = None;
    if old.is_none() && !slow && !brisk && !on_mesh {
        let Some(time) = first_hit(builder, segments) else { return };
        hit = Some(time);
    }
    let now = both(|side| segments[side].start);
    let touches = |found: &[Manifold]| found.iter().any(|manifold| manifold.lowest() <= touch);
    // A quick pair that is apart has no use for its margin. It need only see what it can reach in
    // this step, and not even that if it is going to be swept.
    let is_apart = old.is_none() && !slow && {
        let in_reach = Margin { travel, ..(touch + spin_travel).into() };
        let look = if on_mesh && !brisk { touch.into() } else { in_reach };
        !touches(manifolds(proxies, now, look, collector))
    };
    let found =
        if is_apart { collector.manifolds() } else { manifolds(proxies, now, look, collector) };
    if slow {
        // In a short step, even a slow pair may meet hard.
        let may_strike = pace > CLOSING_SPEED * builder.dt;
        for manifold in found {
            let flags = may_strike.then(|| Outlook::of(manifold, &segments, now).flags(builder.dt));
            builder.add(manifold, now, flags.unwrap_or(0) & ContactRow::CLOSING);
        }
        return;
    }
    let touching = touches(found);
    let (mut may_close, mut due) = (false, 1.0);
    for manifold in found {
        let outlook = Outlook::of(manifold, &segments, now);
        (may_close, due) = (may_close || outlook.gap <= touch, min(outlook.due, due));
        if manifold.lowest() <= touch || (touching && manifold.on_face && outlook.gap <= touch) {
            builder.add(manifold, now, outlook.flags(builder.dt));
        }
    }
    if on_mesh && !brisk {
        return sweep(builder, collector, segments, reach);
    } else if touching || found.is_empty() {
        return;
    }
    let normal = Some(found[0].normal);
    let bends = max(a.spin_travel / a.extent, b.spin_travel / b.extent) > SMALL_TURN;
    // A pair that moves this little cannot have met much earlier than its gaps say. If it really
    // touches at that time, no sweep is needed.
    let confirmed = brisk
        && !bends
        && may_close
        && meet(builder, collector, segments, reach, (due, normal), true);
    if !confirmed
        && (may_close || bends)
        && let Some(time) = hit.or_else(|| first_hit(builder, segments))
    {
        meet(builder, collector, segments, reach, (time, normal), false);
    }
}

/// Adds the contact of a pair that rocks on its `last` one. A quick pair must `touch` within a gap to
/// get one. Tells whether it did.
#[inline(never)]
fn rock(
    builder: &mut Builder,
    collector: &mut Collector,
    last: &ContactRow,
    segments: &[Segment; 2],
    look: Margin,
    touch: Option<f32>,
) -> bool {
    let (bodies, dt) = (builder.bodies, builder.dt);
    let Some((paths, time)) = rocking::lead(last, bodies, builder.proxies, segments) else {
        return false;
    };
    let then = both(|side| paths[side].at(time));
    let found = manifolds(builder.proxies, then, look, collector);
    let traced = || found.iter().map(|manifold| rocking::trace_back(manifold, &paths, then, time));
    let reach = touch.unwrap_or(f32::MAX);
    let touches = |(manifold, travel): &(Manifold, f32)| manifold.lowest() + travel <= reach;
    let mut touching = false;
    for next in traced() {
        let is_touch = touches(&next);
        // The deepest comes first, so the others seldom need a look.
        touching = touching || is_touch || traced().skip(1).any(|it| touches(&it));
        if !touching {
            break;
        }
        let (manifold, travel) = next;
        let outlook = Outlook::of(&manifold, segments, then);
        if is_touch || (manifold.on_face && outlook.gap + travel <= reach) {
            let row = builder.add(&manifold, then, touch.map_or(0, |_| outlook.flags(dt)));
            if row.ordinal == 0 {
                row.turning = rocking::turning(row, last, bodies, dt);
            }
        }
    }
    touching
}

/// Adds the contact of the pair's first real hit in this step, if it has one.
#[inline(never)]
fn sweep(builder: &mut Builder, collector: &mut Collector, segments: [Segment; 2], reach: f32) {
    if let Some(time) = first_hit(builder, segments) {
        meet(builder, collector, segments, reach, (time, None), false);
    }
}

#[inline(never)]
fn first_hit(builder: &Builder, segments: [Segment; 2]) -> Option<f32> {
    let target = Target::Gap(0.5 * builder.margin / SLOPS_PER_MARGIN);
    Sweep::new(both(|side| builder.bodies[side].swept_shape(builder.proxies[side])), segments)
        .first(target, |triangle| !builder.covers(triangle))
}

/// Adds the contact that the pair has a fraction `time` into the step. If that time is `guessed`,
/// it does so only if they just touch then, and tells whether they do.
#[inline(never)]
fn meet(
    builder: &mut Builder,
    collector: &mut Collector,
    segments: [Segment; 2],
    reach: f32,
    (time, last_normal): (f32, Option<Vec3>),
    guessed: bool,
) -> bool {
    let (proxies, slop) = (builder.proxies, builder.margin / SLOPS_PER_MARGIN);
    let on_mesh = proxies.iter().any(|proxy| proxy.shape.as_mesh().is_some());
    // The corners that land just after the first are wanted too.
    let later = min(reach * (1.0 - time), min(builder.bodies[0].extent, builder.bodies[1].extent));
    let gap = builder.margin + if on_mesh { 0.0 } else { later };
    let margin = Margin { last_normal, ..gap.into() };
    let found = manifolds(proxies, both(|side| segments[side].at(time)), margin, collector);
    let gap = found.iter().map(Manifold::lowest).fold(f32::MAX, min);
    if guessed && !(-4.0 * slop..=0.5 * slop).contains(&gap) {
        return false;
    }
    for manifold in found {
        if !on_mesh || manifold.on_face || manifold.lowest() <= 2.0 * slop {
            builder.add_swept(manifold, &segments, time);
        }
    }
    true
}

#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn manifolds<'a>(
    [a, b]: [&Proxy; 2],
    centers: [Pose; 2],
    margin: Margin,
    collector: &'a mut Collector,
) -> &'a [Manifold] {
    let (pose_a, pose_b) = (a.pose(centers[0]), b.pose(centers[1]));
    manifold::collide(&a.shape, pose_a, &b.shape, pose_b, margin, collector);
    collector.manifolds()
}

/// What becomes of a manifold's gaps if they change at their present rates.
struct Outlook {
    /// The least at the end of the step.
    gap: f32,
    /// The most by which any shrinks.
    approach: f32,
    /// The fraction of the step after which the first has closed, or 1.
    due: f32,
}

impl Outlook {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn of(manifold: &Manifold, [a, b]: &[Segment; 2], centers: [Pose; 2]) -> Self {
        let normal = manifold.normal;
        let (by_a, by_b) = (normal.cross(a.turn), normal.cross(b.turn));
        let closing = normal.dot(a.travel - b.travel);
        let mut outlook = Self { gap: f32::MAX, approach: 0.0, due: 1.0 };
        for &ManifoldPoint { position, separation, .. } in manifold.points() {
            let approach = closing + by_a.dot(position - centers[0].position)
                - by_b.dot(position - centers[1].position);
            outlook.gap = min(outlook.gap, separation - approach);
            outlook.approach = max(outlook.approach, approach);
            outlook.due = min(max(separation, 0.0) / max(approach, 1e-9), outlook.due);
        }
        outlook
    }

    /// Those of a quick pair's contact, in a step of `dt` seconds.
    fn flags(&self, dt: f32) -> u8 {
        ContactRow::STALE | if self.approach > CLOSING_SPEED * dt { ContactRow::CLOSING } else { 0 }
    }
}

/// Whether a contact's colliders are within their margin, with the bodies' centres at two poses.
/// Each is measured from where that centre began the step.
pub(crate) fn still_meets(scene: &Scene, row: &ContactRow, centers: [Pose; 2]) -> bool {
    let segments = centers.map(|start| Segment { start, ..Segment::default() });
    let sweep = scene.sweep(scene.proxies_of(row.key), segments);
    sweep.first(Target::Gap(row.slop * SLOPS_PER_MARGIN), |_| true).is_some()
}
