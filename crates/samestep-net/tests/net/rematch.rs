//! Series of rounds, played by `Rules` whose start differs in each.

use samestep::{BodyDef, Settings, Shape, World};
use samestep_game::{Command, Dynamic, Error as GameError, Level, Playback, Rules, Simulation};
use samestep_net::{
    Error, LocalMatch, MatchOptions, Mode, OnDesync, Outcome, Peer, Relay, Setup, Status,
};

use crate::table::{Tape, line, options};

type Bytes = Vec<u8>;
type Match = LocalMatch<Dynamic>;

/// Everyone pushes one ball, and a command pauses or resumes.
struct Tag {
    version: u32,
    paused: bool,
}

impl Rules for Tag {
    fn name(&self) -> &str {
        "tag"
    }

    fn version(&self) -> u32 {
        self.version
    }

    fn snapshot(&self) -> Result<Bytes, GameError> {
        Ok(vec![self.paused.into()])
    }

    fn restore(&mut self, snapshot: &[u8]) -> Result<(), GameError> {
        self.paused = snapshot == [1];
        Ok(())
    }

    fn apply_command(
        &mut self,
        _: &mut World,
        _: &Command,
        _: &mut Vec<Bytes>,
    ) -> Result<(), GameError> {
        self.paused = !self.paused;
        Ok(())
    }

    fn before_step(
        &mut self,
        world: &mut World,
        inputs: &[Option<Bytes>],
        _: &mut Vec<Bytes>,
    ) -> Result<bool, GameError> {
        let push: f32 = inputs.iter().flatten().flatten().map(|&it| f32::from(it)).sum();
        world.body_mut(world.find("ball").unwrap())?.apply_force([push, 0.0, 0.0])?;
        Ok(!self.paused)
    }
}

fn start(version: u32, map: u32) -> Result<Simulation<Dynamic>, GameError> {
    let mut world = World::new(Settings::default())?;
    world.add_body(BodyDef::dynamic().name("ball").collider(Shape::sphere(0.5)?))?;
    let rules: Box<dyn Rules> = Box::new(Tag { version, paused: false });
    Simulation::with_level(world, Dynamic(rules), Level::new(&map)?)
}

/// In a rematch it builds this version and map. The right ones are 1 and 1.
fn peer(version: u32, map: u32) -> Peer<Dynamic> {
    let build = move |it: &Setup| if it.round == 0 { start(1, 0) } else { start(version, map) };
    Peer::from_setup(start(1, 9).unwrap(), Vec::new(), build).unwrap()
}

/// Two rounds. The `stale` seats have the wrong map for the second, and the fastest lines.
fn series(options: MatchOptions, stale: &[usize]) -> Match {
    let mut game = Match::new(Relay::for_game(options.clone(), start(1, 0).unwrap()).unwrap(), 1);
    for seat in 0..options.seats() {
        let (map, latency) = if stale.contains(&seat) { (7, 0) } else { (1, 60) };
        game.join(seat, peer(1, map), line(latency, 0, 0.02)).unwrap();
    }
    game.relay_mut().queue_rematch(options).unwrap();
    game
}

fn seating(players: usize, spectators: usize, referee: bool) -> MatchOptions {
    let mut options = options(players, Mode::Rollback, 90);
    (options.spectators, options.referee) = (spectators, referee);
    options
}

fn run_until(game: &mut Match, done: impl Fn(&Match) -> bool) {
    while !done(game) {
        assert!(game.now().as_secs() < 70, "the match does not end");
        game.step(|seat, it| vec![(it.tick() / 7) as u8 % 5 + seat as u8], |_, _| {});
    }
}

#[track_caller]
fn assert_played(game: &mut Match, seats: impl IntoIterator<Item = usize>) {
    run_until(game, Match::is_over);
    for seat in seats {
        let peer = game.peer(seat).unwrap();
        assert_eq!(game.status(seat), Some(&Ok(Status::Finished)), "seat {seat}");
        assert_eq!((peer.round(), peer.agreed_tick()), (1, 90), "seat {seat}");
        assert_eq!(Some(peer.checksum()), game.relay().checksum(), "seat {seat}");
    }
}

#[track_caller]
fn assert_refused(game: &Match, seat: usize, cause: &str) {
    let status = game.status(seat);
    assert!(matches!(status, Some(Err(Error::Refused(it))) if it.contains(cause)), "{status:?}");
}

#[test]
fn dynamic_rules_pause_recover_and_go_on_to_another_map() {
    let mut options = seating(3, 0, false);
    options.on_desync = OnDesync::Recover;
    let (mut game, tape) = (series(options, &[]), Tape::default());
    let faulty = game.peer_mut(1).unwrap();
    faulty.record(tape.clone()).unwrap();
    faulty.inject_fault_at(70, |world| _ = world.add_body(BodyDef::fixed()));
    run_until(&mut game, |it| it.relay().confirmed_tick() > 10);
    game.peer_mut(0).unwrap().send_command(&()).unwrap();
    assert_played(&mut game, 0..3);

    let [first] = *game.relay().earlier_rounds() else { panic!() };
    assert_eq!((first.round, first.tick, first.desyncs), (0, 90, 1));
    let mut playback = Playback::with_simulation(tape.replay(), start(1, 9).unwrap()).unwrap();
    assert_eq!(playback.verify().unwrap().checksum, first.checksum);
    assert!(playback.world().tick() < 70);
    let desyncs = game.peer_mut(1).unwrap().take_desyncs();
    assert!(desyncs.iter().map(|it| (it.round, it.tick)).eq([(0, 70), (1, 70)]));
}

#[test]
fn the_referee_or_most_players_decide_the_scene_and_not_the_fastest() {
    for (options, stale) in [
        (seating(1, 2, false), &[1, 2][..]),
        (seating(3, 0, false), &[0]),
        (seating(2, 0, false), &[1]),
        (seating(3, 0, true), &[0, 1]),
    ] {
        let mut game = series(options.clone(), stale);
        assert_played(&mut game, (0..options.seats()).filter(|seat| !stale.contains(seat)));
        stale.iter().for_each(|&seat| assert_refused(&game, seat, "scene's checksum"));
        assert!(game.now().as_secs() < 10);
    }
}

#[test]
fn a_spectator_does_not_decide_a_first_match() {
    let mut game = Match::new(Relay::new(seating(1, 1, false)).unwrap(), 1);
    for (seat, latency) in [(1, 0), (0, 200)] {
        let peer = Peer::new(start(1, seat as u32).unwrap()).unwrap();
        game.join(seat, peer, line(latency, 0, 0.0)).unwrap();
    }
    run_until(&mut game, Match::is_over);
    assert_eq!(game.status(0), Some(&Ok(Status::Finished)));
    assert_refused(&game, 1, "scene's checksum");
}

#[test]
fn a_majority_cannot_change_the_games_version() {
    let mut game = series(seating(3, 0, false), &[]);
    (0..2).for_each(|seat| game.join(seat, peer(2, 1), line(0, 0, 0.0)).unwrap());
    assert_played(&mut game, [2]);
    assert_refused(&game, 0, "game version is 2, but the match's is 1");
}

#[test]
fn a_rematch_starts_without_its_referee_at_the_deadline() {
    let mut game = series(seating(2, 0, true), &[]);
    run_until(&mut game, |it| it.relay().confirmed_tick() > 20);
    game.peer_mut(2).unwrap().leave().unwrap();
    run_until(&mut game, |it| it.relay().round() == 1 && it.relay().has_started());
    assert!(game.relay().taken_seats().eq(0..2));
    assert_played(&mut game, 0..2);
    assert!((30..38).contains(&game.now().as_secs()));
}

#[test]
fn finishing_between_rounds_is_no_error() {
    let moments: [fn(&Match) -> bool; 3] = [
        |it| it.relay().round() == 1,
        |it| it.peer(0).unwrap().round() == 1,
        |it| it.relay().round() == 1 && it.relay().taken_seats().count() > 0,
    ];
    for moment in moments {
        let mut game = series(seating(2, 1, false), &[]);
        run_until(&mut game, moment);
        game.finish();
        assert!(!game.relay().is_closed());
        run_until(&mut game, |it| it.is_over() && it.relay().is_closed());
        (0..3).for_each(|seat| assert_eq!(game.status(seat), Some(&Ok(Status::Finished))));
        assert_eq!(game.relay().outcome(), Some(&Outcome::Finished));
        assert!(game.now().as_secs() < 6);
    }
}

#[test]
fn a_peer_in_the_lobby_is_told_why_the_match_closed() {
    let dropped = |reason: &str| Err(Error::Dropped(reason.into()));
    let mut game = series(seating(1, 1, false), &[]);
    run_until(&mut game, |it| it.peer(0).unwrap().round() == 1);
    game.peer_mut(0).unwrap().leave().unwrap();
    run_until(&mut game, Match::is_over);
    assert_eq!(game.status(1), Some(&dropped("too few came back for the rematch")));

    let mut game = series(seating(2, 0, false), &[]);
    game.remove(1);
    run_until(&mut game, |it| it.status(0) == Some(&Ok(Status::Waiting)));
    game.finish();
    run_until(&mut game, |it| it.is_over() && it.relay().is_closed());
    assert_eq!(game.status(0), Some(&dropped("the relay was stopped before the match began")));
    assert!(game.now().as_secs() < 2);
}
