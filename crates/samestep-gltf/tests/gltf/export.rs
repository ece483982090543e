//! Exports, read back. With `SAMESTEP_EXPORT_DIR` set, each is also saved for the Khronos validator.

use samestep::{BodyDef, Pose, Quat, Settings, Shape, Vec3, World};
use samestep_gltf::{Recording, Scene};
use serde_json::{Value, json};

use crate::suite::{SAMPLES, Suite};
use crate::support::*;

pub struct Export {
    pub json: Value,
    pub data: Vec<u8>,
}

impl Export {
    fn read(name: &str, bytes: &[u8]) -> Self {
        if let Some(folder) = std::env::var_os("SAMESTEP_EXPORT_DIR") {
            std::fs::write(std::path::Path::new(&folder).join(format!("{name}.glb")), bytes)
                .unwrap();
        }
        Self::parse(bytes)
    }

    /// For a scene whose made-up data the validator would refuse.
    pub fn unsaved(scene: Scene) -> Self {
        Self::parse(&Recording::new(&scene.world).to_glb_on(&scene.source).unwrap())
    }

    fn parse(bytes: &[u8]) -> Self {
        let end = 20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        let data = bytes.get(end + 8..).unwrap_or_default().to_vec();
        Self { json: serde_json::from_slice(&bytes[20..end]).unwrap(), data }
    }

    /// Runs and exports a scene, and checks that every moving body's node ends where the body does.
    pub fn of(name: &str, mut scene: Scene, ticks: usize) -> Self {
        let mut recording = Recording::new(&scene.world);
        for _ in 0..ticks {
            run(&mut scene, 1);
            recording.capture(&scene.world).unwrap();
        }
        let export = Self::read(name, &recording.to_glb_on(&scene.source).unwrap());
        for body in scene.world.bodies().filter(|body| body.kind() != samestep::BodyKind::Fixed) {
            let node = body.user_data();
            assert_eq!(export.keys::<3>(node, "translation")[ticks], body.position().to_array());
            turned(export.keys::<4>(node, "rotation")[ticks].into(), body.rotation(), 1e-6);
        }
        assert!(!export.json.to_string().contains(PHYSICS));
        export
    }

    fn view(&self, index: &Value) -> &[u8] {
        let view = &self.json["bufferViews"][index.as_u64().unwrap() as usize];
        let [offset, length] =
            ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap() as usize);
        &self.data[offset..offset + length]
    }

    fn sampler<const N: usize>(&self, node: u64, path: &str, side: &str) -> Vec<[f32; N]> {
        let animation = &self.json["animations"][0];
        let channels = animation["channels"].as_array().unwrap();
        let channel =
            channels.iter().find(|c| c["target"] == json!({"node": node, "path": path})).unwrap();
        let accessor = animation["samplers"][channel["sampler"].as_u64().unwrap() as usize][side]
            .as_u64()
            .unwrap();
        let bytes = self.view(&self.json["accessors"][accessor as usize]["bufferView"]);
        let numbers: Vec<f32> =
            bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect();
        numbers.as_chunks().0.to_vec()
    }

    fn keys<const N: usize>(&self, node: u64, path: &str) -> Vec<[f32; N]> {
        self.sampler(node, path, "output")
    }
}

#[test]
fn bodies_keep_their_nodes_meshes_and_size_whatever_their_parents() {
    let matrix = [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 3, 0, 1];
    let file = File::new(json!([
        {"scale": [1, 2, -3], "children": [1]},
        {"name": "<Crate>", "matrix": matrix, "mesh": 0, "motion": {"angularVelocity": [9, 0, 0]}, "children": [2, 3]},
        {"mesh": 0, "collider": shape(0), "rotation": [0, 0.7, 0, 0.7]},
        {"mesh": 0, "motion": {}, "translation": [5, 0, 0]},
    ]));
    let export = Export::of("nested", file.cube().load(), 60);
    assert_eq!(export.json["scenes"], json!([{"nodes": [0, 1, 3]}]));
    let node = &export.json["nodes"][1];
    assert_eq!(
        [&node["name"], &node["mesh"], &node["children"]],
        [&json!("<Crate>"), &json!(0), &json!([2])]
    );
    assert_eq!(node["scale"], json!([2.0, 4.0, -6.0]));
    assert_eq!(export.view(&json!(0)), float_bytes(&CUBE));
    assert_eq!(export.sampler::<1>(1, "rotation", "input")[30], [0.5]);
    let turns = export.keys::<4>(1, "rotation");
    assert!(
        turns.windows(2).all(|pair| (0..4).map(|i| pair[0][i] * pair[1][i]).sum::<f32>() > 0.9)
    );
}

#[test]
fn textures_are_embedded_and_missing_ones_replaced() {
    let mut file = File::new(json!([{"mesh": 0, "motion": {}}])).cube();
    file =
        file.with("images", json!([{"uri": "gone.png"}])).with("textures", json!([{"source": 0}]));
    let webp =
        file.clone().with("textures", json!([{"extensions": {"EXT_texture_webp": {"source": 0}}}]));
    let blank = Export::of("missing texture", webp.load(), 1);
    assert_eq!(blank.json["textures"], file.json["textures"]);
    let png = [blank.view(&blank.json["images"][0]["bufferView"]), b"mine"].concat();
    assert!(png.starts_with(b"\x89PNG"));

    let scene = Scene::from_bytes(file.text().as_bytes(), Settings::default(), |_| Ok(png.clone()));
    let export = Export::of("texture", scene.unwrap(), 1);
    assert_eq!(export.view(&export.json["images"][0]["bufferView"]), png);
    assert!(export.json["images"][0]["uri"].is_null());
}

#[test]
fn scenery_keeps_its_animation_and_skins_keep_a_root() {
    let nodes = json!([{"mesh": 0, "children": [1]}, {"collider": shape(0), "children": [2]}, {"motion": {}}]);
    let file = File::new(nodes).cube().with("skins", json!([{"joints": [1, 2], "skeleton": 1}]));
    let file = file.animate(0, "translation", "LINEAR", &[0.0, 8.0], &[[0.0; 3], [8.0, 0.0, 0.0]]);
    let export = Export::of("scenery", file.load(), 30);
    assert_eq!(export.keys::<3>(0, "translation").last(), Some(&[0.5, 0.0, 0.0]));
    assert_eq!(export.json["animations"].as_array().unwrap().len(), 1);
    assert_eq!(export.json["nodes"][3]["children"], json!([0, 1, 2]));
}

#[test]
fn a_file_without_meshes_gets_generated_ones() {
    let file = File::new(
        json!([{"collider": shape(2)}, {"motion": {}, "collider": shape(1), "translation": [0, 1, 0]}]),
    );
    let export = Export::of("no meshes", file.load(), 0);
    assert!([0, 1].iter().all(|&node| export.json["nodes"][node]["mesh"].is_u64()));
}

#[test]
fn any_world_exports_with_bodies_that_come_and_go() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new(Settings::default())?;
    assert!(Export::read("empty", &Recording::new(&world).to_glb()?).json["nodes"].is_null());
    let floor = world.add_body(BodyDef::fixed().name("floor").collider(Shape::plane()))?;
    let mut recording = Recording::new(&world);
    let mut visitor = floor;
    for tick in 1..=12 {
        match tick {
            3 => {
                visitor = world.add_body(
                    BodyDef::dynamic().position(Vec3::Y * 9.0).collider(Shape::cone(1.0, 1.0)?),
                )?
            }
            6 => world.remove_body(visitor)?,
            9 => world.body_mut(floor)?.set_pose(Pose::new(Vec3::X, Quat::IDENTITY))?,
            _ => {}
        }
        world.step();
        recording.capture(&world)?;
    }
    assert!(recording.capture(&world).is_err());
    let export = Export::read("visitor", &recording.to_glb()?);
    assert_eq!(export.keys::<3>(0, "translation")[8..10], [[0.0; 3], [1.0, 0.0, 0.0]]);
    assert_eq!(export.keys::<3>(1, "scale"), [[0.0; 3], [1.0; 3], [0.0; 3]]);
    assert_eq!(export.sampler::<1>(1, "scale", "input"), [[0.0], [0.05], [0.1]]);
    assert_eq!(export.keys::<3>(1, "translation").len(), 3);
    Ok(())
}

#[test]
fn the_suite_exports() {
    let Some(suite) = Suite::find() else { return };
    for name in SAMPLES {
        Export::of(name, suite.sample(name), 60);
    }
    for (group, count) in [
        ("ColliderTypeMatrix", 36),
        ("CollisionFilter", 4),
        ("Materials", 3),
        ("MotionProperties", 8),
        ("Joint", 11),
    ] {
        for number in 0..count {
            Export::of(&format!("{group} {number}"), suite.test(group, number), 5);
        }
    }
}

#[test]
fn a_height_field_is_written_as_its_triangles() {
    let field =
        Shape::height_field_with_holes(&[0.5; 9], [3, 3], [1.0; 2], &[true, false, false, false]);
    let mut world = World::new(Settings::default()).unwrap();
    world.add_body(BodyDef::fixed().collider(field.unwrap())).unwrap();
    let export = Export::read("height_field", &Recording::new(&world).to_glb().unwrap());
    let indices = export.json["meshes"][0]["primitives"][0]["indices"].as_u64().unwrap();
    assert_eq!(export.json["accessors"][indices as usize]["count"], 18);
}
