//! The parts of a mesh: triangles that hang together by edges at which just two of them meet.

use crate::geometry::mesh::TriangleList;

/// A mesh is taken as one-sided if at least this share of its triangles are two-sided. It was then
/// doubled for drawing, and may well enclose something.
const DOUBLED: f32 = 0.9;
const NO_PART: u32 = u32::MAX;

/// Each list has an entry for each triangle.
pub(super) struct Parts {
    /// The first triangle of its part.
    pub firsts: Vec<u32>,
    /// 1 or -1 as it is wound like that one or not. A two-sided triangle, such as the wall between
    /// two boxes, bounds nothing and gets 0.
    pub windings: Vec<i8>,
    /// Whether it is the first of a part that has a border.
    pub is_open: Vec<bool>,
}

pub(super) fn find(list: &TriangleList) -> Parts {
    let count = list.triangles.len();
    let (mut parts, mut windings) = (vec![NO_PART; count], vec![1; count]);
    let two_sided = || (0..count).filter(|&index| list.two_sided[index]);
    if (two_sided().count() as f32) < DOUBLED * count as f32 {
        two_sided().for_each(|index| (parts[index], windings[index]) = (index as u32, 0));
    }
    let (mut pending, mut is_open) = (Vec::new(), vec![false; count]);
    for first in 0..count {
        if parts[first] == NO_PART {
            parts[first] = first as u32;
            pending.push(first);
        }
        while let Some(triangle) = pending.pop() {
            for edge in 0..3 {
                let Some((next, its_edge)) = list.only_neighbour(triangle, edge) else {
                    is_open[first] = true;
                    continue;
                };
                let next = next as usize;
                if parts[next] == NO_PART {
                    // Triangles that are wound alike run along their edge in opposite directions.
                    let differs = list.triangles[triangle][edge] == list.triangles[next][its_edge];
                    windings[next] = windings[triangle] * if differs { -1 } else { 1 };
                    parts[next] = first as u32;
                    pending.push(next);
                }
            }
        }
    }
    Parts { firsts: parts, windings, is_open }
}
