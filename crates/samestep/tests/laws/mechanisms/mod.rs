//! Generated mechanisms keep their joints together, and gain no energy.

mod build;
mod joints;
mod layout;
mod plan;

use crate::energy::EnergyLaw;
use crate::holding::JointLaw;
use crate::kit::*;
use crate::rig::Rig;
use crate::seeds::{check_seeds, rare_seeds};
use crate::trial::Trial;
use plan::Plan;

const TICKS: u32 = 600;

pub fn scene(random: &mut Random) -> World {
    build::build(&Plan::new(random), random)
}

fn run(random: &mut Random) -> Trial {
    let plan = Plan::new(random);
    let mut world = build::build(&plan, random);
    let mut trial = Trial::new(&plan);
    let energy = (!plan.has_motors()).then(|| EnergyLaw::new(&world));
    let mut joints = JointLaw::new(&world, plan.link);
    for tick in 1..=TICKS {
        world.pass(1);
        joints.check(&world, tick, &mut trial);
        if let Some(energy) = &energy {
            energy.check(&world, tick, &mut trial);
        }
        if trial.is_hopeless() || world.is_all_asleep() {
            break;
        }
    }
    trial
}

#[test]
fn mechanisms_keep_the_laws() {
    check_seeds("mechanism", run);
}

rare_seeds! {
    a_taut_chain_closes_within_its_trust_region: 351,
    a_net_that_folds_flat_keeps_none_of_its_closing_speed: 823,
    a_star_of_sliders_meets_its_stops: 626,
    friction_in_a_loop_does_no_work: 939,
    a_damped_spring_stores_nothing_by_straying: 946,
    inertia_stays_fresh_in_short_substeps: 982,
    limits_join_in_late_rounds: 1403,
    a_redundant_loop_spins_without_gain: 1588,
    a_needle_does_not_keep_other_joints_open: 1602,
    a_weightless_spring_is_judged_by_kinetic_energy: 4846,
}
