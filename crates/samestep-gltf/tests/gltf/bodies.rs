//! Motions, compounds, masses, filters and triggers.

use samestep::{BodyKind, Event, Quat, Vec3};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_body_takes_its_name_and_world_pose_from_its_node() {
    let scene = File::new(json!([
        {"translation": [1, 2, 3], "rotation": QUARTER_Y, "scale": [2, 2, 2], "children": [1]},
        {"name": "Bälle 球", "translation": [0, 0, 1], "motion": {}, "collider": shape(1)},
        {"collider": shape(0)},
    ]))
    .load();
    assert_eq!(
        scene.world.bodies().map(|body| body.name().to_owned()).collect::<Vec<_>>(),
        ["Bälle 球", "node2"]
    );
    near(body(&scene, 1).position(), [3.0, 2.0, 3.0], 1e-6);
    turned(body(&scene, 1).rotation(), QUARTER_Y, 1e-6);
    assert_eq!(body(&scene, 2).kind(), BodyKind::Fixed);
    assert_eq!(scene.warnings, [""; 0]);
}

#[test]
fn colliders_below_a_motion_make_one_body_and_a_nested_motion_makes_another() {
    let scene = File::new(json!([
        {"motion": {"gravityFactor": 0}, "scale": [2, 2, 2], "children": [1, 3], "translation": [0, 5, 0]},
        {"translation": [1, 0, 0], "collider": shape(0), "children": [2]},
        {"translation": [2, 0, 0], "collider": shape(0)},
        {"translation": [0, 0, 4], "motion": {}, "children": [4]},
        {"collider": shape(1)},
    ]))
    .run(60);
    let compound = body(&scene, 0);
    assert_eq!(compound.colliders().iter().map(|c| c.user_data).collect::<Vec<_>>(), [1, 2]);
    close(compound.mass(), 16_000.0, 0.1);
    near(compound.center_of_mass(), [4.0, 0.0, 0.0], 1e-5);
    near(compound.position(), [0.0, 5.0, 0.0], 1e-5);
    near(body(&scene, 3).position(), [0.0, 5.0 - 4.905, 8.0], 0.03);
}

#[test]
fn a_motion_without_a_collider_falls() {
    let scene =
        File::new(json!([{"motion": {}}, {"motion": {"mass": 3}, "trigger": shape(0)}])).run(60);
    assert_eq!([0, 1].map(|node| body(&scene, node).mass()), [1.0, 3.0]);
    close(body(&scene, 0).linear_velocity().y, -9.81, 1e-3);
}

#[test]
fn a_mass_of_zero_cannot_be_pushed() {
    let scene = File::new(json!([
        {"motion": {"mass": 0, "gravityFactor": 0}, "collider": shape(0)},
        {"motion": {"mass": 100}, "collider": shape(0), "translation": [0, 2, 0]},
    ]))
    .run(90);
    near(body(&scene, 0).position(), Vec3::ZERO, 1e-6);
    close(body(&scene, 1).position().y, 1.0, 0.01);
}

#[test]
fn the_centre_of_mass_scales_and_velocities_turn_and_mirror() {
    let motion = json!({
        "centerOfMass": [1, 1, 0], "linearVelocity": [1, 0, 2], "angularVelocity": [1, 3, 0],
        "inertiaDiagonal": [1, 2, 2.5], "inertiaOrientation": Quat::from_axis_angle(Vec3::Z, 0.5).to_array(),
    });
    let scene =
        File::new(json!([{"motion": motion, "rotation": QUARTER_Y, "scale": [-2, 3, 4]}])).load();
    let body = body(&scene, 0);
    near(body.center_of_mass(), [-2.0, 3.0, 0.0], 1e-6);
    near(body.linear_velocity(), [2.0, 0.0, 1.0], 1e-5);
    near(body.angular_velocity(), [0.0, -3.0, -1.0], 1e-5);
    near(body.inertia().0, [1.0, 2.0, 2.5], 0.0);
    turned(body.inertia().1, Quat::from_axis_angle(Vec3::Z, -0.5), 1e-6);
}

#[test]
fn a_kinematic_motion_keeps_its_velocity() {
    let motion = json!({"isKinematic": true, "linearVelocity": [0.5, 0, 0], "angularVelocity": [0, 0.01, 0]});
    let scene =
        File::new(json!([{"motion": motion, "collider": shape(0)}, {"collider": shape(0)}]))
            .run(240);
    near(body(&scene, 0).position(), [2.0, 0.0, 0.0], 1e-3);
    turned(body(&scene, 0).rotation(), Quat::from_axis_angle(Vec3::Y, 0.04), 1e-4);
}

fn collide(a: Value, b: Value) -> bool {
    let collider = |filter| json!({"geometry": {"shape": 0}, "collisionFilter": filter});
    let nodes = json!([{"collider": collider(0)}, {"collider": collider(1), "motion": {}, "translation": [0, 1, 0]}]);
    body(&File::new(nodes).list("collisionFilters", json!([a, b])).run(30), 1).position().y > 0.9
}

#[test]
fn colliders_meet_when_each_accepts_a_system_of_the_other() {
    let of = |systems: &[&str]| json!({"collisionSystems": systems});
    let only = |systems: &[&str]| json!({"collisionSystems": ["x"], "collideWithSystems": systems});
    let never =
        |systems: &[&str]| json!({"collisionSystems": ["x"], "notCollideWithSystems": systems});
    assert!(collide(of(&["a", "b"]), only(&["b"])));
    assert!(!collide(of(&["a"]), only(&["b"])));
    assert!(!collide(only(&["b"]), of(&["a"])));
    assert!(!collide(of(&["a"]), never(&["a"])));
    assert!(collide(of(&["a"]), never(&["b"])));
    assert!(collide(json!({}), only(&["b"])));
    assert!(collide(json!({}), never(&["x"])));
    assert!(!collide(json!({}), only(&[])));
}

#[test]
fn systems_that_no_filter_tells_apart_do_not_count_against_the_limit() {
    let names: Vec<String> = (0..200).map(|n| format!("s{n}")).collect();
    assert!(collide(json!({"collisionSystems": names}), json!({"collideWithSystems": ["s199"]})));
    let own = |name| json!({"collisionSystems": [name], "collideWithSystems": [name]});
    let file = |count| {
        File::new(json!([{"motion": {}}]))
            .list("collisionFilters", names[..count].iter().map(own).collect())
    };
    file(63).load();
    file(64).refused(&["63 collision systems"]);
}

#[test]
fn triggers_report_visitors_and_stop_nothing() {
    let mut scene = File::new(json!([
        {"trigger": {"nodes": [1, 2]}, "children": [1, 2]},
        {"trigger": shape(0)},
        {"trigger": mesh_of(2), "mesh": 0, "translation": [0, -4, 0], "scale": [3, 3, 3]},
        {"motion": {}, "collider": shape(1), "translation": [0, 2, 0]},
    ]))
    .cube()
    .load();
    let mut log = Vec::new();
    for _ in 0..90 {
        run(&mut scene, 1);
        let node =
            |collider: samestep::ColliderId| scene.world.body(collider.body).unwrap().user_data();
        log.extend(scene.world.events().iter().filter_map(|event| match *event {
            Event::SensorEntered { sensor, .. } => Some(("in", node(sensor))),
            Event::SensorLeft { sensor, .. } => Some(("out", node(sensor))),
            _ => None,
        }));
    }
    assert_eq!(log, [("in", 1), ("out", 1), ("in", 2), ("out", 2)]);
    close(body(&scene, 3).linear_velocity().y, -9.81 * 1.5, 1e-3);
}

#[test]
fn only_the_chosen_scene_is_simulated() {
    let file = File::new(json!([{"motion": {}}, {"motion": {}}, {}]));
    let nodes =
        |file: &File| file.load().world.bodies().map(|body| body.user_data()).collect::<Vec<_>>();
    assert_eq!(nodes(&file), [0, 1]);
    let file = file.with("scenes", json!([{"nodes": [2]}, {"nodes": [0]}, {"nodes": [1]}]));
    assert_eq!(nodes(&file), [0]);
    mentions(&file.load().warnings[0], &["node 1", "not in the scene"]);
    assert_eq!(nodes(&file.clone().with("scene", json!(2))), [1]);
    file.with("scene", json!(0)).refused(&["no physics", "node 0"]);
}

#[test]
fn a_misspelt_property_and_an_impossible_bounce_are_reported() {
    let collider = json!({"geometry": {"shape": 1}, "physicsMaterial": 0});
    let file = File::new(json!([{"name": "Ball", "motion": {"Mass": 2}, "collider": collider}]));
    let scene = file.list("physicsMaterials", json!([{"restitution": 1.5}])).load();
    mentions(&scene.warnings[0], &["node 0 \"Ball\"", "\"Mass\"", "mass"]);
    mentions(&scene.warnings[1], &["restitution is 1.5"]);
    assert_eq!(body(&scene, 0).colliders()[0].material.restitution, 1.0);
}
