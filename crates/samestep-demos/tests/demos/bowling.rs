use samestep::{Event, Settings, Vec3};
use samestep_demos::{Bowling, Scene};
use xxhash_rust::xxh3::xxh3_64;

#[test]
fn the_head_pin_is_hit_first_from_100_start_distances() {
    for seed in 0..100 {
        let mut bowling = Bowling::default();
        bowling.distance = 0.5 + (xxh3_64(&[seed]) % 17_500) as f32 / 1000.0;
        let mut world = Scene::Bowling(bowling).build(Settings::default()).unwrap();
        let [lane, ball, head_pin] = ["lane", "ball", "pin0"].map(|name| world.find(name).unwrap());
        world.step();
        assert!(world.body(ball).unwrap().linear_velocity().length() > 11.8, "no speed cap");

        let mut struck = Vec::new();
        while struck.is_empty() && world.tick() < 300 {
            world.step();
            for event in world.events() {
                if let Event::ContactBegan { a, b, .. } = *event
                    && [a.body, b.body].contains(&ball)
                {
                    struck.extend(
                        [a.body, b.body].into_iter().filter(|id| ![ball, lane].contains(id)),
                    );
                }
            }
        }
        assert!(struck.contains(&head_pin), "from {} m: {struck:?}", bowling.distance);
        (0..10).for_each(|_| world.step());
        assert!(world.body(head_pin).unwrap().position().z < -0.1, "from {} m", bowling.distance);
    }
}

#[test]
fn the_throw_knocks_the_pins_over_and_everything_stays_on_the_lane() {
    let mut world = Scene::Bowling(Bowling::default()).build(Settings::default()).unwrap();
    (0..600).for_each(|_| world.step());
    let pins = || world.bodies().filter(|body| body.name().starts_with("pin"));
    let fallen = pins().filter(|pin| (pin.rotation() * Vec3::Y).y.abs() < 0.7).count();
    assert!(fallen >= 8, "{fallen} pins fell");
    assert!(pins().all(|pin| pin.position().y > 0.0));
    assert!(world.body(world.find("ball").unwrap()).unwrap().position().y > 0.1);
}

#[test]
fn bad_parameters_are_named() {
    let mut bowling = Bowling::default();
    bowling.distance = f32::NAN;
    let error = Scene::Bowling(bowling).build(Settings::default()).err().unwrap();
    assert_eq!(error.to_string(), "distance is NaN; it must be from 0.15 to 100");
}
