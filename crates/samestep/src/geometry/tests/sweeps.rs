//! Times of impact, against the distance at many instants.

use super::Random;
use crate::geometry::{Segment, Shape, Sweep, SweptShape, Target, distance};
use crate::math::{Pose, Vec3, both};

const GAP: f32 = 1e-3;
const INSTANTS: usize = 100;

fn swept(shape: &Shape, from_center: Pose) -> SweptShape<'_> {
    let extent = shape.reach(from_center.to_local(Vec3::ZERO));
    let own_extent = shape.reach(shape.inner_center());
    SweptShape {
        shape,
        from_center,
        thickness: shape.inner_radius(),
        extent,
        spin_reach: extent - shape.rounding(),
        arm: from_center * shape.inner_center(),
        own_extent,
        own_spin_reach: own_extent - shape.rounding(),
    }
}

#[test]
fn a_sweep_stops_at_the_first_touch_of_shapes_that_spin() {
    let (mut random, mut hits) = (Random(21), 0);
    for case in 0..1500 {
        let shapes = [(); 2].map(|()| random.solid(2.0));
        // Every other pair are parts of larger bodies.
        let places = [(); 2].map(|()| random.pose((case % 2) as f32));
        let segments = [-1.0, 1.0].map(|side: f32| Segment {
            start: Pose::new(Vec3::X * (1.2 * side) + random.point() * 0.3, random.rotation()),
            travel: Vec3::X * (-side * random.range(0.0, 2.0)) + random.point() * 0.3,
            turn: random.direction() * random.range(0.0, 6.0),
        });
        let gap_at = |time: f32| {
            let [a, b] = both(|side| segments[side].at(time) * places[side]);
            let [first, second] = both(|side| shapes[side].convex().unwrap());
            distance(&first, &second, a.relative(b)).distance
        };
        if gap_at(0.0) < 2.0 * GAP {
            continue;
        }
        let sweep = Sweep::new(both(|side| swept(&shapes[side], places[side])), segments);
        let first = sweep.first(Target::Gap(GAP), |_| true);
        for instant in 1..=INSTANTS {
            let time = first.unwrap_or(1.0) * instant as f32 / INSTANTS as f32;
            assert!(gap_at(time) > 0.9 * GAP, "case {case} touches at {time}, not at {first:?}");
        }
        hits += usize::from(first.is_some_and(|time| gap_at(time) < 1.3 * GAP));
    }
    assert!(hits > 400, "{hits}");
}

#[test]
fn what_pokes_through_a_thin_wall_hits_it_before_its_centre_is_across() {
    let (mut random, wall) = (Random(22), Shape::cuboid([1e-4, 20.0, 20.0]).unwrap());
    for case in 0..500 {
        let (shape, rotation) = (random.solid(2.0), random.rotation());
        let (way, center) = (rotation.inverse() * Vec3::X, shape.inner_center());
        let distance =
            (shape.convex().unwrap().extent(way) - way.dot(center)) * random.range(0.1, 0.99);
        let start = Pose::new(Vec3::new(-distance, 5.0, 3.0) - rotation * center, rotation);
        let sweep = |travel: f32| {
            let shot = Segment { start, travel: Vec3::X * travel, turn: Vec3::ZERO };
            let shapes = [&wall, &shape].map(|it| swept(it, Pose::IDENTITY));
            Sweep::new(shapes, [Segment::default(), shot]).first(Target::Sinking(0.25), |_| true)
        };
        assert!(sweep(2.0 * distance).is_some_and(|time| time <= 0.5), "case {case}");
        assert_eq!(sweep(-2.0), None, "case {case} backs out");
    }
}
