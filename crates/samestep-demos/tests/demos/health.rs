use samestep::{Doctor, Settings};
use samestep_demos::Scene;

#[test]
fn the_doctor_finds_nothing_in_any_scene() {
    for name in Scene::NAMES {
        let mut scene: Scene = name.parse().unwrap();
        // The chains are all alike, and never meet.
        if let Scene::Chains(chains) = &mut scene {
            chains.chains = 5;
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
