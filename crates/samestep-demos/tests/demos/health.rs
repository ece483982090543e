use samestep::{Doctor, Settings};
use samestep_demos::Scene;

#[test]
fn the_doctor_finds_nothing_in_any_scene() {
    for name in Scene::NAMES {
        let mut scene: Scene = name.parse().unwrap();
        // Chains, walkers and cars are all alike, so a few will do.
        match &mut scene {
            Scene::Chains(chains) => chains.chains = 5,
            Scene::Characters(characters) => characters.characters = 100,
            Scene::Cars(cars) => cars.cars = 20,
            _ => {}
        }
        let (mut world, mut doctor) = (scene.build(Settings::default()).unwrap(), Doctor::new());
        doctor.observe(&world);
        for _ in 0..600 {
            scene.step(&mut world);
            doctor.observe(&world);
        }
        assert_eq!(doctor.findings(), [], "{name}");
    }
}
