//! Random pairs, against their support functions.

use super::super::convex::curve_radius;
use super::super::{Margin, Slop};
use super::*;
use crate::geometry::{Convex, distance};
use crate::math::max;

/// Cases from this index on are two cylinders, which have the most shortcuts.
const MIXED: usize = 30_000;
const CYLINDER: usize = 3;

struct Case {
    a: Shape,
    b: Shape,
    pose: Pose,
    slop: f32,
    /// What rounding may do to a length, in metres.
    rounding: f32,
}

impl Case {
    /// Two shapes that are `gap` apart along the normal of their closest points.
    fn new(random: &mut Random, index: usize, gap: impl Fn(&mut Random, f32) -> f32) -> Self {
        let mut size = || match index % 3 {
            0 => random.log_range(0.02, 100.0),
            _ => random.log_range(0.3, 1.5),
        };
        let sizes = [size(), size()];
        let kinds = if index < MIXED { [index, index / 7] } else { [CYLINDER; 2] };
        let (a, b) = (random.solid(kinds[0], sizes[0]), random.solid(kinds[1], sizes[1]));
        let reach = a.reach(Vec3::ZERO) + b.reach(Vec3::ZERO);
        let mut pose = Pose::new(random.direction() * reach * 1.01, random.rotation());
        let way = (random.vector() * sizes[0] * 0.3 - pose.position).normalized().unwrap();
        let inner = min(a.inner_radius(), b.inner_radius());
        let closest = |pose| distance(&a.convex().unwrap(), &b.convex().unwrap(), pose);
        for _ in 0..index % 4 {
            pose.position += way * (0.9 * closest(pose).distance);
        }
        let closest = closest(pose);
        pose.position += closest.normal * (gap(random, inner) - closest.distance);
        Self { a, b, pose, slop: Slop::new(inner).0, rounding: 1e-6 * (reach + 5.0) }
    }

    fn separation(&self, normal: Vec3) -> f32 {
        let back = self.pose.rotation.inverse() * -normal;
        self.pose.position.dot(normal)
            - self.a.convex().unwrap().extent(normal)
            - self.b.convex().unwrap().extent(back)
    }

    fn describe(&self, manifold: &Manifold) -> String {
        format!("{:?}\n{:?}\n{:?}\n{manifold:?}", self.a, self.b, self.pose)
    }

    /// Both ends of each point's gap must be on or in their shapes.
    fn check_points(&self, manifold: &Manifold) {
        for point in manifold.points() {
            let half = manifold.normal * (0.5 * point.separation);
            let ends = [point.position - half, self.pose.to_local(point.position + half)];
            for (shape, end) in [&self.a, &self.b].into_iter().zip(ends) {
                let off = distance(&shape.convex().unwrap(), &Convex::point(end), Pose::IDENTITY);
                // The far end of a lying capsule borrows a normal up to 8° from its own.
                let lean =
                    0.15 * (max(self.a.rounding(), self.b.rounding()) + point.separation.abs());
                // The closest point on a curve is only as exact as the normal.
                let curve = 1e-3 * curve_radius(&shape.convex().unwrap());
                let limit = 10.0 * self.slop + self.rounding + lean + curve;
                assert!(off.distance <= limit, "{off:?} {}", self.describe(manifold));
            }
        }
    }
}

#[test]
fn shapes_within_the_margin_give_their_true_gap_and_normal() {
    let mut random = Random(4);
    for index in 0..MIXED + 10_000 {
        let case = Case::new(&mut random, index, |random, _| match index % 5 {
            0 | 1 => 5e-4,
            _ => random.log_range(1e-4, 4.0),
        });
        let Case { a, b, pose, slop, rounding } = &case;
        let gap = distance(&a.convex().unwrap(), &b.convex().unwrap(), *pose).distance;
        let spare = if index % 2 == 0 { 0.0 } else { random.log_range(1e-3, 4.0) };
        let found = manifolds(a, Pose::IDENTITY, b, *pose, gap + rounding + spare);
        let [manifold] = found[..] else { panic!("{gap} {}", case.describe(&Manifold::default())) };
        let limit = slop + rounding;
        assert!((least(&manifold) - gap).abs() <= limit, "{gap} {}", case.describe(&manifold));
        let along = case.separation(manifold.normal);
        assert!(along >= gap - limit, "{gap} {along} {}", case.describe(&manifold));
        case.check_points(&manifold);
        assert!(manifolds(a, Pose::IDENTITY, b, *pose, gap - 2.0 * limit).is_empty());
    }
}

#[test]
fn overlapping_shapes_part_by_the_shortest_way() {
    let mut random = Random(5);
    for index in (0..10_000).chain(MIXED..MIXED + 10_000) {
        let case =
            Case::new(&mut random, index, |random, inner| -inner * random.log_range(1e-4, 2.0));
        let (a, b) = (case.a.convex().unwrap(), case.b.convex().unwrap());
        if distance(&a, &b, case.pose).distance > 0.0 {
            // Two thin rims can be pushed right through each other.
            continue;
        }
        let manifold = single(&case.a, &case.b, case.pose, 0.02);
        let along = case.separation(manifold.normal);
        let limit = case.slop + case.rounding + 0.01 * along.abs();
        assert!((least(&manifold) - along).abs() <= limit, "{along} {}", case.describe(&manifold));
        for _ in 0..60 {
            let nudge = random.vector() * random.log_range(1e-3, 10.0);
            let other = case.separation((manifold.normal + nudge).normalized().unwrap());
            assert!(other <= along + limit, "{other} {along} {}", case.describe(&manifold));
        }
        case.check_points(&manifold);
    }
}

#[test]
fn a_last_normal_changes_no_gap_however_wrong_it_is() {
    // Hulls on hulls, boxes on hulls, and hulls on boxes.
    let (mut random, mut out) = (Random(8), Collector::default());
    for index in (0..MIXED / 49).flat_map(|round| [48, 44, 20].map(|kinds| 49 * round + kinds)) {
        let case = Case::new(&mut random, index, |random, inner| inner * random.range(-0.05, 0.05));
        let cold = single(&case.a, &case.b, case.pose, 10.0);
        for _ in 0..10 {
            let nudge = random.vector() * random.log_range(1e-4, 2.0);
            let margin = Margin { last_normal: (cold.normal + nudge).normalized(), ..10.0.into() };
            collide(&case.a, Pose::IDENTITY, &case.b, case.pose, margin, &mut out);
            let warm = out.manifolds()[0];
            // In overlap it may keep to a way out that is a little longer.
            let limit = case.slop + case.rounding + 0.5 * max(-least(&cold), 0.0);
            for gap in [least(&warm), case.separation(warm.normal)] {
                assert!((gap - least(&cold)).abs() <= limit, "{cold:?} {}", case.describe(&warm));
            }
        }
    }
}

#[test]
fn a_travel_that_closes_the_gap_is_never_missed() {
    let (mut random, mut out, mut reached) = (Random(9), Collector::default(), 0);
    for index in 0..10_000 {
        let case = Case::new(&mut random, index, |random, inner| inner * random.range(0.01, 1.0));
        let travel = random.direction() * min(case.a.inner_radius(), case.b.inner_radius());
        let end = Pose { position: case.pose.position + travel, ..case.pose };
        if distance(&case.a.convex().unwrap(), &case.b.convex().unwrap(), end).distance <= 0.0 {
            let margin = Margin { travel, ..(case.slop + case.rounding).into() };
            collide(&case.a, Pose::IDENTITY, &case.b, case.pose, margin, &mut out);
            assert_eq!(out.manifolds().len(), 1, "{}", case.describe(&Manifold::default()));
            reached += 1;
        }
    }
    assert!(reached > 1000, "{reached}");
}

#[test]
fn moving_or_swapping_a_pair_keeps_its_gap() {
    let mut random = Random(6);
    for index in 0..2_000 {
        let case = Case::new(&mut random, index, |_, _| 0.01);
        let frame = Pose::new(random.vector(), random.rotation());
        let found = manifolds(&case.b, frame * case.pose, &case.a, frame, 0.02);
        let along = case.separation(frame.rotation.inverse() * -found[0].normal);
        assert!((along - 0.01).abs() <= case.slop + 2.0 * case.rounding, "{along}");
    }
}

#[test]
fn a_plane_meets_the_lowest_point() {
    let mut random = Random(7);
    for kind in 0..2_000 {
        let (shape, rotation) = (random.solid(kind, 1.0), random.rotation());
        let gap = random.range(-0.1, 0.5);
        let height = gap + shape.convex().unwrap().extent(rotation.inverse() * -Vec3::Y);
        let manifold =
            single(&Shape::plane(), &shape, Pose::new([3.0, height, 0.0], rotation), 0.51);
        assert_eq!(manifold.normal, Vec3::Y);
        assert!((least(&manifold) - gap).abs() < 2.1e-4, "{shape:?} {gap} {manifold:?}");
    }
}
