//! Where joints attach, and what their limits and drives mean.

use serde_json::{Value, json};

use crate::support::*;

fn to(node: usize) -> Value {
    json!({"connectedNode": node, "joint": 0})
}

fn with_joint(nodes: Value, joint: Value) -> File {
    File::new(nodes).list("physicsJoints", json!([joint]))
}

fn rope() -> Value {
    json!({"limits": [{"linearAxes": [0, 1, 2], "max": 2}]})
}

#[test]
fn either_end_may_be_an_empty_node_in_or_out_of_the_scene() {
    let from_anchor =
        json!([{"motion": {}, "collider": shape(1)}, {"joint": to(0), "translation": [0, 1, 0]}]);
    let to_anchor =
        json!([{"motion": {}, "collider": shape(1), "joint": to(1)}, {"translation": [0, 1, 0]}]);
    let to_outside = with_joint(to_anchor.clone(), rope()).with("scenes", json!([{"nodes": [0]}]));
    for file in [with_joint(from_anchor, rope()), with_joint(to_anchor, rope()), to_outside] {
        near(body(&file.run(120), 0).position(), [0.0, -1.0, 0.0], 0.005);
    }
}

#[test]
fn a_frame_follows_the_scale_of_its_body() {
    let nodes = json!([
        {"motion": {}, "collider": shape(0), "scale": [1, 4, 1], "children": [1], "translation": [0, -2, 0]},
        {"translation": [0, 0.5, 0], "joint": to(2)},
        {},
    ]);
    near(body(&with_joint(nodes, rope()).run(120), 0).position(), [0.0, -4.0, 0.0], 0.005);
}

#[test]
fn a_mirrored_mechanism_moves_as_its_mirror_image() {
    let joint = json!({
        "limits": [{"linearAxes": [0], "min": 0, "max": 2}, {"linearAxes": [1, 2], "max": 0}, {"angularAxes": [0, 1], "max": 0}],
        "drives": [
            {"type": "linear", "mode": "acceleration", "axis": 0, "velocityTarget": 2, "damping": 20},
            {"type": "angular", "mode": "acceleration", "axis": 2, "velocityTarget": 1, "damping": 20},
        ],
    });
    for [x, y, z] in
        [[1.0, 1.0, 1.0], [-1.0, 1.0, 1.0], [1.0, 1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0; 3]]
    {
        let nodes = json!([{"scale": [x, y, z], "children": [1, 2]}, {"joint": to(2)}, {"motion": {}, "collider": shape(1)}]);
        let scene = with_joint(nodes, joint.clone()).run(120);
        near(body(&scene, 2).position(), [2.0 * x, 0.0, 0.0], 0.005);
        near(body(&scene, 2).angular_velocity(), [0.0, 0.0, x * y], 0.005);
    }
}

#[test]
fn springs_and_force_limits_are_read() {
    let nodes = json!([{"joint": to(1)}, {"motion": {"mass": 2}, "collider": shape(1)}]);
    let soft = json!({"limits": [{"linearAxes": [1], "min": -1, "stiffness": 100, "damping": 20}]});
    close(body(&with_joint(nodes.clone(), soft).run(240), 1).position().y, -1.1962, 0.005);
    let weak = json!({"type": "linear", "mode": "force", "axis": 1, "velocityTarget": 9, "damping": 1000, "maxForce": 10});
    close(
        body(&with_joint(nodes, json!({"drives": [weak]})).run(60), 1).linear_velocity().y,
        -4.81,
        0.01,
    );
}

#[test]
fn a_joint_that_can_do_nothing_is_left_out_with_a_warning() {
    let both_static = json!([{"collider": shape(0), "joint": to(1)}, {"collider": shape(0)}]);
    let one_body = json!([{"motion": {}, "joint": to(1), "children": [1]}, {}]);
    for nodes in [both_static, one_body] {
        let scene = with_joint(nodes, rope()).load();
        assert_eq!(scene.world.joints().count(), 0);
        mentions(&scene.warnings[0], &["node 0", "left out"]);
    }
}

#[test]
fn an_animated_anchor_tows_its_body() {
    let nodes =
        json!([{"joint": to(1)}, {"motion": {}, "collider": shape(1), "translation": [0, -2, 0]}]);
    let file = with_joint(nodes, rope()).animate(
        0,
        "translation",
        "LINEAR",
        &[0.0, 2.0],
        &[[0.0; 3], [0.0, 2.0, 0.0]],
    );
    near(body(&file.run(60), 1).position(), [0.0, -1.0, 0.0], 0.005);
}
