//! Colliders from meshes, and gizmos.

use bevy::gizmos::GizmoPlugin;
use bevy::mesh::MeshPlugin;

use super::*;

fn with_meshes() -> App {
    let mut app = app();
    app.init_resource::<Assets<Mesh>>();
    app
}

fn add(app: &mut App, mesh: impl Into<Mesh>) -> Mesh3d {
    Mesh3d(app.world_mut().resource_mut::<Assets<Mesh>>().add(mesh))
}

#[test]
fn a_hull_waits_for_its_mesh() {
    let mut app = with_meshes();
    let handle = app.world().resource::<Assets<Mesh>>().reserve_handle();
    let body = app.spawn((
        RigidBody::Dynamic,
        Mesh3d(handle.clone()),
        ColliderConstructor::ConvexHullFromMesh,
    ));
    app.ticks(3);
    assert_eq!(app.body(body, |it| it.colliders().len()), 0);
    let mesh = Cuboid::new(1.0, 2.0, 3.0).into();
    app.world_mut().resource_mut::<Assets<Mesh>>().insert(&handle, mesh).unwrap();
    app.update();
    assert!((app.body(body, |it| it.mass()) - 6000.0).abs() < 0.1);
}

#[test]
fn a_scene_gets_colliders_and_a_ring_keeps_its_hole() {
    let mut app = with_meshes();
    let level = app.spawn((
        RigidBody::Static,
        ColliderConstructorHierarchy(ColliderConstructor::TrimeshFromMesh),
    ));
    app.update();
    let ground = add(&mut app, Plane3d::new(Vec3::Y, Vec2::splat(5.0)));
    app.spawn((ChildOf(level), at(0.0, -1.0, 0.0), children![ground]));
    let ring = add(&mut app, Torus::new(1.0, 1.5).mesh().major_resolution(12).minor_resolution(4));
    let ring =
        app.spawn((RigidBody::Dynamic, ring, ColliderConstructor::ConvexDecompositionFromMesh));
    let ball = app.spawn(ball(0.0, 2.0, 0.0));
    app.ticks(90);
    assert_near(app.position(ring), [0.0, -0.75, 0.0], 0.02);
    assert_near(app.position(ball), [0.0, -0.5, 0.0], 0.01);
}

#[test]
fn a_mesh_of_lines_is_an_error() {
    let mut app = with_meshes();
    let lines = add(&mut app, Segment3d::new(Vec3::ZERO, Vec3::X));
    let entity = app.spawn((lines, ColliderConstructor::TrimeshFromMesh));
    app.ticks(2);
    let [error] = &app.take::<PhysicsError>()[..] else { panic!("not one error") };
    assert!(error.entity == Some(entity) && error.message.contains("no triangles"), "{error}");
}

#[test]
fn gizmos_outline_a_box() {
    let mut app = app();
    app.add_plugins((AssetPlugin::default(), MeshPlugin, GizmoPlugin, PhysicsDebugPlugin));
    app.spawn(Collider::cuboid(2.0, 2.0, 2.0));
    app.update();
    let (_, drawn) = app.world().resource::<Assets<GizmoAsset>>().iter().next().unwrap();
    let ends = &drawn.buffer().list_positions;
    assert!(ends.len() == 2 * 12 && ends.iter().all(|end| end.abs() == Vec3::ONE), "{ends:?}");
}
