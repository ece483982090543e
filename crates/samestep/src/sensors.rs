//! Sensors, which are tested after the step against the paths that bodies really took.

use crate::broad_phase::{Active, NONE, Stride};
use crate::ccd::Paths;
use crate::events::{Event, Events, report_endings};
use crate::geometry::{Segment, Target};
use crate::math::Vec3;
use crate::scene::{BodySet, Scene};
use crate::solver::Solution;
use crate::state::ContactRow;

/// Colliders nearer than this, in metres, overlap.
const OVERLAP: Target = Target::Gap(1e-5);

#[derive(Default)]
pub(crate) struct Sensors {
    pairs: Vec<u32>,
}

impl Sensors {
    pub fn update(
        &mut self,
        scene: &mut Scene,
        set: &mut BodySet,
        solution: &Solution,
        paths: &mut Paths,
        events: &mut Events,
    ) {
        if scene.broad_phase.sensors == 0 {
            return;
        }
        paths.cover(scene, set, solution);
        // A body that was stepped in slices met the sensors there.
        let is_ours = |&slot: &u32| {
            solution.row(slot) != 0
                || !scene.bodies[slot].is_dynamic()
                || !scene.bodies[slot].is_awake()
        };
        let is_wanted = |pair: &Active| {
            let proxies = scene.proxies(&scene.broad_phase.pairs[pair.id]);
            proxies.iter().any(|proxy| proxy.sensor) && pair.bodies.iter().all(is_ours)
        };
        scene.for_each_pair(set, is_wanted, &mut |pair| self.pairs.push(pair.id));
        for id in self.pairs.drain(..) {
            let pair = scene.broad_phase.pairs[id];
            let (was_inside, proxies) = (pair.first_row != NONE, scene.proxies(&pair));
            let end =
                |body| Segment { start: paths.end(scene, solution, body), ..Segment::default() };
            let near = paths.may_cross(scene, proxies);
            let inside = near
                && scene
                    .sweep(pair.proxies, pair.bodies.map(end))
                    .first(OVERLAP, |_| true)
                    .is_some();
            let crossed = near
                && !was_inside
                && !inside
                && paths
                    .first_hit(scene, solution, (pair.proxies, OVERLAP), |_, _| false)
                    .is_some();

            note(scene, id, inside, crossed, events);
        }
    }

    /// Takes a body that has been stepped along a further segment, while all else holds still.
    pub fn follow(&mut self, scene: &mut Scene, slot: u32, segment: Segment, events: &mut Events) {
        if scene.broad_phase.sensors == 0 {
            return;
        }
        let body = &scene.bodies[slot];
        let stride = || Stride { travel: segment.travel, ..Stride::default() };
        scene.broad_phase.cover_body(body, stride, |broad_phase, id| {
            let path = broad_phase.proxy(id).tight.swept(segment.travel);
            broad_phase.cover(id, path.in_world(body.center.position), segment.travel);
        });
        scene.find_pairs();
        report_endings(scene, events);
        self.pairs.extend(scene.pairs_of(slot).filter(|&id| {
            let pair = &scene.broad_phase.pairs[id];
            scene.proxies(pair).iter().any(|it| it.sensor)
                && !scene.broad_phase.is_reused(pair.bodies)
        }));
        for id in self.pairs.drain(..) {
            let pair = scene.broad_phase.pairs[id];
            let meets = |own: Segment| {
                let still = |body: u32| Segment {
                    start: scene.bodies[body].center.turn_only(),
                    ..Segment::default()
                };
                let segments = pair.bodies.map(|body| if body == slot { own } else { still(body) });
                scene.sweep(pair.proxies, segments).first(OVERLAP, |_| true).is_some()
            };
            let boxes = scene.proxies(&pair).map(|it| {
                it.tight.swept(if it.body == slot { segment.travel } else { Vec3::ZERO })
            });
            let near = scene.boxes_overlap(pair.bodies, boxes);
            let inside = near && meets(Segment { start: segment.at(1.0), ..Segment::default() });
            let crossed = near && pair.first_row == NONE && !inside && meets(segment);
            note(scene, id, inside, crossed, events);
        }
    }
}

/// Records that a pair now overlaps or not, or that it `crossed` without ending inside.
fn note(scene: &mut Scene, id: u32, inside: bool, crossed: bool, events: &mut Events) {
    let pair = scene.broad_phase.pairs[id];
    let was_inside = pair.first_row != NONE;
    let (key, side) = (scene.key(&pair), usize::from(scene.proxies(&pair)[1].sensor));
    let ids = scene.state.collider_ids(key);
    let (sensor, visitor) = (ids[side], ids[1 - side]);
    if crossed || (inside && !was_inside) {
        events.push(Event::SensorEntered { sensor, visitor });
    }
    if crossed {
        events.push(Event::SensorLeft { sensor, visitor });
        scene.broad_phase.footprints.tie(pair.bodies);
    } else if inside && !was_inside {
        let flags = ContactRow::SENSOR | ContactRow::TOUCHING | [0, ContactRow::SENSOR_IS_B][side];
        scene.add_contact(id, ContactRow { key, flags, ..ContactRow::default() });
    } else if was_inside && !inside {
        scene.remove_contact(pair.first_row);
    }
}
