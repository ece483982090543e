//! Geometry: implicit shapes and meshes, under scale, mirroring and shear.

use samestep::{Geometry, Quat, Shape, Vec3};
use serde_json::{Value, json};

use crate::support::*;

fn scaled(kind: &str, parameters: Value, scale: [f32; 3]) -> samestep_gltf::Scene {
    File::new(json!([{"collider": shape(0), "scale": scale}])).shape(kind, parameters).load()
}

fn first_shape(scene: &samestep_gltf::Scene) -> Shape {
    body(scene, 0).colliders()[0].shape.clone()
}

#[test]
fn a_shape_stays_exact_while_its_scale_keeps_its_kind() -> Result<(), samestep::Error> {
    let cone = json!({"radiusBottom": 1, "radiusTop": 0, "height": 2});
    for (kind, parameters, scale, expected) in [
        ("box", json!({}), [1.0, -2.0, 3.0], Shape::cuboid([0.5, 1.0, 1.5])?),
        ("sphere", json!({}), [-2.0, 2.0, 2.0], Shape::sphere(1.0)?),
        ("capsule", json!({}), [2.0; 3], Shape::capsule(0.5, 1.0)?),
        ("capsule", cone.clone(), [1.0; 3], Shape::tapered_capsule(1.0, 0.0, 2.0)?),
        ("cylinder", json!({}), [2.0, 4.0, -2.0], Shape::cylinder(0.5, 2.0)?),
        ("cylinder", cone.clone(), [1.0; 3], Shape::cone(1.0, 2.0)?),
        ("cylinder", cone, [1.0, -1.0, 1.0], Shape::tapered_cylinder(0.0, 1.0, 2.0)?),
    ] {
        let scene = scaled(kind, parameters, scale);
        assert_eq!(first_shape(&scene), expected);
        assert_eq!(body(&scene, 0).rotation(), Quat::IDENTITY);
    }
    Ok(())
}

#[test]
fn an_unevenly_scaled_round_shape_becomes_a_hull_of_its_true_size() {
    let scale = [4.0, 2.0, -1.0];
    spans(body(&scaled("sphere", json!({}), scale), 0), [-2.0, -1.0, -0.5], [2.0, 1.0, 0.5]);
    spans(body(&scaled("capsule", json!({}), scale), 0), [-1.0, -1.0, -0.25], [1.0, 1.0, 0.25]);
    spans(body(&scaled("cylinder", json!({}), scale), 0), [-1.0, -0.5, -0.25], [1.0, 0.5, 0.25]);
    close(first_shape(&scaled("sphere", json!({}), scale)).volume(), 4.189, 0.2);
}

#[test]
fn a_parent_scales_a_turned_child_along_its_own_axes() {
    let file = |rotation: [f32; 4]| {
        File::new(
            json!([{"scale": [4, 1, -2], "children": [1]}, {"rotation": rotation, "translation": [1, 0, 1], "collider": shape(0)}]),
        )
    };
    let scene = file(QUARTER_Y).load();
    assert!(matches!(body(&scene, 1).colliders()[0].shape.geometry(), Geometry::Cuboid { .. }));
    spans(body(&scene, 1), [2.0, -0.5, -3.0], [6.0, 0.5, -1.0]);

    let sheared =
        file(Quat::from_axis_angle(Vec3::Y, std::f32::consts::FRAC_PI_4).to_array()).load();
    let reach = std::f32::consts::SQRT_2;
    spans(
        body(&sheared, 1),
        [4.0 - 2.0 * reach, -0.5, -2.0 - reach],
        [4.0 + 2.0 * reach, 0.5, reach - 2.0],
    );
    close(body(&sheared, 1).colliders()[0].shape.volume(), 8.0, 1e-4);
}

#[test]
fn a_matrix_means_the_same_as_its_parts() {
    let matrix = [0, 0, -2, 0, 0, -3, 0, 0, 4, 0, 0, 0, 1, 2, 3, 1];
    let scene = File::new(json!([{"matrix": matrix, "collider": shape(0)}])).load();
    spans(body(&scene, 0), [-1.0, 0.5, 2.0], [3.0, 3.5, 4.0]);
    turned(body(&scene, 0).rotation(), QUARTER_Y, 1e-6);
}

#[test]
fn a_scale_of_zero_switches_a_collider_off() {
    assert!(body(&scaled("box", json!({}), [0.0; 3]), 0).colliders().is_empty());
}

#[test]
fn planes_stop_bodies_on_the_sides_and_within_the_size_that_they_have() {
    let height = |parameters: Value, scale: [f32; 3], start: [f32; 3], gravity: f32| {
        let ball = json!({"motion": {"gravityFactor": gravity}, "collider": shape(1), "translation": start});
        let file = File::new(json!([{"collider": shape(0), "scale": scale}, ball]));
        body(&file.shape("plane", parameters).run(90), 1).position().y
    };
    let (finite, one) = (json!({"sizeX": 2, "sizeZ": 2}), [1.0; 3]);
    close(height(json!({}), one, [900.0, 2.0, 0.0], 1.0), 0.5, 0.01);
    close(height(json!({}), [1.0, -1.0, 1.0], [0.0, -2.0, 0.0], -1.0), -0.5, 0.01);
    close(height(json!({"doubleSided": true}), one, [3.0, 2.0, 1.0], 1.0), 0.5, 0.01);
    close(height(json!({"doubleSided": true}), one, [3.0, -2.0, 1.0], -1.0), -0.5, 0.01);
    close(height(json!({"sizeX": 2}), one, [0.0, 2.0, 500.0], 1.0), 0.5, 0.01);
    close(height(finite.clone(), [3.0, 1.0, 1.0], [2.0, 2.0, 0.0], 1.0), 0.5, 0.01);
    assert!(height(finite, one, [2.0, 2.0, 0.0], 1.0) < -5.0);
    File::new(json!([{"motion": {}, "collider": shape(2)}])).refused(&["node 0", "infinite plane"]);
}

/// A V-shaped trough along z, 1 m deep, with a ball in it where its hull would be.
fn trough(motion: Value) -> File {
    let vertices = [-1.0, 1.0].map(|z| [[-2.0, 1.0, z], [0.0, 0.0, z], [2.0, 1.0, z]]);
    let ball = json!({"motion": {}, "collider": shape(1), "translation": [0, 0.56, 0]});
    let nodes =
        json!([{"name": "Trough", "mesh": 0, "motion": motion, "collider": mesh_of(0)}, ball]);
    File::new(nodes).mesh(vertices.as_flattened(), &[0, 3, 1, 1, 3, 4, 1, 4, 2, 2, 4, 5])
}

#[test]
fn a_mesh_is_exact_on_a_kinematic_body_and_in_pieces_on_a_dynamic_one() {
    let exact = trough(json!({"isKinematic": true})).run(120);
    close(body(&exact, 1).position().y, 0.559, 0.01);
    assert_eq!(exact.warnings, [""; 0]);

    let pieces = trough(json!({"gravityFactor": 0, "mass": 0})).run(120);
    assert_eq!(body(&pieces, 0).colliders().len(), 2);
    close(body(&pieces, 1).position().y, 0.559 + 0.022, 0.01);
    mentions(&pieces.warnings[0], &["Trough", "encloses nothing", "shell"]);
}

/// A closed cup 1 m high with a radius of 0.7 m, and its volume.
fn cup(nodes: Value, wall: f32) -> (File, f32) {
    const SIDES: u16 = 48;
    let (outer, inner) = (0.7, 0.7 - wall);
    let outline =
        [(0.0, 0.0), (outer, 0.0), (outer, 1.0), (inner, 1.0), (inner, wall), (0.0, wall)];
    let (mut vertices, mut faces) = (Vec::new(), Vec::new());
    for (level, (radius, y)) in (0..).zip(outline) {
        for side in 0..SIDES {
            let angle = std::f32::consts::TAU * f32::from(side) / f32::from(SIDES);
            let turn = samestep::Quat::from_axis_angle(samestep::Vec3::Y, angle);
            vertices.push((turn * samestep::Vec3::new(0.0, y, radius)).to_array());
            if level > 0 {
                let [c, d] = [(side + 1) % SIDES, side].map(|side| level * SIDES + side);
                faces.extend([d - SIDES, c - SIDES, c, d - SIDES, c, d]);
            }
        }
    }
    let volume = std::f32::consts::PI * (outer * outer - inner * inner * (1.0 - wall));
    (File::new(nodes).mesh(&vertices, &faces), volume)
}

#[test]
fn a_dynamic_cup_holds_a_ball_and_has_its_own_mass_unless_it_asks_for_a_hull() {
    let nodes = |collider: Value| {
        let floor = json!({"collider": shape(2)});
        let ball = json!({"motion": {}, "collider": shape(1), "translation": [0, 1.6, 0]});
        json!([{"mesh": 0, "motion": {}, "collider": collider}, ball, floor])
    };
    let (file, volume) = cup(nodes(mesh_of(0)), 0.02);
    let scene = file.run(120);
    close(body(&scene, 1).position().y, 0.52, 0.01);
    close(body(&scene, 0).mass() / (1000.0 * volume), 1.0, 0.02);
    assert!(body(&scene, 0).colliders().iter().all(|piece| piece.user_data == 0));
    assert_eq!(scene.warnings, [""; 0]);

    let scene = cup(nodes(hull_of(0)), 0.02).0.run(120);
    close(body(&scene, 1).position().y, 1.5, 0.01);
    assert_eq!((body(&scene, 0).colliders().len(), scene.warnings.len()), (1, 0));

    mentions(&cup(nodes(mesh_of(0)), 0.001).0.load().warnings[0], &["too thin", "simpler meshes"]);
}

#[test]
fn a_concave_trigger_on_a_dynamic_body_stays_one_sensor() {
    let scene = cup(json!([{"mesh": 0, "motion": {}, "trigger": mesh_of(0)}]), 0.1).0.load();
    assert_eq!(body(&scene, 0).colliders().len(), 1);
    mentions(&scene.warnings[0], &["trigger", "convex hull"]);
}

#[test]
fn a_dynamic_mesh_is_reported_only_if_it_is_open() {
    let warnings = |vertices: &[[f32; 3]], faces: &[u16]| {
        let file = File::new(json!([{"mesh": 0, "motion": {}, "collider": mesh_of(0)}]));
        file.mesh(vertices, faces).load().warnings.len()
    };
    let mut dented = CUBE;
    dented[7] = [0.1; 3];
    assert_eq!(warnings(&CUBE, &CUBE_FACES), 0);
    assert_eq!(warnings(&CUBE, &CUBE_FACES[6..]), 1);
    assert_eq!(warnings(&dented, &CUBE_FACES), 0);
}

#[test]
fn the_hull_of_a_flat_mesh_is_a_thin_slab() {
    let ball = json!({"motion": {}, "collider": shape(1), "translation": [0, 2, 0]});
    let file = File::new(json!([{"mesh": 0, "collider": hull_of(0), "scale": [10, 0, 10]}, ball]));
    close(body(&file.cube().run(90), 1).position().y, 0.5, 0.01);
}

#[test]
fn geometry_takes_in_children_and_is_placed_by_the_collider() {
    let nodes = json!([
        {"collider": mesh_of(1), "translation": [0, 10, 0], "scale": [-2, 1, 1]},
        {"mesh": 0, "translation": [50, 0, 0], "children": [2]},
        {"mesh": 0, "translation": [3, 0, 0]},
        {"collider": hull_of(4), "children": [4]},
        {"mesh": 0, "translation": [0, 0, 7]},
    ]);
    let scene = File::new(nodes).cube().load();
    spans(body(&scene, 0), [-7.0, 9.5, -0.5], [1.0, 10.5, 0.5]);
    spans(body(&scene, 3), [-0.5, -0.5, 6.5], [0.5, 0.5, 7.5]);
}

fn mesh_file() -> File {
    File::new(json!([{"mesh": 0, "collider": mesh_of(0)}])).cube()
}

#[test]
fn strided_sparse_and_quantized_positions_are_read() {
    let cube = first_shape(&mesh_file().load());

    let mut strided = mesh_file();
    let view = strided.view(&float_bytes(&CUBE.map(|[x, y, z]| [9.0, x, y, z, 9.0])));
    let strided = strided
        .with("bufferViews/2/byteStride", json!(20))
        .with("accessors/0/bufferView", json!(view));
    assert_eq!(first_shape(&strided.with("accessors/0/byteOffset", json!(4)).load()), cube);

    let mut sparse = mesh_file();
    let indices =
        json!({"bufferView": sparse.view(&[0, 1, 2, 3, 4, 5, 6, 7]), "componentType": 5121});
    let changes = json!({"count": 8, "indices": indices, "values": {"bufferView": 0}});
    let sparse =
        sparse.with("accessors/0/bufferView", Value::Null).with("accessors/0/sparse", changes);
    assert_eq!(first_shape(&sparse.load()), cube);

    let mut quantized = mesh_file().with("extensionsRequired", json!(["KHR_mesh_quantization"]));
    let bytes = CUBE.map(|corner| corner.map(|x| (x * 256.0) as i8 as u8));
    let positions = quantized.accessor(bytes.as_flattened(), 5120, "VEC3", 8);
    let quantized = quantized.with("meshes/0/primitives/0/attributes/POSITION", json!(positions));
    let quantized = quantized
        .with("accessors/2/normalized", json!(true))
        .with("nodes/0/scale", json!([0.5, 0.5, 0.5]));
    assert_eq!(first_shape(&quantized.load()), cube);
}

#[test]
fn strips_and_fans_become_triangles() {
    let square = [[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [1.0, 0.0, 1.0]];
    for (mode, indices) in [(5, [0, 1, 2, 3]), (6, [0, 1, 3, 2])] {
        let file = File::new(json!([{"mesh": 0, "collider": mesh_of(0)}])).mesh(&square, &indices);
        let (vertices, triangles) =
            first_shape(&file.with("meshes/0/primitives/0/mode", json!(mode)).load()).triangles();
        let normal = |t: &[u32; 3]| {
            let [a, b, c] = t.map(|corner| vertices[corner as usize]);
            (b - a).cross(c - a)
        };
        assert_eq!(triangles.iter().map(normal).collect::<Vec<_>>(), [Vec3::Y; 2]);
    }
}

#[test]
fn morph_weights_and_skins_shape_a_collider() {
    let mut morphed = mesh_file().with("meshes/0/weights", json!([0.5]));
    let target = morphed.floats(&[[0.0, 2.0, 0.0]; 8]);
    let morphed = morphed.with("meshes/0/primitives/0/targets", json!([{"POSITION": target}]));
    spans(body(&morphed.load(), 0), [-0.5, 0.5, -0.5], [0.5, 1.5, 0.5]);
    spans(
        body(&morphed.with("nodes/0/weights", json!([1])).load(), 0),
        [-0.5, 1.5, -0.5],
        [0.5, 2.5, 0.5],
    );

    let node = json!({"mesh": 0, "skin": 0, "collider": mesh_of(0), "translation": [9, 0, 0]});
    let mut skinned = File::new(json!([node, {}, {"translation": [0, 4, 0]}])).cube();
    let joints = skinned.accessor([[0, 1, 0, 0]; 8].as_flattened(), 5121, "VEC4", 8);
    let weights = skinned.floats(&[[0.75, 0.25, 0.0, 0.0]; 8]);
    let attributes = json!({"POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights});
    let skinned = skinned
        .with("meshes/0/primitives/0/attributes", attributes)
        .with("skins", json!([{"joints": [1, 2]}]));
    spans(body(&skinned.load(), 0), [-0.5, 0.5, -0.5], [0.5, 1.5, 0.5]);
}
