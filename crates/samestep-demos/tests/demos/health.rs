use samestep::{Doctor, Settings};
use samestep_demos::Scene;

#[test]
fn the_doctor_finds_nothing_in_any_scene() {
    for name in Scene::NAMES {
        let mut scene: Scene = name.parse().unwrap();
        // These two repeat one pattern many times over. Each keeps its full height or length.
        match &mut scene {
            Scene::Pile(pile) => (pile.bodies, pile.side) = (500, 5),
            Scene::Chains(chains) => chains.chains = 5,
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
