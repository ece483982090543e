//! Generated crowds let nothing through, lose no time, gain no energy, and come to rest.
//!
//! - **Speed is relative** if a crowd keeps the other laws while it and its walls share 100 m/s.
//!   Its reading is the worst of theirs. Energy is measured by one who flies along.
//! - **Heaps come to rest** applies where there is weight and friction, and nothing rolls, swings,
//!   is driven or is carried. Falling, bouncing and sliding must leave most of the 10 s, and the
//!   bodies must all stay on their floor.
//! - **Joints hold** applies where the mass ratio of the whole scene is at most 20.

mod members;
mod plan;
mod stage;

use samestep::BodyKind;

use crate::barriers::BarrierLaw;
use crate::energy::EnergyLaw;
use crate::holding::JointLaw;
use crate::kit::*;
use crate::rig::{Rig, new_world};
use crate::seeds::{check_seeds, rare_seeds};
use crate::travel::{FlightLaw, TravelLaw};
use crate::trial::Trial;
use plan::{JOINTED_MASS_RATIO, Plan};
use stage::Stage;

const TICKS: u32 = 120;
const TICKS_TO_SLEEP: u32 = 600;
/// In seconds. A heap that takes longer to land is not asked to sleep in time.
const LONGEST_LANDING: f32 = 4.0;

/// Gives everything the common velocity, from a start that puts the origin halfway.
fn carry(world: &mut World, velocity: Vec3) {
    let ids: Vec<_> = world.bodies().map(Body::id).collect();
    for id in ids {
        let mut body = world.body_mut(id).unwrap();
        body.set_position(body.get().position() - velocity * (0.5 * TICKS as f32 * DT)).unwrap();
        body.set_linear_velocity(body.get().linear_velocity() + velocity).unwrap();
    }
}

fn must_rest(plan: &Plan, height: f32) -> bool {
    let speed = (plan.speed * plan.speed + 2.0 * GRAVITY * height).sqrt();
    let bouncing = 2.0 * speed / GRAVITY * plan.restitution / (1.0 - plan.restitution);
    let landing = speed / (plan.friction * GRAVITY) + bouncing;
    plan.is_heap() && landing < LONGEST_LANDING
}

pub fn scene(random: &mut Random) -> World {
    let plan = Plan::new(random);
    let mut world = new_world(plan.gravity, true);
    let members = members::add_members(&mut world, &plan, random);
    Stage::new(&mut world, &plan, members, random);
    world
}

fn run(random: &mut Random) -> Trial {
    let plan = Plan::new(random);
    let mut world = new_world(plan.gravity, true);
    let members = members::add_members(&mut world, &plan, random);
    let must_rest = must_rest(&plan, 3.0 * members.half);
    let stage = Stage::new(&mut world, &plan, members, random);
    if plan.is_carried() {
        carry(&mut world, plan.common_velocity);
    }
    let is_alone = world.bodies().all(|body| body.kind() == BodyKind::Dynamic);
    let flight = (is_alone && !plan.is_driven()).then(|| FlightLaw::new(&world));
    let energy = (!plan.is_driven()).then(|| EnergyLaw::seen_at(&world, plan.common_velocity));
    let must_hold = plan.links > 0 && plan.mass_ratio <= JOINTED_MASS_RATIO;
    let mut joints = must_hold.then(|| JointLaw::new(&world, plan.link()));
    let mut barriers = BarrierLaw::new(&world, &stage.barriers);
    let mut travel = TravelLaw::new(&world);

    let (mut trial, mut tick) = (Trial::new(&plan), 0);
    let is_at_rest = |world: &World| !plan.is_driven() && world.is_all_asleep();
    let ticks = if must_rest { TICKS_TO_SLEEP } else { TICKS };
    while tick < ticks && !is_at_rest(&world) && !trial.is_hopeless() {
        for _ in 0..world.settings().tick_rate / 60 {
            let number = world.tick();
            stage.step(&mut world, number);
            trial.count("Stopped bodies", world.counters().stopped_bodies);
        }
        tick += 1;
        barriers.check(&world, tick, &mut trial);
        travel.follow(&world, |world, number| stage.step(world, number));
        if let Some(flight) = &flight {
            flight.check(&world, tick, &mut trial);
        }
        if let Some(energy) = &energy {
            energy.check(&world, tick, &mut trial);
        }
        if let Some(joints) = &mut joints {
            joints.check(&world, tick, &mut trial);
        }
    }
    travel.check(tick, &mut trial);
    if must_rest && !trial.is_hopeless() && !stage.has_spilled(&world) {
        // One that takes too long gets as long again, to show by how much.
        while tick < 2 * TICKS_TO_SLEEP && !world.is_all_asleep() {
            world.pass(1);
            tick += 1;
        }
        trial.note("Heaps come to rest", tick, tick as f32, TICKS_TO_SLEEP as f32);
    }
    if plan.is_carried() {
        let worst = most(trial.worst.values().map(|reading| reading.ratio()));
        trial.note("Speed is relative", tick, worst, 1.0);
    }
    trial
}

#[test]
fn crowds_keep_the_laws() {
    check_seeds("crowd", run);
}

rare_seeds! {
    a_slow_pair_in_a_short_slice_still_has_its_impact: 659,
    a_heap_that_needs_slices_still_sleeps: 847,
    a_light_tray_under_a_heap_comes_to_rest: 1345,
    a_heavy_block_rests_on_a_light_rod: 4616,
    a_free_box_that_spins_fast_gains_nothing_from_its_cargo: 2377,
    a_held_coin_is_not_left_behind_by_a_moving_wall: 4158,
    a_pinched_roller_is_not_dragged_along: 1129,
    a_jammed_plate_gathers_no_speed: 1195,
    a_heavy_crate_does_not_spin_its_free_box_up: 6586,
    nor_do_two_light_ones: 10323,
    a_heavy_block_stops_swaying_on_a_light_plate: 971,
}
