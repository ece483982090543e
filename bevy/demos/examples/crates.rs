//! A character among crates. Walk with WASD, jump with space, throw with F, and show gizmos with G.
#![expect(clippy::disallowed_types, reason = "the ramp is turned once, by constants")]

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy_samestep::prelude::*;

const WALK_SPEED: f32 = 4.0;
const JUMP_SPEED: f32 = 5.0;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugin, PhysicsDebugPlugin))
        .add_systems(
            Startup,
            (spawn_scene, |mut gizmos: ResMut<PhysicsGizmos>| gizmos.hidden = true),
        )
        .add_systems(FixedUpdate, walk)
        .add_systems(Update, (jump_and_throw, paint, follow, toggle_gizmos))
        .run()
}

/// Asks for a material.
#[derive(Component, Clone)]
struct Paint(Color);

/// A mesh, and a collider of the same shape.
fn solid<S>(meshes: &mut Assets<Mesh>, shape: S, color: Color) -> (Mesh3d, Collider, Paint)
where
    S: Into<Mesh> + Into<Collider> + Copy,
{
    (Mesh3d(meshes.add(shape)), shape.into(), Paint(color))
}

fn spawn_scene(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>) {
    let (meshes, at) = (&mut *meshes, Transform::from_xyz);
    let (stone, wood) = (Color::srgb(0.45, 0.5, 0.55), Color::srgb(0.75, 0.5, 0.25));
    // The default tone mapping needs a feature that this build leaves out.
    commands.spawn((Camera3d::default(), Tonemapping::None));
    let sun = DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, at(3.0, 8.0, 5.0).looking_at(Vec3::ZERO, Vec3::Y)));

    commands.spawn((
        solid(meshes, Cuboid::new(30.0, 1.0, 30.0), Color::srgb(0.3, 0.45, 0.3)),
        at(0.0, -0.5, 0.0),
    ));
    for step in [1.0, 2.0, 3.0, 4.0] {
        let shape = Cuboid::new(2.0, 0.25 * step, 0.8);
        commands.spawn((solid(meshes, shape, stone), at(-5.0, 0.125 * step, 1.0 - 0.8 * step)));
    }
    let ramp = at(-5.0, 0.42, -4.5).with_rotation(Quat::from_rotation_x(-0.25));
    commands.spawn((solid(meshes, Cuboid::new(2.0, 0.15, 4.0), stone), ramp));

    let box_of_wood =
        (RigidBody::Dynamic, solid(meshes, Cuboid::from_length(0.8), wood), Mass(10.0));
    for row in 0..4_u8 {
        for column in row..4 {
            let (x, y) = (f32::from(column) - 0.5 * f32::from(row) - 1.5, f32::from(row) + 0.5);
            commands.spawn((box_of_wood.clone(), at(0.85 * x, 0.8 * y, -2.0)));
        }
    }

    let door = (RigidBody::Dynamic, solid(meshes, Cuboid::new(1.6, 2.0, 0.1), wood), Mass(15.0));
    let door = commands.spawn((door, at(4.0, 1.05, -1.0))).id();
    let hinge = Joint::hinge(None, door).with_anchors(Vec3::new(4.8, 1.05, -1.0), Vec3::X * 0.8);
    let spring = Drive::angular(JointAxis::X).position(0.0, 30.0).velocity(0.0, 15.0);
    commands.spawn(hinge.with_axis(Vec3::Y).with_drive(spring));

    let pad = solid(meshes, Cylinder::new(0.8, 0.1), Color::srgb(0.9, 0.8, 0.1));
    commands.spawn((pad, Sensor, at(4.0, 0.05, 2.5))).observe(launch);

    let player = solid(meshes, Capsule3d::new(0.35, 1.0), Color::srgb(0.2, 0.4, 0.9));
    commands.spawn((Character::default(), player, at(0.0, 1.0, 3.0)));
}

fn launch(entered: On<SensorEntered>, mut bodies: Query<&mut LinearVelocity>) {
    if let Ok(mut velocity) = bodies.get_mut(entered.body) {
        velocity.y = 9.0;
    }
}

fn walk(keys: Res<ButtonInput<KeyCode>>, mut velocity: Single<&mut WantedVelocity>) {
    let axis = |less, more| f32::from(i8::from(keys.pressed(more)) - i8::from(keys.pressed(less)));
    let stick =
        Vec3::new(axis(KeyCode::KeyA, KeyCode::KeyD), 0.0, axis(KeyCode::KeyW, KeyCode::KeyS));
    velocity.0 = stick.normalize_or_zero() * WALK_SPEED;
}

fn jump_and_throw(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    player: Single<(&Transform, &Ground, Forces)>,
    mut meshes: ResMut<Assets<Mesh>>,
) {
    let (transform, ground, mut forces) = player.into_inner();
    if keys.just_pressed(KeyCode::Space) && ground.is_on_ground() {
        forces.jump(JUMP_SPEED);
    }
    if keys.just_pressed(KeyCode::KeyF) {
        commands.spawn((
            (RigidBody::Dynamic, Mass(8.0), RollingResistance(0.1)),
            solid(&mut meshes, Sphere::new(0.2), Color::srgb(0.9, 0.2, 0.2)),
            Transform::from_translation(transform.translation + Vec3::new(0.0, 0.4, -0.7)),
            LinearVelocity(Vec3::new(0.0, 2.0, -20.0)),
        ));
    }
}

fn paint(
    mut commands: Commands,
    new: Query<(Entity, &Paint), Added<Paint>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    for (entity, paint) in &new {
        commands.entity(entity).insert(MeshMaterial3d(materials.add(paint.0)));
    }
}

/// In `Update` the player's `Transform` is interpolated already, so the camera moves smoothly.
fn follow(
    player: Single<&Transform, (With<Character>, Without<Camera>)>,
    mut camera: Single<&mut Transform, With<Camera>>,
) {
    let eye = player.translation + Vec3::new(0.0, 4.0, 8.0);
    **camera =
        Transform::from_translation(eye).looking_at(player.translation - Vec3::Z * 2.0, Vec3::Y);
}

fn toggle_gizmos(keys: Res<ButtonInput<KeyCode>>, mut gizmos: ResMut<PhysicsGizmos>) {
    gizmos.hidden ^= keys.just_pressed(KeyCode::KeyG);
}
