//! The paths that bodies really took in a step: straight from one substep or impact to the next.
//!
//! Each is measured from where that body's centre of mass began the step.

mod tracing;

use std::ops::Range;
use std::sync::OnceLock;

use self::tracing::Key;
use super::bounds::{course, swerve, wander};
use crate::broad_phase::{Course, Leg, NONE, Proxy, Stride};
use crate::geometry::Segment;
use crate::math::{Aabb, ExactPoint, Pose, Vec3, both, max, min};
use crate::scene::{BodyCache, BodySet, Interval, Scene};
use crate::solver::Solution;

#[derive(Clone, Default)]
struct Trace {
    slot: u32,
    /// From the start of the path to its end.
    shift: Vec3,
    /// A bound on how far spin moved the body's surface.
    spin_travel: f32,
    /// How far the path strays from a straight line. It is not finite if the solver overflowed.
    stray: f32,
    /// How far impacts took it from the straight lines between its waypoints.
    bend: f32,
    /// How far its centre got from a steady shift.
    swerve: f32,
    /// The integral of its angular velocity.
    turn: Vec3,
    /// How far its surface got from a steady shift and turn. It is worked out when it is first asked for.
    wander: OnceLock<f32>,
    /// The same for a body of several colliders whose path is so nearly steady that this bounds them best.
    slight_wander: Option<f32>,
    /// For a body that flies, the place of its centre's course.
    course: Option<u32>,
    /// The place of its first collider's box, if each has been covered by itself.
    boxes: Option<u32>,
    /// It is empty until the path is traced, and for a still body.
    keys: Range<usize>,
}

impl Trace {
    /// Keeps its wander, if that is slight. It is asked for only for a body of several colliders.
    #[inline]
    fn with_wander(mut self, body: &BodyCache, wander: impl FnOnce() -> f32) -> Self {
        if body.proxies.len() > 1 {
            let wander = wander();
            self.wander = wander.into();
            self.slight_wander = (wander < 0.5 * (self.stray + self.spin_travel)).then_some(wander);
        }
        self
    }

    /// It covers the [`Self::bounds`] of each of a compound's colliders.
    fn stride(&self) -> Stride {
        let (turn, stray) = match self.slight_wander {
            Some(wander) => (self.turn.length(), wander),
            None => (0.0, self.stray + self.spin_travel),
        };
        Stride { travel: self.shift, turn, stray, is_expected: false }
    }

    fn bounds(&self, body: &BodyCache, proxy: &Proxy) -> Aabb {
        let &Self { shift, turn, stray, spin_travel, .. } = self;
        match self.slight_wander {
            Some(wander) => {
                body.swept_box(proxy, (shift, turn), spin_travel, wander + proxy.margin)
            }
            None => body.turned_box(proxy, spin_travel).swept(shift).padded(stray + proxy.margin),
        }
    }
}

/// What tells at a glance whether a body's pairs need a closer look.
#[derive(Clone, Copy)]
pub(super) struct Glance {
    pub is_fast: bool,
    /// A bound on how far its surface got from the path that the narrow phase expected.
    pub surprise: f32,
    pub thickness: f32,
}

/// A box around the path that a body took in a slice.
pub(crate) struct Reach {
    pub slot: u32,
    /// What it is measured from.
    pub origin: ExactPoint,
    pub bounds: Aabb,
    /// A ball that it keeps within, and when.
    leg: Leg,
    interval: Interval,
    /// See [`Paths::steady`].
    steady: (Segment, f32),
}

impl Reach {
    /// When its slice begins and how long it lasts, as fractions of a longer interval.
    fn times_in(&self, interval: Interval) -> (f32, f32) {
        let span = interval.slices as f32 / self.interval.slices as f32;
        (self.interval.index as f32 * span - interval.index as f32, span)
    }
}

/// The paths of a solution. They are traced only for the few bodies that need one.
#[derive(Default)]
pub(crate) struct Paths {
    keys: Vec<Key>,
    /// By body slot, an index into `traces`. It is 0 for a body that did not move.
    places: Vec<u32>,
    traces: Vec<Trace>,
    /// By trace.
    glances: Vec<Glance>,
    courses: Vec<Course>,
    /// See [`Self::own_bounds`].
    boxes: Vec<Aabb>,
}

impl Paths {
    /// Forgets the last step.
    pub fn clear(&mut self) {
        self.keys.clear();
        self.courses.clear();
        self.boxes.clear();
        self.traces.drain(..).skip(1).for_each(|trace| self.places[trace.slot as usize] = 0);
    }

    #[inline]
    fn of(&self, slot: u32) -> &Trace {
        &self.traces[self.places[slot as usize] as usize]
    }

    fn of_mut(&mut self, slot: u32) -> &mut Trace {
        &mut self.traces[self.places[slot as usize] as usize]
    }

    /// Has the broad phase pair whatever the paths come near, and a slice take in the kinematic bodies
    /// among that. It must run before any path is asked about.
    pub fn cover(&mut self, scene: &mut Scene, set: &mut BodySet, solution: &Solution) {
        if !self.traces.is_empty() {
            return;
        }
        self.traces.push(Trace { slot: NONE, wander: 0.0.into(), ..Trace::default() });
        self.places.resize(scene.bodies.slots(), 0);
        for &slot in set.slots().iter().filter(|&&slot| set.node(slot).dynamic != 0) {
            let (body, delta) = (&scene.bodies[slot], solution.delta(slot));
            // A path of this length lies in an ellipsoid whose foci are its ends.
            let slack = delta.distance * delta.distance - delta.shift.length_squared();
            let spin_travel = min(delta.angle, 2.0) * body.spin_reach;
            let (bend, swerve) = (solution.bend(slot), swerve(solution, slot));
            let stray = if (delta.shift.length_squared() + delta.angle).is_finite() {
                min(0.5 * max(slack, 0.0).sqrt(), swerve + bend)
            } else {
                f32::INFINITY
            };
            let (shift, turn) = (delta.shift, delta.turn);
            let mut trace = Trace { slot, shift, turn, spin_travel, stray, ..Trace::default() }
                .with_wander(body, || wander(scene, solution, slot));
            let flies = body.flies(delta.distance * delta.distance) && stray.is_finite();
            let place = flies.then_some(self.courses.len() as u32);
            self.courses.extend(flies.then(|| course(scene, solution, slot)));
            (trace.bend, trace.swerve, trace.course) = (bend, swerve + bend, place);
            if stray.is_finite() {
                let (first, course) = (self.boxes.len(), self.courses.last().filter(|_| flies));
                scene.broad_phase.cover_body(
                    body,
                    || trace.stride(),
                    |broad_phase, id| {
                        let proxy = broad_phase.proxy(id);
                        let bounds = trace.bounds(body, proxy);
                        self.boxes.push(bounds);
                        match course {
                            Some(course) => broad_phase.fly(id, &around(course, proxy)),
                            None => broad_phase.land(id),
                        }
                        broad_phase.cover(id, bounds.in_world(body.center.position), shift);
                    },
                );
                trace.boxes = (self.boxes.len() > first).then_some(first as u32);
            }
            self.add(trace);
        }
        scene.find_pairs();
        if !set.interval.is_tick() {
            scene.invite_kinematic(set, 0);
        }
        // A kinematic body goes just where it was predicted to.
        for &slot in
            set.slots().iter().filter(|&&slot| set.node(slot).index != set.node(slot).dynamic)
        {
            let body @ &BodyCache { travel: shift, turn, spin_travel, .. } = &scene.bodies[slot];
            let trace =
                Trace { slot, shift, turn, spin_travel, wander: 0.0.into(), ..Trace::default() };
            self.add(trace.with_wander(body, || 0.0));
        }
    }

    fn add(&mut self, trace: Trace) {
        self.places[trace.slot as usize] = self.traces.len() as u32;
        self.traces.push(trace);
    }

    /// Tells whether any is. If none is, there are no glances.
    pub(super) fn mark_fast(&mut self, scene: &Scene, is_fast: impl Fn(u32) -> bool) -> bool {
        if !self.traces[1..].iter().any(|trace| is_fast(trace.slot)) {
            return false;
        }
        self.glances.clear();
        self.glances.push(Glance { is_fast: false, surprise: 0.0, thickness: f32::INFINITY });
        self.glances.extend(self.traces[1..].iter().map(|trace| {
            let body = &scene.bodies[trace.slot];
            let off = (trace.shift - (body.travel + body.fall)).length() + trace.swerve;
            let surprise =
                if body.is_dynamic() { off + trace.spin_travel + body.spin_travel } else { 0.0 };
            Glance { is_fast: is_fast(trace.slot), surprise, thickness: body.thickness }
        }));
        true
    }

    #[inline]
    pub(super) fn glance(&self, slot: u32) -> Glance {
        self.glances[self.places[slot as usize] as usize]
    }

    #[inline]
    pub(super) fn bend(&self, slot: u32) -> f32 {
        self.of(slot).bend
    }

    /// The shift of a second body against a first, and how far its path strays from that.
    #[inline]
    pub(super) fn relative_shift(&self, bodies: [u32; 2]) -> (Vec3, f32) {
        let [a, b] = both(|side| self.of(bodies[side]));
        (b.shift - a.shift, a.swerve + b.swerve)
    }

    #[inline]
    pub(super) fn spin_travel(&self, slot: u32) -> f32 {
        self.of(slot).spin_travel
    }

    /// The same along a direction. Spin about that direction counts for nothing.
    pub(super) fn spin_travel_along(
        &self,
        scene: &Scene,
        solution: &Solution,
        slot: u32,
        direction: Vec3,
    ) -> f32 {
        let (body, delta) = (&scene.bodies[slot], solution.delta(slot));
        let (turn, angle) =
            if body.is_dynamic() { (delta.turn, delta.angle) } else { (body.turn, 0.0) };
        // Of all its turning, the part about the direction is at least what that added up to.
        let about = turn.dot(direction);
        let tilt = max(max(angle * angle, turn.length_squared()) - about * about, 0.0).sqrt();
        min(tilt * body.spin_reach, self.spin_travel(slot))
    }

    /// The steady motion that is most like a body's path, and how far its surface got from that.
    pub(super) fn steady(&self, scene: &Scene, solution: &Solution, slot: u32) -> (Segment, f32) {
        let (trace, start) = (self.of(slot), scene.bodies[slot].center.turn_only());
        let segment = Segment { start, travel: trace.shift, turn: trace.turn };
        (segment, *trace.wander.get_or_init(|| wander(scene, solution, slot)))
    }

    /// How far a body had moved at each of the solution's waypoints.
    #[inline]
    pub(super) fn shifts(
        &self,
        scene: &Scene,
        solution: &Solution,
        slot: u32,
    ) -> impl Iterator<Item = Vec3> {
        let (is_dynamic, waypoints) = (scene.bodies[slot].is_dynamic(), solution.waypoints(slot));
        let each = self.of(slot).shift / waypoints.len() as f32;
        waypoints.zip(1..).map(
            move |(waypoint, done)| if is_dynamic { waypoint.shift() } else { each * done as f32 },
        )
    }

    /// Where a body's centre of mass has got to.
    pub fn end(&self, scene: &Scene, solution: &Solution, slot: u32) -> Pose {
        let body = &scene.bodies[slot];
        match self.of(slot).slot {
            NONE => body.center.turn_only(),
            _ if body.is_dynamic() => {
                Pose::new(solution.delta(slot).shift, solution.motion(slot).rotation)
            }
            _ => Segment { start: body.center.turn_only(), travel: body.travel, turn: body.turn }
                .at(1.0),
        }
    }

    /// Covers a collider and its margin along its path, measured from the path's start.
    #[inline]
    fn own_bounds(&self, scene: &Scene, proxy: &Proxy) -> Aabb {
        match self.of(proxy.body) {
            Trace { boxes: Some(first), .. } => {
                self.boxes[*first as usize + usize::from(proxy.collider)]
            }
            trace => trace.bounds(&scene.bodies[proxy.body], proxy),
        }
    }

    #[inline]
    pub(super) fn bounds(&self, scene: &Scene, proxy: &Proxy) -> Aabb {
        self.own_bounds(scene, proxy).in_world(scene.bodies[proxy.body].center.position)
    }

    /// Likewise, if its body flies.
    #[inline]
    fn course(&self, proxy: &Proxy) -> Option<Course> {
        let place = self.of(proxy.body).course?;
        Some(around(&self.courses[place as usize], proxy))
    }

    /// Whether a collider's path through an interval comes near that of another in a slice of it.
    pub(super) fn comes_into(
        &self,
        scene: &Scene,
        (proxy, interval): (&Proxy, Interval),
        reach: &Reach,
    ) -> bool {
        let offset = scene.bodies[proxy.body].center.position - reach.origin;
        let (time, span) = reach.times_in(interval);
        self.course(proxy).is_none_or(|course| reach.leg.meets(course.part(time, span), offset))
            && self.bounds(scene, proxy).overlaps(&reach.bounds.in_world(reach.origin))
            && reach.bounds.overlaps_at(self.own_bounds(scene, proxy), offset)
    }

    /// A box around the path of each dynamic body that the solution still moves.
    pub fn boxes(
        &self,
        scene: &Scene,
        solution: &Solution,
        interval: Interval,
    ) -> impl Iterator<Item = Reach> {
        let moved = self.traces[1..]
            .iter()
            .filter(|trace| solution.row(trace.slot) != 0 && trace.stray.is_finite());
        moved.filter(|trace| scene.bodies[trace.slot].is_dynamic()).filter_map(
            move |trace @ &Trace { slot, shift, swerve, .. }| {
                let body = &scene.bodies[slot];
                let proxies = || body.proxies.iter().map(|&id| scene.broad_phase.proxy(id));
                let bounds = match body.compound.map(|index| scene.broad_phase.compound(index)) {
                    Some(compound) => compound.swept_box(body.center, trace.stride()),
                    None => proxies().map(|it| self.own_bounds(scene, it)).reduce(Aabb::union)?,
                };
                let radius = proxies().map(|it| it.orbit + it.margin).fold(0.0, max) + swerve;
                let leg = Leg { start: Vec3::ZERO, travel: shift, radius };
                let steady = self.steady(scene, solution, slot);
                Some(Reach { slot, origin: body.center.position, bounds, leg, interval, steady })
            },
        )
    }

    /// Whether the boxes around two colliders' paths overlap, and their courses meet if both fly.
    #[inline]
    pub fn may_cross(&self, scene: &Scene, [a, b]: [&Proxy; 2]) -> bool {
        let stray = |proxy: &Proxy| self.of(proxy.body).stray;
        let own = [self.own_bounds(scene, a), self.own_bounds(scene, b)];
        let in_world = |own: Aabb, body: u32| own.in_world(scene.bodies[body].center.position);
        in_world(own[0], a.body).overlaps(&in_world(own[1], b.body))
            && scene.boxes_overlap([a.body, b.body], own)
            && (stray(a) + stray(b)).is_finite()
            && self.course(a).is_none_or(|a| self.course(b).is_none_or(|b| a.meets(&b)))
    }
}

/// The course of a collider and its margin, given that of its body's centre.
#[inline]
fn around(course: &Course, proxy: &Proxy) -> Course {
    course.widened(proxy.orbit + proxy.margin)
}
