//! Matches between apps.

use bevy_samestep::samestep_game::Replay;
use bevy_samestep::samestep_net::{
    Conditions, Error, MatchOptions, Mode, OnDesync, Outcome, Relay,
};

use super::game::*;
use super::replays::{Tape, watch};
use super::*;

fn bad_line() -> Conditions {
    let mut line = Conditions::default();
    (line.latency, line.jitter, line.loss) =
        (Duration::from_millis(60), Duration::from_millis(15), 0.1);
    line
}

fn options(players: usize, ticks: u64) -> MatchOptions {
    let mut options = MatchOptions::new(players, Mode::Rollback);
    options.ticks = Some(ticks);
    options
}

fn begin(options: MatchOptions, seed: u64, apps: impl IntoIterator<Item = App>) -> LocalMatch {
    let mut local = LocalMatch::new(Relay::new(options).unwrap(), seed);
    for (seat, app) in apps.into_iter().enumerate() {
        local.join(seat, with_bots(app), bad_line()).unwrap();
    }
    local
}

fn play_until(local: &mut LocalMatch, tick: u64) {
    while !local.network().is_over() && local.network().peer(0).unwrap().confirmed_tick() < tick {
        local.step();
    }
}

#[track_caller]
fn finish(local: &mut LocalMatch, players: usize) {
    play_until(local, u64::MAX);
    let first = census(local.app(0).unwrap());
    for seat in 0..players {
        let app = local.app(seat).unwrap();
        assert_eq!(status(app), Ok(Status::Finished));
        assert_eq!(census(app), first, "seat {seat}");
    }
    assert_eq!(local.network().relay().outcome(), Some(&Outcome::Finished));
}

#[test]
fn a_match_on_a_bad_line_with_spawning_a_pause_and_a_late_join_stays_in_sync() {
    for seed in seeds(1) {
        let mut options = options(3, 300);
        (options.start_with, options.seed) = (Some(2), seed);
        let (mut local, tape) = (begin(options, seed, [game(), game()]), Tape::default());
        local.network_mut().peer_mut(0).unwrap().record(tape.clone()).unwrap();
        for (tick, pause) in [(60, true), (70, false)] {
            play_until(&mut local, tick);
            local.network_mut().peer_mut(1).unwrap().send_command(&Pause(pause)).unwrap();
        }
        play_until(&mut local, 130 + seed % 20);
        let mut late = game();
        (0..77).for_each(|_| _ = late.spawn(()));
        local.join(2, with_bots(late), bad_line()).unwrap();
        finish(&mut local, 3);

        for seat in 0..3 {
            assert!(local.network().peer(seat).unwrap().stats().rollbacks > 10);
            let app = local.app(seat).unwrap();
            assert_eq!(app.take::<PhysicsError>(), []);
            assert_eq!(app.ecs().query::<&Player>().iter(app.world()).count(), 3);
        }
        let simulation = local.network().peer(2).unwrap().simulation();
        assert!(simulation.world().tick() < simulation.tick());
        // The replay has no rollback, and so shows what should have been.
        let mut replayed = watch(Replay::from_bytes(&tape.bytes()).unwrap());
        assert_eq!(census(&mut replayed), census(local.app(2).unwrap()));
        assert!(replayed.world().resource::<Score>().hits > 10);
    }
}

#[test]
fn the_presentation_sees_a_bullet_and_its_shot_once_whatever_is_rolled_back() {
    let mut local = begin(options(2, 200), 1, [game(), game()]);
    finish(&mut local, 2);
    let app = local.app(0).unwrap();
    let notices = app.take::<Notice<Shot>>();
    let count = |stage| notices.iter().filter(|it| it.stage == stage).count();
    assert!(count(Stage::Confirmed) >= 18);
    assert_eq!(count(Stage::Predicted), count(Stage::Confirmed) + count(Stage::Cancelled));
    // Each lives through several rollbacks that unmake it. A few come back from a wrong despawn.
    let seen = app.world().resource::<Appearances>().0;
    assert!(seen <= count(Stage::Predicted) + 4, "{seen} bullets for {notices:?}");
    let (drawn, bodies) = (
        app.ecs().query::<&Drawn>().iter(app.world()).count(),
        app.ecs().query::<&RigidBody>().iter(app.world()).count(),
    );
    assert_eq!(drawn, bodies + 2);
}

/// Its rules depend on something that is not state.
fn faulty(fault: fn(&mut EntityWorldMut)) -> App {
    let mut app = game();
    app.add_systems(MatchTick, move |world: &mut World| {
        let mut named = world.query::<(Entity, &Name)>();
        let player = named.iter(world).find(|(_, name)| name.as_str() == "player1").map(|it| it.0);
        if let Some(player) = player.filter(|_| world.resource::<Inputs<Pad>>().tick() == 50) {
            fault(&mut world.entity_mut(player));
        }
    });
    app
}

#[test]
fn a_desync_names_the_entity() {
    let faults: [(fn(&mut EntityWorldMut), _); 2] = [
        (|it| _ = it.insert(Life(500)), "game[\"player1 #14\"].Life: null vs"),
        (|it| _ = it.insert(LinearVelocity(Vec3::Y * 5.0)), "body \"player1\": "),
    ];
    for (fault, words) in faults {
        let mut local = begin(options(2, 200), 1, [game(), faulty(fault)]);
        play_until(&mut local, u64::MAX);
        for seat in 0..2 {
            let status = local.app(seat).unwrap().world().resource::<MatchStatus>();
            let Err(Error::Desync(desync)) = &status.0 else { panic!("{status:?}") };
            assert!(desync.tick == 50 && desync.to_string().contains(words), "{desync}");
        }
    }
}

#[test]
fn a_player_recovers_from_a_desync() {
    let mut options = options(3, 150);
    options.on_desync = OnDesync::Recover;
    let mut local = begin(options, 1, [game(), game(), faulty(|it| _ = it.insert(Life(3)))]);
    finish(&mut local, 3);
    assert_eq!(local.network().peer(2).unwrap().stats().recoveries, 1);
}

#[test]
fn a_rematch_starts_afresh() {
    let mut local = begin(options(2, 60), 1, [game(), game()]);
    local.network_mut().relay_mut().queue_rematch(options(2, 10)).unwrap();
    finish(&mut local, 2);
    let world = local.app(0).unwrap().world_mut();
    assert_eq!((world.resource::<MatchSetup>().round, world.resource::<Score>().hits), (1, 0));
    assert_eq!(
        world.query::<&Name>().iter(world).filter(|name| name.as_str() == "crate").count(),
        3
    );
}

#[test]
fn edits_outside_the_rules_are_undone_and_reported() {
    let mut local = begin(options(2, 90), 1, [game(), game()]);
    play_until(&mut local, 30);
    let app = local.app(1).unwrap();
    let player =
        app.ecs().query_filtered::<Entity, With<Player>>().iter(app.world()).next().unwrap();
    let sensor = app.ecs().query_filtered::<Entity, With<Sensor>>().single(app.world()).unwrap();
    app.edit(player).insert((Mass(5.0), at(0.0, 50.0, 0.0)));
    app.forces(player, |it| it.jump(9.0));
    app.edit(sensor).despawn();
    app.spawn(Life(5));
    app.insert_resource(Gravity(Vec3::ZERO));
    finish(&mut local, 2);
    let errors = local.app(1).unwrap().take::<PhysicsError>();
    for words in ["`Mass` was changed", "was pushed", "was despawned", "`Life`", "`Gravity`"] {
        assert!(errors.iter().any(|it| it.message.contains(words)), "{words}: {errors:?}");
    }
}

#[test]
fn a_peer_with_another_level_is_refused() {
    let mut other = game();
    other.spawn(Collider::sphere(1.0));
    let mut local = begin(options(2, 60), 1, [game(), other]);
    (0..480).for_each(|_| local.step());
    let is_refused =
        |&seat: &usize| status(local.app(seat).unwrap()).is_err_and(|it| it.contains("refused"));
    assert_eq!((0..2).filter(is_refused).count(), 1);
}

#[test]
fn closing_a_match_brings_back_what_was_before() {
    let mut app = with_bots(game());
    let ball = app.spawn(ball(9.0, 5.0, 9.0));
    open(&mut app, OpenMatch::offline(2, 1));
    app.ticks(50);
    assert!(app.position(ball).y < 2.0);
    app.world_mut().commands().queue(CloseMatch);
    app.world_mut().flush();
    app.update();
    assert_near(app.position(ball), [9.0, 5.0, 9.0], 0.01);
    assert_eq!((app.physics(|it| it.world().bodies().count()), census(&mut app).len()), (2, 2));
    assert!(!app.world().contains_resource::<MatchStatus>());
    assert_eq!(app.take::<PhysicsError>(), []);
}

#[test]
fn a_level_is_changed_in_the_frame_that_opens_the_next_match() {
    let mut app = app();
    app.add_plugins(MatchPlugin::<()>::new("levels", 1));
    let (kept, old) = (app.spawn(Collider::default()), app.spawn(Collider::default()));
    open(&mut app, OpenMatch::offline(1, 1));
    app.ticks(2);
    app.edit(old).despawn();
    let new = app.spawn(Collider::sphere(1.0));
    open(&mut app, OpenMatch::offline(1, 1));
    app.ticks(2);
    let count = app.physics(|it| it.world().bodies().count());
    assert!(count == 2 && app.physics(move |it| it.body(kept).and(it.body(new)).is_some()));
    assert_eq!((status(&app), app.take::<PhysicsError>()), (Ok(Status::Playing), vec![]));
}

#[test]
fn a_match_runs_over_a_transport_of_ones_own() {
    let (mut relay, mut app) = (Relay::new(options(1, 30)).unwrap(), with_bots(game()));
    relay.connect(0).unwrap();
    open(&mut app, OpenMatch::peer().seat_data(b"red".to_vec()));
    for frame in 0..200 {
        app.update();
        let (now, mut open) =
            (Duration::from_secs(frame) / 60, app.world_mut().non_send_mut::<Match>());
        while let Some(packet) = open.peer_mut().unwrap().poll_packet() {
            relay.receive(now, 0, &packet);
        }
        relay.update(now);
        while let Some((_, packet)) = relay.poll_packet() {
            open.receive(&packet);
        }
    }
    assert_eq!((status(&app), app.world().non_send::<Match>().tick()), (Ok(Status::Finished), 30));
    assert_eq!(app.world().resource::<MatchSetup>().seats, [b"red"]);
}
