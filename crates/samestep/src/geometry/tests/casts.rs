use parry3d_f64::query::{Ray, ShapeCastOptions, cast_shapes};

use super::meshes::terrain;
use super::{Random, assert_near, oracle, outside};
use crate::geometry::{Probe, Shape, distance};
use crate::math::{Pose, Vec3, max};

#[test]
fn a_ray_stops_where_a_tiny_cast_ball_does() {
    let (mut random, mut hits) = (Random(0), 0);
    let ball = Shape::sphere(1e-5).unwrap();
    for _ in 0..10_000 {
        let (shape, direction) = (random.solid(1.0), random.rotation() * Vec3::Y);
        let origin = random.point() * shape.reach(Vec3::ZERO) * 0.6 - direction * 2.0;
        let cast = Probe::new(&ball).unwrap().cast(&shape, origin.into(), direction, 9.0);
        let (hit, case) = (shape.cast_ray(origin, direction, 9.0), (&shape, origin, direction));
        let Some(hit) = hit else {
            assert!(cast.is_none_or(|cast| outside(&shape, cast.point + direction * 1e-3) >= 0.0));
            continue;
        };
        hits += 1;
        let early = (hit.distance - cast.unwrap().distance) * -hit.normal.dot(direction);
        assert_near(early, 1e-5, 3e-5, case);
        let extent = shape.convex().unwrap().extent(hit.normal);
        assert_near(hit.point.dot(hit.normal), extent, 1e-5, case);
    }
    assert!(hits > 3_000, "{hits}");
}

#[test]
fn rays_agree_with_parry() {
    let (mut random, mut hits) = (Random(1 << 32), 0);
    for _ in 0..4_000 {
        let (shape, origin) = (random.solid(2.0), random.point());
        let direction = (random.point() * 0.2 - origin).normalized().unwrap();
        let Some(theirs) = oracle::shape(&shape) else { continue };
        let ray = Ray::new(oracle::vector(origin), oracle::vector(direction));
        let (ours, theirs) =
            (shape.cast_ray(origin, direction, 9.0), theirs.cast_local_ray(&ray, 9.0, true));
        let case = (&shape, origin, direction);
        assert_eq!(ours.is_some(), theirs.is_some(), "{case:?}");
        if let (Some(ours), Some(theirs)) = (ours, theirs) {
            let error = (ours.distance - theirs as f32) * ours.normal.dot(direction);
            assert_near(error, 0.0, 1e-4, case);
            hits += 1;
        }
    }
    assert!(hits > 1_000, "{hits}");
}

#[test]
fn a_ray_keeps_its_precision_from_afar_and_down_an_axis() {
    let pea = Shape::sphere(0.005).unwrap();
    let hit = pea.cast_ray(Vec3::new(0.003, 9_000.0, 0.0), -Vec3::Y, f32::INFINITY).unwrap();
    assert_near((hit.normal - Vec3::new(0.6, 0.8, 0.0)).length(), 0.0, 1e-6, hit);
    for shape in [Shape::cone(1.0, 2.0), Shape::cylinder(1.0, 2.0), Shape::capsule(0.5, 1.0)] {
        for up in [Vec3::Y, -Vec3::Y] {
            let hit = shape.as_ref().unwrap().cast_ray(up * 3.0, -up, 2.0).unwrap();
            assert_eq!((hit.distance, hit.normal), (2.0, up), "{shape:?}");
        }
    }
}

#[test]
fn shape_casts_agree_with_parry() {
    let (mut random, mut hits, mut grazes) = (Random(2 << 32), 0, 0);
    for _ in 0..4_000 {
        let (a, b, pose) = (random.solid(2.0), random.solid(1.0), random.pose(2.0));
        let direction = (random.point() * 0.4 - pose.position).normalized().unwrap();
        let (Some(theirs_a), Some(theirs_b)) = (oracle::shape(&a), oracle::shape(&b)) else {
            continue;
        };
        let [origin, start] = [Pose::IDENTITY, pose].map(oracle::pose);
        let [still, velocity] = [Vec3::ZERO, direction].map(oracle::vector);
        let options = ShapeCastOptions::with_max_time_of_impact(9.0);
        let theirs = cast_shapes(&origin, still, &*theirs_a, &start, velocity, &*theirs_b, options);
        let ours = Probe::new(&b).unwrap().cast(&a, pose, direction, 9.0);
        let (theirs, case) = (theirs.unwrap(), (&a, &b, pose, direction));
        if let (None, Some(theirs)) = (ours, theirs) {
            // We pass over a graze, which parry counts.
            let at = |mm: u32| {
                pose.position + direction * (theirs.time_of_impact as f32 + 1e-3 * mm as f32)
            };
            let probe = Probe::new(&b).unwrap();
            assert!(
                !(0..2_000).any(|mm| probe.overlaps(&a, Pose { position: at(mm), ..pose })),
                "{case:?}"
            );
            grazes += 1;
        } else {
            assert_eq!(ours.is_some(), theirs.is_some(), "{case:?}");
        }
        if let (Some(ours), Some(theirs)) = (ours, theirs) {
            let error = (ours.distance - theirs.time_of_impact as f32) * ours.normal.dot(direction);
            assert_near(error, 0.0, 1e-4, case);
            hits += 1;
        }
    }
    assert!(hits > 1_000 && grazes < 3, "{hits} hits, {grazes} grazes");
}

#[test]
fn a_cast_between_any_sizes_ends_at_the_surface_with_its_normal() {
    let mut random = Random(3 << 32);
    for _ in 0..5_000 {
        let (size_a, size_b) = (random.size(), random.size());
        let (a, b, rotation) = (random.solid(size_a), random.solid(size_b), random.rotation());
        let (direction, size) = (random.rotation() * Vec3::X, max(size_a, size_b));
        let start = a.inner_center() - rotation * b.inner_center() - direction * 3.0 * size;
        let hit = Probe::new(&b).unwrap().cast(&a, Pose::new(start, rotation), direction, 1e3);
        let (hit, tolerance) = (hit.unwrap(), 1e-5 + 1e-6 * size);
        let end = Pose::new(start + direction * hit.distance, rotation);
        let (target, probe, case) = (a.convex().unwrap(), b.convex().unwrap(), (&a, &b, end, hit));
        assert!(distance(&target, &probe, end).distance <= tolerance, "{case:?}");
        let near = end.position.dot(hit.normal) - probe.extent(rotation.inverse() * -hit.normal);
        assert_near(near, target.extent(hit.normal), tolerance, case);
    }
}

#[test]
fn a_shape_that_stands_on_a_floor_is_stopped_only_when_cast_into_it() {
    let mut random = Random(4 << 32);
    let floors = [
        (terrain(8, |_, _| 0.0), 0.0),
        (Shape::plane(), 0.0),
        (Shape::cuboid([9.0; 3]).unwrap(), 9.0),
    ];
    for (floor, height) in floors {
        for _ in 0..100 {
            let (shape, rotation) = (random.solid(1.0), random.rotation());
            let y = height + shape.convex().unwrap().extent(rotation.inverse() * -Vec3::Y);
            let (probe, pose) = (Probe::new(&shape).unwrap(), Pose::new([3.0, y, 3.5], rotation));
            assert!(!probe.overlaps(&floor, pose), "{shape:?}");
            for away in [Vec3::X, Vec3::Y] {
                assert!(probe.cast(&floor, pose, away, 4.0).is_none(), "{shape:?} on {floor:?}");
            }
            let hit = probe.cast(&floor, pose, Vec3::new(0.6, -0.8, 0.0), 4.0).unwrap();
            assert!(hit.distance < 1e-5 && hit.normal.y > 0.99, "{hit:?}: {shape:?} on {floor:?}");
            assert!(probe.overlaps(&floor, Pose::new([3.0, y - 0.01, 3.5], rotation)));
        }
    }
}
