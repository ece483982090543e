//! Tells whether two bodies would get a contact in the coming tick, and changes nothing in the state.

use super::parting::Parting;
use super::recycling::{build, pace};
use crate::broad_phase::Pair;
use crate::geometry::manifold::Collector;
use crate::scene::Scene;
use crate::state::ContactRow;

/// Scratch memory.
#[derive(Default)]
pub(crate) struct Rehearsal {
    rows: Vec<ContactRow>,
    collector: Collector,
}

impl Rehearsal {
    /// For two awake dynamic bodies that have no contact yet. It does not ask whether they are exempt.
    pub fn would_touch(&mut self, scene: &mut Scene, bodies: [u32; 2]) -> bool {
        bodies.into_iter().for_each(|slot| scene.foresee(slot));
        let bodies = [bodies[0].min(bodies[1]), bodies[0].max(bodies[1])];
        let ([a, b], dt) = (bodies.map(|slot| &scene.bodies[slot]), scene.state.settings().dt());
        self.rows.clear();
        for proxies in a.proxies.iter().flat_map(|&a| b.proxies.iter().map(move |&b| [a, b])) {
            let pair = Pair::unlinked(proxies, bodies);
            let proxies = scene.proxies(&pair);
            if proxies[0].may_meet(proxies[1]) && !Parting::new(scene, &pair).passes_by() {
                build(scene, &pair, (dt, pace(a, b)), &mut self.rows, &mut self.collector);
            }
        }
        !self.rows.is_empty()
    }
}
