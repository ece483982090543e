//! Nets that are too large to factor, and are solved line by line.

use samestep::JointDef;

use crate::energy::EnergyLaw;
use crate::gaps::opening;
use crate::holding::JointLaw;
use crate::kit::*;
use crate::rig::{Rig, new_world};
use crate::trial::Trial;

const SIDE: i32 = 24;
const SQUARE: &[[i32; 2]] = &[[0, 1], [1, 0]];
const TRIANGULAR: &[[i32; 2]] = &[[0, 1], [1, 0], [1, 1]];

/// Knots of 1 kg, by row and column.
#[derive(Clone, Copy)]
struct Net {
    place: fn([i32; 2]) -> Vec3,
    is_held: fn([i32; 2]) -> bool,
    /// From a knot to those that it is joined to.
    steps: &'static [[i32; 2]],
    /// Its last column is joined to its first.
    wraps: bool,
    /// Its joints are made in a random order, and one in this many is left out.
    torn: Option<usize>,
}

const CURTAIN: Net = Net {
    place: |[row, column]| Vec3::new(column as f32, -row as f32, 0.0),
    is_held: |[row, _]| row == 0,
    steps: SQUARE,
    wraps: false,
    torn: None,
};
const SHEET: Net =
    Net { place: |[row, column]| Vec3::new(column as f32, 0.0, row as f32), ..CURTAIN };

impl Net {
    fn build(self) -> (World, Vec<BodyId>) {
        let (mut world, mut random) = (new_world(GRAVITY, false), Random(1));
        let cells = || (0..SIDE * SIDE).map(|index| [index / SIDE, index % SIDE]);
        let knot = |cell| {
            let def =
                if (self.is_held)(cell) { BodyDef::fixed() } else { BodyDef::dynamic().mass(1.0) };
            world.add(def.position((self.place)(cell)).collider(ball(0.3)))
        };
        let knots: Vec<_> = cells().map(knot).collect();
        let mut links = Vec::new();
        for (from, step) in cells().flat_map(|cell| self.steps.iter().map(move |it| (cell, it))) {
            let column = (from[1] + step[1]) % if self.wraps { SIDE } else { 2 * SIDE };
            let ends = [from, [from[0] + step[0], column]];
            if ends[1].iter().all(|&it| it < SIDE) && !ends.into_iter().all(self.is_held) {
                links.push(ends);
            }
        }
        if let Some(one_in) = self.torn {
            (1..links.len()).for_each(|last| links.swap(last, random.below(last + 1)));
            links.truncate(links.len() - links.len() / one_in);
        }
        for ends in links {
            let [a, b] = ends.map(|[row, column]| knots[(row * SIDE + column) as usize]);
            let middle = (self.place)(ends[0]).lerp((self.place)(ends[1]), 0.5);
            world.join(Some(a), b, middle.into(), JointDef::ball);
        }
        (world, knots)
    }
}

fn keeps_the_laws(what: &str, mut world: World, ticks: u32) {
    let (energy, mut joints) = (EnergyLaw::new(&world), JointLaw::new(&world, 1.0));
    let mut trial = Trial::new(what);
    for tick in 1..=ticks {
        world.pass(1);
        energy.check(&world, tick, &mut trial);
        joints.check(&world, tick, &mut trial);
    }
    trial.assert_lawful();
}

#[test]
fn a_curtain_hangs_without_stretching() {
    let (mut world, knots) = CURTAIN.build();
    at_most("gap", world.peak(60, |world| opening(world).metres), 0.001);
    let hem = world.get(knots[knots.len() - 1]).position().y;
    at_most("stretch", -hem - (SIDE - 1) as f32, 0.001);
}

#[test]
fn a_sheet_of_any_weave_swings_down() {
    keeps_the_laws("square", SHEET.build().0, 180);
    keeps_the_laws("triangular", Net { steps: TRIANGULAR, ..SHEET }.build().0, 120);
    keeps_the_laws("torn", Net { torn: Some(50), ..SHEET }.build().0, 120);
    let is_held = |[row, column]: [i32; 2]| row == 0 && column % 5 == 0;
    keeps_the_laws("on hooks", Net { is_held, ..SHEET }.build().0, 600);
}

#[test]
fn a_taut_trampoline_catches_a_ball() {
    let is_held = |cell: [i32; 2]| cell.iter().any(|&it| it == 0 || it == SIDE - 1);
    for mass in [20.0, 500.0] {
        let mut world = Net { is_held, ..SHEET }.build().0;
        world.add(body(ball(2.0), [11.3, 3.0, 12.1]).mass(mass).linear_velocity(Vec3::Y * -10.0));
        keeps_the_laws("trampoline", world, 80);
    }
}

#[test]
fn a_sheet_hangs_by_its_corners() {
    let is_held = |cell: [i32; 2]| cell.iter().all(|&it| it == 0 || it == SIDE - 1);
    keeps_the_laws("corners", Net { is_held, ..SHEET }.build().0, 100);
}

#[test]
fn a_net_that_spins_in_its_plane_keeps_its_angular_momentum() {
    let place = |[row, column]: [i32; 2]| Vec3::new(column as f32 - 11.5, 0.0, row as f32 - 11.5);
    let (mut world, knots) = Net { place, is_held: |_| false, ..SHEET }.build();
    for &knot in &knots {
        let mut body = world.body_mut(knot).unwrap();
        body.set_linear_velocity((Vec3::Y * 5.0).cross(body.get().position())).unwrap();
        body.set_angular_velocity(Vec3::Y * 5.0).unwrap();
    }
    let momentum = |world: &World| {
        let orbit = |body: Body| body.position().cross(body.linear_velocity());
        world.movers().map(|body| (orbit(body) + angular_momentum(body)).y).sum::<f32>()
    };
    let start = momentum(&world);
    world.pass(30);
    at_most("change, %", error(momentum(&world), start), 0.5);
}

#[test]
fn a_small_cloth_closes_and_sleeps() {
    for (side, link) in [(6, 0.01), (10, 0.02)] {
        let mut world = new_world(GRAVITY, true);
        let place =
            |index: usize| Vec3::new((index % side) as f32, 0.0, (index / side) as f32) * link;
        let knot = |index| body(ball(0.25 * link), place(index)).mass(0.001).damping(3.0, 3.0);
        let knots: Vec<_> = (0..side * side).map(|index| world.add(knot(index))).collect();
        for a in 0..knots.len() {
            for b in [a + 1, a + side].into_iter().filter(|&b| b < knots.len()) {
                if place(a).distance(place(b)) < 1.1 * link {
                    let middle = place(a).lerp(place(b), 0.5);
                    world.join(Some(knots[a]), knots[b], middle.into(), JointDef::ball);
                }
            }
        }
        for corner in [0, side - 1, knots.len() - side, knots.len() - 1] {
            world.join(None, knots[corner], place(corner).into(), JointDef::ball);
        }
        world.pass(300);
        assert!(world.is_all_asleep());
        at_most("gap, in links", opening(&world).metres / link, 0.02);
    }
}

#[test]
fn a_tube_whose_lines_are_rings_folds() {
    let place = |[row, column]: [i32; 2]| {
        degrees(Vec3::Z, 360.0 * column as f32 / SIDE as f32) * Vec3::new(3.8, 0.0, row as f32)
    };
    keeps_the_laws("tube", Net { place, wraps: true, ..CURTAIN }.build().0, 120);
}

#[test]
fn a_net_that_is_cut_goes_on_as_its_save_does() {
    let (mut world, knots) = SHEET.build();
    world.pass(10);
    world.remove_body(knots[100]).unwrap();
    let mut loaded = World::load(&world.save()).unwrap();
    world.pass(10);
    loaded.pass(10);
    assert_eq!(world.checksum(), loaded.checksum());
}
