//! Scenes that must not be given more substeps than they need. What they do need, the laws check.

use crate::state::FACTORS;
use crate::{BodyDef, Collider, JointDef, Settings, Shape, Vec3, World};

fn ground() -> World {
    let mut world = World::new(Settings::default()).unwrap();
    let slab = Shape::cuboid([100.0, 1.0, 100.0]).unwrap();
    world.add_body(BodyDef::fixed().position(-Vec3::Y).collider(slab)).unwrap();
    world
}

/// The mean, over some ticks, of the highest factor on the substeps.
fn mean_factor(world: &mut World, ticks: u16) -> f32 {
    let mut step = || {
        world.step();
        let levels = world.scene.state.motions.iter().map(|(_, motion)| motion.refinement());
        FACTORS[usize::from(levels.max().unwrap())]
    };
    (0..ticks).map(|_| step()).sum::<f32>() / f32::from(ticks)
}

fn grid(side: u8, pitch: f32) -> impl Iterator<Item = Vec3> {
    let along = move |place: u8| (f32::from(place) - 0.5 * f32::from(side - 1)) * pitch;
    (0..side).flat_map(move |x| (0..side).map(move |z| Vec3::new(along(x), 0.0, along(z))))
}

/// A deck of tiles that slides along.
fn deck(side: u8) -> BodyDef {
    let tile = Collider::new(Shape::cuboid([0.25, 0.1, 0.25]).unwrap());
    let def = BodyDef::dynamic().position(Vec3::Y * 0.1).linear_velocity(Vec3::X * 6.0);
    grid(side, 0.5).fold(def, |def, place| def.collider(tile.clone().pose(place)))
}

#[test]
fn a_deck_of_any_number_of_tiles_needs_no_more_than_a_slab() {
    for side in [2, 6, 16] {
        let mut world = ground();
        world.add_body(deck(side)).unwrap();
        assert_eq!(mean_factor(&mut world, 50), 1.0, "with {side} by {side} tiles");
    }
}

#[test]
fn crates_that_brush_its_seams_are_not_taken_to_hang_from_it() {
    let (mut world, cube) = (ground(), Shape::cuboid([0.25; 3]).unwrap());
    world.add_body(deck(12)).unwrap();
    for place in grid(8, 0.6) {
        let def = BodyDef::dynamic().position(place + Vec3::Y * 0.45).collider(cube.clone());
        world.add_body(def.linear_velocity(Vec3::X * 6.0)).unwrap();
    }
    let factor = mean_factor(&mut world, 50);
    assert!(factor <= 2.0, "the factor is {factor}");
}

#[test]
fn a_row_of_dominoes_is_not_calmed_while_it_falls() {
    let (mut world, shape) = (ground(), Shape::cuboid([0.03, 0.25, 0.12]).unwrap());
    for place in 0..100_u8 {
        let def = BodyDef::dynamic().position([0.25 * f32::from(place), 0.25, 0.0]);
        let push = f32::from(u8::from(place == 0));
        let def = def.linear_velocity(Vec3::X * push).angular_velocity(Vec3::Z * -4.0 * push);
        world.add_body(def.collider(shape.clone())).unwrap();
    }
    let factor = mean_factor(&mut world, 300);
    assert!(factor <= 1.5, "the factor is {factor}");
    let fallen = world.bodies().filter(|it| (0.0..0.2).contains(&it.position().y)).count();
    assert!((20..100).contains(&fallen), "{fallen} have fallen");
}

#[test]
fn a_cloth_lets_its_substeps_go_again_after_it_has_cracked_like_a_whip() {
    for (side, pitch) in [(16, 1.0), (20, 0.25)] {
        let (mut world, mut ids) = (World::new(Settings::default()).unwrap(), Vec::new());
        let knot = Collider::new(Shape::sphere(0.4 * pitch).unwrap());
        for (index, place) in grid(side, pitch).enumerate() {
            let side = usize::from(side);
            let def = if index < side { BodyDef::fixed() } else { BodyDef::dynamic() };
            ids.push(world.add_body(def.position(place).collider(knot.clone())).unwrap());
            for (back, way) in [(side, Vec3::X * (0.5 * pitch)), (1, Vec3::Z * (0.5 * pitch))] {
                if index >= side && (back == side || index % side > 0) {
                    world
                        .add_joint(JointDef::ball(ids[index - back], way, ids[index], -way))
                        .unwrap();
                }
            }
        }
        // It is let go from level, and takes about this long to swing down.
        let ticks = (28.0 * (f32::from(side) * pitch).sqrt()) as u16;
        let crack = mean_factor(&mut world, ticks + ticks / 3);
        let after = mean_factor(&mut world, ticks / 2);
        assert!(crack > 4.0 && after < 2.0, "the factors are {crack} and {after} with {side}²");
    }
}
