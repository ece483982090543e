//! Still ticks, commands and a level: as a `Game`, and as `Rules`.

use std::sync::Arc;

use samestep::{BodyDef, Settings, Shape, Vec3, World};
use samestep_game::{
    Baseline, Command, Dynamic, Error, Game, Level, Playback, Recorder, Replay, Rng, Rules, Save,
    Simulation, SyncTest,
};
use serde::{Deserialize, Serialize};

/// A command buys an item at the level's price, and any input holds the world still.
#[derive(Default, Serialize, Deserialize)]
struct Shop {
    spent: u32,
    #[serde(skip)]
    prices: Arc<Vec<u32>>,
}

impl Shop {
    fn buy(&mut self, command: &Command) -> Result<(), Error> {
        self.spent += command.read().and_then(|item: usize| self.prices.get(item)).unwrap_or(&0);
        Ok(())
    }
}

type Bytes = Vec<u8>;

impl Game for Shop {
    const NAME: &'static str = "shop";
    const VERSION: u32 = 3;
    type Input = Bytes;
    type Event = ();

    fn advance(
        &mut self,
        world: &mut World,
        inputs: &[Option<Bytes>],
        _: &mut Vec<()>,
    ) -> Result<(), Error> {
        if inputs.iter().flatten().all(Vec::is_empty) {
            world.step();
        }
        Ok(())
    }

    fn apply_command(
        &mut self,
        _: &mut World,
        command: &Command,
        _: &mut Vec<()>,
    ) -> Result<(), Error> {
        self.buy(command)
    }

    fn use_level(&mut self, level: &Level) -> Result<(), Error> {
        level.get().map(|prices| self.prices = prices)
    }
}

struct Scripted(Shop);

impl Rules for Scripted {
    fn name(&self) -> &str {
        "scripted shop"
    }

    fn version(&self) -> u32 {
        4
    }

    fn snapshot(&self) -> Result<Bytes, Error> {
        Ok(self.0.spent.to_le_bytes().into())
    }

    fn restore(&mut self, snapshot: &[u8]) -> Result<(), Error> {
        let spent = u32::from_le_bytes(snapshot.try_into().unwrap());
        if spent > 0 && self.0.prices.is_empty() {
            return Err(Error::Damaged("nothing is for sale".into()));
        }
        self.0.spent = spent;
        Ok(())
    }

    fn use_level(&mut self, level: &Level) -> Result<(), Error> {
        self.0.use_level(level)
    }

    fn apply_command(
        &mut self,
        _: &mut World,
        command: &Command,
        _: &mut Vec<Bytes>,
    ) -> Result<(), Error> {
        self.0.buy(command)
    }

    fn before_step(
        &mut self,
        _: &mut World,
        inputs: &[Option<Bytes>],
        _: &mut Vec<Bytes>,
    ) -> Result<bool, Error> {
        Ok(inputs.iter().flatten().all(Vec::is_empty))
    }
}

fn scripted() -> Dynamic {
    Dynamic(Box::new(Scripted(Shop::default())))
}

fn rock(seed: u64) -> BodyDef {
    let mut rng = Rng::new(seed);
    let mut point = || Vec3::from([(); 3].map(|()| rng.range_f32(50.0..90.0)));
    let points: Vec<_> = (0..300).map(|_| point()).collect();
    let triangles: Vec<_> = (0..100).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
    BodyDef::fixed().collider(Shape::mesh(&points, &triangles).unwrap())
}

/// With 10,000 prices that do not compress.
fn start<G: Game>(game: G, seed: u64) -> Simulation<G> {
    let mut world = World::new(Settings::default()).unwrap();
    world.add_body(BodyDef::dynamic().collider(Shape::sphere(1.0).unwrap())).unwrap();
    world.add_body(rock(1)).unwrap();
    let mut rng = Rng::new(seed);
    let prices: Vec<u32> = (0..10_000).map(|_| rng.next_u32() >> 16).collect();
    Simulation::with_level(world, game, Level::new(&prices).unwrap()).unwrap()
}

/// Every third tick is still, and every 50th has a purchase and a command that makes no sense.
fn turn(tick: u64) -> ([Option<Bytes>; 2], Vec<Command>) {
    let commands = [Command::new(1, &tick).unwrap(), Command::from_bytes(0, vec![0xff])];
    let commands = if tick.is_multiple_of(50) { commands.into() } else { Vec::new() };
    ([None, Some(vec![1; tick.is_multiple_of(3).into()])], commands)
}

fn record<G: Game<Input = Bytes>>(simulation: &mut Simulation<G>, ticks: u64) -> Bytes {
    let mut recorder =
        Recorder::new(Vec::new(), &simulation.save(), simulation.checksum(), 2).unwrap();
    for (inputs, commands) in (1..=ticks).map(turn) {
        simulation.advance_with(&inputs, &commands).unwrap();
        recorder.record_tick(simulation, &inputs).unwrap();
    }
    recorder.finish().unwrap()
}

#[test]
fn still_ticks_commands_and_the_level_survive_rollbacks() {
    let (mut typed, mut dynamic) =
        (SyncTest::new(start(Shop::default(), 1)), SyncTest::new(start(scripted(), 1)));
    let prices = typed.simulation().game().prices.clone();
    for (inputs, commands) in (1..=120).map(turn) {
        typed.advance_with(&inputs, &commands).unwrap();
        dynamic.advance_with(&inputs, &commands).unwrap();
    }
    let (simulation, spent) = (typed.simulation(), prices[50] + prices[100]);
    assert_eq!(
        (simulation.tick(), simulation.world().tick(), simulation.is_still()),
        (120, 80, true)
    );
    assert_eq!(simulation.game().spent, spent);
    assert!(Arc::ptr_eq(&prices, &simulation.game().prices), "the level was decoded again");
    assert_eq!(dynamic.simulation().game().0.snapshot().unwrap(), spent.to_le_bytes());
    assert_eq!(dynamic.simulation().world().save(), simulation.world().save());
}

#[test]
fn a_save_holds_the_level_and_the_tick_and_a_diff_names_them() {
    let mut simulation = start(Shop::default(), 1);
    simulation.advance(&turn(3).0).unwrap();
    let save = Save::from_bytes(&simulation.save().to_bytes()).unwrap();
    let mut loaded = Simulation::<Shop>::load(&save).unwrap();
    assert_eq!((loaded.tick(), loaded.checksum()), (1, simulation.checksum()));
    assert_eq!(loaded.game().prices, simulation.game().prices);

    let mut other = start(Shop::default(), 2);
    let fields: Vec<_> = save.diff(&other.save()).unwrap().into_iter().map(|it| it.field).collect();
    assert_eq!(fields, ["level", "still_ticks"]);
    let before = other.checksum();
    assert!(other.reload(&save, Some(before)).is_err() && other.checksum() == before);
    other.reload(&save, Some(loaded.checksum())).unwrap();
    assert_eq!(other.game().prices, simulation.game().prices);
}

#[test]
fn a_replay_holds_the_commands_and_one_copy_of_the_level() {
    let mut simulation = start(Shop::default(), 1);
    let file = record(&mut simulation, 1300);
    let replay = Replay::from_bytes(&file).unwrap();
    assert_eq!((replay.commands(650), replay.commands(651)), (&turn(650).1[..], &[][..]));
    assert_eq!(replay.keyframes().count(), 3);
    assert!(file.len() < 1300 * 20 + 3 * replay.level().bytes().len() / 2, "{}", file.len());
    assert_eq!(Replay::from_json(replay.to_json().as_bytes()).unwrap().to_bytes().unwrap(), file);

    let edited = |from, to| Replay::from_json(replay.to_json().replace(from, to).as_bytes());
    let mismatch =
        replay.diff(&edited("\"command\": 650", "\"command\": 7").unwrap()).unwrap().unwrap();
    assert_eq!(mismatch.differences[0].to_string(), "commands[0]: 650 vs 7");
    for (from, to) in [
        ("\"player\": 1", "\"player\": 2"),
        ("\"tick\": 650", "\"tick\": 5"),
        ("\"tick\": 1300", "\"tick\": 1301"),
    ] {
        assert!(edited(from, to).unwrap_err().to_string().contains("command"));
    }

    let mut playback = Playback::new::<Shop>(replay).unwrap();
    assert_eq!(playback.verify().unwrap().checksum, simulation.checksum());
    playback.seek(651).unwrap();
    assert_eq!((playback.tick(), playback.world().tick()), (651, 434));
    assert_eq!(Some(playback.checksum()), playback.replay().checksum(651));
}

#[test]
fn dynamic_rules_record_and_play_under_their_own_name() {
    let mut simulation = start(scripted(), 1);
    let replay = Replay::from_bytes(&record(&mut simulation, 100)).unwrap();
    assert_eq!((replay.game(), replay.game_version()), ("scripted shop", 4));
    assert!(Playback::with_simulation(replay.clone(), start(Shop::default(), 1)).is_err());
    let mut playback = Playback::with_simulation(replay, start(scripted(), 2)).unwrap();
    let first = playback.save();
    assert_eq!(playback.verify().unwrap().checksum, simulation.checksum());
    assert_eq!(first.diff(&playback.save()).unwrap().last().unwrap().field, "game");
}

#[test]
fn a_packed_save_holds_only_what_its_baseline_lacks() {
    let mut simulation = start(Shop::default(), 1);
    let (baseline, first) = (Baseline::new(&simulation).unwrap(), simulation.save());
    record(&mut simulation, 10);
    let now = simulation.checkpoint();
    let packed = baseline.pack(&simulation, &now).unwrap();
    assert!(packed.len() < 2000, "{}", packed.len());
    assert!((0..packed.len()).all(|length| baseline.unpack(&packed[..length]).is_err()));
    let bare = Simulation::new(World::new(Settings::default()).unwrap(), Shop::default());
    let stranger = Baseline::new(&bare.unwrap()).unwrap();
    assert!(stranger.unpack(&packed).is_err_and(|error| error.to_string().contains("not known")));

    simulation.world_mut().add_body(rock(2)).unwrap();
    let now = simulation.checkpoint();
    let packed = baseline.pack(&simulation, &now).unwrap();
    assert_eq!(baseline.unpack(&packed).unwrap(), simulation.save());
    baseline.load(&mut simulation, baseline.start(), None).unwrap();
    assert_eq!(simulation.save(), first);
}

#[test]
fn a_reload_gives_the_level_before_the_state_and_a_refusal_changes_neither() {
    /// Saves any state with any level, under the scripted shop's name.
    struct Forger;

    impl Rules for Forger {
        fn name(&self) -> &str {
            "scripted shop"
        }

        fn version(&self) -> u32 {
            4
        }

        fn snapshot(&self) -> Result<Bytes, Error> {
            Ok(7_u32.to_le_bytes().into())
        }

        fn restore(&mut self, _: &[u8]) -> Result<(), Error> {
            Ok(())
        }

        fn before_step(
            &mut self,
            _: &mut World,
            _: &[Option<Bytes>],
            _: &mut Vec<Bytes>,
        ) -> Result<bool, Error> {
            Ok(true)
        }
    }

    let world = || World::new(Settings::default()).unwrap();
    let forge = |level: Result<Level, Error>| {
        Simulation::with_level(world(), Dynamic(Box::new(Forger)), level.unwrap()).unwrap().save()
    };
    let shop = || Dynamic(Box::new(Scripted(Shop::default())));
    let mut simulation = start(shop(), 1);
    let before = simulation.save();
    for level in [Level::new(&"no prices"), Level::new(&[0_u32; 0])] {
        assert!(simulation.reload(&forge(level), None).is_err());
        let Scripted(game) = &*simulation.game().0;
        assert_eq!((game.spent, game.prices.len(), &simulation.save()), (0, 10_000, &before));
    }
    let mut bare = Simulation::new(world(), shop()).unwrap();
    bare.reload(&forge(Level::new(&[7])), None).unwrap();
    assert_eq!(bare.game().0.0.spent, 7);

    let error = Simulation::<Dynamic>::load(&before).err().unwrap();
    assert!(error.to_string().contains("use `Simulation::reload`"), "{error}");
}
