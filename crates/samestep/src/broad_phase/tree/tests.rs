use super::*;
use crate::math::branch::LANES;
use crate::math::{Vec3, max, min};

struct Random(u64);

impl Random {
    fn below(&mut self, limit: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as u32 % limit
    }

    /// Components are multiples of 1/4, so that touching faces and zeros are common.
    fn vector(&mut self, reach: u32) -> Vec3 {
        [(); 3].map(|()| self.below(8 * reach + 1) as f32 / 4.0 - reach as f32).into()
    }

    fn aabb(&mut self) -> Aabb {
        let size = [1, 1, 1, 1, 1, 1, 10, 100, 5_000_000][self.below(9) as usize];
        let reach = [0, 10, 10, 10, 10, 100, 100_000_000][self.below(7) as usize];
        Aabb::around(self.vector(reach), self.vector(size).abs())
    }
}

/// Calls `check` after each of many random edits, with the boxes that the tree should hold.
fn after_random_edits(mut check: impl FnMut(&Tree, &[(u32, Aabb)], &mut Random)) {
    let (mut tree, mut boxes, mut random) = (Tree::default(), [None::<Aabb>; 300], Random(1));
    for _ in 0..5000 {
        let id = random.below(300);
        let new = match (boxes[id as usize], random.below(4)) {
            (Some(_), 0) => None,
            (None, _) | (_, 1) => Some(random.aabb()),
            (Some(old), _) => {
                Some(Aabb::around(old.center() + random.vector(1), old.half_extents()))
            }
        };
        match (std::mem::replace(&mut boxes[id as usize], new), new) {
            (_, None) => tree.remove(id),
            (None, Some(new)) => tree.insert(id, new),
            (Some(_), Some(new)) => tree.update(id, new),
        }
        assert_eq!(tree.contains(id).then(|| tree.bounds(id)), new);
        let live: Vec<_> = (0..).zip(boxes).filter_map(|(id, b)| Some((id, b?))).collect();
        check(&tree, &live, &mut random);
    }
}

fn exact_entry(bounds: Aabb, origin: Vec3, direction: Vec3, half_extents: Vec3) -> Option<f32> {
    let (mut enter, mut leave) = (0.0, f64::INFINITY);
    for axis in 0..3 {
        let [from, step, half] = [origin, direction, half_extents].map(|v| f64::from(v[axis]));
        let low = f64::from(bounds.min[axis]) - half - from;
        let high = f64::from(bounds.max[axis]) + half - from;
        if step != 0.0 {
            enter = max(enter, min(low / step, high / step));
            leave = min(leave, max(low / step, high / step));
        } else if low > 0.0 || high < 0.0 {
            return None;
        }
    }
    (enter <= leave).then_some(enter as f32)
}

fn nodes_visited(tree: &Tree, node: u32, bounds: &Aabb) -> usize {
    let node = tree.node(node);
    let below = (0..LANES).map(|lane| match node.child(lane) {
        Child::Node(next) if node.bounds(lane).overlaps(bounds) => {
            nodes_visited(tree, next, bounds)
        }
        _ => 0,
    });
    1 + below.sum::<usize>()
}

fn unit_box(center: Vec3) -> Aabb {
    Aabb::around(center, Vec3::splat(0.5))
}

#[test]
fn queries_match_brute_force() {
    after_random_edits(|tree, boxes, random| {
        let bounds = random.aabb();
        let mut found = Vec::new();
        tree.query(&bounds, |id| found.push(id));
        found.sort();
        let expected = boxes.iter().filter(|(_, b)| b.overlaps(&bounds)).map(|&(id, _)| id);
        assert_eq!(found, expected.collect::<Vec<_>>());
    });
}

#[test]
fn casts_find_every_box_tied_for_nearest_and_nothing_far_off() {
    after_random_edits(|tree, boxes, random| {
        let origin = random.vector(12);
        let direction = -random.vector(1).normalized().unwrap_or(Vec3::ZERO);
        let half_extents = random.vector(1).abs() * random.below(2) as f32;
        let reach = [5.0, f32::INFINITY][random.below(2) as usize];
        // Boxes around the origin would always win, so they count as misses.
        let hit = |b| exact_entry(b, origin, direction, half_extents).filter(|&t| t > 0.0);
        let (mut nearest, mut visited) = (reach, Vec::new());
        let way = (&path(origin, direction, half_extents), min(reach, f32::MAX));
        tree.cast(way, &[(); 0], &mut |id, _| {
            let bounds = tree.bounds(id);
            let generous = bounds.padded(1e-3 * (1.0 + bounds.center().length()));
            assert!(exact_entry(generous, origin, direction, half_extents).unwrap() <= nearest);
            visited.push(id);
            nearest = min(nearest, hit(bounds).unwrap_or(reach));
            min(nearest, f32::MAX)
        });
        for &(id, bounds) in boxes {
            assert!(hit(bounds).is_none_or(|t| t > nearest) || visited.contains(&id));
        }
    });
}

#[test]
fn an_empty_tree_finds_nothing() {
    let mut tree = Tree::default();
    let everything = Aabb::around(Vec3::ZERO, Vec3::splat(f32::INFINITY));
    for _ in 0..2 {
        tree.query(&everything, |id| panic!("found {id}"));
        let way = (&path(Vec3::ZERO, Vec3::X, Vec3::ZERO), f32::MAX);
        tree.cast(way, &[(); 0], &mut |id, _| panic!("hit {id}"));
        tree.insert(7, unit_box(Vec3::ZERO));
        tree.remove(7);
    }
}

#[test]
fn sorted_insertion_among_huge_boxes_keeps_queries_short() {
    const COUNT: u32 = 100_000;
    for (columns, rows) in [(COUNT, 1), (316, 317), (46, 46)] {
        let at = |i: u32| [i % columns, i / columns / rows, i / columns % rows].map(|n| n as f32);
        let bounds = |i| unit_box(Vec3::from(at(i)) * 1.5);
        let mut tree = Tree::default();
        tree.insert(COUNT, Aabb::around(Vec3::ZERO, Vec3::splat(5e6)));
        (0..COUNT).for_each(|id| tree.insert(id, bounds(id)));
        for id in (0..COUNT).step_by(97) {
            assert!(nodes_visited(&tree, ROOT, &bounds(id)) <= 20);
        }
    }
}

#[test]
fn a_batch_of_any_length_leaves_the_same_bounds() {
    let mut random = Random(3);
    let (mut batched, mut plain) = (Tree::default(), Tree::default());
    for length in [500, 1, 20, 100, 2000, 0, 70] {
        batched.begin_batch();
        for _ in 0..length {
            let (id, bounds, is_removed) = (random.below(500), random.aabb(), random.below(4) == 0);
            for tree in [&mut batched, &mut plain] {
                match tree.contains(id) {
                    true if is_removed => tree.remove(id),
                    true => tree.update(id, bounds),
                    false => tree.insert(id, bounds),
                }
            }
        }
        batched.end_batch();
        for node in (0..plain.nodes.len() as u32).filter(|node| !plain.free.contains(node)) {
            assert_eq!(batched.node(node).corners, plain.node(node).corners);
        }
    }
}

#[test]
fn long_runs_of_updates_leave_the_tree_as_good_as_new_and_no_larger() {
    let mut random = Random(2);
    let mut centers: Vec<_> = (0..1000).map(|_| random.vector(20)).collect();
    let build = |centers: &[Vec3]| {
        let mut tree = Tree::default();
        (0..).zip(centers).for_each(|(id, &center)| tree.insert(id, unit_box(center)));
        tree
    };
    let mut tree = build(&centers);
    for id in (0..1000).cycle().take(200_000) {
        centers[id] += random.vector(1);
        tree.update(id as u32, unit_box(centers[id]));
    }
    let fresh = build(&centers);
    for bounds in centers.into_iter().map(unit_box) {
        assert_eq!(nodes_visited(&tree, ROOT, &bounds), nodes_visited(&fresh, ROOT, &bounds));
    }
    assert!(tree.nodes.len() <= 1000);
}
