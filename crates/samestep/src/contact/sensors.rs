//! Sensors, which are tested after the step against the paths that bodies really took.

use crate::broad_phase::{NONE, Pair};
use crate::event::{Event, Events, Phase};
use crate::scene::Scene;
use crate::solver::Solver;
use crate::state::ContactRow;
use crate::sweep::{Leg, Paths, Sweep, Target};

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
        solver: &Solver,
        paths: &mut Paths,
        events: &mut Events,
    ) {
        if scene.broad_phase.sensors == 0 {
            return;
        }
        let pairs = &scene.broad_phase.pairs;
        let has_sensor = |id: &u32| scene.proxies(&pairs[*id]).iter().any(|proxy| proxy.sensor);
        self.pairs.extend(pairs.active.iter().map(|pair| pair.id).filter(has_sensor));
        for id in self.pairs.drain(..) {
            let pair = scene.broad_phase.pairs[id];
            let (was_inside, proxies) = (pair.first_row != NONE, scene.proxies(&pair));
            let near = proxies[0].swept.overlaps(&proxies[1].swept);
            let inside = near && overlaps_at_end(scene, solver, &pair);
            let crossed = near && !was_inside && !inside && {
                pair.bodies.into_iter().for_each(|body| paths.trace(scene, solver, body));
                paths.first_hit(scene, pair.proxies, OVERLAP).is_some()
            };

            let (key, side) = (scene.key(&pair), usize::from(proxies[1].sensor));
            let ids = scene.state.collider_ids(key);
            let (sensor, visitor) = (ids[side], ids[1 - side]);
            if crossed || (inside && !was_inside) {
                events.push(Phase::During, Event::SensorEntered { sensor, visitor });
            }
            if crossed {
                events.push(Phase::After, Event::SensorLeft { sensor, visitor });
            } else if inside && !was_inside {
                let flags =
                    ContactRow::SENSOR | ContactRow::TOUCHING | [0, ContactRow::SENSOR_IS_B][side];
                scene.add_contact(id, ContactRow { key, flags, ..ContactRow::default() });
            } else if was_inside && !inside {
                scene.remove_contact(pair.first_row);
            }
        }
    }
}

fn overlaps_at_end(scene: &Scene, solver: &Solver, pair: &Pair) -> bool {
    let bodies = pair.bodies.map(|body| &scene.bodies[body]);
    let legs = bodies.map(|body| Leg { start: solver.bodies.center_of(body), ..Leg::default() });
    Sweep::new(scene.proxies(pair), bodies, legs).first(OVERLAP, |_| true).is_some()
}
