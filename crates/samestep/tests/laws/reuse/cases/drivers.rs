//! Characters and wheels, which meet other bodies by casts.

use samestep::Wheel;

use super::*;

fn walker(world: &mut World, radius: f32, at: [f32; 3]) -> BodyId {
    world.add(BodyDef::character(Shape::sphere(radius).unwrap()).position(at))
}

fn walk(world: &mut World, walker: BodyId, speed: f32) {
    world.character_mut(walker).unwrap().set_wanted_velocity([speed, 0.0, 0.0]).unwrap();
}

/// Its wheel is far from its body.
fn cart() -> BodyDef {
    body(block([0.2; 3]), Vec3::ZERO).wheel(Wheel::new([2.0, -0.5, 0.0], 0.3))
}

/// The character is simulated for the sake of a passer, which has left when it walks. So has the other body.
#[test]
fn a_bystander_walks_through_where_a_reused_body_began_the_tick() {
    for is_sensor in [false, true] {
        let build = |world: &mut World| {
            for z in [-5.0, 5.0] {
                world.fix(block([20.0, 4.0, 1.0]).pose([0.0, 0.0, z]));
            }
            let in_the_way = ball(0.1).pose([0.0, -0.5, 0.0]).sensor(is_sensor);
            let leaver = world.add(body(ball(0.1), [1.5, 0.5, 0.0]).collider(in_the_way));
            let passer = world.add(body(ball(0.1), [-1.0, 0.0, 0.0]));
            [walker(world, 0.1, [0.0, -0.1, 0.0]), leaver, passer]
        };
        assert_both_ways(build, |world, [walker, leaver, passer], is_corrected, tick| match tick {
            // This has it simulated, and so paired.
            0 if is_corrected => world.body_mut(leaver).unwrap().set_user_data(0).unwrap(),
            1 => {
                walk(world, walker, 120.0);
                throw(world, leaver, [0.0, 0.0, 400.0]);
                throw(world, passer, [0.0, 0.0, if is_corrected { -390.0 } else { -400.0 }]);
            }
            _ => {}
        });
    }
}

#[test]
fn a_character_that_is_too_large_to_be_swept_walks_into_a_slow_body() {
    let build = |world: &mut World| {
        boulder(world, [2.1, 0.0, 0.0]);
        walker(world, 1.0, AWAY)
    };
    assert_exact(build, |world, walker| {
        put(world, walker, [0.0, -1.0, 0.0]);
        walk(world, walker, 20.0);
    });
}

/// It pushes in the tick after it has walked into something, wherever that has got to.
#[test]
fn a_character_pushes_what_has_been_put_far_away() {
    let build = |world: &mut World| {
        let load = world.add(body(block([0.4; 3]), [0.4, 0.0, 0.0]).mass(1.0));
        [walker(world, 0.1, [0.0, -0.1, 0.0]), load]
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

/// Either stops it in the same place, but it goes on to push only the one.
#[test]
fn a_character_differs_if_only_what_it_walked_into_does() {
    let places = [AWAY, [0.0, 0.0, 20.0]];
    let build = |world: &mut World| {
        let load = world.add(body(block([0.4; 3]), places[0]).mass(1.0));
        let walker = walker(world, 0.1, [0.0, -0.1, 0.0]);
        walk(world, walker, 12.0);
        [load, stone(world, places[1])]
    };
    assert_both_ways(build, |world, obstacles, is_corrected, tick| match tick {
        0 => put(world, obstacles[usize::from(is_corrected)], [0.4, 0.0, 0.0]),
        1 => obstacles.into_iter().zip(places).for_each(|(id, place)| put(world, id, place)),
        _ => {}
    });
}

#[test]
fn a_vehicle_that_landed_while_reused_wakes_with_its_ground() {
    let build =
        |world: &mut World| [world.add(cart().locks(LOCKED)), stone(world, [2.0, -0.9, 0.0])];
    assert_both_ways(build, |world, [cart, ground], is_corrected, tick| match tick {
        2 if is_corrected => world.body_mut(cart).unwrap().sleep(),
        3 => put(world, ground, AWAY),
        _ => {}
    });
}
