//! Characters and wheels, which meet other bodies by casts.

use samestep::Wheel;

use super::*;

fn walker(world: &mut World, radius: f32, at: [f32; 3], speed: f32) -> BodyId {
    let walker = world.add(BodyDef::character(Shape::sphere(radius).unwrap()).position(at));
    walk(world, walker, speed);
    walker
}

fn walk(world: &mut World, walker: BodyId, speed: f32) {
    world.character_mut(walker).unwrap().set_wanted_velocity([speed, 0.0, 0.0]).unwrap();
}

/// Its wheel is far from its body, and rests on a stone at [`UNDER_WHEEL`].
fn cart() -> BodyDef {
    body(block([0.2; 3]), Vec3::ZERO).wheel(Wheel::new([2.0, -0.5, 0.0], 0.3))
}

const UNDER_WHEEL: [f32; 3] = [2.0, -0.9, 0.0];

/// Stops what comes along z.
fn backstop(world: &mut World, z: f32) {
    world.fix(block([20.0, 4.0, 1.0]).pose([0.0, 0.0, z]));
}

/// The character is simulated for the sake of a passer, which has left when it walks. So has the other body.
#[test]
fn a_bystander_walks_through_where_a_reused_body_began_the_tick() {
    for is_sensor in [false, true] {
        let build = |world: &mut World| {
            walker(world, 0.1, [0.0, -0.1, 0.0], 120.0);
            let leaver = body(ball(0.1), [1.5, 0.5, 0.0]).linear_velocity([0.0, 0.0, 400.0]);
            world.add(leaver.collider(ball(0.1).pose([0.0, -0.5, 0.0]).sensor(is_sensor)));
            [-5.0, 5.0].into_iter().for_each(|z| backstop(world, z));
            world.add(body(ball(0.1), [-1.0, 0.0, 0.0]).linear_velocity([0.0, 0.0, -400.0]))
        };
        assert_exact(build, |world, passer| throw(world, passer, [0.0, 0.0, -390.0]));
    }
}

#[test]
fn a_character_that_is_no_longer_held_up_is_in_the_way_of_another() {
    let build = |world: &mut World| {
        let sleeper = world.add(body(block([0.2, 2.0, 0.6]), [0.6, 0.0, 0.0]).mass(1.0));
        world.body_mut(sleeper).unwrap().sleep();
        walker(world, 0.1, [0.0, -0.1, 0.0], 90.0);
        walker(world, 0.1, [2.9, -0.1, 0.0], -90.0);
        backstop(world, 4.0);
        world.add(body(ball(0.1), [0.6, 0.0, -2.5]).mass(10.0))
    };
    assert_exact(build, |world, cue| throw(world, cue, [0.0, 0.0, 450.0]));
}

#[test]
fn a_character_that_is_too_large_to_be_swept_walks_into_a_slow_body() {
    let build = |world: &mut World| {
        boulder(world, [2.1, 0.0, 0.0]);
        walker(world, 1.0, [0.0, -1.0, 0.0], 0.0)
    };
    assert_exact(build, |world, walker| walk(world, walker, 20.0));
}

/// It pushes in the tick after it has walked into something, wherever that has got to.
#[test]
fn a_character_pushes_what_has_been_put_far_away() {
    let build = |world: &mut World| {
        let load = world.add(body(block([0.4; 3]), [0.4, 0.0, 0.0]).mass(1.0));
        [walker(world, 0.1, [0.0, -0.1, 0.0], 0.0), load]
    };
    let runs = [(0.0, 0.0), (12.0, 0.0), (12.0, 1.0)];
    assert_runs(build, &runs, |world, [walker, load], (speed, drift), tick| {
        walk(world, walker, speed);
        if tick == 1 {
            put(world, load, AWAY);
            throw(world, load, [0.0, drift, 0.0]);
        }
    });
}

#[test]
fn a_wheel_is_put_on_a_slow_body() {
    let build = |world: &mut World| {
        world.add(body(block([0.8; 3]), [2.0, -1.1, 0.0]));
        world.add(cart().position(AWAY))
    };
    assert_exact(build, |world, cart| put(world, cart, [0.0; 3]));
}

/// Its body cannot move.
#[test]
fn a_vehicle_differs_if_only_its_wheel_does() {
    let build = |world: &mut World| {
        world.add(cart().locks(LOCKED));
        stone(world, UNDER_WHEEL)
    };
    assert_both_ways(build, |world, ground, is_corrected, tick| {
        if tick < 3 {
            let speed = if is_corrected && tick == 0 { 1.0 } else { 0.0 };
            let belt = block([0.4; 3]).surface_velocity([0.0, 0.0, speed]);
            world.body_mut(ground).unwrap().set_collider(0, belt).unwrap();
        }
    });
}

#[test]
fn a_vehicle_that_landed_while_reused_wakes_with_its_ground() {
    let build = |world: &mut World| [world.add(cart().locks(LOCKED)), stone(world, UNDER_WHEEL)];
    assert_both_ways(build, |world, [cart, ground], is_corrected, tick| match tick {
        2 if is_corrected => world.body_mut(cart).unwrap().sleep(),
        3 => put(world, ground, AWAY),
        _ => {}
    });
}

/// The wheel's last plane moves with the stone, though no cast finds that any more.
#[test]
fn a_wheel_rolls_off_a_stone_that_has_shrunk() {
    let build = |world: &mut World| {
        world.add(BodyDef::fixed().position([2.0, -1.0, 0.0]).collider(block([4.0, 0.4, 4.0])));
        let ramp = block([0.4, 0.4, 8.0]).pose([0.0, 0.0, 3.0]);
        let ramp = BodyDef::fixed().position([2.0, -0.9, -3.0]).collider(ramp);
        world.add(cart().linear_velocity([0.0, 0.0, 5.0]).locks(Locks::new([false; 3], [true; 3])));
        world.add(ramp)
    };
    assert_both_ways(build, |world, ramp, is_corrected, tick| match tick {
        2 if is_corrected => world.body_mut(ramp).unwrap().set_collider(0, ball(0.1)).unwrap(),
        2 => put(world, ramp, AWAY),
        _ => {}
    });
}
