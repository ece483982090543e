use super::{Random, assert_near};
use crate::geometry::{EdgeKind, Shape, Vicinity};
use crate::math::{Aabb, Vec3};

/// A square of unwelded cells of 1 m.
pub fn terrain(cells: u32, height: impl Fn(f32, f32) -> f32) -> Shape {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for cell in 0..cells * cells {
        let (x, z) = ((cell % cells) as f32, (cell / cells) as f32);
        let corners = [(x, z), (x, z + 1.0), (x + 1.0, z + 1.0), (x + 1.0, z)];
        vertices.extend(corners.map(|(x, z)| Vec3::new(x, height(x, z), z)));
        triangles.extend([[0, 1, 2], [0, 2, 3]].map(|triangle| triangle.map(|i| 4 * cell + i)));
    }
    Shape::mesh(&vertices, &triangles).unwrap()
}

#[test]
fn welding_joins_vertices_and_drops_degenerate_and_repeated_triangles() {
    let near_x = Vec3::new(1.000_001, -0.0, 0.0);
    let vertices = [Vec3::ZERO, Vec3::X, Vec3::Z, near_x, Vec3::X * 2.0, Vec3::Y];
    let shape = Shape::mesh(&vertices, &[[0, 1, 4], [0, 2, 1], [3, 2, 0], [1, 1, 2], [1, 3, 5]]);
    assert_eq!(shape.unwrap().triangles(), (vec![Vec3::ZERO, Vec3::Z, Vec3::X], vec![[0, 1, 2]]));
    assert_eq!(terrain(4, |_, _| 0.0).triangles().0.len(), 25);
}

#[test]
fn an_edge_is_classified_by_its_bend_whatever_the_neighbours_winding() {
    use EdgeKind::{Concave, Convex, Flat, Open};
    for (x, y, kind) in
        [(-1.0, -0.1, Convex), (-1.0, 0.0, Flat), (1.0, 0.1, Concave), (2.0, 0.0, Open)]
    {
        for neighbour in [[1, 0, 3], [0, 1, 3]] {
            let vertices = [Vec3::ZERO, Vec3::Z, Vec3::X, Vec3::new(x, y, 0.0)];
            let shape = Shape::mesh(&vertices, &[[0, 1, 2], neighbour]).unwrap();
            let mesh = shape.as_mesh().unwrap();
            assert_eq!([0, 1, 2].map(|edge| mesh.edge_kind(0, edge)), [kind, Open, Open]);
            assert_eq!(mesh.wing(0, 0), (kind != Open).then_some(vertices[3]));
        }
    }
}

#[test]
fn a_floor_stays_flat_under_a_wall_that_shares_its_edge() {
    let vertices = [Vec3::ZERO, Vec3::Z, Vec3::X, Vec3::Y, -Vec3::X];
    let shape = Shape::mesh(&vertices, &[[0, 1, 2], [0, 1, 3], [1, 0, 4]]).unwrap();
    let mesh = shape.as_mesh().unwrap();
    assert_eq!([0, 1, 2].map(|triangle| mesh.neighbour(triangle, 0)), [Some(2), None, Some(0)]);
}

#[test]
fn the_tree_finds_exactly_the_triangles_that_a_scan_finds() {
    let mut random = Random(0);
    let mut vertices = Vec::new();
    for _ in 0..3_000 {
        let (center, size) = (random.point() * random.size(), random.size());
        vertices.extend([(); 3].map(|()| center + random.point() * size));
    }
    let triangles: Vec<_> = (0..3_000).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
    let shape = Shape::mesh(&vertices, &triangles).unwrap();
    let mesh = shape.as_mesh().unwrap();
    for _ in 0..100 {
        let region = Aabb::around(random.point() * random.size(), Vec3::splat(random.size()));
        let mut found = Vec::new();
        mesh.for_each_triangle(&region, |index, _| found.push(index));
        found.sort();
        let bounds = |index| mesh.triangle(index).into_iter().fold(Aabb::EMPTY, Aabb::including);
        let all = 0..mesh.triangle_count();
        assert_eq!(found, all.filter(|&index| bounds(index).overlaps(&region)).collect::<Vec<_>>());
    }
}

#[test]
fn a_vicinity_changes_neither_the_triangles_found_nor_their_order() {
    let shapes = [0.0, 0.4].map(|height| terrain(60, |x, z| height * libm::sinf(x + 2.0 * z)));
    let (mut random, mut vicinity) = (Random(0), Vicinity::default());
    let mut center = Vec3::new(30.0, 0.0, 30.0);
    for step in 0..4_000 {
        let mesh = shapes[step / 150 % 2].as_mesh().unwrap();
        center += Vec3 { y: 0.0, ..random.point() } * 0.3;
        let region = Aabb::around(center, Vec3::splat([0.2, 0.7, 2.0, 9.0][step / 40 % 4]));
        let [mut expected, mut found] = [Vec::new(), Vec::new()];
        mesh.for_each_triangle(&region, |index, _| expected.push(index));
        mesh.for_each_triangle_in(&region, Some(&mut vicinity), &mut |index, _| found.push(index));
        assert_eq!(found, expected);
    }
}

#[test]
fn no_ray_slips_through_an_edge_or_a_vertex_from_either_side() {
    let height = |x: f32, z: f32| 0.05 * libm::sinf(x + 2.0 * z);
    let (shape, mut random) = (terrain(40, height), Random(1 << 32));
    for case in 0..5_000 {
        let [x, z] = [(); 2].map(|()| random.range(1.0, 38.0).round());
        let corner = |x, z| Vec3::new(x, height(x, z), z);
        let target = corner(x, z).lerp(corner(x + 1.0, z + 1.0), (case % 3) as f32 * 0.25);
        let side = if case % 2 == 0 { 1.0 } else { -1.0 };
        let slant = random.point() * (case % 5) as f32 * 0.25;
        let back = Vec3 { y: side, ..slant }.normalized().unwrap();
        let hit = shape.cast_ray(target + back * 5.0, -back, f32::INFINITY).unwrap();
        assert_near(hit.distance, 5.0, 1e-4, case);
        assert!(hit.normal.y * side > 0.9);
    }
}

#[test]
fn a_broken_mesh_is_refused_with_the_reason() {
    let message = |vertices: &[Vec3], triangles: &[[u32; 3]]| {
        Shape::mesh(vertices, triangles).unwrap_err().to_string()
    };
    assert!(message(&Vec3::AXES, &[]).starts_with("mesh triangle count is 0"));
    assert!(message(&Vec3::AXES, &[[0, 1, 2], [0, 1, 3]]).contains("is 3 in triangle 1"));
    assert!(message(&Vec3::AXES, &[[0, 1, 1]]).contains("with an area is 0 of 1"));
    let far = [Vec3::X, Vec3::splat(f32::INFINITY), Vec3::Z];
    assert!(message(&far, &[[0, 1, 2]]).contains("at index 1"));
}

#[test]
fn a_height_field_has_the_edges_of_its_mesh_and_a_spread_that_bounds_every_tilt() {
    for seed in 0..60 {
        let mut random = Random(seed);
        let samples = [(); 2].map(|()| random.range(2.0, 14.0) as usize);
        let (relief, slope) = (random.size() * 0.1, random.range(-1.0, 1.0));
        let height = |at: usize| slope * (at % samples[0]) as f32 + random.range(0.0, relief);
        let heights: Vec<_> = (0..samples[0] * samples[1]).map(height).collect();
        let cells = 0..(samples[0] - 1) * (samples[1] - 1);
        let holes: Vec<_> = cells.map(|cell| cell > 0 && random.range(0.0, 1.0) < 0.04).collect();
        let field = Shape::height_field_with_holes(&heights, samples, [0.7, 1.3], &holes).unwrap();
        let (vertices, triangles) = field.triangles();
        let mesh = Shape::mesh(&vertices, &triangles).unwrap();
        let (field, mesh) = (field.as_mesh().unwrap(), mesh.as_mesh().unwrap());
        let mut present = Vec::new();
        field.for_each_triangle(&field.bounds, |index, _| present.push(index));
        present.sort();
        assert_eq!(present.len(), triangles.len());
        for (&index, twin) in present.iter().zip(0..) {
            let facing = field.facing(index);
            assert_eq!(facing.normal, mesh.facing(twin).normal);
            for edge in 0..3 {
                assert_eq!(field.edge_kind(index, edge), mesh.edge_kind(twin, edge));
                assert_eq!(field.wing(index, edge), mesh.wing(twin, edge));
            }
            let is_shared = |vertex: &u32| field.indices(index).contains(vertex);
            let around =
                present.iter().filter(|&&other| field.indices(other).iter().any(is_shared));
            let sine = |&other: &u32| field.facing(other).normal.cross(facing.normal).length();
            assert!(around.clone().all(|other| sine(other) <= facing.spread + 1e-6), "seed {seed}");
            assert!(around.count() == 13 || facing.spread >= 1.0, "seed {seed}");
        }
    }
}
