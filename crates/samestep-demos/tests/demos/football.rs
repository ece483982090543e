use samestep_demos::football::{Car, Drive, Event, Football, Order, Phase, Settings, drive};
use samestep_game::{Command, Playback, Recorder, Replay, Simulation, SyncTest};

fn bots(simulation: &Simulation<Football>, players: usize) -> Vec<Option<Drive>> {
    (0..players).map(|player| Some(drive(simulation, player))).collect()
}

fn start(settings: &str, cars: &[Car]) -> Simulation<Football> {
    Football::start(settings.parse().unwrap(), cars, 1).unwrap()
}

#[test]
fn an_unopposed_bot_wins_for_either_team_and_the_replay_verifies() {
    for team in 0..2 {
        let mut game = start("goals=2", &[Car::Light, Car::Heavy]);
        let mut recorder = Recorder::new(Vec::new(), &game.save(), game.checksum(), 2).unwrap();
        let mut events = Vec::new();
        while game.game().phase() != Phase::Over {
            assert!(game.tick() < 5 * 3600, "{:?} after five minutes", game.game().score());
            let (mut inputs, playing) = (bots(&game, 2), game.game().phase() == Phase::Playing);
            inputs[1 - team] = None;
            game.advance(&inputs).unwrap();
            recorder.record_tick(&mut game, &inputs).unwrap();
            assert_eq!(game.is_still(), !playing);
            events.extend_from_slice(game.events());
        }
        let count = |event| events.iter().filter(|it| **it == event).count() as u32;
        let score = game.game().score();
        assert_eq!([count(Event::Goal(0)), count(Event::Goal(1))], score);
        assert_eq!((score[team], count(Event::KickOff)), (2, score[0] + score[1]));
        let replay = Replay::from_bytes(&recorder.finish().unwrap()).unwrap();
        let verdict = Playback::new::<Football>(replay).unwrap().verify().unwrap();
        assert_eq!(verdict.checksum, game.checksum());
    }
}

#[test]
fn it_passes_the_sync_test_with_orders_and_a_player_who_comes_back_in_another_car() {
    let mut test = SyncTest::new(start("", &[Car::Light; 3]));
    for tick in 1..=300 {
        let mut inputs = bots(test.simulation(), 3);
        inputs[0] = Some(Drive { throttle: -128, steering: -128 });
        inputs[2] = inputs[2].filter(|_| tick != 250);
        let order = match tick {
            150 | 200 => Order::Pause(tick == 150),
            220 => Order::Choose(Car::Heavy),
            _ => Order::Say("hi\u{1b}".into()),
        };
        test.advance_with(&inputs, &[Command::new(2, &order).unwrap()]).unwrap();
    }
    let game = test.simulation();
    assert_eq!((game.world().tick(), game.events()), (130, &[Event::Said(2, "hi".into())][..]));
    let mass = |player| game.world().body(game.game().car(player).unwrap()).unwrap().mass();
    assert_eq!([mass(1), mass(2)], [900.0, 2000.0]);
}

#[test]
fn a_full_house_lines_up_without_touching() {
    let mut game = start("", &[Car::Light; 64]);
    (0..130).for_each(|_| game.advance(&[Some(Drive::default()); 64]).unwrap());
    let cars = (0..64).map(|player| game.world().body(game.game().car(player).unwrap()).unwrap());
    assert_eq!(cars.filter(|car| car.contacts().is_empty()).count(), 64);
}

#[test]
fn bad_settings_are_named() {
    let message = |text: &str| text.parse::<Settings>().unwrap_err().to_string();
    assert_eq!(message("goals=0"), "goals is 0; it must be from 1 to 99");
    assert!(message("length=80, gaols=2").contains("\"gaols=2\" is neither"));
    assert!(
        "tank".parse::<Car>().is_err() && Football::start(Settings::default(), &[], 1).is_err()
    );
}
