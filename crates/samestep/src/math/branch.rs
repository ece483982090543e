//! What the broad phase's tree and a mesh's have in common: four children, whose boxes are tested at once.

use fearless_simd::{Level, dispatch, f32x4, prelude::*};

use super::{Aabb, Vec3};

pub(crate) const LANES: usize = 4;
const LEAF_BIT: u32 = 1 << 31;
const NO_CHILD: u32 = u32::MAX;
/// How many nodes, and how many leaves, a search holds at once.
const BATCH: usize = 64;
/// How many lanes a cast leaves for later at once.
const STACK: usize = 32;

#[derive(Clone, Copy)]
pub(crate) enum Child {
    Empty,
    Leaf(u32),
    Node(u32),
}

/// The bounds of an empty lane are [`Aabb::EMPTY`].
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(crate) struct Branch {
    /// The low corners, then the high corners, by axis and lane.
    pub corners: [[[f32; LANES]; 3]; 2],
    children: [u32; LANES],
}

impl Branch {
    pub const EMPTY: Self = Self {
        corners: [[[f32::MAX; LANES]; 3], [[f32::MIN; LANES]; 3]],
        children: [NO_CHILD; LANES],
    };

    #[inline]
    pub fn child(&self, lane: usize) -> Child {
        match self.children[lane] {
            index if index < LEAF_BIT => Child::Node(index),
            NO_CHILD => Child::Empty,
            id => Child::Leaf(id - LEAF_BIT),
        }
    }

    pub fn set_child(&mut self, lane: usize, child: Child) {
        self.children[lane] = match child {
            Child::Empty => NO_CHILD,
            Child::Leaf(id) => id + LEAF_BIT,
            Child::Node(index) => index,
        };
    }

    /// A bit for each lane that has a child.
    #[inline]
    pub fn used(&self) -> u32 {
        (0..LANES).fold(0, |bits, lane| bits | u32::from(self.children[lane] != NO_CHILD) << lane)
    }

    #[inline]
    pub fn bounds(&self, lane: usize) -> Aabb {
        let corner = |[x, y, z]: &[[f32; LANES]; 3]| Vec3::new(x[lane], y[lane], z[lane]);
        Aabb { min: corner(&self.corners[0]), max: corner(&self.corners[1]) }
    }

    #[inline]
    pub fn set_bounds(&mut self, lane: usize, bounds: Aabb) {
        for axis in 0..3 {
            self.corners[0][axis][lane] = bounds.min[axis];
            self.corners[1][axis][lane] = bounds.max[axis];
        }
    }

    /// A bit for each lane whose box overlaps or touches `region`.
    #[inline(always)]
    pub fn overlapping(&self, region: &Aabb) -> u32 {
        #[inline(always)]
        fn test<S: Simd>(simd: S, [low, high]: &[[[f32; LANES]; 3]; 2], region: &Aabb) -> u32 {
            let meet = |axis: usize| {
                f32x4::simd_from(simd, low[axis]).simd_le(region.max[axis])
                    & f32x4::simd_from(simd, high[axis]).simd_ge(region.min[axis])
            };
            (meet(0) & meet(1) & meet(2)).to_bitmask() as u32
        }
        // The baseline is known when compiling, so no choice is left to make here.
        dispatch!(Level::baseline(), simd => test(simd, &self.corners, region))
    }
}

impl AsRef<Self> for Branch {
    fn as_ref(&self) -> &Self {
        self
    }
}

/// Visits the leaves under a `root` whose boxes overlap or touch `region`, a batch at a time.
///
/// Which lanes overlap is as good as random, so a branch on that would cost more than the test. Instead
/// every child is written to both lists, and the length of the right one grows if it is wanted. Going
/// breadth first then lets the processor work on several nodes at once.
pub(crate) fn for_each_overlap(
    nodes: &[impl AsRef<Branch>],
    root: u32,
    region: &Aabb,
    visit: &mut dyn FnMut(&[u32]),
) {
    let (mut queue, mut leaves) = ([root; BATCH], [0; BATCH]);
    let (mut done, mut queued, mut found) = (0, 1, 0);
    while done < queued && queued.max(found) + LANES <= BATCH {
        let branch = nodes[queue[done] as usize].as_ref();
        let met = branch.overlapping(region);
        done += 1;
        for (lane, child) in branch.children.into_iter().enumerate() {
            let (is_met, is_leaf) = (met >> lane & 1, child >> 31);
            (queue[queued % BATCH], leaves[found % BATCH]) = (child, child & !LEAF_BIT);
            queued += (is_met & !is_leaf) as usize;
            found += (is_met & is_leaf & u32::from(child != NO_CHILD)) as usize;
        }
    }
    visit(&leaves[..found]);
    queue[done..queued].iter().for_each(|&node| for_each_overlap(nodes, node, region, visit));
}

/// Visits the leaves under a `root` that a path meets within a `limit`, roughly from near to far. Each visit
/// gives the new limit. `enter` tells how far along each lane's box is entered, and infinity for a miss.
///
/// Here too no branch depends on which lanes are met. A distance that is not negative sorts as its bits do,
/// so the lowest two of those can carry its lane through a sorting network.
pub(crate) fn for_each_along(
    nodes: &[impl AsRef<Branch>],
    root: u32,
    mut limit: f32,
    enter: &impl Fn(&Branch, f32) -> [f32; LANES],
    visit: &mut impl FnMut(u32) -> f32,
) -> f32 {
    let (mut stack, mut count) = ([(0, root); STACK], 1);
    while count > 0 {
        count -= 1;
        let (key, child) = stack[count % STACK];
        if f32::from_bits(key & !3) > limit || child == NO_CHILD {
            continue;
        } else if child >= LEAF_BIT {
            limit = visit(child - LEAF_BIT);
            continue;
        } else if count + LANES > STACK {
            limit = for_each_along(nodes, child, limit, enter, visit);
            continue;
        }
        let branch = nodes[child as usize].as_ref();
        let distances = enter(branch, limit);
        let mut keys: [u32; LANES] =
            std::array::from_fn(|it| distances[it].to_bits() & !3 | it as u32);
        for (a, b) in [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)] {
            (keys[a], keys[b]) = (keys[a].max(keys[b]), keys[a].min(keys[b]));
        }
        for key in keys {
            stack[count % STACK] = (key, branch.children[key as usize % LANES]);
            count += usize::from(key < f32::INFINITY.to_bits());
        }
    }
    limit
}
