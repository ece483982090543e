//! The sync test passes sound rules, and finds each kind of fault.

use bevy::ecs::system::ScheduleSystem;
use serde::{Deserialize, Serialize};

use super::game::*;
use super::*;

fn outcome(app: App, ticks: u32) -> Result<Status, String> {
    let mut app = with_bots(app);
    open(&mut app, OpenMatch::sync_test(2, 3));
    app.ticks(ticks);
    assert_eq!(app.take::<PhysicsError>(), []);
    status(&app)
}

#[track_caller]
fn expect_fault<M>(mut app: App, rules: impl IntoScheduleConfigs<ScheduleSystem, M>, words: &str) {
    app.add_systems(MatchTick, rules);
    let cause = outcome(app, 40).unwrap_err();
    assert!(
        cause.contains("differs when it is simulated again") && cause.contains(words),
        "{cause}"
    );
}

#[test]
fn sound_rules_pass() {
    assert_eq!(outcome(game(), 120), Ok(Status::Playing));
}

#[test]
fn it_finds_state_in_a_local() {
    let rules = |mut count: Local<u32>, mut score: ResMut<Score>| {
        *count += 1;
        score.visits = *count;
    };
    expect_fault(game(), rules, "game.resources.Score.visits");
}

#[test]
fn it_finds_a_component_that_is_not_registered() {
    #[derive(Component)]
    struct Heavy;
    let rules = |mut commands: Commands,
                 inputs: Res<Inputs<Pad>>,
                 mut heavy: Query<&mut Life, With<Heavy>>| {
        if inputs.tick() == 3 {
            commands.spawn((Name::new("anvil"), Life(100), Heavy));
        }
        heavy.iter_mut().for_each(|mut life| life.0 += 1);
    };
    expect_fault(game(), rules, "anvil");
}

#[test]
fn it_finds_a_dependence_on_query_order() {
    let rules = |mut crates: Query<Forces, Without<Player>>| {
        crates.iter_mut().take(1).for_each(|mut first| first.apply_impulse(Vec3::Y));
    };
    expect_fault(game(), rules, "body \"crate\"");
}

#[test]
fn it_finds_an_entity_that_is_not_mapped() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Target(Entity);
    let mut app = game();
    app.register_state_component::<Target>();
    let rules = |mut commands: Commands, players: Query<Entity, With<Player>>| {
        players.iter().for_each(|player| _ = commands.entity(player).insert(Target(player)));
    };
    expect_fault(app, rules, ".Target");
}
