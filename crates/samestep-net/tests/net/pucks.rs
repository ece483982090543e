//! A light game: weightless pucks, pulled toward the middle so that they keep colliding.

use std::sync::Arc;

use samestep::{BodyDef, BodyId, Settings, Shape, Vec3, World};
use samestep_game::{Command, Error, Game, Level, Simulation};
use samestep_net::Setup;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Pucks<const VERSION: u32 = 1> {
    pub pucks: Vec<Option<u64>>,
    /// How often each seat has been taken or left, and the tick at which that last happened.
    pub changes: Vec<(u32, u64)>,
    horns: Vec<bool>,
    /// Who has said what.
    chat: Vec<(usize, u32)>,
    /// Still ticks to come.
    pause: u32,
    /// With the step at which each goes.
    sparks: Vec<(BodyId, u64)>,
    /// The level, if there is one: for each player, the speed of the spark that their horn throws.
    #[serde(skip)]
    spark_speeds: Arc<Vec<f32>>,
}

#[derive(Serialize, Deserialize)]
pub enum Order {
    Say(u32, String),
    Pause(u32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Push {
    pub x: i8,
    pub z: i8,
    pub horn: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Horn(usize),
    /// Every half second in which a player's horn is silent. A wrong guess makes these up.
    Hush(usize),
}

impl<const VERSION: u32> Pucks<VERSION> {
    pub fn with(players: usize, world: World) -> Simulation<Self> {
        Simulation::new(world, Self::seating(players)).unwrap()
    }

    fn seating(players: usize) -> Self {
        let (pucks, changes, horns) =
            (vec![None; players], vec![(0, 0); players], vec![false; players]);
        Self { pucks, changes, horns, ..Self::default() }
    }

    pub fn said(&self, player: usize) -> impl Iterator<Item = u32> {
        self.chat.iter().filter(move |line| line.0 == player).map(|line| line.1)
    }

    pub fn puck(&self, player: usize) -> Option<BodyId> {
        self.pucks[player].map(BodyId::from_bits)
    }
}

pub fn start(players: usize) -> Simulation<Pucks> {
    Pucks::with(players, World::new(Settings::default()).unwrap())
}

/// A start whose level follows from the settings and each seat's data.
pub fn build(setup: &Setup) -> Result<Simulation<Pucks>, Error> {
    let first = |bytes: &[u8]| bytes.first().map_or(0.0, |&it| f32::from(it) / 100.0);
    let speeds: Vec<f32> =
        setup.seats.iter().map(|data| 1.0 + first(&setup.settings) + first(data)).collect();
    let game = Pucks::seating(speeds.len());
    Simulation::with_level(World::new(Settings::default())?, game, Level::new(&speeds)?)
}

impl<const VERSION: u32> Game for Pucks<VERSION> {
    const NAME: &'static str = "pucks";
    const VERSION: u32 = VERSION;
    type Input = Push;
    type Event = Event;

    fn use_level(&mut self, level: &Level) -> Result<(), Error> {
        level.get().map(|speeds| self.spark_speeds = speeds)
    }

    fn apply_command(
        &mut self,
        _: &mut World,
        command: &Command,
        _: &mut Vec<Event>,
    ) -> Result<(), Error> {
        match command.read() {
            Some(Order::Say(serial, _)) => self.chat.push((command.player, serial)),
            Some(Order::Pause(ticks)) => self.pause = ticks,
            None => {}
        }
        Ok(())
    }

    fn advance(
        &mut self,
        world: &mut World,
        inputs: &[Option<Push>],
        events: &mut Vec<Event>,
    ) -> Result<(), Error> {
        if self.pause > 0 {
            self.pause -= 1;
            return Ok(());
        }
        let now = world.tick();
        for (spark, _) in self.sparks.extract_if(.., |spark| spark.1 == now) {
            world.remove_body(spark)?;
        }
        for (player, input) in inputs.iter().enumerate() {
            if input.is_some() != self.pucks[player].is_some() {
                self.changes[player] = (self.changes[player].0 + 1, world.tick() + 1);
                match self.pucks[player].take() {
                    Some(puck) => world.remove_body(BodyId::from_bits(puck))?,
                    None => self.pucks[player] = Some(world.add_body(puck(player)?)?.to_bits()),
                }
            }
            let (Some(push), Some(puck)) = (input, self.puck(player)) else { continue };
            let force = Vec3::new(push.x.into(), 0.0, push.z.into()) * 0.05;
            let pull = world.body(puck)?.position();
            world.body_mut(puck)?.apply_force(force - pull)?;
            if push.horn && !self.horns[player] {
                events.push(Event::Horn(player));
                if let Some(&speed) = self.spark_speeds.get(player) {
                    self.sparks.push((world.add_body(spark(player, speed))?, now + 25));
                }
            } else if !push.horn && world.tick().is_multiple_of(30) {
                events.push(Event::Hush(player));
            }
            self.horns[player] = push.horn;
        }
        world.step();
        Ok(())
    }
}

fn puck(player: usize) -> Result<BodyDef, Error> {
    let def = BodyDef::dynamic().name(format!("puck{player}")).mass(1.0).gravity_factor(0.0);
    Ok(def.position([player as f32, 0.0, 0.0]).damping(0.5, 0.5).collider(Shape::sphere(0.4)?))
}

/// It flies along a line of its maker's own, 3 m from the next player's.
fn spark(player: usize, speed: f32) -> BodyDef {
    let def = BodyDef::kinematic().name("spark").user_data(player as u64);
    def.position([3.0 * player as f32, 10.0, 0.0]).linear_velocity([0.0, speed, 0.0])
}

/// An input that changes every `hold` ticks, differently for each seat.
pub fn wander(seat: usize, tick: u64, hold: u64) -> Push {
    let turn = (tick + 7 * seat as u64) / hold + 1000 * seat as u64;
    let [.., horn, x, z] = (turn + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).to_le_bytes();
    Push { x: x as i8, z: z as i8, horn: horn % 2 == 1 }
}
