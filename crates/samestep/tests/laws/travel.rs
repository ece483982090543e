//! **No time is lost:** a body covers what its velocity says, within 3%. A free group's centre of
//! mass flies straight, within 2 cm in 100 m.
//!
//! - Velocities are known only between ticks, so a tick is judged only if a body's changes by under
//!   a quarter. The body should then move by their mean, give or take their difference.
//! - A blow can cancel what gravity adds in a tick, so that the two velocities agree although the body fell
//!   freely in between. A blow J at any instant moves it by up to J × half a tick from the mean, along J.
//! - Two blows can cancel each other too: a body that bounces up and is knocked down ends as it began, but
//!   has gone a zigzag. So a tick that takes a body past half its allowance is run again at sixteen times the
//!   rate, and is not judged if its velocity strays by a quarter there. One with the last resort always is.
//! - What it is off by beyond that adds up over the trial. The sum stays within 3% of its whole
//!   path, plus a tenth of its reach for being pushed out of overlap, which takes no velocity.
//! - A centre of mass is allowed its 2 cm on a shorter flight too.

use crate::kit::*;
use crate::measure::reach;
use crate::rig::Rig;
use crate::trial::Trial;

const SHARE: f32 = 0.03;
const STEADY: f32 = 0.25;
const PUSH: f32 = 0.1;
const STRAY: f32 = 0.02;
const FLIGHT: f32 = 100.0;
const FINER: u32 = 16;

struct Traveller {
    id: BodyId,
    at: Vec3,
    velocity: Vec3,
    lost: f32,
    allowed: f32,
}

pub struct TravelLaw {
    bodies: Vec<Traveller>,
    /// The world as the tick began.
    save: Vec<u8>,
}

impl TravelLaw {
    pub fn new(world: &World) -> Self {
        let start = |body: Body| Traveller {
            id: body.id(),
            at: center(body),
            velocity: body.linear_velocity(),
            lost: 0.0,
            allowed: PUSH * reach(&body.colliders()[0].shape),
        };
        Self { bodies: world.movers().map(start).collect(), save: world.save() }
    }

    /// Call it after every tick. `step` takes a world through the step with a given number.
    pub fn follow(&mut self, world: &World, step: impl Fn(&mut World, u64)) {
        let save = std::mem::replace(&mut self.save, world.save());
        for last in &mut self.bodies {
            let body = world.get(last.id);
            let (at, velocity) = (center(body), body.linear_velocity());
            let due = last.velocity.lerp(velocity, 0.5) * DT;
            let doubt = (velocity - last.velocity).length() * DT;
            if doubt < STEADY * due.length() || !doubt.is_finite() {
                let blow = velocity - last.velocity - world.settings().gravity * DT;
                let lost = most([beyond(at - last.at - due, blow * (0.5 * DT)) - doubt, 0.0]);
                let is_zigzag = lost > 0.0
                    && last.lost + lost > 0.5 * last.allowed
                    && world.counters().stopped_bodies == 0
                    && !is_steady(&save, last.id, &step);
                last.lost += if is_zigzag { 0.0 } else { lost };
            }
            last.allowed += SHARE * due.length();
            (last.at, last.velocity) = (at, velocity);
        }
    }

    /// Call it once, at the end.
    pub fn check(&self, tick: u32, trial: &mut Trial) {
        for body in &self.bodies {
            trial.note("No time is lost", tick, body.lost, body.allowed);
        }
    }
}

/// Whether a body keeps near its velocity through the tick after a save, seen in shorter steps.
fn is_steady(save: &[u8], id: BodyId, step: impl Fn(&mut World, u64)) -> bool {
    let mut world = World::load(save).unwrap();
    let (mut settings, start) = (*world.settings(), world.get(id).linear_velocity());
    let scale = (60 * FINER).div_ceil(settings.tick_rate);
    settings.tick_rate *= scale;
    world.set_settings(settings).unwrap();
    let (first, count) = (world.tick() * u64::from(scale), settings.tick_rate / 60);
    (first..).take(count as usize).all(|number| {
        step(&mut world, number);
        (world.get(id).linear_velocity() - start).length() < STEADY * start.length()
    })
}

/// How far a point lies from the segment that runs from `-end` to `end`.
fn beyond(point: Vec3, end: Vec3) -> f32 {
    let along = if end == Vec3::ZERO { 0.0 } else { point.dot(end) / end.length_squared() };
    (point - end * most([least([along, 1.0]), -1.0])).length()
}

/// For dynamic bodies that are alone in space.
pub struct FlightLaw {
    start: Vec3,
    velocity: Vec3,
}

impl FlightLaw {
    pub fn new(world: &World) -> Self {
        Self { start: mean(world, center), velocity: mean(world, |body| body.linear_velocity()) }
    }

    pub fn check(&self, world: &World, tick: u32, trial: &mut Trial) {
        let flown = self.velocity * (tick as f32 * DT);
        let strayed = (mean(world, center) - self.start - flown).length();
        let allowed = STRAY * most([1.0, flown.length() / FLIGHT]);
        trial.note("No time is lost (centre of mass)", tick, strayed, allowed);
    }
}

/// By mass.
fn mean(world: &World, measure: fn(Body) -> Vec3) -> Vec3 {
    let sum = |value: &dyn Fn(Body) -> f32| -> f64 {
        world.movers().map(|body| f64::from(body.mass()) * f64::from(value(body))).sum()
    };
    [0, 1, 2].map(|axis| (sum(&|body| measure(body)[axis]) / sum(&|_| 1.0)) as f32).into()
}
