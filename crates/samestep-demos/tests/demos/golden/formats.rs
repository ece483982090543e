//! Files with all that the formats have gained since 0.1.0, which every later version must read.

use std::fs;
use std::sync::Arc;

use samestep::{
    Body, BodyDef, Collider, Combine, Controls, Coupling, ExactPoint, JointDef, Material, Pose,
    Settings, Shape, World,
};
use samestep_game::{Command, Error, Game, Level, Playback, Recorder, Replay, Save, Simulation};
use serde::{Deserialize, Serialize};

use super::{current, fixtures, golden};

const TICKS: u64 = 30;
/// The tick whose command pauses the game.
const PAUSED_AT: u64 = 21;
const FAR: ExactPoint = ExactPoint::new(100_000.003, 0.0, -75_000.0);

#[derive(Default, Serialize, Deserialize)]
struct Fair {
    paused: bool,
    #[serde(skip)]
    prices: Arc<Vec<u32>>,
}

impl Game for Fair {
    const NAME: &'static str = "fair";
    const VERSION: u32 = 1;
    type Input = ();
    type Event = ();

    fn use_level(&mut self, level: &Level) -> Result<(), Error> {
        level.get().map(|prices| self.prices = prices)
    }

    fn apply_command(&mut self, _: &mut World, it: &Command, _: &mut Vec<()>) -> Result<(), Error> {
        self.paused = it.read() == Some(true);
        Ok(())
    }

    fn advance(
        &mut self,
        world: &mut World,
        _: &[Option<()>],
        _: &mut Vec<()>,
    ) -> Result<(), Error> {
        if !self.paused {
            world.step();
        }
        Ok(())
    }
}

fn start() -> Result<Simulation<Fair>, Error> {
    let mut settings = Settings::default();
    settings.bounds = 200_000.0;
    let mut world = World::new(settings)?;
    let mut grass = Material::default();
    (grass.rolling_resistance, grass.friction_combine) = (0.1, Combine::Sum);
    let floor =
        world.add_body(BodyDef::fixed().collider(Collider::new(Shape::plane()).material(grass)))?;
    let hill = Shape::height_field_with_holes(
        &[0.0, 0.1, 0.3, 0.0, 0.2, 0.4],
        [3, 2],
        [0.5; 2],
        &[false, true],
    )?;
    world.add_body(BodyDef::fixed().name("hill").position(FAR).collider(hill))?;

    let car = world.add_body(BodyDef::car().name("car"))?;
    world.vehicle_mut(car)?.set_controls(Controls::new(1.0, 0.25))?;
    let walker = BodyDef::character(Shape::capsule(0.3, 1.2)?).name("walker");
    let walker = world.add_body(walker.position([9.0, 0.0, 0.0]))?;
    world.character_mut(walker)?.set_wanted_velocity([2.0, 0.0, 0.0])?;

    let ball = BodyDef::dynamic().collider(Shape::sphere(0.2)?);
    world.add_body(ball.clone().enabled(false))?;
    let mut leader = None;
    for (height, spin) in [(5.0, 24.0), (6.0, -12.0)] {
        let gear = ball.clone().position([0.0, height, 9.0]).angular_velocity([spin, 0.0, 0.0]);
        let gear = world.add_body(gear)?;
        world.ignore_pair(gear, floor, true)?;
        let mut hinge = JointDef::hinge(None, world.body(gear)?.pose(), gear, Pose::IDENTITY);
        hinge.coupling = leader.map(|leader| Coupling::gear(leader, -0.5));
        leader = Some(world.add_joint(hinge)?);
    }
    Simulation::with_level(world, Fair::default(), Level::new(&vec![10_u32, 25])?)
}

fn commands(tick: u64) -> Vec<Command> {
    Vec::from_iter((tick == PAUSED_AT).then(|| Command::new(0, &true).unwrap()))
}

/// The last tick's save, and the replay.
fn play() -> Result<(Save, Vec<u8>), Error> {
    let mut game = start()?;
    let mut recorder = Recorder::new(Vec::new(), &game.save(), game.checksum(), 1)?;
    for tick in 1..=TICKS {
        game.advance_with(&[Some(())], &commands(tick))?;
        recorder.record_tick(&mut game, &[Some(())])?;
    }
    Ok((game.save(), recorder.finish()?))
}

/// All that was defined, and that no step changes.
fn definitions(world: &World) -> Vec<String> {
    let body = |body: Body| {
        let gait = body.character().map(|it| (it.gait(), it.wanted_velocity()));
        let controls = body.vehicle().map(|it| Vec::from_iter(it.wheels().map(|it| it.controls)));
        let rest = (body.wheels(), body.is_enabled(), Vec::from_iter(body.ignored()));
        format!("{:?} {gait:?} {controls:?} {rest:?}", body.colliders())
    };
    world.bodies().map(body).chain(world.joints().map(|it| format!("{:?}", it.def()))).collect()
}

fn assert_last_tick(save: &Save) {
    let game = Simulation::<Fair>::load(save).unwrap();
    let world = game.world();
    assert_eq!((game.tick(), world.tick()), (TICKS, PAUSED_AT - 1));
    assert_eq!((game.game().paused, &game.game().prices[..]), (true, &[10, 25][..]));
    assert_eq!(definitions(world), definitions(start().unwrap().world()));
    let place = |name| world.body(world.find(name).unwrap()).unwrap().exact_position();
    assert_eq!(place("hill"), FAR);
    assert!((place("walker").x - (9.0 + 2.0 / 3.0)).abs() < 0.01);
    let turned = world.joints().next().unwrap().angle(samestep::Axis::X);
    assert!((turned - 8.0).abs() < 0.1, "the gear has turned by {turned}");
}

#[test]
fn files_with_levels_commands_still_ticks_and_every_later_field_are_read_whole() {
    let ((save, replay), name) =
        (play().unwrap(), |ending| format!("formats/{}", current("fair", ending)));
    golden(&name("game"), || save.to_bytes());
    golden(&name("replay"), || replay.clone());
    golden(&name("json"), || Replay::from_bytes(&replay).unwrap().to_json().into());

    for path in fs::read_dir(fixtures().join("formats")).unwrap().map(|it| it.unwrap().path()) {
        let file = fs::read(&path).unwrap();
        let replay = match path.extension().unwrap().to_str().unwrap() {
            "game" => {
                assert_last_tick(&Save::from_bytes(&file).unwrap());
                continue;
            }
            "json" => Replay::from_json(&file).unwrap(),
            _ => Replay::from_bytes(&file).unwrap(),
        };
        let mut playback = Playback::new::<Fair>(replay).unwrap();
        playback.seek(TICKS).unwrap();
        assert_last_tick(&playback.save());
    }
}
