use samestep::World;
use samestep_game::{Error, Game, Save, Simulation};
use serde::{Deserialize, Serialize};

use crate::kickabout::{Kickabout, inputs, pitch, play, start};

/// Steps as often as its input says.
#[derive(Serialize, Deserialize)]
struct Stateless;

impl Game for Stateless {
    const NAME: &'static str = "stateless";
    const VERSION: u32 = 1;
    type Input = u8;
    type Event = ();

    fn advance(
        &mut self,
        world: &mut World,
        inputs: &[Option<u8>],
        _: &mut Vec<()>,
    ) -> Result<(), Error> {
        (0..inputs[0].unwrap()).for_each(|_| world.step());
        Ok(())
    }
}

#[test]
fn a_restore_undoes_the_world_and_the_state() {
    let mut simulation = start();
    play(&mut simulation, 10);
    let (checkpoint, then) = (simulation.checkpoint(), simulation.save());
    play(&mut simulation, 40);
    let later = simulation.checksum();
    assert_eq!(simulation.events(), [0]);
    assert_eq!(simulation.save_at(&checkpoint).unwrap(), then);

    simulation.restore(&checkpoint).unwrap();
    assert_eq!((simulation.save(), simulation.events()), (then, &[][..]));
    assert_eq!(simulation.game(), start().game());
    play(&mut simulation, 40);
    assert_eq!(simulation.checksum(), later);
}

#[test]
fn an_expired_checkpoint_is_refused_and_changes_nothing() {
    let mut simulation = start();
    let expired = simulation.checkpoint();
    play(&mut simulation, 20);
    let kept = simulation.checkpoint();
    simulation.forget_before(&kept).unwrap();
    let before = simulation.save();
    assert!(simulation.restore(&expired).is_err());
    assert_eq!(simulation.save(), before);
    assert_eq!(simulation.game().scores[0].to_f32(), 0.25);
}

#[test]
fn a_loaded_game_has_the_same_future() {
    let mut original = start();
    play(&mut original, 50);
    let save = Save::from_bytes(&original.save().to_bytes()).unwrap();
    assert_eq!((save.tick(), save.checksum().unwrap()), (50, original.checksum()));
    let mut loaded = Simulation::<Kickabout>::load(&save).unwrap();
    for tick in 51..150 {
        original.advance(&inputs(tick)).unwrap();
        loaded.advance(&inputs(tick)).unwrap();
        assert_eq!(loaded.checksum(), original.checksum());
    }
}

#[test]
fn a_save_of_another_game_is_refused_by_name() {
    let error = Simulation::<Stateless>::load(&start().save()).err().unwrap();
    assert_eq!(error.to_string(), r#"it holds the game "kickabout", not "stateless""#);
}

#[test]
fn the_checksum_is_the_worlds_only_without_state() {
    let mut stateless = Simulation::new(pitch(1).0, Stateless).unwrap();
    assert_eq!(stateless.checksum(), pitch(1).0.checksum());
    assert_ne!(start().checksum(), pitch(1).0.checksum());
}

#[test]
fn a_game_must_not_step_twice() {
    let mut simulation = Simulation::new(pitch(1).0, Stateless).unwrap();
    simulation.advance(&[Some(1)]).unwrap();
    let error = simulation.advance(&[Some(2)]).unwrap_err();
    assert!(error.to_string().contains("at most once"), "{error}");
}
