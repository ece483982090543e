//! Sizes that suggest another unit than metres. Levels come in any size, so only dynamic bodies count.

use std::ops::Range;

use super::finding::{FindingKind, Findings, length};
use super::in_play;
use crate::math::Aabb;
use crate::world::Body;

/// In metres: from a pea to an airliner.
const PLAUSIBLE: Range<f32> = 0.005..50.0;
/// The same for a scene's median body. One of 1 m that is off by a hundred falls outside it.
const TYPICAL: Range<f32> = 0.0101..10.0;

pub(super) fn check(newcomers: &[Body], whole_scene: bool, findings: &mut Findings) {
    let mut sized: Vec<(f32, Body)> = newcomers
        .iter()
        .copied()
        .filter(in_play)
        .filter_map(|body| Some((size(body)?, body)))
        .collect();
    sized.sort_by(|a, b| a.0.total_cmp(&b.0));
    let unusual = sized.get(sized.len() / 2).is_some_and(|(median, _)| !TYPICAL.contains(median));
    let accepted = if whole_scene && unusual { TYPICAL } else { PLAUSIBLE };
    for (size, body) in sized.into_iter().filter(|(size, _)| !accepted.contains(size)) {
        let (effect, remedy) = if size < accepted.start {
            (
                "seem to move too fast. It may have been scaled down once too often",
                "Sizes are in metres: check the export's unit and every parent's scale.",
            )
        } else {
            (
                "seem to fall in slow motion. It may be in centimetres or millimetres",
                "Sizes are in metres: scale the scene by 0.01 or 0.001, or set the export's unit.",
            )
        };
        let cause = format_args!("It is {} across, so it will {effect}.", length(size));
        findings.add(FindingKind::Scale, body, cause, remedy);
    }
}

/// The longest side of the box around its solid colliders.
fn size(body: Body) -> Option<f32> {
    let solids = body.colliders().iter().filter(|collider| !collider.sensor);
    let bounds = solids.map(|collider| collider.shape.bounds(collider.pose)).reduce(Aabb::union)?;
    Some((bounds.max - bounds.min).max_element())
}
