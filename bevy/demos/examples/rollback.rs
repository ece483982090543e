//! A two-player rollback match: shove the other off the disc. Roll with WASD, and shoot with space.
//!
//! Without an argument it hosts the match, and prints the invite for the second player, who may join
//! at any time. With an invite, or the file of one, it joins. With a `.replay` file, it plays that.

use std::time::Duration;
use std::{env, fs, thread};

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::diagnostic::FrameCount;
use bevy::input::InputSystems;
use bevy::prelude::*;
use bevy_samestep::prelude::*;
use bevy_samestep::samestep_game::Replay;
use bevy_samestep::samestep_net::{Addresses, Invite, MatchOptions, Mode, Relay, Server};
use serde::{Deserialize, Serialize};

const COLORS: [Color; 2] = [Color::srgb(0.2, 0.4, 0.9), Color::srgb(0.9, 0.3, 0.2)];
const DISC: Cylinder = Cylinder { radius: 6.0, half_height: 0.25 };
const BALL: Sphere = Sphere { radius: 0.6 };
const BULLET: Sphere = Sphere { radius: 0.2 };
const CRATE: Cuboid = Cuboid { half_size: Vec3::splat(0.4) };
const RELOAD_TICKS: u64 = 30;

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Pad {
    stick: [i8; 2],
    fire: bool,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Player {
    seat: usize,
    loaded_at: u64,
}

/// What an entity looks like. It is state, so that a late joiner knows what to draw.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
enum Look {
    Disc,
    Crate,
    Ball(usize),
    Bullet(usize),
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Falls([u32; 2]);

#[derive(Message, Serialize, Deserialize)]
struct Fell(usize);

fn main() -> Result<AppExit> {
    let request = match env::args().nth(1) {
        Some(path) if path.ends_with(".replay") => {
            OpenMatch::replay(Replay::from_bytes(&fs::read(path)?)?)
        }
        Some(text) => OpenMatch::join(fs::read_to_string(&text).unwrap_or(text).parse()?),
        None => OpenMatch::join(host()?).record(fs::File::create("shove.replay")?),
    };
    let mut app = App::new();
    app.add_plugins((DefaultPlugins, MatchPlugin::<Pad>::new("bevy shove", 1)))
        .register_state_component::<Player>()
        .register_state_component::<Look>()
        .register_state_resource::<Falls>()
        .add_match_event::<Fell>()
        .add_systems(MatchStart, start)
        .add_systems(MatchTick, (take_seats, roll_and_shoot, fall).chain())
        .add_systems(Startup, (spawn_level, spawn_view))
        .add_systems(PreUpdate, read_keys.after(InputSystems))
        .add_systems(Update, (dress, show_status, announce));
    // Shaders are compiled in the first frames, and a frame of over 5 s would lose the relay.
    let mut request = Some(request);
    app.add_systems(Update, move |mut commands: Commands, frames: Res<FrameCount>| {
        if let Some(request) = request.take_if(|_| frames.0 >= 5) {
            commands.queue(request);
        }
    });
    Ok(app.run())
}

/// Runs a relay on a thread, and returns the first seat's invite.
fn host() -> Result<Invite> {
    let mut options = MatchOptions::new(2, Mode::Rollback);
    options.start_with = Some(1);
    let mut server = Server::bind(Relay::new(options)?, &Addresses::default())?;
    println!("The second player's invite: {}", server.invite(1)?);
    let invite = server.invite(0)?;
    thread::spawn(move || {
        loop {
            server.update();
            thread::sleep(Duration::from_millis(1));
        }
    });
    Ok(invite)
}

/// What exists before the match is part of its start.
fn spawn_level(mut commands: Commands) {
    commands.spawn((Look::Disc, Collider::from(DISC), Transform::from_xyz(0.0, -0.25, 0.0)));
}

// The rules. They run on every peer, and again after each wrong guess.

fn start(mut commands: Commands) {
    commands.insert_resource(Falls::default());
    for (y, z) in [(0.4, -0.9), (0.4, 0.0), (0.4, 0.9), (1.2, -0.45), (1.2, 0.45), (2.0, 0.0)] {
        let body = (RigidBody::Dynamic, Collider::from(CRATE), Mass(2.0));
        commands.spawn((Look::Crate, body, Transform::from_xyz(0.0, y, z)));
    }
}

fn home(seat: usize) -> Transform {
    Transform::from_xyz(if seat == 0 { -3.5 } else { 3.5 }, 2.0, 0.0)
}

fn take_seats(mut commands: Commands, inputs: Res<Inputs<Pad>>, players: Query<(Entity, &Player)>) {
    for seat in 0..2 {
        match (inputs.get(seat), players.iter().find(|(_, player)| player.seat == seat)) {
            (Some(_), None) => {
                let body =
                    (RigidBody::Dynamic, Collider::from(BALL), Mass(10.0), AngularDamping(2.0));
                let player = (Player { seat, loaded_at: 0 }, Name::new(format!("player{seat}")));
                commands.spawn((player, Look::Ball(seat), body, home(seat)));
            }
            (None, Some((entity, _))) => commands.entity(entity).despawn(),
            _ => {}
        }
    }
}

fn roll_and_shoot(
    mut commands: Commands,
    inputs: Res<Inputs<Pad>>,
    mut players: Query<(&mut Player, &Transform, Forces)>,
) {
    for (mut player, transform, mut forces) in &mut players {
        let Some(Pad { stick: [x, z], fire }) = inputs.get(player.seat) else { continue };
        forces.apply_force(Vec3::new(x.signum().into(), 0.0, z.signum().into()) * 80.0);
        if *fire && inputs.tick() >= player.loaded_at {
            player.loaded_at = inputs.tick() + RELOAD_TICKS;
            let aim = (transform.translation * Vec3::new(-1.0, 0.0, -1.0)).normalize_or(Vec3::X);
            commands.spawn((
                (Look::Bullet(player.seat), RigidBody::Dynamic, Collider::from(BULLET), Mass(3.0)),
                Transform::from_translation(transform.translation + aim),
                LinearVelocity(aim * 14.0 + Vec3::Y * 2.0),
            ));
        }
    }
}

/// A player who falls is spawned again by `take_seats`.
fn fall(
    mut commands: Commands,
    bodies: Query<(Entity, &Transform, Option<&Player>), With<RigidBody>>,
    mut falls: ResMut<Falls>,
    mut fell: MessageWriter<Fell>,
) {
    let mut seats = Vec::new();
    for (entity, _, player) in bodies.iter().filter(|(_, it, _)| it.translation.y < -8.0) {
        commands.entity(entity).despawn();
        seats.extend(player.map(|player| player.seat));
    }
    seats.sort();
    for seat in seats {
        falls.0[seat] += 1;
        fell.write(Fell(seat));
    }
}

// The presentation. It reads the state, and never changes it.

fn spawn_view(mut commands: Commands) {
    let facing_disc = |x, y, z| Transform::from_xyz(x, y, z).looking_at(Vec3::ZERO, Vec3::Y);
    // The default tone mapping needs a feature that this build leaves out.
    commands.spawn((
        Camera3d::default(),
        Tonemapping::None,
        Msaa::Off,
        facing_disc(0.0, 8.0, 12.0),
    ));
    let sun = DirectionalLight { illuminance: 3000.0, ..default() };
    commands.spawn((sun, facing_disc(3.0, 8.0, 5.0)));
}

fn read_keys(keys: Res<ButtonInput<KeyCode>>, mut input: ResMut<LocalInput<Pad>>) {
    let axis = |less, more| i8::from(keys.pressed(more)) - i8::from(keys.pressed(less));
    let stick = [axis(KeyCode::KeyA, KeyCode::KeyD), axis(KeyCode::KeyW, KeyCode::KeyS)];
    input.set(Pad { stick, fire: keys.pressed(KeyCode::Space) });
}

/// Gives a mesh to whatever has appeared: by the rules, a rollback, a late join or a seek.
fn dress(
    mut commands: Commands,
    bare: Query<(Entity, &Look), Without<Mesh3d>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    for (entity, look) in &bare {
        let (mesh, color) = match *look {
            Look::Disc => (meshes.add(DISC), Color::srgb(0.45, 0.5, 0.55)),
            Look::Crate => (meshes.add(CRATE), Color::srgb(0.75, 0.5, 0.25)),
            Look::Ball(seat) => (meshes.add(BALL), COLORS[seat % 2]),
            Look::Bullet(seat) => (meshes.add(BULLET), COLORS[seat % 2]),
        };
        commands.entity(entity).insert((Mesh3d(mesh), MeshMaterial3d(materials.add(color))));
    }
}

fn show_status(
    status: If<Res<MatchStatus>>,
    open: Option<NonSend<Match>>,
    falls: Option<Res<Falls>>,
    mut window: Single<&mut Window>,
) {
    let [blue, red] = falls.map_or([0; 2], |falls| falls.0);
    let network = open.as_deref().and_then(Match::peer).map_or(String::new(), |peer| {
        format!(", agreed to tick {}, {} rollbacks", peer.agreed_tick(), peer.stats().rollbacks)
    });
    window.title = match &status.0.0 {
        Ok(status) => format!("Blue {red} : {blue} Red. {status:?}{network}"),
        Err(cause) => cause.to_string(),
    };
}

fn announce(mut notices: MessageReader<Notice<Fell>>) {
    for notice in notices.read().filter(|notice| notice.stage == Stage::Confirmed) {
        info!("player {} fell at tick {}", notice.event.0, notice.tick);
    }
}
