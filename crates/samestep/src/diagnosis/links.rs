//! What each body touches, nearly touches or is jointed or coupled to: what shares its sleep.

use std::collections::{BTreeMap, BTreeSet};

use crate::def::BodyId;
use crate::events::Event;
use crate::state::ContactRow;
use crate::world::{Joint, World};

pub(super) type Links = BTreeMap<BodyId, BTreeSet<BodyId>>;

fn link(links: &mut Links, a: BodyId, b: BodyId) {
    links.entry(a).or_default().insert(b);
    links.entry(b).or_default().insert(a);
}

pub(super) fn links(world: &World) -> Links {
    let mut links = Links::new();
    let state = &world.scene.state;
    for (_, row) in state.contacts.iter().filter(|(_, row)| !row.is(ContactRow::SENSOR)) {
        let [a, b] = row.key.bodies.map(|slot| state.body_id(slot));
        link(&mut links, a, b);
    }
    for (slot, _) in state.vehicles.iter() {
        world
            .scene
            .roads_of(slot)
            .for_each(|road| link(&mut links, state.body_id(slot), state.body_id(road)));
    }
    for joint in world.joints().filter(|joint| !joint.is_broken()) {
        let defs = [joint].into_iter().chain(leader(world, joint)).map(Joint::def);
        let bodies: Vec<BodyId> =
            defs.flat_map(|def| def.body_a.into_iter().chain([def.body_b])).collect();
        for (index, &a) in bodies.iter().enumerate() {
            bodies[..index].iter().filter(|&&b| a != b).for_each(|&b| link(&mut links, a, b));
        }
    }
    links
}

/// The same, and what struck it and has parted from it again.
pub(super) fn links_in_last_tick(world: &World) -> Links {
    let mut links = links(world);
    for event in world.events() {
        if let Event::ContactBegan { a, b, .. } | Event::ContactEnded { a, b } = *event
            && world.body(a.body).and(world.body(b.body)).is_ok()
        {
            link(&mut links, a.body, b.body);
        }
    }
    links
}

/// The joint that this one is coupled to, while that holds.
pub(super) fn leader<'a>(world: &'a World, joint: Joint) -> Option<Joint<'a>> {
    let leader = world.joint(joint.def().coupling?.leader).ok()?;
    world.scene.joint_holds(leader.id().index()).then_some(leader)
}
