//! The test files and samples of github.com/eoineoineoin/glTF_Physics, found through
//! `SAMESTEP_GLTF_SUITE`. Positions must hold within 2 cm.

use std::io::Write;
use std::path::PathBuf;

use samestep::{BodyKind, Doctor, Event, Quat, Settings, Vec3};
use samestep_gltf::Scene;

use crate::support::{body, close, near, run, turned};

const TOLERANCE: f32 = 0.02;
pub const SAMPLES: [&str; 4] = ["Filtering", "JointTypes", "ShapeTypes", "Triggers"];

pub struct Suite(PathBuf);

impl Suite {
    pub fn find() -> Option<Self> {
        let folder = std::env::var_os("SAMESTEP_GLTF_SUITE").filter(|folder| !folder.is_empty());
        if folder.is_none() {
            // Written past the harness, which hides what a passing test prints.
            let test = std::thread::current().name().unwrap_or_default().to_owned();
            let note = format!("test {test} ... skipped: SAMESTEP_GLTF_SUITE is not set\n");
            std::io::stderr().write_all(note.as_bytes()).unwrap();
        }
        folder.map(|folder| Self(folder.into()))
    }

    pub fn test(&self, group: &str, number: usize) -> Scene {
        println!("{group} {number}");
        let path = format!("tests/RigidBodies_{group}/RigidBodies_{group}_{number:02}.gltf");
        Scene::open(self.0.join(path), Settings::default()).unwrap()
    }

    pub fn sample(&self, name: &str) -> Scene {
        Scene::open(self.0.join(format!("samples/{name}.glb")), Settings::default()).unwrap()
    }

    fn after(&self, group: &str, number: usize, ticks: u32) -> Scene {
        let mut scene = self.test(group, number);
        run(&mut scene, ticks);
        scene
    }
}

/// What `measure` gives after each of some ticks.
fn trace<T>(mut scene: Scene, ticks: u32, measure: impl Fn(&Scene) -> T) -> Vec<T> {
    let step = |_| {
        run(&mut scene, 1);
        measure(&scene)
    };
    (0..ticks).map(step).collect()
}

#[test]
fn every_kind_of_collider_rests_on_every_other() {
    let Some(suite) = Suite::find() else { return };
    let (top, height) = ([1.0, -0.5, 1.0, 1.0, 0.0, 0.0], [1.0, 0.5, 0.75, 0.5, 0.0, 0.0]);
    let mut misses = Vec::new();
    for number in 0..36 {
        let scene = suite.after("ColliderTypeMatrix", number, 120);
        let body = scene.world.bodies().find(|body| body.kind() == BodyKind::Dynamic).unwrap();
        if (body.position().y - top[number / 6] - height[number % 6]).abs() > TOLERANCE {
            misses.push((number, body.position()));
        }
    }
    assert_eq!(misses, []);
}

#[test]
fn filters_choose_what_the_floor_stops() {
    let Some(suite) = Suite::find() else { return };
    for number in [0, 1] {
        let scene = suite.after("CollisionFilter", number, 180);
        near(body(&scene, 0).position(), [-5.0, 1.0, 0.0], TOLERANCE);
        assert!(body(&scene, 1).position().y < -30.0);
    }
    for number in [2, 3] {
        let scene = suite.after("CollisionFilter", number, 180);
        near(body(&scene, 0).position(), [-5.0, 1.5, 0.0], TOLERANCE);
        near(body(&scene, 3).position(), [5.0, -0.5, 0.0], TOLERANCE);
    }
}

#[test]
fn materials_bounce_and_grip() {
    let Some(suite) = Suite::find() else { return };
    // The balls land at tick 55, and none has peaked twice by tick 130.
    let peak = |number, node| {
        let heights =
            trace(suite.test("Materials", number), 130, |scene| body(scene, node).position().y);
        heights[56..].iter().copied().max_by(f32::total_cmp).unwrap()
    };
    close(peak(0, 0), 2.0, 0.1);
    close(peak(0, 1), 5.0, 0.1);
    close(peak(1, 0), 1.0, TOLERANCE);
    close(peak(1, 1), 2.0, 0.1);

    let (start, end) = (suite.test("Materials", 2), suite.after("Materials", 2, 60));
    assert!(body(&end, 0).position().y < body(&start, 0).position().y - 1.0);
    near(body(&end, 1).position(), body(&start, 1).position(), TOLERANCE);
}

#[test]
fn motion_properties_take_effect() {
    let Some(suite) = Suite::find() else { return };
    let after = |number| suite.after("MotionProperties", number, 120);
    near(body(&after(0), 0).position(), Vec3::ZERO, TOLERANCE);
    near(body(&after(5), 1).position(), [0.0, 0.5, 0.0], TOLERANCE);
    for (number, node) in [(1, 0), (3, 1)] {
        near(body(&after(number), node).position(), [2.0, 0.0, 0.0], TOLERANCE);
    }
    for (number, node) in [(2, 0), (4, 1)] {
        let start = body(&suite.test("MotionProperties", number), node).rotation();
        turned(
            body(&after(number), node).rotation(),
            Quat::from_axis_angle(Vec3::X, 2.0) * start,
            1e-3,
        );
    }
    let scene = after(6);
    near(body(&scene, 2).linear_velocity(), [2.5, 0.0, 0.0], 0.06 * 2.5);
    near(body(&scene, 3).linear_velocity(), [4.95, 0.0, 0.0], 0.06 * 4.95);
    let scene = after(7);
    near(body(&scene, 1).position(), [-0.75, 1.0, -0.75], TOLERANCE);
    turned(body(&scene, 1).rotation(), Quat::IDENTITY, 1e-6);
}

#[test]
fn joints_hold_their_anchors() {
    let Some(suite) = Suite::find() else { return };
    let poses = |number| trace(suite.test("Joint", number), 300, |scene| body(scene, 3).pose());
    let corner = Vec3::splat(0.5);
    poses(0).iter().for_each(|pose| near(pose.position, [0.0, -1.0, 0.0], TOLERANCE));
    for (number, still_axis) in [(1, None), (2, Some(0)), (3, Some(2)), (4, Some(2))] {
        let poses = poses(number);
        assert!(poses.iter().any(|pose| (pose.position - poses[0].position).length() > 0.5));
        for pose in poses {
            near(pose * corner, [0.5, -0.5, 0.5], TOLERANCE);
            close(still_axis.map_or(0.0, |axis| pose.position[axis]), 0.0, TOLERANCE);
        }
    }
    let rope =
        poses(7).into_iter().map(|pose| (pose * corner - Vec3::new(0.0, -0.5, 0.0)).length());
    close(rope.max_by(f32::total_cmp).unwrap(), 1.0, TOLERANCE);
    let poses = poses(8);
    assert!(poses.iter().any(|pose| pose.rotation.x.abs() > 0.5));
    for pose in poses {
        near(pose.position, Vec3::X, TOLERANCE);
        near(pose.rotation * Vec3::X, Vec3::X, TOLERANCE);
    }
}

#[test]
fn joints_slide_and_drive() {
    let Some(suite) = Suite::find() else { return };
    let diagonal = Vec3::new(1.0, -1.0, 0.0).normalized().unwrap();
    near(body(&suite.after("Joint", 5, 240), 3).position(), diagonal * 2.0, TOLERANCE);
    near(body(&suite.after("Joint", 6, 240), 3).position(), -diagonal, TOLERANCE);
    let spins = trace(suite.test("Joint", 9), 300, |scene| body(scene, 3).angular_velocity());
    for (tick, spin) in (1..).zip(spins) {
        near(spin, Vec3::X * 1.571 * (1.0 - libm::expf(-(tick as f32) / 60.0)), 0.01);
    }
    near(body(&suite.after("Joint", 10, 600), 3).position(), [0.0, 1.902, 0.0], TOLERANCE);
}

#[test]
fn blender_samples_run() {
    let Some(suite) = Suite::find() else { return };
    let [filtering, joints, shapes, _] = SAMPLES.map(|name| {
        let mut scene = suite.sample(name);
        run(&mut scene, 600);
        assert!(
            scene.warnings.iter().all(|warning| warning.contains("concave")),
            "{:?}",
            scene.warnings
        );
        scene
    });
    // The blue cube passes the green block and lands on the ground; the green cube stays on one.
    close(body(&filtering, 2).position().y, 0.652, TOLERANCE);
    close(body(&filtering, 3).position().y, 3.204, TOLERANCE);
    assert_eq!(joints.world.joints().count(), 11);
    assert!(joints.world.bodies().all(|body| body.position().length() < 20.0));
    assert_eq!(body(&shapes, 14).colliders().len(), 7);
}

#[test]
fn the_doctor_finds_nothing_in_the_blender_samples() {
    let Some(suite) = Suite::find() else { return };
    for name in SAMPLES {
        let (mut scene, mut doctor) = (suite.sample(name), Doctor::new());
        doctor.observe(&scene.world);
        for _ in 0..600 {
            run(&mut scene, 1);
            doctor.observe(&scene.world);
        }
        assert_eq!(doctor.findings(), [], "{name}");
    }
}

#[test]
fn the_falling_cube_of_the_trigger_sample_enters_its_triggers() {
    let Some(suite) = Suite::find() else { return };
    let entries = trace(suite.sample("Triggers"), 120, |scene| {
        scene
            .world
            .events()
            .iter()
            .filter(|event| matches!(event, Event::SensorEntered { .. }))
            .count()
    });
    assert!(entries.iter().sum::<usize>() >= 3);
}
