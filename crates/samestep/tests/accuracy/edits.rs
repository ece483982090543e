//! Changes between steps, good and bad.

use std::time::Duration;

use samestep::{Clock, Filter, Overrun};

use crate::kit::*;

#[test]
fn a_sleeper_falls_as_soon_as_its_support_goes() {
    type Edit = fn(&mut World, BodyId) -> Result<(), samestep::Error>;
    let edits: [(&str, Edit); 5] = [
        ("removed", |world, id| world.remove_body(id)),
        ("stripped", |world, id| world.body_mut(id)?.remove_collider(0)),
        ("shrunk", |world, id| world.body_mut(id)?.set_collider(0, block([0.5; 3]))),
        ("moved", |world, id| world.body_mut(id)?.set_position([5.0, 0.5, 0.0])),
        ("filtered", |world, id| {
            world.body_mut(id)?.set_collider(0, block([1.0; 3]).filter(Filter::new(0, 0)))
        }),
    ];
    for (name, edit) in edits {
        for support in [BodyDef::fixed(), BodyDef::kinematic(), BodyDef::dynamic().mass(1.0)] {
            let mut world = earth();
            world.fix(slab());
            let support = world.add(support.position([0.0, 0.5, 0.0]).collider(block([1.0; 3])));
            let sleeper = world.add(cube([0.0, 1.5, 0.0]));
            world.run(120);
            assert!(world.get(sleeper).is_asleep());
            edit(&mut world, support).unwrap();
            world.step();
            let speed = -world.get(sleeper).linear_velocity().y;
            assert!(error(speed, GRAVITY * DT) < 1.0, "support {name}: falls at {speed} m/s");
        }
    }
}

#[test]
fn bad_input_is_refused_and_changes_nothing() {
    let mut world = earth();
    let (id, stale) = (world.add(cube(Vec3::ZERO)), world.add(cube(Vec3::X * 5.0)));
    world.remove_body(stale).unwrap();
    world.add(cube(Vec3::X * 5.0));
    let before = world.checksum();

    let mut body = world.body_mut(id).unwrap();
    assert!(body.set_pose([f32::NAN, 0.0, 0.0]).is_err());
    assert!(body.apply_impulse([f32::INFINITY, 0.0, 0.0]).is_err());
    assert!(body.set_rotation(Quat::from([0.0; 4])).is_err());
    assert!(world.add_body(cube([0.0, f32::NAN, 0.0])).is_err());
    assert!(Shape::sphere(0.0).is_err());
    assert!(world.body_mut(stale).is_err() && world.remove_body(stale).is_err());
    assert_eq!(world.checksum(), before);
}

#[test]
fn a_stall_is_dropped_or_carried() {
    let clock = |overrun| Clock::new(60).unwrap().max_steps(5).unwrap().overrun(overrun);
    let frame = clock(Overrun::Drop).advance(Duration::from_secs(5));
    assert_eq!((frame.ticks, frame.dropped_ticks), (5, 295));

    let mut clock = clock(Overrun::Carry);
    assert_eq!(clock.advance(Duration::from_secs(5)).ticks, 5);
    assert_eq!((0..100).map(|_| clock.advance(Duration::ZERO).ticks).sum::<u32>(), 295);
}
