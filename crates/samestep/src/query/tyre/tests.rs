use super::{ON_SIDE, Tyre};
use crate::geometry::tests::Random;
use crate::math::{ExactPose, Pose, Quat, Vec3, max};
use crate::query::{QueryFilter, Surroundings};
use crate::{BodyDef, Settings, Shape, Wheel, World};

/// Ground of 12² cells around the origin. Some is flat, and some in terraces, so that edges lie along the axes.
fn ground(random: &mut Random, cell: f32) -> Shape {
    let (kind, height) = (random.range(0.0, 4.0) as u32, cell * random.range(0.0, 0.6));
    let vertex = |index: u32| {
        let y = [0.0, random.range(0.0, 1.0).round(), random.range(0.0, 1.0)][kind.min(2) as usize];
        Vec3::new(
            cell * ((index % 13) as f32 - 6.0),
            y * height,
            cell * ((index / 13) as f32 - 6.0),
        )
    };
    let vertices: Vec<_> = (0..13 * 13).map(vertex).collect();
    let corners = (0..12 * 13).filter(|index| index % 13 < 12);
    let triangles: Vec<_> =
        corners.flat_map(|at| [[at, at + 13, at + 1], [at + 1, at + 14, at + 13]]).collect();
    Shape::mesh(&vertices, &triangles).unwrap()
}

#[test]
fn a_tyre_lands_on_a_mesh_where_a_cast_of_its_cylinder_does() {
    let (mut random, mut near, mut landings) = (Random(5), Surroundings::default(), 0);
    for case in 0..200 {
        let radius = random.range(0.1, 1.5);
        let (cell, frame) = (radius * libm::powf(30.0, random.range(-0.5, 0.5)), random.pose(20.0));
        let mut world = World::new(Settings::default()).unwrap();
        let def = BodyDef::fixed().position(frame.position).rotation(frame.rotation);
        let ground = ground(&mut random, cell);
        world.add_body(def.collider(ground.clone())).unwrap();
        for _ in 0..20 {
            let tyre = Tyre { radius, half_width: radius * random.range(0.05, 1.0) };
            let [steer, tilt] = [3.0, 0.6].map(|most| max(random.range(-most, most), 0.0));
            let turn = Quat::from_axis_angle(random.direction(), tilt)
                * Quat::from_axis_angle(Vec3::Y, steer);
            let place = Vec3 { y: 1.5 * radius + 0.6 * cell, ..random.point() * (6.5 * cell) };
            let (pose, length) = (ExactPose::from(frame * Pose::new(place, turn)), radius + cell);

            let (shape, up) =
                (Shape::cylinder(radius, 2.0 * tyre.half_width).unwrap(), pose.rotation * Vec3::Y);
            let on_side = ExactPose::new(pose.position, pose.rotation * ON_SIDE);
            let hit = world.cast_shape(&shape, on_side, -up, length, QueryFilter::SOLID).unwrap();
            let landing = tyre.lower(&world.scene, (pose, length), &QueryFilter::SOLID, &mut near);
            let Some(hit) = hit else {
                assert!(landing.is_none_or(|it| it.drop > length - 1e-3), "case {case}");
                continue;
            };
            if hit.normal.dot(up) > Wheel::STEEPEST + 0.05 && hit.distance < length - 1e-3 {
                let landing = landing.unwrap_or_else(|| panic!("case {case} misses {hit:?}"));
                assert!(
                    (landing.drop - hit.distance).abs() < 5e-4,
                    "case {case}: {} {hit:?}",
                    landing.drop
                );
                // The normal is that of a plane which both the tyre and a triangle near it just reach.
                let local = Pose::new(place + turn * Vec3::Y * -landing.drop, turn * ON_SIDE);
                let normal = frame.rotation.inverse() * landing.normal;
                let reach = shape.convex().unwrap().extent(local.rotation.inverse() * -normal);
                let (there, mut is_parted) = (shape.bounds(local).padded(1e-3), false);
                ground.as_mesh().unwrap().for_each_triangle(&there, |_, corners| {
                    let [a, b, c] = corners.map(|it| normal.dot(it - local.position));
                    is_parted |= (max(max(a, b), c) + reach).abs() < 2e-4;
                });
                assert!(is_parted, "case {case}: {:?} {hit:?}", landing.normal);
                landings += 1;
            }
        }
    }
    assert!(landings > 2000, "{landings}");
}
