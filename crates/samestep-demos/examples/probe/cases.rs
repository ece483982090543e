//! The runs that must give the same bits everywhere, short enough for an emulator.

use std::error::Error;

use samestep::{Checksum, Settings, World};
use samestep_demos::Scene;
use samestep_demos::sumo::{Bot, Sumo};
use samestep_game::{Fixed, FixedVec3, Game, Rng, Save, Simulation, trig};
use serde::{Deserialize, Serialize};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

const WORKSHOP: &[u8] = include_bytes!("../../tests/fixtures/workshop.gltf");

pub trait Run {
    fn step(&mut self) -> Result<()>;
    fn checksum(&mut self) -> Checksum;
    fn save(&self) -> Vec<u8>;
    fn load(&mut self, save: &[u8]) -> Result<()>;
}

pub fn names() -> impl Iterator<Item = &'static str> {
    Scene::NAMES.iter().copied().chain(["gltf", "sumo", "numbers"])
}

/// A case at tick 0, and the number of ticks to run it for.
pub fn start(name: &str) -> Result<(Box<dyn Run>, u64)> {
    Ok(match name {
        "gltf" => {
            let no_files = |_: &str| Err(std::io::ErrorKind::NotFound.into());
            let scene = samestep_gltf::Scene::from_bytes(WORKSHOP, Settings::default(), no_files)?;
            let script = move |world: &mut World| scene.script.drive(world);
            (Box::new(Scripted { world: scene.world, script }), 180)
        }
        "sumo" => {
            let bots: Vec<_> = (0..8).map(|player| Bot::new(1, player)).collect();
            let inputs = move |game: &_| bots.iter().map(|bot| Some(bot.steer(game))).collect();
            (Box::new(Played { simulation: Sumo::start(8, 1)?, inputs }), 600)
        }
        "numbers" => {
            let numbers = Numbers { rng: Rng::new(1), floats: Vec::new(), fixed: Vec::new() };
            let simulation = Simulation::new(World::new(Settings::default())?, numbers)?;
            (Box::new(Played { simulation, inputs: |_: &_| Vec::new() }), 500)
        }
        _ => {
            let (scene, ticks) = shortened(name.parse()?);
            let script = move |world: &mut World| {
                scene.script(world);
                Ok(())
            };
            (Box::new(Scripted { world: scene.build(Settings::default())?, script }), ticks)
        }
    })
}

/// Fewer copies of what a scene repeats, and enough ticks for it to collide, settle or sleep.
fn shortened(mut scene: Scene) -> (Scene, u64) {
    let ticks = match &mut scene {
        Scene::Pyramids(pyramids) => {
            (pyramids.columns, pyramids.rows) = (pyramids.columns.min(3), 1);
            pyramids.base = pyramids.base.min(20);
            40
        }
        Scene::Pile(pile) => {
            (pile.bodies, pile.side) = (150, 5);
            80
        }
        Scene::Arena(arena) => {
            arena.stacks = 10;
            80
        }
        Scene::Chains(chains) => {
            chains.chains = 3;
            160
        }
        Scene::Characters(characters) => {
            characters.characters = 30;
            130
        }
        Scene::Cars(cars) => {
            cars.cars = 8;
            130
        }
        _ => 180,
    };
    (scene, ticks)
}

struct Scripted<F> {
    world: World,
    script: F,
}

impl<F: Fn(&mut World) -> std::result::Result<(), samestep::Error>> Run for Scripted<F> {
    fn step(&mut self) -> Result<()> {
        (self.script)(&mut self.world)?;
        self.world.step();
        Ok(())
    }

    fn checksum(&mut self) -> Checksum {
        self.world.checksum()
    }

    fn save(&self) -> Vec<u8> {
        self.world.save()
    }

    fn load(&mut self, save: &[u8]) -> Result<()> {
        self.world = World::load(save)?;
        Ok(())
    }
}

struct Played<G: Game, F> {
    simulation: Simulation<G>,
    inputs: F,
}

impl<G: Game, F: Fn(&Simulation<G>) -> Vec<Option<G::Input>>> Run for Played<G, F> {
    fn step(&mut self) -> Result<()> {
        Ok(self.simulation.advance(&(self.inputs)(&self.simulation))?)
    }

    fn checksum(&mut self) -> Checksum {
        self.simulation.checksum()
    }

    fn save(&self) -> Vec<u8> {
        self.simulation.save().to_bytes()
    }

    fn load(&mut self, save: &[u8]) -> Result<()> {
        self.simulation = Simulation::load(&Save::from_bytes(save)?)?;
        Ok(())
    }
}

/// Puts every function that rules may use into its state, on arguments of every size.
#[derive(Serialize, Deserialize)]
struct Numbers {
    rng: Rng,
    floats: Vec<f32>,
    fixed: Vec<Fixed>,
}

impl Game for Numbers {
    const NAME: &'static str = "numbers";
    const VERSION: u32 = 1;
    type Input = ();
    type Event = ();

    fn advance(
        &mut self,
        world: &mut World,
        _: &[Option<()>],
        _: &mut Vec<()>,
    ) -> std::result::Result<(), samestep_game::Error> {
        let rng = &mut self.rng;
        let [a, b] = [(); 2].map(|()| Fixed::from_bits(rng.next_u64() as i64 >> rng.range(0..40)));
        let (x, y) = (a.to_f32(), rng.range_f32(-4.0..4.0));
        let unary = [
            trig::sin,
            trig::cos,
            trig::tan,
            trig::asin,
            trig::acos,
            trig::atan,
            trig::exp,
            trig::ln,
        ];
        self.floats = unary.iter().flat_map(|f| [f(x), f(y)]).collect();
        self.floats.extend([trig::atan2(y, x), trig::pow(x, y)]);

        let unary = [Fixed::sqrt, Fixed::sin, Fixed::cos, Fixed::tan, Fixed::asin, Fixed::acos];
        self.fixed = unary.map(|f| f(a)).into();
        self.fixed.extend([a * b, a / b, a.atan2(b), FixedVec3::new(a, b, a).length()]);
        rng.shuffle(&mut self.fixed);
        world.step();
        Ok(())
    }
}
