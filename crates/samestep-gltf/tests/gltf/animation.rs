//! Node animations that drive bodies.

use samestep::{BodyKind, Quat, Vec3, World};
use samestep_gltf::Script;
use serde_json::{Value, json};

use crate::support::*;

const IS_KINEMATIC: &str = "/nodes/0/extensions/KHR_physics_rigid_bodies/motion/isKinematic";

/// Node 0 goes from (0, 0, 0) to (2, 0, 0) in two seconds.
fn sliding(nodes: Value) -> File {
    File::new(nodes).animate(0, "translation", "LINEAR", &[0.0, 2.0], &[[0.0; 3], [2.0, 0.0, 0.0]])
}

#[test]
fn an_animation_moves_any_kind_of_body_and_then_holds_it() {
    for motion in
        [Value::Null, json!({}), json!({"isKinematic": true, "linearVelocity": [0, 9, 0]})]
    {
        let mut scene =
            sliding(json!([{"motion": motion, "collider": shape(0), "translation": [7, 7, 7]}]))
                .load();
        assert_eq!(body(&scene, 0).position(), Vec3::ZERO);
        assert_eq!(body(&scene, 0).kind(), BodyKind::Kinematic);
        run(&mut scene, 60);
        near(body(&scene, 0).position(), Vec3::X, 1e-5);
        near(body(&scene, 0).linear_velocity(), Vec3::X, 1e-3);
        run(&mut scene, 120);
        near(body(&scene, 0).position(), [2.0, 0.0, 0.0], 1e-5);
        assert_eq!(body(&scene, 0).linear_velocity(), Vec3::ZERO);
    }
}

#[test]
fn an_animated_body_carries_and_pushes_and_lets_its_load_sleep() {
    let scene = sliding(json!([
        {"collider": shape(0), "scale": [4, 1, 4]},
        {"motion": {}, "collider": shape(0), "translation": [0, 1, 0]},
        {"motion": {"gravityFactor": 0}, "collider": shape(1), "translation": [3, 0, 0]},
    ]))
    .run(240);
    near(body(&scene, 1).position(), [2.0, 1.0, 0.0], 0.02);
    assert!(body(&scene, 1).is_asleep());
    near(body(&scene, 2).linear_velocity(), Vec3::X, 0.05);
}

#[test]
fn every_interpolation_follows_the_specification() {
    let file = File::new(json!([{"collider": shape(0)}]));
    let x = |file: &File, ticks| body(&file.run(ticks), 0).position().x;
    let step = file.clone().animate(
        0,
        "translation",
        "STEP",
        &[0.05, 0.1],
        &[[1.0, 0.0, 0.0], [2.0, 0.0, 0.0]],
    );
    assert_eq!([0, 5].map(|ticks| x(&step, ticks)), [1.0; 2]);
    close(x(&step, 6), 2.0, 1e-5);

    // x = t³, by its values and slopes at 0 and 2.
    let keys = [9.0, 0.0, 0.0, 12.0, 8.0, 9.0].map(|x| [x, 0.0, 0.0]);
    let cubic = file.clone().animate(0, "translation", "CUBICSPLINE", &[0.0, 2.0], &keys);
    close(x(&cubic, 90), 3.375, 1e-4);

    let far_side = Quat::from_axis_angle(Vec3::Y, 2.0).to_array().map(|x| -x);
    let turning =
        file.animate(0, "rotation", "LINEAR", &[0.0, 1.0], &[Quat::IDENTITY.to_array(), far_side]);
    turned(body(&turning.run(15), 0).rotation(), Quat::from_axis_angle(Vec3::Y, 0.5), 1e-4);
}

#[test]
fn an_animated_parent_moves_what_physics_does_not_own() {
    let child = |motion: Value, y: f32| json!({"motion": motion, "collider": shape(0), "translation": [0, y, 1]});
    let nodes = json!([
        {"children": [1, 2, 3], "scale": [2, 2, 2]},
        child(Value::Null, 0.0),
        child(json!({"isKinematic": true}), 2.0),
        child(json!({"gravityFactor": 0}), 4.0),
    ]);
    let scene = sliding(nodes)
        .animate(0, "rotation", "LINEAR", &[0.0, 1.0], &[Quat::IDENTITY.to_array(), QUARTER_Y])
        .run(60);
    near(body(&scene, 1).position(), [3.0, 0.0, 0.0], 1e-4);
    near(body(&scene, 2).position(), [3.0, 4.0, 0.0], 1e-4);
    near(body(&scene, 3).position(), [0.0, 8.0, 2.0], 1e-4);
}

#[test]
fn an_animated_collider_moves_within_its_dynamic_body() {
    let nodes = json!([{"collider": shape(0)}, {"motion": {"gravityFactor": 0}, "scale": [3, 3, 3], "children": [0]}]);
    let scene = sliding(nodes).run(60);
    assert_eq!(body(&scene, 1).kind(), BodyKind::Dynamic);
    near(body(&scene, 1).colliders()[0].pose.position, [3.0, 0.0, 0.0], 1e-5);
}

#[test]
fn animating_is_kinematic_throws_a_body_and_takes_it_back() {
    let file = sliding(json!([{"motion": {}, "collider": shape(1)}]));
    let mut scene =
        file.animate(0, IS_KINEMATIC, "STEP", &[0.0, 0.5, 1.0], &[[1.0], [0.0], [1.0]]).run(60);
    near(body(&scene, 0).linear_velocity(), [1.0, -4.905, 0.0], 1e-2);
    run(&mut scene, 30);
    near(body(&scene, 0).position(), [1.5, 0.0, 0.0], 1e-4);
}

#[test]
fn a_released_body_is_an_error_until_the_script_forgets_it() {
    let mut scene = sliding(json!([{"collider": shape(1)}])).run(30);
    let id = body(&scene, 0).id();
    scene.world.body_mut(id).unwrap().release().unwrap();
    assert!(scene.step().is_err());
    scene.script.forget(id);
    run(&mut scene, 60);
    near(body(&scene, 0).linear_velocity(), [1.0, -9.81, 0.0], 1e-2);
}

#[test]
fn what_is_not_played_is_reported() {
    let file = sliding(json!([{"motion": {}, "collider": shape(1)}]))
        .animate(0, "scale", "LINEAR", &[0.0, 1.0], &[[1.0; 3], [2.0; 3]])
        .animate(0, "translation", "STEP", &[0.0], &[[5.0; 3]])
        .animate(
            0,
            "/nodes/0/extensions/KHR_physics_rigid_bodies/motion/mass",
            "STEP",
            &[0.0],
            &[[5.0]],
        );
    let scene = file.run(60);
    near(body(&scene, 0).position(), Vec3::X, 1e-5);
    mentions(
        &scene.warnings.join("\n"),
        &["scale is animated", "animation 2 is not played", "motion/mass"],
    );
}

#[test]
fn a_script_and_a_save_continue_without_the_file_and_roll_back() {
    let nodes = json!([{"collider": shape(0)}, {"motion": {}, "collider": shape(0), "translation": [0.2, 1.1, 0]}]);
    let mut scene = sliding(nodes).run(20);
    let script: Script =
        serde_json::from_str(&serde_json::to_string(&scene.script).unwrap()).unwrap();
    let mut copy = World::load(&scene.world.save()).unwrap();
    let checkpoint = scene.world.checkpoint();
    run(&mut scene, 25);
    scene.world.restore(checkpoint).unwrap();
    for _ in 0..150 {
        run(&mut scene, 1);
        script.drive(&mut copy).unwrap();
        copy.step();
        assert_eq!(copy.checksum(), scene.world.checksum());
    }
}

#[test]
fn a_damaged_script_is_an_error() {
    let mut scene = sliding(json!([{"collider": shape(0)}])).load();
    for (pointer, value) in [
        ("/links", json!([])),
        ("/links/0/parent/link", json!(0)),
        ("/links/0/translation/values", json!([1])),
    ] {
        let mut json = serde_json::to_value(&scene.script).unwrap();
        *json.pointer_mut(pointer).unwrap() = value;
        assert!(serde_json::from_value::<Script>(json).unwrap().drive(&mut scene.world).is_err());
    }
}
