//! Which bodies the game has changed between two ticks.

use super::State;
use super::table::Row;

/// Does something to each table whose rows are by body slot, and to each of those by joint slot.
macro_rules! each_table {
    ($state:ident, $method:ident, $for_bodies:expr, $for_joints:expr) => {
        each_table!(@ $state, $method, $for_bodies, bodies motions loads targets characters vehicles);
        each_table!(@ $state, $method, $for_joints, joints joint_rows);
    };
    (@ $state:ident, $method:ident, $argument:expr, $($table:ident)*) => {
        $($state.$table.$method($argument);)*
    };
}

impl State {
    /// A contact needs no watching: whatever changes one also changes one of its bodies.
    pub fn watch(&mut self, is_watched: bool) {
        each_table!(self, watch, is_watched, is_watched);
    }

    /// Visits and forgets the slots of the bodies and the joints that were written while it was watched.
    pub fn take_edits(&mut self, bodies: &mut dyn FnMut(u32), joints: &mut dyn FnMut(u32)) {
        each_table!(self, take_edits, bodies, joints);
    }

    /// A hash of a body's own rows, and of those of its `joints` and `contacts`. It must follow
    /// [`Self::hash_definitions`].
    pub fn fingerprint(
        &self,
        slot: u32,
        joints: impl Iterator<Item = u32>,
        contacts: impl Iterator<Item = u32>,
    ) -> u128 {
        fn hash(row: Option<&impl Row>, seed: u64) -> u128 {
            row.map_or(0, |row| row.hash(seed))
        }
        let own = [
            self.bodies.summed_hash(slot),
            hash(self.motions.get(slot), 0),
            hash(self.loads.get(slot), 1),
            hash(self.targets.get(slot), 2),
            hash(self.body_generations.get(slot), 3),
            hash(self.characters.get(slot), 4),
            hash(self.vehicles.get(slot), 5),
        ];
        let joints = joints.map(|joint| {
            let seed = u64::from(self.joint_id(joint).generation) << 32 | u64::from(joint);
            self.joints.summed_hash(joint) ^ self.joint_rows[joint].hash(seed)
        });
        let contacts = contacts.map(|contact| self.contacts[contact].hash(0));
        own.into_iter().chain(joints).chain(contacts).fold(0, u128::wrapping_add)
    }
}
