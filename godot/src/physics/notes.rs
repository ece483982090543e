//! The state of a space that its world has no place for. It is saved and restored with the world.
//!
//! A body's `user_data` is the hash of its [`Props`], and the notes hold each distinct set once. So they
//! stay small, the world's checksum covers every property, and a restore shows whose have changed.

use std::collections::{BTreeMap, BTreeSet};

use samestep::{Body, BodyMut, JointId, Pose, World};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::contacts::Landing;
use super::field::Field;
use super::joint::Params;
use super::overlaps::Meeting;
use super::{Error, JointKind, Props, Result};

static DEFAULT: Props = Props::DEFAULT;

#[derive(Clone, Serialize, Deserialize)]
pub struct Notes {
    /// The space's own gravity and damping.
    pub(super) field: Field,
    /// By hash, with the number of bodies that have them.
    props: BTreeMap<u64, (Props, u32)>,
    /// How many of those override gravity or damping.
    overrides: u32,
    /// With their kinds, and their frames, which a node works out anew each time that it enters the tree.
    pub(super) joints: BTreeMap<JointId, (u8, Params, [Pose; 2])>,
    /// The areas that overlap, each pair both ways round.
    pub(super) meetings: BTreeSet<Meeting>,
    /// The touches that began in the last step, for the bodies that report them.
    pub(super) landings: Vec<Landing>,
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("all lengths are known")
}

impl Notes {
    pub(super) fn new(field: Field) -> Self {
        let (props, joints, meetings, landings) = Default::default();
        Self { field, props, overrides: 0, joints, meetings, landings }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        encode(self)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged = |error| Error::Refused(format!("damaged notes of a space: {error}"));
        postcard::from_bytes(bytes).map_err(damaged)
    }

    /// Whether they hold the properties of all a world's bodies.
    pub fn describe(&self, world: &World) -> bool {
        world.bodies().all(|body| self.props.contains_key(&body.user_data()))
    }

    /// The parameters in which a joint differs from the other notes', each with both values.
    pub fn joint_differences(&self, other: &Self) -> Vec<(String, [f32; 2])> {
        let mut found = Vec::new();
        for (id, (kind, own, _)) in &self.joints {
            let Some((_, others, _)) = other.joints.get(id).filter(|it| it.0 == *kind) else {
                continue;
            };
            let kind = JointKind::numbered(*kind);
            for &key in own.keys().chain(others.keys()).collect::<BTreeSet<_>>() {
                let value =
                    |it: &Params| it.get(&key).copied().or(kind.default(key)).unwrap_or(0.0);
                if value(own) != value(others) {
                    let field = format!("joints[{}].{}", id.index(), kind.name_of(key));
                    found.push((field, [own, others].map(value)));
                }
            }
        }
        found
    }

    pub(super) fn has_overrides(&self) -> bool {
        self.overrides > 0
    }

    pub(super) fn props_of(&self, body: Body) -> &Props {
        self.props.get(&body.user_data()).map_or(&DEFAULT, |(props, _)| props)
    }

    /// Gives a body its properties, and returns their hash.
    pub(super) fn assign(&mut self, body: &mut BodyMut, props: &Props) -> Result<u64> {
        let (old, hash) = (body.get().user_data(), xxh3_64(&encode(props)));
        if hash != old {
            body.set_user_data(hash)?;
            let (_, count) = self.props.entry(hash).or_insert_with(|| {
                self.overrides = self.overrides.saturating_add(props.field.overrides().into());
                (props.clone(), 0)
            });
            *count = count.saturating_add(1);
            self.release(old);
        }
        Ok(hash)
    }

    pub(super) fn release(&mut self, hash: u64) {
        let Some((props, count)) = self.props.get_mut(&hash) else { return };
        *count = count.saturating_sub(1);
        if *count == 0 {
            self.overrides = self.overrides.saturating_sub(props.field.overrides().into());
            self.props.remove(&hash);
        }
    }
}
