//! Characters. A tick of one is an ordinary step of its body, and then a walk.
//!
//! The body is dynamic and cannot turn. So the solver does all that has to do with mass: it falls, lands,
//! weighs on a seesaw, is knocked over a floor by a car, and is kept from passing through anything.
//! The body's velocity does not include walking. That is geometry, done after the step, while all else
//! holds still (`query/walk.rs`), so it is exact at any speed and takes no force. What the walk ran into
//! is pushed in the next step, by a row with a bounded force (`solver/push.rs`).
//!
//! Friction would let a character drift on a turntable, and be left behind by a train that starts at once.
//! So while nothing disturbs it, it is *held*: it gets its ground's velocity, and is put just where that
//! ground has carried it. From a blow until it is at rest again it is *knocked*, and left to friction.
//!
//! Characters walk in the order of their ids, each among the others as they then stand.

use crate::def::{BodyKind, Collider, ColliderId};
use crate::events::Events;
use crate::geometry::Segment;
use crate::math::{ExactPose, Vec3, min, partner};
use crate::query::{Footing, Mover, QueryFilter, Stop, Surroundings, Touch, Walker, walk_range};
use crate::scene::{Scene, unlocked};
use crate::sensors::Sensors;
use crate::sort::put_in_order;
use crate::state::{ContactRow, Met, Motion, Stance, Touched};

/// In m/s over its ground: under this a knocked character is at rest...
const AT_REST: f32 = 0.05;
/// ...over this along up it leaves the ground, and over this it does not land.
const LIFT_OFF: f32 = 1.0;
const RISING: f32 = 0.1;
/// A walk crosses a contact's plane if its cosine into it is over this.
const CROSSING: f32 = 0.05;

/// A character on ground that may move, as the tick begins.
#[derive(Clone, Copy)]
struct Ride {
    slot: u32,
    ground: ExactPose,
    start: ExactPose,
}

#[derive(Default)]
pub(crate) struct Characters {
    slots: Vec<u32>,
    /// In the order of their slots.
    rides: Vec<Ride>,
    near: Surroundings,
    stops: Vec<Stop>,
    hits: Vec<Touched>,
    contacts: Vec<u32>,
}

impl Characters {
    fn list(&mut self, scene: &Scene) {
        self.slots.clear();
        if scene.state.characters.slots() > 0 {
            let walks = |&&slot: &&u32| {
                scene.state.characters.contains(slot) && !scene.broad_phase.reused.contains(slot)
            };
            self.slots.extend(scene.bodies.awake.iter().filter(walks));
            put_in_order(&mut self.slots);
        }
    }

    /// Wakes what they are about to push.
    pub fn wake_pushed(&mut self, scene: &mut Scene) {
        self.list(scene);
        for &slot in &self.slots {
            for index in 0..scene.state.characters[slot].hits.len() {
                if let Some((body, ..)) = scene.push_of(slot, index) {
                    scene.wake(body);
                }
            }
        }
    }

    /// Gets their bodies ready for the step.
    pub fn begin(&mut self, scene: &mut Scene) {
        self.list(scene);
        self.rides.clear();
        let dt = scene.state.settings().dt();
        for &slot in &self.slots {
            let (mut stance, start) =
                (scene.state.characters[slot].stance, scene.state.motions[slot].pose);
            if scene.state.motions[slot].linear != stance.left_with
                || scene.state.loads.contains(slot)
            {
                stance.knocked = 1;
            }
            if let Some(ground) = scene.body_of(stance.ground.what) {
                let body = &scene.bodies[ground];
                if body.kind != BodyKind::Fixed && body.is_awake() {
                    self.rides.push(Ride { slot, ground: body.center, start });
                }
                if body.kind == BodyKind::Kinematic && body.is_awake() {
                    scene.steer(ground, dt);
                }
                // A dynamic ground changes its speed in the step, and takes the character along by friction.
                if !scene.bodies[ground].is_dynamic() {
                    let velocity = ground_velocity(scene, slot, &stance.ground);
                    scene.state.motions.edit(slot).linear += velocity - stance.ground_velocity;
                    stance.ground_velocity = velocity;
                }
            }
            scene.state.characters.edit(slot).stance = stance;
        }
    }

    /// Walks them, once all bodies have been moved.
    pub fn walk(
        &mut self,
        scene: &mut Scene,
        sensors: &mut Sensors,
        events: &mut Events,
        lost: &mut Vec<u32>,
    ) {
        self.list(scene);
        for index in 0..self.slots.len() {
            let slot = self.slots[index];
            let (travel, stance) = self.plan(scene, slot);
            if scene.broad_phase.footprints.is_on {
                scene.for_each_met(slot, |other| self.near.sight.bodies.push(other));
                scene.broad_phase.footprints.note_sight(slot, &mut self.near.sight);
            }
            let row = scene.state.characters.edit(slot);
            let walks = row.velocity != Vec3::ZERO;
            row.stance = stance;
            row.hits.clone_from(&self.hits);
            if travel != Vec3::ZERO {
                let segment = Segment {
                    start: scene.bodies[slot].center.turn_only(),
                    travel,
                    turn: Vec3::ZERO,
                };
                sensors.follow(scene, slot, segment, events);
            }
            let (bounds, motion) = (scene.state.settings().bounds, scene.state.motions.edit(slot));
            (motion.pose.position, motion.linear) =
                (motion.pose.position + travel, stance.left_with);
            if motion.pose.position.max_abs() > bounds.into() {
                lost.push(slot);
            }
            if walks || stance.ground.what.id().is_none() && stance.left_with != Vec3::ZERO {
                motion.reset_sleep_timer();
            }
            scene.place(slot);
            self.outdate_crossed_contacts(scene, slot, travel);
        }
    }

    /// A contact is only a plane. One that a character has walked through, as over the brink of a kerb, must
    /// not be recycled, or it would push a slow walker back in every step.
    fn outdate_crossed_contacts(&mut self, scene: &mut Scene, slot: u32, travel: Vec3) {
        let is_crossed = |contact: u32| {
            let row = &scene.state.contacts[contact];
            let inward = if row.key.bodies[0] == slot { row.normal } else { -row.normal };
            inward.dot(travel) > CROSSING * travel.length()
        };
        if scene.contacts_of(slot).any(is_crossed) {
            self.contacts.extend(scene.contacts_of(slot));
            for contact in self.contacts.drain(..) {
                scene.state.contacts.edit(contact).flags |= ContactRow::STALE;
            }
            scene.motion_bounds.invalidate(slot);
        }
    }

    /// Works out how far a character moves, and how it then stands. It leaves its hits in `self.hits`.
    fn plan(&mut self, scene: &Scene, slot: u32) -> (Vec3, Stance) {
        let (body, motion, row) =
            (&scene.state.bodies[slot], &scene.state.motions[slot], &scene.state.characters[slot]);
        let (gait, collider) =
            (body.gait.as_deref().expect("a character has a gait"), &body.colliders[0]);
        let (settings, up, old) = (scene.state.settings(), scene.up(slot), row.stance);
        let ground = scene.body_of(old.ground.what);
        let skid = motion.linear - ground_velocity(scene, slot, &old.ground);
        let on_dynamic = ground.is_some_and(|it| scene.bodies[it].is_dynamic());
        let is_loose = old.knocked != 0 || on_dynamic || is_jostled(scene, slot, ground);
        let knocked = ground.is_some() && is_loose && skid.length() > AT_REST;
        let grounded = ground.is_some() && !(knocked && skid.dot(up) > LIFT_OFF);

        let ride =
            self.rides.binary_search_by_key(&slot, |it| it.slot).ok().map(|it| self.rides[it]);
        let drift = match (ride, ground) {
            (Some(ride), Some(ground)) if !knocked && old.knocked == 0 => {
                let (now, arm) =
                    (scene.bodies[ground].center, ride.start.position - ride.ground.position);
                let turn = now.rotation * ride.ground.rotation.inverse();
                let carried = (now.position - ride.ground.position)
                    + (turn * arm - arm)
                    + belt(scene, &old.ground) * settings.dt();
                (carried - (motion.pose.position - ride.start.position))
                    .reject_from(old.ground.normal)
            }
            _ => Vec3::ZERO,
        };
        let stride = row.velocity.capped(min(body.max_speed, settings.max_speed)) * settings.dt();
        let stride = unlocked(stride, body.locks.translation);

        let is_solid = |id: ColliderId, _: &Collider| {
            let rider = scene.state.characters.get(id.body.index);
            let rides = rider.is_some_and(|it| scene.body_of(it.stance.ground.what) == Some(slot));
            !rides && !scene.are_exempt([slot, id.body.index])
        };
        let filter =
            QueryFilter::from(collider.filter).ignore(scene.state.body_id(slot)).only(&is_solid);
        let size = collider.shape.inner_radius();
        let (range, sight) = walk_range(gait, up, stride, size);
        let range = (range.padded(drift.length()), sight);
        let mut mover = Mover::new(
            scene,
            (&collider.shape, motion.pose * collider.pose),
            range,
            &filter,
            &mut self.near,
        );
        let start = mover.slide(Vec3::ZERO, drift, &mut self.stops);
        let mass = scene.bodies[slot].mass.mass;
        let mut walker = Walker::new(mover, (gait, up), [mass, size], &mut self.stops);
        // One that has landed in the step walks on from there. A level stride would leave a slope again.
        let landing = ground.is_none().then(|| walker.touchdown(start, stride.reject_from(up)));
        let lands = landing.flatten().is_some_and(|Footing { touch, surface }| {
            let under = walker.mover.obstacle(&touch).id.body.index;
            let point = (motion.pose * collider.pose).position + touch.point;
            (motion.linear - scene.velocity_at(under, point)).dot(surface) <= RISING
        });
        let (end, footing) = walker.walk(start, stride, grounded || lands);

        let offset = motion.pose.rotation * collider.pose.position - end;
        let touched = |touch: &Touch| Touched {
            what: Met::new(walker.mover.obstacle(touch).id),
            point: touch.point + offset,
            normal: touch.normal,
        };
        self.hits.clear();
        for hit in walker.stops.iter().map(|stop| touched(&stop.touch)) {
            if self.hits.iter().all(|it| it.what != hit.what) {
                self.hits.push(hit);
            }
        }
        let walked = (end - start) * settings.tick_rate as f32;
        let airborne = Stance { left_with: motion.linear, walked, ..Stance::default() };
        let Some(Footing { touch, surface }) = footing else { return (end, airborne) };

        let touch = touched(&touch);
        let velocity = ground_velocity_at(scene, motion, end, &touch);
        if !grounded && !lands && (motion.linear - velocity).dot(surface) > RISING {
            return (end, airborne);
        }
        let under = &scene.bodies[touch.what.id().map_or(slot, |id| id.body.index)];
        let knocked = knocked && grounded;
        let left_with = if knocked || under.is_dynamic() && scene.body_of(touch.what) == ground {
            motion.linear
        } else if under.is_dynamic() {
            // The solver has the impact to come. A pebble that rolls under its foot carries it nowhere.
            let share = 1.0 / (1.0 + mass * under.mass.inverse_mass);
            motion.linear + (velocity - motion.linear).reject_from(touch.normal) * share
        } else {
            velocity
        };
        // A wall may hold it back from going with its ground.
        let is_carried = grounded && scene.body_of(touch.what) == ground;
        let lag = if is_carried { motion.linear - left_with } else { Vec3::ZERO };
        // A loose plank shifts under any foot, and that is no blow to skid from.
        let knocked = u32::from(knocked && (old.knocked != 0 || !on_dynamic));
        (
            end,
            Stance {
                ground: touch,
                surface,
                ground_velocity: velocity,
                left_with,
                walked,
                lag,
                knocked,
            },
        )
    }
}

/// Whether something that moves, other than its ground, touches a character or a joint holds it.
fn is_jostled(scene: &Scene, slot: u32, ground: Option<u32>) -> bool {
    let mut rows = scene.contacts_of(slot).map(|row| &scene.state.contacts[row]);
    !scene.bodies[slot].joints.is_empty()
        || rows.any(|row| {
            let other = partner(row.key.bodies, slot);
            let moves =
                scene.bodies[other].kind != BodyKind::Fixed && scene.bodies[other].is_awake();
            moves && Some(other) != ground && !row.is(ContactRow::SENSOR)
        })
}

/// The velocity of a conveyor's surface against its body.
fn belt(scene: &Scene, ground: &Touched) -> Vec3 {
    let velocity = || {
        let (slot, id) = (scene.body_of(ground.what)?, ground.what.id()?);
        let collider = scene.state.bodies[slot].colliders.get(id.index as usize)?;
        Some(
            (scene.bodies[slot].center.rotation * collider.surface_velocity)
                .reject_from(ground.normal),
        )
    };
    velocity().unwrap_or_default()
}

fn ground_velocity(scene: &Scene, slot: u32, ground: &Touched) -> Vec3 {
    ground_velocity_at(scene, &scene.state.motions[slot], Vec3::ZERO, ground)
}

/// That of the ground's surface under a character that has yet to be moved by `travel`.
fn ground_velocity_at(scene: &Scene, motion: &Motion, travel: Vec3, ground: &Touched) -> Vec3 {
    let point = motion.pose.position + (travel + ground.point);
    scene
        .body_of(ground.what)
        .map_or(Vec3::ZERO, |slot| scene.velocity_at(slot, point) + belt(scene, ground))
}
