//! Generated stacks stand at any size and in any company, gain no energy, and fall asleep.
//!
//! - A stack "stands" while no piece has moved by half of its shortest side. Each one generated
//!   stands in real physics, so **size is relative** if it does with 1 m pieces and with its own.
//!   The "size" of a piece is its width.
//! - **Neighbours change little** if, on its own ground and among its neighbours, no piece ends up
//!   further from its start than twice the furthest when alone on a slab, plus 0.1% of the stack's
//!   height. For a column of 30 that sags 8 mm, that is 46 mm.
//! - **Heaps come to rest** if all is asleep within 10 s. The other laws run without sleep, which
//!   would freeze a slow fall.

mod build;
mod plan;

use crate::energy::EnergyLaw;
use crate::kit::*;
use crate::rig::Rig;
use crate::seeds::{check_seeds, rare_seeds};
use crate::trial::Trial;
use build::Stack;
use plan::{Form, Ground, Neighbours, Plan};

const TICKS: u32 = 360;
const TICKS_TO_SLEEP: u32 = 600;

/// Checks that a stack stands and gains no energy. If it stood, gives how far it moved.
fn stand(plan: &Plan, law: &'static str, trial: &mut Trial) -> Option<f32> {
    let mut stack = Stack::new(plan, false);
    let energy = EnergyLaw::new(&stack.world);
    let allowed = 0.5 * least(plan.piece().to_array());
    for tick in 1..=TICKS {
        stack.world.pass(1);
        energy.check(&stack.world, tick, trial);
        let moved = stack.moved();
        trial.note(law, tick, moved, allowed);
        if moved > 2.0 * allowed {
            break;
        }
    }
    Some(stack.moved()).filter(|&moved| moved <= allowed)
}

/// One that takes too long gets as long again, to show by how much.
fn fall_asleep(plan: &Plan, trial: &mut Trial) {
    let mut world = Stack::new(plan, true).world;
    let mut tick = 0;
    while tick < 2 * TICKS_TO_SLEEP && !world.is_all_asleep() {
        world.pass(1);
        tick += 1;
    }
    trial.note("Heaps come to rest", tick, tick as f32, TICKS_TO_SLEEP as f32);
}

pub fn scene(random: &mut Random) -> World {
    Stack::new(&Plan::new(random), true).world
}

fn run(random: &mut Random) -> Trial {
    let plan = Plan::new(random);
    let mut trial = Trial::new(plan);
    let alone = Plan { ground: Ground::Slab, neighbours: Neighbours::None, ..plan };
    stand(&Plan { size: 1.0, ..alone }, "Stacks of 1 m pieces stand", &mut trial);
    let Some(moved_alone) = stand(&alone, "Size is relative", &mut trial) else { return trial };
    if plan != alone {
        let Some(moved) = stand(&plan, "Neighbours change little (stands)", &mut trial) else {
            return trial;
        };
        let allowed = 2.0 * moved_alone + 0.001 * plan.height();
        trial.note("Neighbours change little (as firm)", TICKS, moved, allowed);
    }
    fall_asleep(&plan, &mut trial);
    trial
}

#[test]
fn stacks_keep_the_laws() {
    check_seeds("stack", run);
}

#[test]
fn a_tower_of_ten_cubes_stands_at_any_size() {
    for size in [1.0, 10.0, 0.1, 0.01] {
        let plan = Plan {
            form: Form::Tower,
            courses: 10,
            size,
            proportions: [1.0, 1.0],
            is_round: false,
            misplacement: 0.02,
            load: None,
            friction: FRICTION,
            ground: Ground::Slab,
            neighbours: Neighbours::None,
            seed: 0,
        };
        let mut trial = Trial::new(plan);
        stand(&plan, "Size is relative", &mut trial);
        fall_asleep(&plan, &mut trial);
        trial.assert_lawful();
    }
}

rare_seeds! {
    calming_does_not_set_a_loaded_tower_swaying: 915,
    a_tower_keeps_every_corner_of_its_contacts: 415,
    a_small_loaded_tower_gets_the_finest_substeps: 1547,
    tiles_count_as_one_support: 401,
    a_wall_of_huge_blocks_stops_swaying: 3058,
    calming_does_not_set_a_tower_swaying: 1029,
}
