//! Rollbacks to odd moments, and into ticks that were partly reused themselves.

use super::*;

fn cue(world: &mut World) -> BodyId {
    bead(world, [0.0; 3], [0.0, 0.0, 0.1])
}

fn strike(world: &mut World, cue: BodyId) {
    throw(world, cue, [2.0, 0.0, 0.0]);
}

#[test]
fn an_edit_from_before_the_first_rollback_is_taken_back() {
    let mut twins = Twins::new(cue);
    let before = twins.checkpoint();
    twins.edit(strike);
    for checkpoint in [twins.checkpoint(), before] {
        twins.restore(checkpoint);
        twins.run(TICKS);
    }
}

#[test]
fn an_edit_outlasts_a_rollback_within_its_tick() {
    let mut twins = Twins::new(cue);
    let before = twins.checkpoint();
    twins.restore(before);
    twins.edit(strike);
    for checkpoint in [twins.checkpoint(), before] {
        twins.restore(checkpoint);
        twins.run(TICKS);
    }
}

/// With so few checkpoints, the ticks around the second get no records.
#[test]
fn a_correction_is_made_in_a_tick_without_a_record() {
    let mut twins = Twins::new(cue);
    let start = twins.checkpoint();
    twins.restore(start);
    twins.run(25);
    let later = twins.checkpoint();
    twins.run(2);
    twins.worlds[0].forget_before(later[0]).unwrap();
    twins.run(TICKS);
    twins.restore(later);
    twins.edit(strike);
    twins.run(TICKS);
}

#[test]
fn a_wall_that_the_second_run_hit_is_gone_in_the_third_and_back_in_the_fourth() {
    let build = |world: &mut World| [cue(world), stone(world, [0.4, 0.0, 0.0])];
    assert_runs(build, &[0, 1, 2, 1], |world, [cue, wall], run, tick| {
        if tick == 0 && run >= 1 {
            strike(world, cue);
        }
        if tick == 0 && run == 2 {
            put(world, wall, AWAY);
        }
    });
}

#[test]
fn a_body_that_the_second_run_lost_is_lost_in_the_third() {
    assert_runs(cue, &[false, true, true], |world, cue, is_corrected, tick| {
        if is_corrected && tick == 0 {
            put(world, cue, [world.settings().bounds - 0.05, 0.0, 0.0]);
            strike(world, cue);
        }
    });
}

#[test]
fn records_do_not_grow_with_the_rollbacks() {
    let mut twins = Twins::new(|world| [cue(world), stone(world, [0.3, 0.0, 0.0])]);
    let start = twins.checkpoint();
    let bytes = [1.0, 2.0, 1.0, 2.0, 1.0].map(|speed| {
        twins.restore(start);
        twins.edit(|world, [cue, _]| throw(world, cue, [speed, 0.0, 0.0]));
        twins.run(TICKS);
        twins.worlds[0].history_bytes()
    });
    assert_eq!(bytes[2], bytes[4]);
}
