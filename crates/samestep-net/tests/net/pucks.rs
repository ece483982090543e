//! A light game: weightless pucks, pulled toward the middle so that they keep colliding.

use samestep::{BodyDef, BodyId, Settings, Shape, Vec3, World};
use samestep_game::{Error, Game, Simulation};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Pucks<const VERSION: u32 = 1> {
    pub pucks: Vec<Option<u64>>,
    /// How often each seat has been taken or left, and the tick at which that last happened.
    pub changes: Vec<(u32, u64)>,
    horns: Vec<bool>,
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
        let (pucks, changes, horns) =
            (vec![None; players], vec![(0, 0); players], vec![false; players]);
        Simulation::new(world, Self { pucks, changes, horns }).unwrap()
    }

    pub fn puck(&self, player: usize) -> Option<BodyId> {
        self.pucks[player].map(BodyId::from_bits)
    }
}

pub fn start(players: usize) -> Simulation<Pucks> {
    Pucks::with(players, World::new(Settings::default()).unwrap())
}

impl<const VERSION: u32> Game for Pucks<VERSION> {
    const NAME: &'static str = "pucks";
    const VERSION: u32 = VERSION;
    type Input = Push;
    type Event = Event;

    fn advance(
        &mut self,
        world: &mut World,
        inputs: &[Option<Push>],
        events: &mut Vec<Event>,
    ) -> Result<(), Error> {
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

/// An input that changes every `hold` ticks, differently for each seat.
pub fn wander(seat: usize, tick: u64, hold: u64) -> Push {
    let turn = (tick + 7 * seat as u64) / hold + 1000 * seat as u64;
    let [.., horn, x, z] = (turn + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).to_le_bytes();
    Push { x: x as i8, z: z as i8, horn: horn % 2 == 1 }
}
