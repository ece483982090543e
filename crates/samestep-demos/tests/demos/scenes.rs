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
    for (name, expected) in Scene::NAMES.iter().zip([11, 1100, 1275, 5000, 2200, 1000, 500, 100]) {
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

#[test]
fn characters_and_cars_move_from_the_first_tick_and_stay_upright_on_the_ground() {
    for (name, least_speed) in [("characters", 2.0), ("cars", 7.0)] {
        let scene: Scene = name.parse().unwrap();
        let mut world = scene.build(Settings::default()).unwrap();
        let speeds = |world: &mut samestep::World| {
            let places = |world: &samestep::World| {
                let movers = world.bodies().filter(|it| it.name() != "terrain");
                movers.map(|it| it.position()).collect::<Vec<_>>()
            };
            let before = places(world);
            scene.step(world);
            places(world)
                .into_iter()
                .zip(before)
                .map(|(a, b)| 60.0 * a.distance(b))
                .collect::<Vec<_>>()
        };
        assert!(speeds(&mut world).iter().all(|&speed| speed > 1.0), "{name}");
        (0..600).for_each(|_| scene.step(&mut world));
        let last = speeds(&mut world);
        let mean = last.iter().sum::<f32>() / last.len() as f32;
        assert!(mean > least_speed, "{name}: {mean} m/s");
        for body in world.bodies() {
            assert!(
                body.position().y.abs() < 0.7 && (body.rotation() * samestep::Vec3::Y).y > 0.9,
                "{body:?}"
            );
        }
    }
}
