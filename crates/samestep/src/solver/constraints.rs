//! All kinds of constraint, as a shard drives them. A new [`Kind`] gets an arm in each match here.

use super::contact::{Contacts, Outcomes, SolvedContacts};
use super::context::{Context, Pass};
use super::gather::BodyRows;
use super::joint::{Joints, SolvedJoints};
use super::push::Pushes;
use super::wheel::{SolvedWheels, Wheels};
use crate::islands::{ByKind, Graph, Kind};
use crate::scene::Interval;
use crate::state::State;
use crate::threads::TaskContext;

/// Scratch memory, which serves one shard after another.
#[derive(Default)]
pub(super) struct Constraints {
    pub contacts: Contacts,
    pub joints: Joints,
    pushes: Pushes,
    wheels: Wheels,
}

/// A shard's results, which wait until one thread can write them all.
#[derive(Default)]
pub(super) struct Solved {
    pub contacts: SolvedContacts,
    pub joints: SolvedJoints,
    wheels: SolvedWheels,
}

impl Constraints {
    /// Takes in the graph's edges that have these indices.
    pub fn prepare(
        &mut self,
        graph: &Graph,
        indices: &ByKind<Vec<u32>>,
        context: &Context,
        rows: &BodyRows,
        tasks: &mut TaskContext,
    ) {
        for kind in Kind::ALL {
            let edges = indices[kind].iter().map(|&index| graph.edges[kind][index as usize]);
            match kind {
                Kind::Push => self.pushes.prepare(edges, context, rows),
                Kind::Wheel => self.wheels.prepare(edges, context),
                Kind::Contact => self.contacts.prepare(edges, context, rows, tasks),
                Kind::Joint => self.joints.prepare(edges, context, rows, tasks),
            }
        }
    }

    pub fn run(&mut self, pass: Pass, context: &Context, rows: BodyRows, tasks: &mut TaskContext) {
        for kind in Kind::ALL {
            match kind {
                Kind::Push => self.pushes.run(pass, &rows),
                Kind::Wheel => self.wheels.run(pass, context, &rows),
                Kind::Contact => self.contacts.run(pass, context, &rows, tasks),
                Kind::Joint => self.joints.run(pass, context, &rows, tasks),
            }
        }
    }

    pub fn collect(&mut self, context: &Context, solved: &mut Solved, tasks: &mut TaskContext) {
        for kind in Kind::ALL {
            match kind {
                Kind::Push => {}
                Kind::Wheel => self.wheels.collect(context, &mut solved.wheels),
                Kind::Contact => solved.contacts.collect(self.contacts.bundles(), context, tasks),
                Kind::Joint => self.joints.collect(context, &mut solved.joints),
            }
        }
    }
}

impl Solved {
    /// Writes the impulses into the state, for the next step to start from. A constraint is left out
    /// unless the shard's row for one of its dynamic bodies `counts`.
    pub fn store(
        &self,
        state: &mut State,
        interval: Interval,
        counts: impl Fn(u32) -> bool,
        outcomes: &mut Outcomes,
    ) {
        for kind in Kind::ALL {
            match kind {
                Kind::Push => {}
                Kind::Wheel => self.wheels.store(state, &counts),
                Kind::Contact => self.contacts.store(state, &counts, outcomes),
                Kind::Joint => self.joints.store(state, &counts, interval),
            }
        }
    }
}
