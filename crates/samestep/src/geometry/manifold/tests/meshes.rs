//! Convex shapes on meshes.

use super::super::Slop;
use super::*;
use crate::geometry::{Convex, Separation, distance};

/// A square of `cells` by `cells` around the origin, with triangles wound both ways.
fn terrain(cells: u32, size: f32, mut height: impl FnMut(f32, f32) -> f32) -> Shape {
    let at = |i: u32| (i as f32 - 0.5 * cells as f32) * size;
    let row = cells + 1;
    let vertices: Vec<_> = (0..row * row)
        .map(|i| Vec3::new(at(i % row), height(at(i % row), at(i / row)), at(i / row)))
        .collect();
    let triangles: Vec<_> = (0..cells * cells)
        .map(|i| i / cells * row + i % cells)
        .flat_map(|v| [[v, v + row, v + 1], [v + 1, v + row + 1, v + row]])
        .collect();
    Shape::mesh(&vertices, &triangles).unwrap()
}

fn skin(shape: Shape) -> Shape {
    let (vertices, triangles) = shape.triangles();
    Shape::mesh(&vertices, &triangles).unwrap()
}

/// The distance to the nearest triangle, by asking them all.
fn closest(mesh: &Shape, shape: &Shape, pose: Pose) -> Separation {
    let mesh = mesh.as_mesh().unwrap();
    (0..mesh.triangle_count())
        .map(|i| distance(&Convex::triangle(mesh.triangle(i)), &shape.convex().unwrap(), pose))
        .reduce(|a, b| if b.distance < a.distance { b } else { a })
        .unwrap()
}

#[test]
fn a_flat_mesh_pushes_like_a_plane_from_both_sides() {
    let mut random = Random(8);
    let meshes =
        [terrain(8, 1.0, |_, _| 0.0), terrain(30, 0.13, |_, _| 0.0), terrain(1, 200.0, |_, _| 0.0)];
    for index in 0..6_000 {
        let (shape, rotation) = (random.solid(index, 0.5), random.rotation());
        let up = if index % 2 == 0 { Vec3::Y } else { -Vec3::Y };
        let gap =
            if index % 5 < 2 { random.range(0.0, 0.015) } else { -random.log_range(1e-5, 0.02) };
        let gap = crate::math::max(gap, -0.5 * shape.inner_radius());
        let height = gap + shape.convex().unwrap().extent(rotation.inverse() * -up);
        let spot = Vec3 { y: 0.0, ..random.vector() * 0.8 };
        let spot = if index % 11 == 0 { Vec3::ZERO } else { spot };
        let pose = Pose::new(spot + up * height, rotation);
        let found = manifolds(&meshes[index % 3], Pose::IDENTITY, &shape, pose, 0.02);
        let case = format!("{index} {shape:?} {pose:?} {gap} {found:?}");
        assert_eq!(found.len(), 1, "{case}");
        assert!((found[0].normal - up).length() < 1.1e-3, "{case}");
        assert!((least(&found[0]) - gap).abs() < 3e-4, "{case}");
    }
}

#[test]
fn a_sliding_box_keeps_its_four_corners_and_their_ids() {
    let mesh = terrain(10, 1.0, |_, _| 0.0);
    let at =
        |step: u32| Pose::new([step as f32 * 0.01, 0.499, step as f32 * 0.005], Quat::IDENTITY);
    let first = single(&mesh, &cube(), at(0), 0.1);
    for step in 0..200 {
        let manifold = single(&mesh, &cube(), at(step), 0.1);
        assert!(manifold.on_face && manifold.count == 4 && manifold.normal == Vec3::Y);
        assert_eq!(ids(&manifold), ids(&first), "{step}");
    }
}

#[test]
fn any_mesh_within_the_margin_gives_its_true_gap() {
    let mut random = Random(9);
    let meshes = [
        terrain(6, 1.0, |x, z| 0.5 * libm::sinf(0.3 * x) * libm::cosf(0.3 * z)),
        terrain(6, 0.7, |_, _| random.range(-0.5, 0.5)),
        terrain(6, 0.5, |x, _| (x * 1.01).floor() * 0.4),
        terrain(1, 2.0, |_, _| 0.0),
        skin(cube()),
        skin(Shape::cone(0.3, 2.0).unwrap()),
        terrain(12, 0.5, |x, z| -0.02 * (x * x + z * z)),
        terrain(12, 0.5, |_, _| random.range(-0.004, 0.004)),
    ];
    for index in 0..8_400 {
        let mesh = &meshes[index % 8];
        let size = random.log_range(0.03, 1.5);
        let shape = random.solid(if index % 3 == 0 { 2 } else { index }, size);
        let side = if index % 5 == 0 { -4.0 } else { 4.0 };
        let mut pose = Pose::new(random.vector() * 1.5 + Vec3::Y * side, random.rotation());
        for _ in 0..2 {
            pose.position -= Vec3::Y * (0.2 * side * closest(mesh, &shape, pose).distance);
        }
        let far = closest(mesh, &shape, pose);
        let wanted = if random.range(0.0, 1.0) < 0.6 { 5e-4 } else { random.log_range(1e-3, 2.0) };
        pose.position -= far.normal * (far.distance - min(wanted, far.distance));
        let Separation { distance: gap, normal, .. } = closest(mesh, &shape, pose);
        let spare = if random.range(0.0, 1.0) < 0.5 { 1e-5 } else { random.log_range(1e-3, 1.0) };
        let found = manifolds(mesh, Pose::IDENTITY, &shape, pose, gap + spare);
        let case = format!("{index} {shape:?} {pose:?} {gap} {normal} {spare} {found:?}");
        let nearest = found.iter().map(least).fold(f32::MAX, min);
        let slop = Slop::new(shape.inner_radius()).0;
        assert!((nearest - gap).abs() <= slop + 1e-5 + 0.05 * gap, "{case}");
        // A face's normal is preferred while it shows the gap to within the slop.
        let cosine = 0.99 - slop / gap;
        assert!(found.iter().any(|manifold| manifold.normal.dot(normal) > cosine), "{case}");
    }
}

#[test]
fn a_box_over_the_rim_of_a_table_is_only_pushed_up() {
    let table = skin(Shape::cuboid([2.0, 0.5, 2.0]).unwrap());
    let mut random = Random(10);
    for index in 0..3_000 {
        let position = [1.5 + random.log_range(1e-4, 0.4), 0.999, random.range(1.0, 1.9)];
        let tilt = Quat::from_rotation_vector(random.vector() * 5e-4);
        let pose = Pose::new(position, tilt * degrees(Vec3::Y, (index % 3 * 20) as f32));
        let manifold = single(&table, &cube(), pose, 0.02);
        assert!(manifold.normal.y > 0.9999 && manifold.count == 4, "{pose:?} {manifold:?}");
        assert!(least(&manifold) > -0.002, "{pose:?} {manifold:?}");
    }
}

#[test]
fn a_corner_of_a_room_gives_three_manifolds() {
    let room = skin(Shape::cuboid([2.0; 3]).unwrap());
    for (shape, count) in [(cube(), 4), (Shape::sphere(0.5).unwrap(), 1)] {
        let found = manifolds(&room, Pose::IDENTITY, &shape, [-1.501; 3].into(), 0.02);
        assert_eq!(found.len(), 3, "{found:?}");
        for axis in Vec3::AXES {
            let wall = found.iter().find(|manifold| manifold.normal.dot(axis) > 0.9999).unwrap();
            assert!(wall.count == count && (least(wall) + 0.001).abs() < 1e-5, "{wall:?}");
        }
    }
}

#[test]
fn a_capsule_lies_across_and_along_a_narrow_beam() {
    let beam = skin(Shape::cuboid([0.2, 0.5, 0.1]).unwrap());
    let capsule = Shape::capsule(0.1, 3.0).unwrap();
    for (axis, half) in [(Vec3::Z, 0.2), (Vec3::X, 0.1)] {
        let manifold =
            single(&beam, &capsule, Pose::new([0.0, 0.6, 0.0], degrees(axis, 90.0)), 0.02);
        let span = (manifold.points[0].position - manifold.points[1].position).length();
        assert!(manifold.normal.y > 0.9999 && span > 1.99 * half, "{manifold:?}");
    }
}

#[test]
fn a_ball_in_a_tight_bowl_gets_eight_manifolds_from_all_sides() {
    let (bowl, ball) = (skin(Shape::sphere(1.0).unwrap()), Shape::sphere(0.9).unwrap());
    let found = manifolds(&bowl, Pose::IDENTITY, &ball, Pose::IDENTITY, 0.2);
    assert_eq!(found.len(), 8);
    for axis in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        assert!(found.iter().any(|manifold| manifold.normal.dot(axis) > 0.3), "{found:?}");
    }
}

#[test]
fn meshes_and_planes_pass_through_each_other() {
    let shapes = [skin(cube()), Shape::plane()];
    for (a, b) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        assert!(manifolds(&shapes[a], Pose::IDENTITY, &shapes[b], Pose::IDENTITY, 1.0).is_empty());
    }
}
