//! Compounds against a look at every collider.

use crate::broad_phase::Proxy;
use crate::geometry::tests::Random;
use crate::math::{Aabb, ExactPoint, Pose, Vec3};
use crate::scene::{BodySet, Interval, Scene};
use crate::{BodyDef, Collider, Settings, Shape, World};

/// Lumps and single bodies that fall, spin and are thrown among hills, around a lump that is driven.
fn tumble(random: &mut Random, origin: ExactPoint) -> World {
    let mut world = World::new(Settings { bounds: 1e6, ..Settings::default() }).unwrap();
    let heights: Vec<_> = (0..400).map(|_| random.range(-0.5, 0.5)).collect();
    let hills = Shape::height_field(&heights, [20, 20], [1.5, 1.5]).unwrap();
    let ramp = Shape::mesh(&[Vec3::ZERO, Vec3::X * 4.0, Vec3::new(0.0, 3.0, 4.0)], &[[0, 1, 2]]);
    for shape in [hills, ramp.unwrap(), random.solid(3.0)] {
        let turn = Pose::new(Vec3::ZERO, crate::Quat::from_rotation_vector(random.point() * 0.1));
        world
            .add_body(BodyDef::fixed().position(origin).collider(Collider::new(shape).pose(turn)))
            .unwrap();
    }
    for index in 0..12 {
        let def = if index == 0 { BodyDef::kinematic() } else { BodyDef::dynamic() };
        let place = Vec3::new((index % 4) as f32 - 1.5, 1.0, (index / 4) as f32 - 1.0) * 3.5;
        let def = def.position(origin + place).linear_velocity(-place * random.range(0.0, 2.0));
        let def = def.angular_velocity(random.point() * [1.0, 5.0, 60.0][index % 3]);
        let parts = (0..[30, 1][index % 2])
            .map(|_| Collider::new(random.solid(0.8)).pose(random.pose(0.8)));
        world.add_body(parts.fold(def, BodyDef::collider)).unwrap();
    }
    world
}

fn each_tick(mut check: impl FnMut(&mut Scene, &mut Random)) {
    for (seed, far) in [0.0, 100_000.0].into_iter().enumerate() {
        let mut random = Random(1000 * seed as u64);
        let mut world = tumble(&mut random, ExactPoint::new(far, 0.0, -far));
        for _ in 0..90 {
            world.step();
            check(&mut world.scene, &mut random);
        }
    }
}

fn proxies(scene: &Scene) -> Vec<(u32, &Proxy)> {
    let ids = (0..scene.bodies.slots() as u32).flat_map(|slot| &scene.bodies[slot].proxies);
    ids.map(|&id| (id, scene.broad_phase.proxy(id))).collect()
}

#[test]
fn colliders_whose_predicted_boxes_meet_are_paired_and_the_others_seldom_fitted() {
    let (mut met, mut fitted, mut parts) = (0, 0, 0);
    each_tick(|scene, _| {
        let mut set = BodySet::default();
        set.reset(Interval::tick(scene.state.settings()));
        set.extend(&scene.bodies, &scene.bodies.awake);
        scene.predict(&mut set);
        let all = proxies(scene);
        let boxes: Vec<_> =
            all.iter().map(|(_, it)| scene.bodies[it.body].predicted_box(it)).collect();
        for (&(id, own), &around) in all.iter().zip(&boxes) {
            let body = &scene.bodies[own.body];
            assert!(!own.is_fitted || own.tight == own.bounds(body.center));
            if body.compound.is_none() {
                continue;
            }
            (parts, fitted) = (parts + 1, fitted + usize::from(own.is_fitted));
            for (&(other, its), &its_box) in
                all.iter().zip(&boxes).filter(|it| own.may_meet(it.0.1))
            {
                let mut meets = scene.boxes_overlap([own.body, its.body], [around, its_box]);
                if let Some(mesh) = its.shape.as_mesh().filter(|_| meets) {
                    let pose =
                        its.pose(scene.bodies[its.body].center.measured_from(body.center.position));
                    meets = false;
                    mesh.for_each_triangle(&around.placed(pose.inverse()), |_, _| meets = true);
                }
                let pairs = &scene.broad_phase.pairs;
                let is_paired = pairs.of(id).any(|pair| pairs[pair].proxies.contains(&other));
                assert!(is_paired || !meets, "{id} and {other} at tick {}", scene.state.tick);
                assert!(own.is_fitted || !is_paired);
                met += usize::from(meets);
            }
        }
    });
    assert!(
        met > 10_000 && 4 * fitted < 3 * parts,
        "{met} met, and {fitted} of {parts} were fitted"
    );
}

#[test]
fn queries_and_casts_come_to_every_collider_in_their_way() {
    let mut found = 0;
    each_tick(|scene, random| {
        let all = proxies(scene);
        let world_box = |it: &Proxy| {
            let center = scene.bodies[it.body].center;
            it.bounds(center).in_world(center.position)
        };
        for _ in 0..10 {
            let aim = world_box(all[random.range(0.0, all.len() as f32) as usize].1).center();
            let (region, way) = (Aabb::around(aim, Vec3::splat(0.3)), random.direction());
            let (mut queried, mut cast) = (Vec::new(), Vec::new());
            scene.broad_phase.query(&region, |id| queried.push(id));
            scene.broad_phase.cast((aim - way * 8.0, Vec3::splat(0.35)), (way, 8.0), |id| {
                cast.push(id);
                8.0
            });
            for (id, _) in all.iter().filter(|it| world_box(it.1).overlaps(&region)) {
                assert!(
                    queried.contains(id) && cast.contains(id),
                    "{id} at tick {}",
                    scene.state.tick
                );
                found += 1;
            }
        }
    });
    assert!(found > 5000, "only {found}");
}
