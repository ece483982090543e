//! A game that uses all that is hard to roll back. Players come and go, shoot bullets of several
//! entities that burst into shards, tie ropes, and pause.

use bevy::ecs::entity::MapEntities;
use bevy_samestep::samestep_game::Rng;
use serde::{Deserialize, Serialize};

use super::*;

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Pad {
    pub walk: [i8; 2],
    pub fire: bool,
}

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Player {
    pub seat: usize,
    pub was_firing: bool,
    #[entities]
    pub last_bullet: Option<Entity>,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[relationship(relationship_target = InFlight)]
pub struct Bullet {
    #[entities]
    pub shooter: Entity,
}

#[derive(Component)]
#[relationship_target(relationship = Bullet)]
pub struct InFlight(Vec<Entity>);

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Life(pub u32);

#[derive(Resource, Clone, Serialize, Deserialize, MapEntities)]
#[component(map_entities)]
pub struct Score {
    pub hits: u32,
    pub visits: u32,
    pub rng: Rng,
    #[entities]
    pub leader: Option<Entity>,
}

#[derive(Message, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shot(pub usize);

#[derive(Serialize, Deserialize)]
pub struct Pause(pub bool);

/// What the presentation adds. It is not state.
#[derive(Component)]
pub struct Drawn;

/// How many bullets the presentation has seen appear.
#[derive(Resource, Default)]
pub struct Appearances(pub usize);

pub fn game() -> App {
    let mut app = app();
    app.add_plugins(MatchPlugin::<Pad>::new("range", 1))
        .register_state_component::<Player>()
        .register_state_component::<Bullet>()
        .register_state_component::<Life>()
        .register_state_resource::<Score>()
        .add_match_event::<Shot>()
        .log::<Notice<Shot>>()
        .init_resource::<Appearances>()
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn((terrain(), Drawn)))
        .add_systems(MatchStart, start)
        .add_systems(MatchTick, (seat, pause, walk, shoot, burst, age).chain())
        .add_systems(Update, draw);
    app
}

pub fn terrain() -> Collider {
    let heights = (0..40 * 40).map(|sample| 0.02 * (sample % 7) as f32).collect();
    Collider::heightfield(heights, [40; 2], Vec2::ONE)
}

fn start(mut commands: Commands, setup: Res<MatchSetup>) {
    commands.insert_resource(Score { hits: 0, visits: 0, rng: Rng::new(setup.seed), leader: None });
    commands.spawn((Sensor, Collider::cuboid(30.0, 4.0, 0.5), at(0.0, 1.0, -2.0), Drawn));
    for x in [-2.0, 0.0, 2.0] {
        let shape = (RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), Mass(5.0));
        commands.spawn((Name::new("crate"), shape, at(x, 0.7, -4.0), Drawn));
    }
}

fn seat(mut commands: Commands, inputs: Res<Inputs<Pad>>, players: Query<(Entity, &Player)>) {
    for (entity, _) in players.iter().filter(|(_, player)| inputs.get(player.seat).is_none()) {
        commands.entity(entity).despawn();
    }
    for (seat, _) in inputs.iter().filter(|&(seat, _)| players.iter().all(|it| it.1.seat != seat)) {
        let player = Player { seat, was_firing: false, last_bullet: None };
        let body = (
            Character::default(),
            Collider::capsule(0.3, 1.0),
            at(2.0 * seat as f32 - 2.0, 1.0, 0.0),
        );
        commands.spawn((Name::new(format!("player{seat}")), player, body));
    }
}

fn pause(inputs: Res<Inputs<Pad>>, mut paused: ResMut<PhysicsPaused>) {
    inputs.commands().for_each(|(_, Pause(pause))| paused.0 = pause);
}

fn walk(inputs: Res<Inputs<Pad>>, mut players: Query<(&Player, &Ground, &mut WantedVelocity)>) {
    for (player, ground, mut velocity) in &mut players {
        if let Some(Pad { walk: [x, z], .. }) =
            inputs.get(player.seat).filter(|_| ground.is_on_ground())
        {
            velocity.0 = Vec3::new(f32::from(*x), 0.0, f32::from(*z));
        }
    }
}

/// It spawns in the order of a query.
fn shoot(
    mut commands: Commands,
    inputs: Res<Inputs<Pad>>,
    mut players: Query<(Entity, &mut Player, &Transform)>,
    mut shots: MessageWriter<Shot>,
) {
    let mut seats = Vec::new();
    for (shooter, mut player, transform) in &mut players {
        let is_firing = inputs.get(player.seat).is_some_and(|pad| pad.fire);
        if !std::mem::replace(&mut player.was_firing, is_firing) && is_firing {
            let place = Transform::from_translation(transform.translation - Vec3::Z);
            let body = (
                RigidBody::Dynamic,
                place,
                LinearVelocity(Vec3::NEG_Z * 9.0),
                CollisionEventsEnabled,
            );
            let shapes = children![
                Collider::sphere(0.1),
                (Collider::cuboid(0.4, 0.05, 0.05), at(0.0, 0.0, 0.1))
            ];
            let bullet = commands.spawn((Bullet { shooter }, Life(70), body, shapes)).id();
            if let Some(last) = player.last_bullet.replace(bullet) {
                commands.spawn((
                    Joint::distance(last, bullet, 0.0, 2.0).with_break_force(300.0),
                    Life(30),
                ));
            }
            seats.push(player.seat);
        }
    }
    seats.sort();
    shots.write_batch(seats.into_iter().map(Shot));
}

fn burst(
    mut commands: Commands,
    mut collisions: MessageReader<CollisionStart>,
    mut visits: MessageReader<SensorEntered>,
    bullets: Query<&Bullet>,
    in_flight: Query<&InFlight>,
    mut score: ResMut<Score>,
) {
    score.visits += visits.read().count() as u32;
    score.visits += in_flight.iter().map(|it| it.len() as u32).sum::<u32>();
    for collision in collisions.read() {
        let Some(bullet) =
            [collision.body1, collision.body2].into_iter().find(|&it| bullets.contains(it))
        else {
            continue;
        };
        score.hits += 1;
        score.leader = bullets.get(bullet).ok().map(|it| it.shooter);
        commands.entity(bullet).try_despawn();
        // No other peer can know this hull but from the state.
        let mut coordinate = || score.rng.range_f32(-0.2..0.2);
        let points =
            Vec::from_iter((0..12).map(|_| Vec3::new(coordinate(), coordinate(), coordinate())));
        let place = Transform::from_translation(collision.point + Vec3::Y)
            .with_scale(Vec3::new(1.0, 2.0, 1.0));
        commands.spawn((RigidBody::Dynamic, Collider::convex_hull(points), place, Life(90)));
    }
}

fn age(mut commands: Commands, mut mortals: Query<(Entity, &mut Life)>) {
    for (entity, mut life) in &mut mortals {
        life.0 -= 1;
        match life.0 {
            0 => commands.entity(entity).despawn(),
            // This rebuilds the colliders from the components.
            20 => _ = commands.entity(entity).insert(Friction::new(0.1)),
            _ => {}
        }
    }
}

type Undrawn = (With<RigidBody>, Without<Drawn>);

fn draw(
    mut commands: Commands,
    new: Query<(Entity, Has<Bullet>), Undrawn>,
    mut seen: ResMut<Appearances>,
) {
    for (entity, is_bullet) in &new {
        commands.entity(entity).insert(Drawn).with_child(Transform::default());
        seen.0 += usize::from(is_bullet);
    }
}

/// Changes its mind often, so that guesses are wrong.
pub fn bot(seat: usize, tick: u64) -> Pad {
    let mut rng = Rng::new(tick / 5 * 8 + seat as u64);
    let mut stick = || rng.range_f32(-2.9..2.9) as i8;
    Pad { walk: [stick(), stick()], fire: tick % 20 < 6 }
}

/// Plays the local seat, or the first three without a network.
pub fn with_bots(mut app: App) -> App {
    let play = |open: Option<NonSend<Match>>, mut input: ResMut<LocalInput<Pad>>| {
        let Some((tick, seat)) = open.and_then(|open| Some((open.tick(), open.seat()?))) else {
            return;
        };
        (0..3).for_each(|local| input.set_seat(local, Some(bot(seat + local, tick))));
    };
    app.add_systems(Last, play);
    app
}

pub fn open(app: &mut App, request: OpenMatch) {
    app.world_mut().commands().queue(request);
    app.world_mut().flush();
}

pub fn status(app: &App) -> Result<Status, String> {
    app.world().resource::<MatchStatus>().0.clone().map_err(|cause| cause.to_string())
}

/// All that the entities and resources show, without any `Entity`.
pub fn census(app: &mut App) -> Vec<String> {
    let world = app.world_mut();
    let mut all = world.query::<(&StateId, EntityRef)>();
    let id = |entity: Option<Entity>| entity.and_then(|it| world.get::<StateId>(it));
    let line = |(own, it): (&StateId, EntityRef)| {
        let references = [
            it.get::<Player>().and_then(|it| it.last_bullet),
            it.get::<Bullet>().map(|it| it.shooter),
            it.get::<Joint>().map(|it| it.body2),
            it.get::<ChildOf>().map(ChildOf::parent),
        ];
        let physics = (
            it.get::<Transform>(),
            it.get::<LinearVelocity>(),
            it.get::<Collider>(),
            it.get::<Friction>(),
        );
        format!("{own} {:?} {:?} {physics:?}", references.map(id), it.get::<Life>().map(|it| it.0))
    };
    let mut lines: Vec<_> = all.iter(world).map(line).collect();
    lines.sort();
    lines.extend(
        world
            .get_resource::<Score>()
            .map(|it| format!("{} {} {:?}", it.hits, it.visits, id(it.leader))),
    );
    lines
}
