//! Reports the pairs that began or ceased to touch.

use super::{Event, Events};
use crate::def::{BodyId, ColliderId};
use crate::math::{ExactPoint, Vec3};
use crate::scene::Scene;
use crate::solver::Outcomes;
use crate::state::{ContactRow, Ending};

/// Must run before the bodies are moved, since points are measured from where they started.
pub(crate) fn report_touches(scene: &mut Scene, outcomes: &Outcomes, events: &mut Events) {
    for &slot in &outcomes.changed {
        let pairs = &scene.broad_phase.pairs;
        let Some(pair) = pairs.pair_of_row(slot).map(|id| &pairs[id]) else { continue };
        let outcome = |slot: u32| outcomes.by_slot[slot as usize];
        let touching = pairs.rows(pair).filter(|&slot| outcome(slot).is_touching());
        let hardest =
            touching.max_by(|&a, &b| outcome(a).impulse().total_cmp(&outcome(b).impulse()));
        let row = &scene.state.contacts[hardest.unwrap_or(slot)];
        if row.is(ContactRow::TOUCHING) == hardest.is_some() {
            continue;
        }
        let [a, b] = scene.state.collider_ids(row.key);
        events.push(match hardest {
            Some(_) => {
                let impulse = pairs.rows(pair).fold(0.0, |sum, slot| sum + outcome(slot).impulse());
                let exact_point = point_of(scene, row);
                Event::ContactBegan {
                    a,
                    b,
                    point: exact_point.rounded(),
                    exact_point,
                    normal: row.normal,
                    impulse,
                }
            }
            None => Event::ContactEnded { a, b },
        });
        pairs
            .rows(pair)
            .for_each(|slot| scene.state.contacts.edit(slot).flags ^= ContactRow::TOUCHING);
    }
}

/// The middle of the nearest points.
fn point_of(scene: &Scene, row: &ContactRow) -> ExactPoint {
    let lowest = row.lowest();
    let nearest = row.points().iter().filter(|point| point.separation <= lowest + row.slop);
    let (sum, count) =
        nearest.fold((Vec3::ZERO, 0.0), |(sum, count), point| (sum + point.anchor, count + 1.0));
    let a = &scene.bodies[row.key.bodies[0]];
    scene.exact_centers(row.key)[0].position + (a.travel + a.fall) * row.due() + sum / count
}

/// Reports the touches and overlaps whose rows have been removed.
pub(crate) fn report_endings(scene: &mut Scene, events: &mut Events) {
    for slot in 0.. {
        let Some(&Ending { key, generations, sensor }) = scene.state.endings.get(slot) else {
            break;
        };
        scene.state.endings.remove(slot);
        let [a, b] = [0, 1].map(|side| ColliderId {
            body: BodyId { index: key.bodies[side], generation: generations[side] },
            index: key.colliders[side].into(),
        });
        events.push(match sensor {
            0 => Event::ContactEnded { a, b },
            1 => Event::SensorLeft { sensor: a, visitor: b },
            _ => Event::SensorLeft { sensor: b, visitor: a },
        });
    }
}
