//! Car football for 1 to 64 players: even seats against odd ones. It shows what a whole match
//! needs.
//!
//! | Need | Here |
//! |---|---|
//! | Settings and loadouts | [`Football::start`] takes the [`Settings`] and each seat's [`Car`] |
//! | Level data | The pitch is a [`Level`], so no tick encodes it |
//! | A countdown, hit-stop and pause | Every [`Phase`] but `Playing` leaves the world still |
//! | Commands | An [`Order`] |
//! | Spawned bodies | A car appears with its player, under a name that says whose it is |

mod bot;
mod pitch;
mod settings;

use std::sync::Arc;

use samestep::{BodyDef, BodyId, Collider, Controls, Pose, Shape, Vec3, World};
use samestep_game::{Command, Error, Game, Level, Rng, Simulation};
use serde::{Deserialize, Serialize};

pub use self::bot::drive;
use self::pitch::Pitch;
pub use self::settings::{Car, Settings};

/// In metres.
const BALL_RADIUS: f32 = 1.2;
/// Ticks before each kick-off, and for which a goal freezes the picture.
const COUNTDOWN: u32 = 120;
const HIT_STOP: u32 = 30;
/// Characters of a line of chat.
const LONGEST_LINE: usize = 200;

/// The game's state, apart from the physics.
#[derive(Debug, Serialize, Deserialize)]
pub struct Football {
    players: Vec<Player>,
    ball: BodyId,
    score: [u32; 2],
    goals_to_win: u32,
    phase: Phase,
    paused: bool,
    rng: Rng,
    #[serde(skip)]
    pitch: Arc<Pitch>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Player {
    car: Car,
    body: Option<BodyId>,
}

/// Where a match stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Phase {
    /// The kick-off comes in this many ticks.
    Countdown(u32),
    /// The ball is in play.
    Playing,
    /// The ball hangs in the goal for this many ticks.
    Goal(u32),
    /// A team has won.
    Over,
}

/// A player's controls. Each runs from -127 to 127.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Drive {
    /// Forward is positive.
    pub throttle: i8,
    /// Right is positive.
    pub steering: i8,
}

/// A player's command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Order {
    /// Pauses the match for everyone, or resumes it.
    Pause(bool),
    /// Changes the player's car at the next kick-off.
    Choose(Car),
    /// A line of chat.
    Say(String),
}

/// What deserves a sound, or a line on the screen.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The countdown has ended.
    KickOff,
    /// This team, 0 or 1, has scored.
    Goal(usize),
    /// This player has said something.
    Said(usize, String),
}

impl Game for Football {
    const NAME: &'static str = "football";
    const VERSION: u32 = 1;
    type Input = Drive;
    type Event = Event;

    fn use_level(&mut self, level: &Level) -> Result<(), Error> {
        level.get().map(|pitch| self.pitch = pitch)
    }

    fn apply_command(
        &mut self,
        _: &mut World,
        command: &Command,
        events: &mut Vec<Event>,
    ) -> Result<(), Error> {
        match (command.read(), self.players.get_mut(command.player)) {
            (Some(Order::Pause(paused)), Some(_)) => self.paused = paused,
            (Some(Order::Choose(car)), Some(player)) => player.car = car,
            (Some(Order::Say(line)), Some(_)) => {
                let line = line.chars().filter(|c| !c.is_control()).take(LONGEST_LINE);
                events.push(Event::Said(command.player, line.collect()));
            }
            _ => {}
        }
        Ok(())
    }

    fn advance(
        &mut self,
        world: &mut World,
        inputs: &[Option<Drive>],
        events: &mut Vec<Event>,
    ) -> Result<(), Error> {
        if self.paused {
            return Ok(());
        }
        for player in 0..self.players.len() {
            self.steer(world, player, inputs.get(player).copied().flatten())?;
        }
        self.phase = match self.phase {
            Phase::Countdown(0..=1) => {
                events.push(Event::KickOff);
                Phase::Playing
            }
            Phase::Countdown(left) => Phase::Countdown(left - 1),
            Phase::Playing => self.play(world, events)?,
            Phase::Goal(0..=1) if self.score.contains(&self.goals_to_win) => Phase::Over,
            Phase::Goal(0..=1) => self.line_up(world)?,
            Phase::Goal(left) => Phase::Goal(left - 1),
            Phase::Over => Phase::Over,
        };
        Ok(())
    }
}

impl Football {
    /// A match with a seat for each of `cars`.
    pub fn start(settings: Settings, cars: &[Car], seed: u64) -> Result<Simulation<Self>, Error> {
        settings.check()?;
        if !(1..=64).contains(&cars.len()) {
            return Err(Error::Invalid(format!(
                "football has {} players; it needs 1 to 64",
                cars.len()
            )));
        }
        let mut world = World::new(samestep::Settings::default())?;
        let pitch = Pitch::new(settings.length, cars.len());
        pitch.build(&mut world)?;
        let skin = Collider::new(Shape::sphere(BALL_RADIUS)?).restitution(0.6);
        let ball = BodyDef::dynamic().name("ball").mass(30.0).damping(0.15, 0.15).collider(skin);
        let mut game = Self {
            players: cars.iter().map(|&car| Player { car, body: None }).collect(),
            ball: world.add_body(ball)?,
            score: [0; 2],
            goals_to_win: settings.goals,
            phase: Phase::Over,
            paused: false,
            rng: Rng::new(seed),
            pitch: Arc::default(),
        };
        game.phase = game.line_up(&mut world)?;
        Simulation::with_level(world, game, Level::new(&pitch)?)
    }

    /// As [`start`](Self::start), from what a relay hands to every peer: the settings and each
    /// seat's car as text, the seed, and the round.
    pub fn from_texts(
        settings: &[u8],
        cars: &[Vec<u8>],
        seed: u64,
        round: u32,
    ) -> Result<Simulation<Self>, Error> {
        // Another player's data must not be able to fail the match.
        let car = |data: &Vec<u8>| String::from_utf8_lossy(data).parse().unwrap_or_default();
        let cars: Vec<Car> = cars.iter().map(car).collect();
        let settings = String::from_utf8_lossy(settings).parse()?;
        Self::start(settings, &cars, seed.wrapping_add(round.into()))
    }

    /// The goals of the even seats, and of the odd ones.
    pub fn score(&self) -> [u32; 2] {
        self.score
    }

    /// Where the match stands, whether or not it is paused.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// The ball.
    pub fn ball(&self) -> BodyId {
        self.ball
    }

    /// A player's car, which is named `car0`, `car1` and so on, while they are there.
    pub fn car(&self, player: usize) -> Option<BodyId> {
        self.players.get(player)?.body
    }

    fn steer(
        &mut self,
        world: &mut World,
        number: usize,
        input: Option<Drive>,
    ) -> Result<(), Error> {
        let player = &mut self.players[number];
        match (player.body, input) {
            (Some(body), Some(Drive { throttle, steering }))
                if self.pitch.holds_upright(world.body(body)?.pose()) =>
            {
                let [throttle, steering] =
                    [throttle, steering].map(|it| f32::from(it.max(-127)) / 127.0);
                world.vehicle_mut(body)?.set_controls(Controls::new(throttle, steering))?;
            }
            // A car that has turned over comes back in the next tick.
            (Some(body), _) => {
                world.remove_body(body)?;
                player.body = None;
            }
            (None, Some(_)) => {
                let car =
                    player.car.def().name(format!("car{number}")).pose(self.pitch.spot(number));
                player.body = Some(world.add_body(car)?);
            }
            (None, None) => {}
        }
        Ok(())
    }

    fn play(&mut self, world: &mut World, events: &mut Vec<Event>) -> Result<Phase, Error> {
        let pull = self.pitch.pull_from_walls(world.body(self.ball)?.position());
        let mut ball = world.body_mut(self.ball)?;
        ball.apply_force(pull * ball.get().mass())?;
        world.step();
        let Some(team) = self.pitch.scorer(world.body(self.ball)?.position()) else {
            return Ok(Phase::Playing);
        };
        self.score[team] += 1;
        events.push(Event::Goal(team));
        Ok(Phase::Goal(HIT_STOP))
    }

    /// Puts the ball near the middle, and takes the cars away to appear on their spots.
    fn line_up(&mut self, world: &mut World) -> Result<Phase, Error> {
        for body in self.players.iter_mut().filter_map(|player| player.body.take()) {
            world.remove_body(body)?;
        }
        let [x, z] = [(); 2].map(|()| self.rng.range_f32(-2.0..2.0));
        let mut ball = world.body_mut(self.ball)?;
        ball.set_pose(Pose::from(Vec3::new(x, BALL_RADIUS, z)))?;
        ball.set_linear_velocity(Vec3::ZERO)?;
        ball.set_angular_velocity(Vec3::ZERO)?;
        Ok(Phase::Countdown(COUNTDOWN))
    }
}
