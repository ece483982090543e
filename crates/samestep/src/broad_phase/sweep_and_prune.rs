//! Sweep and prune, for a step in which most boxes are new.
//!
//! The boxes are sorted by their low ends along one axis. Each can then only meet those after it that begin
//! before it ends. They lie side by side, and are tried four at a time, where a tree would be walked from its
//! root for each box. In a burst nearly all boxes overlap, so the chords of their courses are tried in the
//! same pass.
//!
//! The work grows faster than a tree's with the number of boxes, so a sample of them decides which is used.
//! Both find the same pairs.

use super::course::{Leg, balls_meet};
use crate::math::branch::{Boxes, Branch, LANES, Points, overlapping, point, set_point};
use crate::math::{Aabb, Vec3};
use crate::simd::{Float, Float4, Mask, V3, lanes_in, zeros};
use crate::sort::put_in_order;

/// How many boxes make a sample.
pub(super) const SAMPLE: usize = 24;
/// What things cost, in tests of one box against four: to sort a box and go over its pairs...
const BOX_COST: f32 = 50.0;
/// ...to search the tree, and to look at each leaf that a search finds.
const SEARCH_COST: f32 = 100.0;
const LEAF_COST: f32 = 10.0;

/// The best axis for `count` boxes like those of a `sample`, unless searching a tree for the `moved` ones
/// costs less.
pub(super) fn best_axis(sample: &[Aabb], count: usize, moved: usize) -> Option<usize> {
    let (mut on_axis, mut on_all) = (Vec3::ZERO, 0.0);
    for (place, a) in sample.iter().enumerate() {
        for b in &sample[..place] {
            let meets = (a.max.min(b.max) - a.min.max(b.min)).map(|it| f32::from(it >= 0.0));
            (on_axis, on_all) = (on_axis + meets, on_all + meets.min_element());
        }
    }
    let axis = (0..3).find(|&axis| on_axis[axis] == on_axis.min_element())?;
    // For each pair of the sample that overlaps, a box overlaps so many.
    let each = 2.0 * count as f32 / (sample.len() * sample.len()) as f32;
    let by_sweep = count as f32 * (BOX_COST + 0.5 * each * on_axis[axis] / LANES as f32);
    let by_tree = moved as f32 * (SEARCH_COST + LEAF_COST * each * on_all);
    (by_sweep < by_tree).then_some(axis)
}

/// Four boxes, and the chords of their courses.
#[derive(Clone)]
struct Four {
    boxes: Boxes,
    starts: Points,
    travels: Points,
    radii: [f32; LANES],
}

/// Scratch memory.
#[derive(Default)]
pub(super) struct SweepAndPrune {
    /// The low end of each box, in bits that sort as it does, above its id.
    keys: Vec<u64>,
    fours: Vec<Four>,
    found: Vec<u32>,
}

impl SweepAndPrune {
    /// Tells `visit` each id, and the later ones in some order whose boxes and chords meet its own.
    pub fn run(
        &mut self,
        axis: usize,
        ids: impl Iterator<Item = u32>,
        (bounds, chord): (impl Fn(u32) -> Aabb, impl Fn(u32) -> Leg),
        mut visit: impl FnMut(u32, &[u32]),
    ) {
        let Self { keys, fours, found } = self;
        keys.clear();
        keys.extend(ids.map(|id| u64::from(ordered(bounds(id).min[axis])) << 32 | u64::from(id)));
        put_in_order(keys);
        fours.clear();
        fours.resize(keys.len().div_ceil(LANES), Four::EMPTY);
        for (place, &key) in keys.iter().enumerate() {
            fours[place / LANES].set(place % LANES, bounds(key as u32), chord(key as u32));
        }
        for (place, &key) in keys.iter().enumerate() {
            let (own, chord) = fours[place / LANES].get(place % LANES);
            let mut later = !1 << (place % LANES);
            found.clear();
            for (four, keys) in fours.iter().zip(keys.chunks(LANES)).skip(place / LANES) {
                if four.boxes[0][axis][0] > own.max[axis] {
                    break;
                }
                let met = overlapping(&four.boxes, &own) as u8 & std::mem::replace(&mut later, !0);
                if met != 0 {
                    let met = lanes_in(met & four.chords_meeting(chord));
                    found.extend(met.filter_map(|lane| keys.get(lane)).map(|&key| key as u32));
                }
            }
            visit(key as u32, found);
        }
    }
}

impl Four {
    const EMPTY: Self = Self {
        boxes: Branch::EMPTY.corners,
        starts: [[0.0; LANES]; 3],
        travels: [[0.0; LANES]; 3],
        radii: [0.0; LANES],
    };

    fn set(&mut self, lane: usize, bounds: Aabb, chord: Leg) {
        set_point(&mut self.boxes[0], lane, bounds.min);
        set_point(&mut self.boxes[1], lane, bounds.max);
        set_point(&mut self.starts, lane, chord.start);
        set_point(&mut self.travels, lane, chord.travel);
        self.radii[lane] = chord.radius;
    }

    fn get(&self, lane: usize) -> (Aabb, Leg) {
        let (start, travel) = (point(&self.starts, lane), point(&self.travels, lane));
        let bounds = Aabb { min: point(&self.boxes[0], lane), max: point(&self.boxes[1], lane) };
        (bounds, Leg { start, travel, radius: self.radii[lane] })
    }

    /// A bit for each lane.
    #[inline(always)]
    fn chords_meeting(&self, chord: Leg) -> u8 {
        let zero = zeros();
        let against = |&[x, y, z]: &Points, own: Vec3| {
            V3::new(zero.each(x), zero.each(y), zero.each(z)) - zero.constant3(own)
        };
        let reach = zero.each(self.radii) + chord.radius;
        balls_meet(against(&self.starts, chord.start), against(&self.travels, chord.travel), reach)
            .bits()
    }
}

/// The bits of a number, changed so that they sort as it does.
fn ordered(number: f32) -> u32 {
    number.to_bits() ^ if number.is_sign_negative() { u32::MAX } else { 1 << 31 }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::geometry::tests::Random;

    /// Boxes around balls that fly, and every fifth around one that does not.
    fn burst(random: &mut Random, count: usize, spread: f32) -> Vec<(Aabb, Leg)> {
        let ball = |index: usize| {
            let (start, travel) = (random.point() * spread, random.direction() * 3.0);
            let leg = Leg { start, travel, radius: random.range(0.01, 0.2) };
            let bounds = Aabb::around(start, Vec3::splat(leg.radius)).swept(travel);
            (bounds, if index.is_multiple_of(5) { Leg::ANYWHERE } else { leg })
        };
        (0..count).map(ball).collect()
    }

    #[test]
    fn it_finds_each_pair_that_meets_once() {
        let (mut random, mut sweep) = (Random(1), SweepAndPrune::default());
        for (case, count) in (0..12).chain([101, 202, 303]).enumerate() {
            let items = burst(&mut random, count, [0.5, 5.0][case % 2]);
            let item = |id: u32| items[id as usize];
            let mut found = BTreeSet::new();
            sweep.run(case % 3, 0..count as u32, (|id| item(id).0, |id| item(id).1), |id, near| {
                near.iter().for_each(|&it| assert!(found.insert((id.min(it), id.max(it)))));
            });
            let all = (0..count as u32).flat_map(|b| (0..b).map(move |a| (a, b)));
            let meet = |&(a, b): &(u32, u32)| {
                item(a).0.overlaps(&item(b).0) && item(a).1.meets(item(b).1, Vec3::ZERO)
            };
            assert_eq!(found, all.filter(meet).collect(), "{count} boxes");
        }
    }

    #[test]
    fn it_goes_along_a_row_and_leaves_a_few_movers_to_the_tree() {
        let place = |index: usize| Aabb::around(Vec3::Z * index as f32, Vec3::splat(0.4));
        let sample: Vec<_> = (0..SAMPLE).map(place).collect();
        assert_eq!(best_axis(&sample, 1000, 1000), Some(2));
        assert_eq!(best_axis(&sample, 1000, 200), None);
    }
}
