//! A small game for the tests: two players kick a ball about on a mesh.

use samestep::{BodyDef, BodyId, Settings, Shape, Vec3, World};
use samestep_game::{Error, Fixed, Game, Recorder, Replay, Rng, Simulation};
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Kickabout<const VERSION: u32 = 1> {
    pub ball: BodyId,
    pub scores: [Fixed; 2],
    pub wind: Rng,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Kick {
    pub power: i8,
}

impl<const VERSION: u32> Game for Kickabout<VERSION> {
    const NAME: &'static str = "kickabout";
    const VERSION: u32 = VERSION;
    type Input = Kick;
    type Event = usize;

    fn advance(
        &mut self,
        world: &mut World,
        inputs: &[Option<Kick>],
        events: &mut Vec<usize>,
    ) -> Result<(), Error> {
        for (player, kick) in inputs.iter().enumerate() {
            if let Some(Kick { power }) = kick.filter(|kick| kick.power != 0) {
                // Each version kicks a little harder.
                let velocity =
                    Vec3::new(power.into(), VERSION as f32, self.wind.range_f32(-1.0..1.0));
                let pull = world.body(self.ball)?.position() * -0.5;
                world.body_mut(self.ball)?.set_linear_velocity(velocity + pull)?;
                self.scores[player] += Fixed::ratio(1, 4);
                events.push(player);
            }
        }
        world.step();
        Ok(())
    }
}

/// A ball on a bumpy square of this many cells a side.
pub fn pitch(cells: u32) -> (World, BodyId) {
    let mut world = World::new(Settings::default()).unwrap();
    let mut rng = Rng::new(1);
    let line = |n: u32| 40.0 * n as f32 / cells as f32 - 20.0;
    let row = cells + 1;
    let corner = |i| Vec3::new(line(i % row), rng.range_f32(-0.01..0.0), line(i / row));
    let vertices: Vec<_> = (0..row * row).map(corner).collect();
    let corners = (0..cells * row).filter(|i| i % row < cells);
    let triangles: Vec<_> =
        corners.flat_map(|i| [[i, i + row, i + 1], [i + 1, i + row, i + row + 1]]).collect();
    world.add_body(BodyDef::fixed().collider(Shape::mesh(&vertices, &triangles).unwrap())).unwrap();
    let ball = BodyDef::dynamic().name("ball").position([0.0, 0.5, 0.0]);
    let ball = world.add_body(ball.collider(Shape::sphere(0.5).unwrap())).unwrap();
    (world, ball)
}

pub fn start_on(cells: u32) -> Simulation<Kickabout> {
    let (world, ball) = pitch(cells);
    Simulation::new(world, Kickabout { ball, scores: [Fixed::ZERO; 2], wind: Rng::new(5) }).unwrap()
}

pub fn start() -> Simulation<Kickabout> {
    start_on(1)
}

/// The inputs that produce a tick. Player 1 is away for a third of the time.
pub fn inputs(tick: u64) -> [Option<Kick>; 2] {
    let kick = |period, power| Kick { power: if tick.is_multiple_of(period) { power } else { 0 } };
    [Some(kick(20, 2)), (tick % 90 >= 30).then(|| kick(33, -3))]
}

pub fn play(simulation: &mut Simulation<Kickabout>, until: u64) {
    (simulation.tick() + 1..=until).for_each(|tick| simulation.advance(&inputs(tick)).unwrap());
}

pub fn recorder<W: std::io::Write>(
    writer: W,
    simulation: &mut Simulation<Kickabout>,
) -> Result<Recorder<W>, Error> {
    Recorder::new(writer, &simulation.save(), simulation.checksum(), 2)
}

pub fn record_into<W: std::io::Write>(
    recorder: &mut Recorder<W>,
    simulation: &mut Simulation<Kickabout>,
    until: u64,
) -> Result<(), Error> {
    (simulation.tick() + 1..=until).try_for_each(|tick| {
        simulation.advance(&inputs(tick))?;
        recorder.record_tick(simulation, &inputs(tick))
    })
}

pub fn record(simulation: &mut Simulation<Kickabout>, until: u64) -> Vec<u8> {
    let mut recorder = recorder(Vec::new(), simulation).unwrap();
    record_into(&mut recorder, simulation, until).unwrap();
    recorder.finish().unwrap()
}

pub fn replay(until: u64) -> Replay {
    Replay::from_bytes(&record(&mut start(), until)).unwrap()
}

/// The replay after a change to its JSON form, which also sorts every object's keys.
pub fn edited(replay: &Replay, edit: impl FnOnce(&mut serde_json::Value)) -> Result<Replay, Error> {
    let mut json = serde_json::from_str(&replay.to_json()).unwrap();
    edit(&mut json);
    Replay::from_json(json.to_string().as_bytes())
}
