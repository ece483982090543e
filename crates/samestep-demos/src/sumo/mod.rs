//! The demo game: 1 to 64 players steer balls on a round ring, among crates that fall from above.
//! Holding the middle earns a point a second, and falling off costs five.

mod bot;

use samestep::{BodyDef, BodyId, Collider, Settings, Shape, Vec3, World};
use samestep_game::{Error, Fixed, FixedVec3, Game, Rng, Simulation, trig};
use serde::{Deserialize, Serialize};

pub use self::bot::Bot;

/// In metres.
const RING_RADIUS: i32 = 8;
const BALL_RADIUS: f32 = 0.5;
/// The radii at which balls appear. A crowd takes more of them, so that no two balls overlap.
const SPAWN_CIRCLES: [f32; 3] = [5.0, 6.2, 3.8];
const BALLS_PER_CIRCLE: usize = 22;
/// Whatever sinks below this height has fallen off.
const PIT: f32 = -4.0;
/// Newtons at full tilt, on a ball of 10 kg.
const PUSH: f32 = 120.0;
const FALL_PENALTY: Fixed = Fixed::from_int(5);
const MAX_CRATES: usize = 8;
const TICKS_PER_CRATE: u64 = 90;

/// The game's state, apart from the physics.
#[derive(Debug, Serialize, Deserialize)]
pub struct Sumo {
    players: Vec<Player>,
    crates: Vec<BodyId>,
    spawner: Rng,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Player {
    ball: Option<BodyId>,
    score: Fixed,
}

/// A player's stick. Its full tilt is 127.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Steer {
    /// Along the world's x axis.
    pub x: i8,
    /// Along the world's z axis.
    pub z: i8,
}

/// What deserves a sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// Two players' balls met.
    Bump {
        /// The player with the lower number.
        a: usize,
        /// The other player.
        b: usize,
    },
    /// A ball left the ring. It comes back in the next tick.
    Fell {
        /// Its player.
        player: usize,
    },
}

impl Game for Sumo {
    const NAME: &'static str = "sumo";
    const VERSION: u32 = 1;
    type Input = Steer;
    type Event = Event;

    fn advance(
        &mut self,
        world: &mut World,
        inputs: &[Option<Steer>],
        events: &mut Vec<Event>,
    ) -> Result<(), Error> {
        for player in 0..self.players.len() {
            self.steer(world, player, inputs.get(player).copied().flatten())?;
        }
        self.drop_crate(world)?;
        world.step();
        events.extend(world.events().iter().filter_map(|event| self.bump(event)));
        self.keep_score(world, events)
    }
}

impl Sumo {
    /// An empty ring with this many seats. A player's ball appears with their first input.
    pub fn start(players: usize, seed: u64) -> Result<Simulation<Self>, Error> {
        if !(1..=64).contains(&players) {
            return Err(Error::Invalid(format!("sumo has {players} players; it needs 1 to 64")));
        }
        let mut world = World::new(Settings::default())?;
        let ring = Shape::cylinder(RING_RADIUS as f32, 1.0)?;
        world.add_body(BodyDef::fixed().name("ring").position([0.0, -0.5, 0.0]).collider(ring))?;
        let players = vec![Player::default(); players];
        Simulation::new(world, Self { players, crates: Vec::new(), spawner: Rng::new(seed) })
    }

    /// A player's points. They are kept while the player is away.
    pub fn score(&self, player: usize) -> Fixed {
        self.players.get(player).map_or(Fixed::ZERO, |player| player.score)
    }

    /// A player's ball, which is named `ball0`, `ball1` and so on, while it is in play.
    pub fn ball(&self, player: usize) -> Option<BodyId> {
        self.players.get(player)?.ball
    }

    fn steer(
        &mut self,
        world: &mut World,
        player: usize,
        input: Option<Steer>,
    ) -> Result<(), Error> {
        match (self.ball(player), input) {
            (Some(ball), Some(Steer { x, z })) => {
                let tilt = Vec3::new(x.into(), 0.0, z.into()) / 127.0;
                let tilt = if tilt.length() > 1.0 { tilt / tilt.length() } else { tilt };
                world.body_mut(ball)?.apply_force(tilt * PUSH)?;
            }
            (None, Some(_)) => self.players[player].ball = Some(self.add_ball(world, player)?),
            (Some(ball), None) => {
                world.remove_body(ball)?;
                self.players[player].ball = None;
            }
            (None, None) => {}
        }
        Ok(())
    }

    fn add_ball(&self, world: &mut World, player: usize) -> Result<BodyId, Error> {
        let angle = std::f32::consts::TAU * player as f32 / self.players.len() as f32;
        let radius = SPAWN_CIRCLES[player % self.players.len().div_ceil(BALLS_PER_CIRCLE)];
        let ball = BodyDef::dynamic()
            .name(format!("ball{player}"))
            .position([radius * trig::cos(angle), 2.0, radius * trig::sin(angle)])
            .mass(10.0)
            .damping(0.2, 0.2)
            .collider(Collider::new(Shape::sphere(BALL_RADIUS)?).restitution(0.8));
        Ok(world.add_body(ball)?)
    }

    fn drop_crate(&mut self, world: &mut World) -> Result<(), Error> {
        if world.tick().is_multiple_of(TICKS_PER_CRATE) && self.crates.len() < MAX_CRATES {
            let [x, z] = [(); 2].map(|()| self.spawner.range_f32(-4.0..4.0));
            let cube = Shape::cuboid([self.spawner.range_f32(0.3..0.5); 3])?;
            let name = format!("crate{}", world.tick() / TICKS_PER_CRATE);
            let body = BodyDef::dynamic().name(name).position([x, 4.0, z]).mass(3.0);
            self.crates.push(world.add_body(body.collider(cube))?);
        }
        Ok(())
    }

    fn bump(&self, event: &samestep::Event) -> Option<Event> {
        let samestep::Event::ContactBegan { a, b, .. } = event else { return None };
        let owner = |body| self.players.iter().position(|player| player.ball == Some(body));
        let (a, b) = (owner(a.body)?, owner(b.body)?);
        Some(Event::Bump { a: a.min(b), b: a.max(b) })
    }

    fn keep_score(&mut self, world: &mut World, events: &mut Vec<Event>) -> Result<(), Error> {
        let ticks_per_second = Fixed::from_int(world.settings().tick_rate as i32);
        for (number, player) in self.players.iter_mut().enumerate() {
            let Some(ball) = player.ball else { continue };
            let position = world.body(ball)?.position();
            if position.y < PIT {
                world.remove_body(ball)?;
                (player.ball, player.score) = (None, player.score - FALL_PENALTY);
                events.push(Event::Fell { player: number });
            } else if let Some(place) = FixedVec3::from_vec3(Vec3 { y: 0.0, ..position }) {
                let nearness = Fixed::ONE - place.length() / Fixed::from_int(RING_RADIUS);
                player.score += nearness.max(Fixed::ZERO) / ticks_per_second;
            }
        }
        let has_fallen = |id| world.body(id).is_ok_and(|body| body.position().y < PIT);
        for fallen in self.crates.extract_if(.., |&mut id| has_fallen(id)).collect::<Vec<_>>() {
            world.remove_body(fallen)?;
        }
        Ok(())
    }
}
