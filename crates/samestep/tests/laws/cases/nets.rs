//! Nets. Those of over about 12² knots are too large to factor, and are solved line by line.

use samestep::JointDef;

use super::whole_angular_momentum;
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
    side: i32,
    /// In metres.
    link: f32,
    /// In links.
    place: fn([i32; 2]) -> Vec3,
    /// It is told the last row too.
    is_held: fn([i32; 2], i32) -> bool,
    damping: f32,
    /// The force that breaks a joint.
    strength: f32,
    /// The least length of a cord between two knots, in links. Without one they have a ball joint.
    cord: Option<f32>,
    /// From a knot to those that it is joined to.
    steps: &'static [[i32; 2]],
    /// Its last column is joined to its first.
    wraps: bool,
    /// Its joints are made in a random order, and one in this many is left out.
    torn: Option<usize>,
}

const CURTAIN: Net = Net {
    side: SIDE,
    link: 1.0,
    damping: 0.0,
    strength: f32::INFINITY,
    cord: None,
    place: |[row, column]| Vec3::new(column as f32, -row as f32, 0.0),
    is_held: |[row, _], _| row == 0,
    steps: SQUARE,
    wraps: false,
    torn: None,
};
const SHEET: Net =
    Net { place: |[row, column]| Vec3::new(column as f32, 0.0, row as f32), ..CURTAIN };
const HAMMOCK: Net = Net { is_held: |[row, _], last| row % last == 0, ..SHEET };
const CANOPY: Net = Net { is_held: |cell, last| cell.iter().all(|it| it % last == 0), ..SHEET };

impl Net {
    fn build(self) -> (World, Vec<BodyId>) {
        self.build_in(new_world(GRAVITY, false))
    }

    fn build_in(self, mut world: World) -> (World, Vec<BodyId>) {
        let (Self { side, link, damping, .. }, mut random) = (self, Random(1));
        let cells = || (0..side * side).map(|index| [index / side, index % side]);
        let place = |cell| (self.place)(cell) * link;
        let is_held = |cell| (self.is_held)(cell, side - 1);
        let knot = |cell| {
            let def = if is_held(cell) { BodyDef::fixed() } else { BodyDef::dynamic().mass(1.0) };
            world
                .add(def.position(place(cell)).damping(damping, damping).collider(ball(0.3 * link)))
        };
        let knots: Vec<_> = cells().map(knot).collect();
        let mut links = Vec::new();
        for (from, step) in cells().flat_map(|cell| self.steps.iter().map(move |it| (cell, it))) {
            let column = (from[1] + step[1]) % if self.wraps { side } else { 2 * side };
            let ends = [from, [from[0] + step[0], column]];
            if ends[1].iter().all(|&it| it < side) && !ends.into_iter().all(is_held) {
                links.push(ends);
            }
        }
        if let Some(one_in) = self.torn {
            (1..links.len()).for_each(|last| links.swap(last, random.below(last + 1)));
            links.truncate(links.len() - links.len() / one_in);
        }
        for ends in links {
            let [a, b] = ends.map(|[row, column]| knots[(row * side + column) as usize]);
            let middle = place(ends[0]).lerp(place(ends[1]), 0.5);
            world.join(Some(a), b, middle.into(), |a, on_a, b, on_b| {
                let cord =
                    |least| JointDef::distance(a, Vec3::ZERO, b, Vec3::ZERO, least * link, link);
                self.cord.map_or(JointDef::ball(a, on_a, b, on_b), cord).break_force(self.strength)
            });
        }
        (world, knots)
    }
}

fn keeps_the_laws(what: &str, mut world: World, ticks: u32) -> World {
    let knots: Vec<_> = world.bodies().take(2).map(Body::position).collect();
    let link = knots[0].distance(knots[1]);
    let (energy, mut joints) = (EnergyLaw::new(&world), JointLaw::new(&world, link));
    let mut trial = Trial::new(what);
    for tick in 1..=ticks {
        world.pass(1);
        energy.check(&world, tick, &mut trial);
        joints.check(&world, tick, &mut trial);
    }
    trial.assert_lawful();
    world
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
    let is_held = |[row, column]: [i32; 2], _| row == 0 && column % 5 == 0;
    keeps_the_laws("on hooks", Net { is_held, ..SHEET }.build().0, 600);
}

#[test]
fn a_taut_trampoline_catches_a_ball() {
    let is_held = |cell: [i32; 2], last| cell.iter().any(|it| it % last == 0);
    for mass in [20.0, 500.0] {
        let mut world = Net { is_held, ..SHEET }.build().0;
        world.add(body(ball(2.0), [11.3, 3.0, 12.1]).mass(mass).linear_velocity(Vec3::Y * -10.0));
        keeps_the_laws("trampoline", world, 80);
    }
}

#[test]
fn a_sheet_hangs_by_its_corners() {
    keeps_the_laws("corners", CANOPY.build().0, 100);
}

#[test]
fn a_taut_hammock_of_any_size_is_not_flung_up() {
    for link in [0.05, 0.5, 3.0] {
        let hammock = Net { side: 16, link, ..HAMMOCK };
        keeps_the_laws(&format!("links of {link} m"), hammock.build().0, 40);
    }
}

#[test]
fn a_hammock_that_tears_gains_nothing_at_any_tick_rate() {
    for tick_rate in [60, 480] {
        let mut world = Net { side: 20, link: 0.2, strength: 6000.0, ..HAMMOCK }.build().0;
        let mut settings = *world.settings();
        settings.tick_rate = tick_rate;
        world.set_settings(settings).unwrap();
        let (energy, mut trial) = (EnergyLaw::new(&world), Trial::new(tick_rate));
        for tick in 1..=tick_rate / 3 {
            world.step();
            energy.check(&world, tick, &mut trial);
        }
        trial.assert_lawful();
        assert!(world.joints().any(|joint| joint.is_broken()));
    }
}

#[test]
fn a_net_that_spins_in_its_plane_keeps_its_momentum_and_energy() {
    for spin in [Vec3::Y * 10.0, Vec3::Y * 40.0] {
        let place = |[row, column]: [i32; 2]| (SHEET.place)([row - 10, column - 10]);
        let (mut world, knots) =
            Net { side: 21, link: 0.2, place, is_held: |_, _| false, ..SHEET }.build();
        for &knot in &knots {
            let mut body = world.body_mut(knot).unwrap();
            body.set_linear_velocity(spin.cross(body.get().position())).unwrap();
            body.set_angular_velocity(spin).unwrap();
        }
        let momentum = |world: &World| whole_angular_momentum(world).y;
        let start = momentum(&world);
        let world = keeps_the_laws("spinning", world, 30);
        at_most("change, %", error(momentum(&world), start), 0.5);
    }
}

#[test]
fn a_small_cloth_closes_and_sleeps() {
    for (side, link) in [(6, 0.01), (10, 0.02), (8, 0.05), (11, 0.2), (20, 0.02)] {
        let cloth = Net { side, link, damping: 3.0, ..CANOPY };
        let mut world = cloth.build_in(new_world(GRAVITY, true)).0;
        world.pass(300);
        assert!(world.is_all_asleep());
        at_most("gap, in links", opening(&world).metres / link, 0.02);
    }
}

#[test]
fn a_flat_net_of_ropes_or_rods_gains_nothing_and_sleeps() {
    for (side, least) in [(12, 0.0), (6, 1.0)] {
        let net = Net { side, link: 0.25, cord: Some(least), damping: 2.0, ..CANOPY };
        let world = keeps_the_laws("cords", net.build_in(new_world(GRAVITY, true)).0, 600);
        assert!(world.is_all_asleep());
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
