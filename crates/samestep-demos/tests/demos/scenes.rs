use std::collections::BTreeSet;

use samestep::{BodyKind, Checksum, Settings, World};
use samestep_demos::{Arena, Chains, Pile, Pyramids, Scene};

fn checksums(scene: Scene, world: &mut World, ticks: usize) -> Vec<Checksum> {
    let step = |_| {
        scene.step(world);
        world.checksum()
    };
    (0..ticks).map(step).collect()
}

fn small_arena() -> Scene {
    let mut arena = Arena::default();
    arena.stacks = 20;
    Scene::Arena(arena)
}

fn assert_one_result(scene: Scene, ticks: usize) {
    let run = |lanes, threads| {
        let mut world = scene.build(Settings::default()).unwrap();
        world.set_lanes(lanes).unwrap();
        world.set_threads(threads).unwrap();
        checksums(scene, &mut world, ticks)
    };
    let expected = run(1, 1);
    for (lanes, threads) in [(4, 1), (8, 1), (1, 2), (8, 2), (4, 5)] {
        let difference = run(lanes, threads).iter().zip(&expected).position(|(a, b)| a != b);
        assert_eq!(difference, None, "{scene:?} on {lanes} lanes and {threads} threads");
    }
}

#[test]
fn scenes_have_their_stated_sizes_and_a_name_for_every_body() {
    for (name, expected) in Scene::NAMES.iter().zip([11, 1100, 1275, 5000, 2200, 1000]) {
        let world = name.parse::<Scene>().unwrap().build(Settings::default()).unwrap();
        let dynamic = world.bodies().filter(|body| body.kind() == BodyKind::Dynamic).count();
        assert_eq!(dynamic, expected, "{name}");
        let names: BTreeSet<_> = world.bodies().map(|body| body.name().to_owned()).collect();
        assert!(names.len() == world.bodies().count() && !names.contains(""), "{name}");
    }
}

#[test]
fn a_pile_has_one_result_on_any_lanes_and_threads() {
    let mut pile = Pile::default();
    (pile.bodies, pile.side) = (500, 8);
    assert_one_result(Scene::Pile(pile), 120);
}

#[test]
fn the_arena_has_one_result_on_any_lanes_and_threads() {
    assert_one_result(small_arena(), 150);
}

#[test]
fn chains_have_one_result_on_any_lanes_and_threads() {
    let mut chains = Chains::default();
    chains.chains = 11;
    assert_one_result(Scene::Chains(chains), 150);
}

#[test]
fn pyramids_have_one_result_on_any_lanes_and_threads() {
    assert_one_result(Scene::Pyramids(Pyramids::default()), 30);
}

#[test]
fn the_arena_kicks_each_body_once_in_forty_ticks() {
    let kicks = |tick| Arena::kicks(tick).map(move |kick| (kick.body, tick));
    let mut kicked: Vec<_> = (1000..1040).flat_map(kicks).collect();
    kicked.sort();
    assert!(kicked.iter().map(|&(body, _)| body).eq(0..200));
    assert!(kicked.iter().all(|&(body, tick)| (u64::from(body) + tick).is_multiple_of(40)));

    let scene = small_arena();
    let mut world = scene.build(Settings::default()).unwrap();
    scene.script(&mut world);
    let rising = world.bodies().filter(|body| body.linear_velocity().y == 1.5);
    let names: Vec<_> = rising.map(|body| body.name().to_owned()).collect();
    assert_eq!(names, ["body0", "body40", "body80", "body120", "body160"]);
}

#[test]
fn the_arena_repeats_itself_after_a_rollback() {
    let scene = small_arena();
    let mut world = scene.build(Settings::default()).unwrap();
    checksums(scene, &mut world, 50);
    let checkpoint = world.checkpoint();
    let first = checksums(scene, &mut world, 50);
    world.restore(checkpoint).unwrap();
    assert_eq!(checksums(scene, &mut world, 50), first);
}
