//! Floors, walls, stairs, slopes and corners.

use super::*;

#[test]
fn crosses_tiles_and_seams_evenly() {
    for_all(&MAKES, |figure, speed, make| {
        let mut world = earth();
        make.tiles(&mut world, Vec3::ZERO);
        let id = stand(&mut world, figure.at([-10.0, 0.0, -2.0]));
        // The first runs along a seam.
        let mut track = walk(&mut world, id, Vec3::X * speed, ticks_for(6.0, speed));
        track.extend(walk(&mut world, id, Vec3::new(0.8, 0.0, 0.6) * speed, ticks_for(8.0, speed)));
        [
            ("Speed error, %", most(moves(&track).map(|it| error(it.length(), speed * DT))), 0.5),
            ("Height error, mm", 1e3 * most(track.iter().map(|it| it.0.y.abs())), 1.0),
            ("Ticks in the air", airborne(&track), 0.0),
        ]
    });
}

#[test]
fn slides_along_a_tiled_wall_evenly() {
    for_all(&MAKES, |figure, speed, make| {
        let mut world = earth();
        make.tiles(&mut world, Vec3::ZERO);
        make.tiles(&mut world, Pose::new([0.0, 0.0, -1.0], degrees(Vec3::X, 90.0)));
        let id = stand(&mut world, figure.at([-10.0, 0.0, -0.65]));
        let track = walk(&mut world, id, Vec3::new(0.8, 0.0, -0.6) * speed, ticks_for(12.0, speed));
        [
            ("Speed error, %", most(moves(&track).map(|it| error(it.x, 0.8 * speed * DT))), 0.5),
            ("Height error, mm", 1e3 * most(track.iter().map(|it| it.0.y.abs())), 1.0),
            (
                "Gap to the wall, mm",
                1e3 * most(track[10..].iter().map(|it| (it.0.z + 0.7).abs())),
                1.0,
            ),
            ("Ticks in the air", airborne(&track), 0.0),
        ]
    });
}

/// Ten steps up along x from the origin, to a landing.
fn stairs(world: &mut World, make: Make, [rise, run]: [f32; 2]) {
    world.fix(slab());
    if make == Make::Field {
        // Its risers lean by a cell.
        let height = |i: usize| rise * (i % 600).saturating_sub(300).div_ceil(14).min(10) as f32;
        let heights: Vec<_> = (0..600 * 3).map(height).collect();
        world.fix(solid(Shape::height_field(&heights, [600, 3], [run / 14.0, 15.0]).unwrap()));
        return;
    }
    for step in 0..10 {
        let center = [step as f32 * run + 5.0, (step as f32 + 0.5) * rise, 0.0];
        make.block(world, [10.0, rise, 30.0], center);
    }
}

#[test]
fn climbs_and_descends_stairs_straight_and_aslant() {
    for heading in [Vec3::X, Vec3::new(1.0, 0.0, 1.0).normalized().unwrap()] {
        for_all(&MAKES, |figure, speed, make| {
            let mut world = earth();
            stairs(&mut world, make, [0.18, 0.28]);
            let id = stand(&mut world, figure.at([-1.0, 0.0, 0.0]));
            let ticks = ticks_for(5.0 / heading.x, speed);
            let up = walk(&mut world, id, heading * speed, ticks);
            let down = walk(&mut world, id, heading * -speed, ticks);
            let uneven = |track: &Track| {
                1e3 * most(moves(track).map(|it| (it.dot(heading).abs() - speed * DT).abs()))
            };
            let lean = if make == Make::Field { 21.0 } else { 1.0 };
            [
                ("Height error at the top, mm", 1e3 * (up[up.len() - 1].0.y - 1.8).abs(), 1.0),
                ("Height error at the foot, mm", 1e3 * down[down.len() - 1].0.y.abs(), 1.0),
                ("Error in a tick's way up, mm", uneven(&up), lean),
                ("Error in a tick's way down, mm", uneven(&down), lean),
                ("Ticks in the air", airborne(&up) + airborne(&down), 0.0),
            ]
        });
    }
}

#[test]
fn climbs_a_leaning_riser_wherever_a_stride_ends() {
    for figure in FIGURES {
        let mut world = earth();
        stairs(&mut world, Make::Field, [0.18, 0.28]);
        let start = world.checkpoint();
        let lag = (0..120).map(|tenths| {
            world.restore(start).unwrap();
            let x = -0.33 - 1e-4 * tenths as f32;
            let id = stand(&mut world, figure.at([x, 0.0, 0.0]));
            x + 12.0 * 0.7 * DT - walk(&mut world, id, Vec3::X * 0.7, 12).pop().unwrap().0.x
        });
        at_most("Way lost, mm", 1e3 * most(lag), 21.0);
    }
}

/// The least share of its way that a walker covers in 1.5 m, over a mesh with this outline along x.
fn progress(outline: &[[f32; 2]], figure: Figure, speed: f32) -> f32 {
    let corners: Vec<_> =
        outline.iter().flat_map(|&[x, y]| [-9.0, 9.0].map(|z| Vec3::new(x, y, z))).collect();
    let strip: Vec<_> = (2..corners.len() as u32).map(|last| [last - 2, last - 1, last]).collect();
    least((0..4).map(|phase| {
        let (mut world, start) = (earth(), -0.4 - 0.25 * phase as f32 * speed * DT);
        world.fix(solid(Shape::mesh(&corners, &strip).unwrap()));
        let id = stand(&mut world, figure.at([start, 0.0, 0.0]));
        let track = walk(&mut world, id, Vec3::X * speed, ticks_for(1.5, speed));
        (track[track.len() - 1].0.x - start) / 1.5
    }))
}

#[test]
fn climbs_short_treads_between_steep_ramps() {
    for (lean, tread) in [(0.162, 0.14), (0.162, 0.1), (0.13, 0.1)] {
        let run = lean + tread;
        let outline =
            [[-5.0, 0.0], [0.0, 0.0], [lean, 0.18], [run, 0.18], [run + lean, 0.36], [9.0, 0.36]];
        for figure in FIGURES {
            within("Share of the way", progress(&outline, figure, 0.5), 0.95..=1.01);
        }
    }
}

#[test]
fn creeps_over_the_brink_of_a_kerb() {
    for (lean, speed) in [(0.0, 0.06), (0.032, 0.06), (0.032, 0.1), (0.104, 0.1)] {
        let outline = [[-5.0, 0.0], [0.0, 0.0], [lean, 0.18], [9.0, 0.18]];
        for figure in FIGURES {
            within("Share of the way", progress(&outline, figure, speed), 0.95..=1.01);
        }
    }
}

#[test]
fn steps_onto_a_ledge_of_30_cm_and_is_stopped_by_one_of_35() {
    for_all(&MAKES, |figure, speed, make| {
        let [low, high] = [0.3, 0.35].map(|rise| {
            let mut world = earth();
            stairs(&mut world, make, [rise, 2.0]);
            let id = stand(&mut world, figure.at([-1.0, 0.0, 0.0]));
            walk(&mut world, id, Vec3::new(0.8, 0.0, 0.6) * speed, ticks_for(2.5, speed))
        });
        [
            ("Height error on the low one, mm", 1e3 * (low[low.len() - 1].0.y - 0.3).abs(), 1.0),
            ("Rise at the high one, mm", 1e3 * most(high.iter().map(|it| it.0.y)), 1.0),
        ]
    });
}

/// A slope that rises along x through the origin, and a character just over it.
fn on_slope(figure: Figure, make: Make, angle: f32, x: f32, mut world: World) -> (World, BodyId) {
    make.tiles(&mut world, Pose::new(Vec3::ZERO, degrees(Vec3::Z, angle)));
    let slope = libm::tanf(angle.to_radians());
    let lift = if figure == Figure::Capsule {
        0.3 / libm::cosf(angle.to_radians()) - 0.3
    } else {
        0.3 * slope
    };
    let id = stand(&mut world, figure.at([x, x * slope + lift + 0.001, 0.3]));
    (world, id)
}

#[test]
fn walks_up_and_down_a_slope_of_44_degrees_and_stands_on_it() {
    for_all(&MAKES, |figure, speed, make| {
        let (mut world, id) = on_slope(figure, make, 44.0, -3.0, sleepless_earth());
        let up = walk(&mut world, id, Vec3::X * speed, ticks_for(6.0, speed));
        let still = walk(&mut world, id, Vec3::ZERO, 600);
        let down = walk(&mut world, id, Vec3::X * -speed, ticks_for(6.0, speed));
        [
            ("Distance error, %", error(up[up.len() - 1].0.x + 3.0, 6.0), 3.0),
            ("Creep in 10 s, mm", 1e3 * still[599].0.distance(up[up.len() - 1].0), 1.0),
            ("Ticks in the air", airborne(&up) + airborne(&still) + airborne(&down), 0.0),
        ]
    });
}

#[test]
fn cannot_climb_a_slope_of_46_degrees_and_slides_down_it() {
    for_all(&MAKES, |figure, speed, make| {
        let (mut world, id) = on_slope(figure, make, 46.0, 4.0, earth());
        world.fix(slab());
        let track = walk(&mut world, id, Vec3::new(1.0, 0.0, 0.05) * speed, 240);
        [
            ("Rise in a tick, mm", 1e3 * most(moves(&track).map(|it| it.y)), 1.0),
            ("Height after 2 s, mm", 1e3 * most(track[120..].iter().map(|it| it.0.y)), 1.0),
        ]
    });
}

#[test]
fn comes_to_rest_in_a_sharp_corner_and_under_a_sloping_ceiling() {
    for_all(&MAKES, |figure, speed, make| {
        let side = |sign: f32| {
            Pose::new(Vec3::ZERO, degrees(Vec3::Y, -10.0 * sign) * degrees(Vec3::X, 90.0 * sign))
        };
        let ceiling = Pose::new([-2.0, 1.8, 0.0], degrees(Vec3::Z, 165.0));
        let [corner, ceiling] = [vec![side(1.0), side(-1.0)], vec![ceiling]].map(|poses| {
            let mut world = earth();
            make.tiles(&mut world, Vec3::ZERO);
            poses.into_iter().for_each(|pose| make.tiles(&mut world, pose));
            let id = stand(&mut world, figure.at([-4.5, 0.0, 0.2]));
            let track = walk(&mut world, id, Vec3::X * speed, 360);
            assert!((-3.0..-1.5).contains(&track[359].0.x), "{figure:?} ends at {}", track[359].0);
            (1e3 * most(moves(&track[240..]).map(Vec3::length)), overlap(&world, id))
        });
        [
            ("Motion in the corner, mm a tick", corner.0, 0.1),
            ("Motion under the ceiling, mm a tick", ceiling.0, 0.1),
            ("Overlap, mm", most([corner.1, ceiling.1]), 5.0),
        ]
    });
}

#[test]
fn is_stopped_by_a_thin_wall_at_200_metres_a_second() {
    for_all(&MAKES, |figure, speed, make| {
        let [walking, thrown] = [false, true].map(|is_thrown| {
            let mut world = earth();
            world.fix(slab());
            match make {
                Make::Field => {
                    make.tiles(&mut world, Pose::new(Vec3::ZERO, degrees(Vec3::Z, 90.0)))
                }
                _ => make.block(&mut world, [0.01, 20.0, 20.0], Vec3::X * 0.005),
            }
            let id = stand(&mut world, figure.at([-10.0 - 0.1 * speed, 0.0, 0.0]));
            if is_thrown {
                world.body_mut(id).unwrap().set_linear_velocity([200.0, 2.0, 0.0]).unwrap();
            }
            let track = walk(&mut world, id, Vec3::X * if is_thrown { 0.0 } else { 200.0 }, 30);
            1e3 * (track[29].0.x + 0.3).abs()
        });
        [("Gap when it walks, mm", walking, 1.0), ("Gap when it is thrown, mm", thrown, 1.0)]
    });
}

#[test]
fn falls_from_a_cliff_as_if_thrown() {
    for_all(&MAKES[..2], |figure, speed, make| {
        let mut world = earth();
        make.block(&mut world, [10.0; 3], [-5.0, -5.0, 0.0]);
        let id = stand(&mut world, figure.at([-1.0, 0.0, 0.0]));
        let track = walk(&mut world, id, Vec3::X * speed, 150);
        let left = track.iter().position(|it| !it.1).unwrap();
        [
            ("Dip on the edge, mm", -1e3 * track[left - 1].0.y, 90.0),
            (
                "Error in the next second's fall, %",
                error(track[left].0.y - track[left + 60].0.y, 0.5 * GRAVITY),
                3.0,
            ),
        ]
    });
}

#[test]
fn walks_alike_whichever_way_is_up_and_however_far_out() {
    let path = |turn: Quat, origin: f64| {
        let mut settings = Settings::default();
        settings.bounds = 1e6;
        let (mut world, base) = (
            World::new(settings).unwrap(),
            samestep::ExactPose::new(samestep::ExactPoint::new(origin, origin, 0.0), turn),
        );
        world.add(
            BodyDef::fixed()
                .pose(base)
                .collider(slab())
                .collider(block([2.0, 0.4, 2.0]).pose([2.0, 0.0, 0.0])),
        );
        let id = stand(&mut world, Figure::Capsule.at(Vec3::ZERO).pose(base));
        world.character_mut(id).unwrap().set_wanted_velocity(turn * Vec3::X * 3.1).unwrap();
        let mut path = world.watch(id, 90, |body| base.relative(body.exact_pose()).position);
        world.character_mut(id).unwrap().jump(4.0).unwrap();
        path.extend(world.watch(id, 90, |body| base.relative(body.exact_pose()).position));
        path
    };
    let (upright, mut random) = (path(Quat::IDENTITY, 0.0), Random(3));
    within("Height of a jump at 4 m/s, m", most(upright.iter().map(|it| it.y)), 0.80..=0.82);
    for origin in [0.0, 0.0, 0.0, 1e5, 1e5] {
        let turned = path(random.rotation(), origin);
        at_most(
            "Difference, mm",
            1e3 * most(upright.iter().zip(turned).map(|(a, b)| a.distance(b))),
            2.0,
        );
    }
}

#[test]
fn lands_on_a_slope_that_it_walks_down() {
    for_all(&MAKES, |figure, speed, make| {
        let (mut world, slope) = (earth(), degrees(Vec3::Z, -20.0));
        make.block(
            &mut world,
            [80.0, 1.0, 8.0],
            Pose::new(slope * Vec3::new(30.0, -0.5, 0.0), slope),
        );
        let id = stand(&mut world, figure.at([0.0, 0.12, 0.0]));
        world.character_mut(id).unwrap().jump(5.0).unwrap();
        let track = walk(&mut world, id, Vec3::X * speed, 200);
        let flight = 2.0 * (5.0 + speed * 0.364) / GRAVITY / DT;
        [("Error in the ticks in the air", (airborne(&track) - flight).abs(), 2.0)]
    });
}

#[test]
fn has_no_velocity_while_a_wall_holds_it_on_a_conveyor() {
    let mut world = earth();
    world.fix(slab().surface_velocity([3.0, 0.0, 0.0]));
    Make::Boxes.block(&mut world, [1.0, 4.0, 4.0], [3.0, 2.0, 0.0]);
    let id = stand(&mut world, Figure::Capsule.at(Vec3::ZERO));
    world.run(120);
    at_most("Speed, m/s", world.character(id).unwrap().velocity().length(), 0.01);
}
