//! Steers the wheels of vehicles and finds their roads, as a tick begins.
//!
//! Each wheel is cast as a cylinder down its suspension, from where it will be when the tick ends. Its
//! *road* is the plane that leads there from where it touches now, so it meets a kerb on time, and does not
//! run on along a tangent. The plane moves with the ground, and `solver/wheel/` rolls the wheel on it for
//! the whole tick, slices and all.

use crate::def::{BodyKind, Collider, ColliderId, Controls, Filter, Wheel};
use crate::math::{Aabb, ExactPoint, Pose, Quat, Vec3, clamp, max};
use crate::query::{Landing, QueryFilter, Surroundings, Tyre};
use crate::scene::Scene;
use crate::state::{Met, Road};
use crate::threads::TaskContext;

/// In radii: a cast begins this far over the top of the travel, for a wheel that has run onto something
/// higher, and ends this far past where the wheel may get in the tick.
const HEADROOM: f32 = 1.0;
const MARGIN: f32 = 0.05;
/// In radii: a wheel that rolls less than this in a tick does not look ahead...
const CRAWL: f32 = 0.02;
/// ...and one that has come this near to where it looked need not be cast there again.
const AS_PLANNED: f32 = 0.05;

/// The fewest vehicles worth handing to another thread.
const GRAIN: usize = 2;

#[derive(Default)]
pub(crate) struct Vehicles {
    /// One for each that is awake. It only grows.
    surveys: Vec<Survey>,
    near: Surroundings,
    parked: Vec<u32>,
}

/// The roads that one vehicle's wheels have found. It has cache lines of its own, since threads work on neighbours.
#[derive(Default)]
#[repr(align(128))]
struct Survey {
    slot: u32,
    roads: Vec<Road>,
    near: Surroundings,
}

impl Survey {
    fn run(&mut self, scene: &Scene) {
        let Self { slot, ref mut roads, ref mut near } = *self;
        let travel = scene.state.motions[slot].linear * scene.state.settings().dt();
        near.within(scene, (around_wheels(scene, slot, travel), slot), |near| {
            for wheel in 0..scene.state.vehicles[slot].len() {
                near.serve(wheel);
                roads.push(find_road(scene, near, slot, wheel).unwrap_or_default());
            }
        });
    }

    fn store(&mut self, scene: &mut Scene) {
        scene.broad_phase.footprints.note_sight(self.slot, &mut self.near.sight);
        for (wheel, road) in self.roads.drain(..).enumerate() {
            scene.set_road(self.slot, wheel, road);
            if let Some(ground) = scene.body_of(road.what).filter(|&it| scene.is_sleeper(it)) {
                scene.wake(ground);
            }
        }
    }
}

impl Vehicles {
    /// What a wheel comes down on wakes, and so do the vehicles on that.
    pub fn begin(&mut self, scene: &mut Scene, tasks: &mut TaskContext) {
        self.wake_lifted(scene);
        let (mut seen, mut count) = (0, 0);
        // Each round takes those that the last one woke.
        while seen < scene.bodies.awake.len() && scene.state.vehicles.slots() > 0 {
            let first = count;
            for place in std::mem::replace(&mut seen, scene.bodies.awake.len())..seen {
                let slot = scene.bodies.awake[place];
                let wheels = scene.state.vehicles.get(slot).map_or(0, Vec::len);
                if wheels > 0 && !scene.broad_phase.reused.contains(slot) {
                    (0..wheels).for_each(|wheel| steer(scene, slot, wheel));
                    self.surveys.resize_with(self.surveys.len().max(count + 1), Survey::default);
                    self.surveys[count].slot = slot;
                    count += 1;
                }
            }
            let surveys = &mut self.surveys[first..count];
            tasks.split(surveys, GRAIN, |_, piece| piece.iter_mut().for_each(|it| it.run(scene)));
            surveys.iter_mut().for_each(|it| it.store(scene));
        }
    }

    /// Wakes the sleeping vehicles under whose wheels a kinematic body has come. No contact would.
    fn wake_lifted(&mut self, scene: &mut Scene) {
        let moves = |scene: &Scene, slot: u32| {
            scene.bodies[slot].kind == BodyKind::Kinematic && scene.bodies[slot].is_awake()
        };
        if scene.state.vehicles.slots() == 0
            || !scene.bodies.awake.iter().any(|&it| moves(scene, it))
        {
            return;
        }
        let mut parked = std::mem::take(&mut self.parked);
        parked.extend(scene.parked_vehicles().filter(|&slot| {
            let (around, mut is_near) = (around_wheels(scene, slot, Vec3::ZERO), false);
            scene.broad_phase.query_moving(&around, &mut |id| {
                is_near |= moves(scene, scene.broad_phase.proxy(id).body)
            });
            is_near && !scene.broad_phase.reused.contains(slot)
        }));
        for slot in parked.drain(..) {
            let is_lifted = (0..scene.state.bodies[slot].wheels.len()).any(|wheel| {
                let road = cast(scene, &mut self.near, (slot, wheel), Vec3::ZERO);
                let hub =
                    scene.state.motions[slot].pose * scene.state.bodies[slot].wheels[wheel].pose;
                road.filter(|it| it.normal.dot(hub.position - it.hub) <= 0.0)
                    .and_then(|it| scene.body_of(it.what))
                    .is_some_and(|it| moves(scene, it))
            });
            if is_lifted {
                scene.broad_phase.footprints.note_sight(slot, &mut self.near.sight);
                scene.wake(slot);
            }
            self.near.sight.clear();
        }
        self.parked = parked;
    }
}

/// A box around all that a vehicle's wheels reach while it makes some `travel`.
fn around_wheels(scene: &Scene, slot: u32, travel: Vec3) -> Aabb {
    let reach = |it: &Wheel| {
        it.pose.position.length() + it.travel + it.width + (2.0 + HEADROOM) * it.radius
    };
    let around =
        Aabb::default().padded(scene.state.bodies[slot].wheels.iter().map(reach).fold(0.0, max));
    around.swept(travel).in_world(scene.state.motions[slot].pose.position)
}

fn find_road(scene: &Scene, near: &mut Surroundings, slot: u32, index: usize) -> Option<Road> {
    let (wheel, last) =
        (&scene.state.bodies[slot].wheels[index], &scene.state.vehicles[slot][index].road);
    let hub = scene.state.motions[slot].pose * wheel.pose;
    let up = hub.rotation * Vec3::Y;
    let is_here = |&(planned, _): &(ExactPoint, Vec3)| {
        let miss = planned - hub.position;
        miss.reject_from(up).length() < AS_PLANNED * wheel.radius
            && miss.dot(up).abs() < wheel.travel + wheel.radius
    };
    let (start, ground, now) = match scene.road_now(last).filter(is_here) {
        Some((planned, _)) => (planned, last.what, None),
        None => cast(scene, near, (slot, index), Vec3::ZERO)
            .map(|now| (now.hub, now.what, Some(now)))?,
    };
    let velocity = scene.velocity_at(slot, hub.position)
        - scene.velocity_at(scene.body_of(ground)?, hub.position);
    let settings = scene.state.settings();
    let travel = velocity.reject_from(up).capped(settings.max_speed) * settings.dt();
    let rolls = travel.length() > CRAWL * wheel.radius;
    let ahead = rolls.then(|| cast(scene, near, (slot, index), travel)).flatten().and_then(|end| {
        let normal = end.normal.reject_from(end.hub - start).normalized()?;
        (normal.dot(up) > Wheel::STEEPEST).then_some(Road { normal, ..end })
    });
    ahead.or(now).or_else(|| cast(scene, near, (slot, index), Vec3::ZERO))
}

/// What a wheel would come down on if it were moved by `shift`.
fn cast(
    scene: &Scene,
    near: &mut Surroundings,
    (slot, index): (u32, usize),
    shift: Vec3,
) -> Option<Road> {
    let (body, motion) = (&scene.state.bodies[slot], &scene.state.motions[slot]);
    let (wheel, steer) = (&body.wheels[index], scene.state.vehicles[slot][index].motion.steer);
    if !scene.bodies[slot].is_dynamic() || scene.bodies[slot].mass.mass.is_infinite() {
        return None;
    }
    let (mut hub, top) = (motion.pose * wheel.pose, wheel.travel + HEADROOM * wheel.radius);
    let (up, settings) = (hub.rotation * Vec3::Y, scene.state.settings());
    let speed = clamp(-scene.velocity_at(slot, hub.position).dot(up), 0.0, settings.max_speed);
    let fall = (speed + scene.acceleration(slot).length() * settings.dt()) * settings.dt();
    hub.position = hub.position + shift;
    let start = hub * Pose::new(Vec3::Y * top, Quat::from_axis_angle(Vec3::Y, -steer));
    let is_solid = |id: ColliderId, _: &Collider| {
        let other = id.body.index;
        // Small litter would be flung under the body, and jam there.
        let is_small = scene.bodies[other].extent < wheel.radius;
        !(scene.are_exempt([slot, other])
            || scene.state.characters.contains(other)
            || is_small && scene.is_litter_to(slot, other))
    };
    let groups = body.colliders.iter().find(|it| !it.sensor).map_or(Filter::ALL, |it| it.filter);
    let filter = QueryFilter::from(groups).ignore(scene.state.body_id(slot)).only(&is_solid);
    let tyre = Tyre { radius: wheel.radius, half_width: 0.5 * wheel.width };
    let Landing { drop, normal, obstacle } =
        tyre.lower(scene, (start, top + fall + MARGIN * wheel.radius), &filter, near)?;

    let ground = scene.broad_phase.proxy(obstacle.proxy);
    let center = scene.bodies[ground.body].center;
    Some(Road {
        hub: start.position + up * -drop,
        center,
        what: Met::new(obstacle.id),
        normal,
        surface_velocity: center.rotation * ground.surface_velocity,
        friction: wheel.grip * ground.material.dynamic_friction,
    })
}

/// Turns a wheel towards the angle that its controls ask for. By Ackermann's rule the inner one turns
/// further, so that all axles point at one centre, level with the wheels that do not steer.
fn steer(scene: &mut Scene, slot: u32, index: usize) {
    let (wheels, dt) = (&scene.state.bodies[slot].wheels, scene.state.settings().dt());
    let (wheel, motion) = (&wheels[index], &mut scene.state.vehicles.edit(slot)[index].motion);
    let mut angle = Controls::from_numbers(motion.controls).steering * wheel.max_steer;
    if angle != 0.0 {
        let all_steer = wheels.iter().all(|it| it.max_steer != 0.0);
        let straight = || wheels.iter().filter(|it| all_steer || it.max_steer == 0.0);
        let pivot = straight().map(|it| it.pose.position).sum::<Vec3>() / straight().count() as f32;
        let Vec3 { x: right, z: behind, .. } = -wheel.pose.to_local(pivot);
        let slope = libm::tanf(angle);
        if behind.abs() > wheel.radius {
            angle = libm::atan2f(slope, 1.0 + right * slope / behind);
        }
    }
    motion.steer += clamp(angle - motion.steer, -wheel.steer_speed * dt, wheel.steer_speed * dt);
}
