use samestep::SIMULATION_VERSION;
use samestep_game::{Error, Playback};

use crate::kickabout::{Kickabout, edited, replay};

#[test]
fn another_game_version_is_exact_at_keyframes_only() {
    let replay = replay(700);
    let mut old = Playback::new::<Kickabout<1>>(replay.clone()).unwrap();
    let mut new = Playback::new::<Kickabout<2>>(replay).unwrap();
    assert!(old.is_exact() && !new.is_exact());
    assert!(matches!(
        new.verify(),
        Err(Error::OtherVersion { what: "game", recorded: 1, current: 2, .. })
    ));
    for (tick, exact) in [(0, true), (599, false), (600, true), (700, false), (600, true)] {
        old.seek(tick).unwrap();
        new.seek(tick).unwrap();
        assert_eq!(old.checksum() == new.checksum(), exact, "tick {tick}");
    }
}

#[test]
fn another_simulation_version_plays_but_cannot_be_verified() {
    let other =
        edited(&replay(50), |json| json["simulation_version"] = (SIMULATION_VERSION + 1).into());
    let mut playback = Playback::new::<Kickabout>(other.unwrap()).unwrap();
    let error = playback.verify().unwrap_err();
    assert!(matches!(error, Error::OtherVersion { what: "simulation", .. }));
    assert!(error.to_string().contains("exact only at its keyframes"));
    playback.seek(50).unwrap();
    assert_eq!(playback.tick(), 50);
}
