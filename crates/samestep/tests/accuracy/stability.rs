//! Stacks that must stand.

use crate::kit::*;

/// The greatest sag and sway of a column's top cube over a minute, in millimetres.
fn column(height: u32) -> (f32, f32) {
    let mut world = sleepless_earth();
    world.fix(slab());
    let top = (0..height).map(|level| world.add(cube([0.0, level as f32 + 0.5, 0.0]))).max();
    let start = world.get(top.unwrap()).position();
    let path = world.watch(top.unwrap(), 3600, |body| (body.position() - start) * 1000.0);
    (most(path.iter().map(|p| -p.y)), most(path.iter().map(|&p| Vec3 { y: 0.0, ..p }.length())))
}

#[test]
fn a_column_of_ten_barely_moves() {
    let (sag, sway) = column(10);
    at_most("column of 10, sag in mm", sag, 25.0);
    at_most("column of 10, sway in mm", sway, 10.0);
}

#[test]
fn columns_of_twenty_and_thirty_stand() {
    for height in [20, 30] {
        let (sag, sway) = column(height);
        at_most(&format!("column of {height}, sag in mm"), sag, 500.0);
        at_most(&format!("column of {height}, sway in mm"), sway, 500.0);
    }
}

fn carries(load: f32) {
    let mut world = sleepless_earth();
    world.fix(slab());
    world.add(cube([0.0, 0.5, 0.0]));
    let top = world.add(cube([0.0, 1.5, 0.0]).mass(load));
    let sink = most(world.watch(top, 600, |body| (body.position() - Vec3::Y * 1.5).length()));
    at_most(&format!("{load} kg on 1 kg, sinks in mm"), 1000.0 * sink, 35.0);
}

#[test]
fn a_cube_carries_a_hundred_times_its_mass() {
    carries(100.0);
}

#[test]
fn a_pyramid_falls_asleep_within_a_second() {
    let mut world = earth();
    world.fix(slab());
    let places = (0..10).flat_map(|level| (0..10 - level).map(move |at| (level as f32, at as f32)));
    let ids: Vec<_> = places.map(|(y, x)| world.add(cube([x + 0.5 * y, y + 0.5, 0.0]))).collect();
    at_most("pyramid asleep after, s", time_to_sleep(&mut world, &ids), 1.0);
}

#[test]
fn a_cube_carries_a_thousand_times_its_mass() {
    carries(1000.0);
}
