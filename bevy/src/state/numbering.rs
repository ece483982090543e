//! Numbers new entities by what they hold, not by when they were spawned.
//!
//! Bodies are added in the order of these numbers, and their ids affect results. A system that
//! spawns in a loop over a query spawns in another order on a peer that joined late, so that order
//! must not count. Newcomers are sorted by name, then by translation, then by all their state.
//!
//! That state may refer to other newcomers, which have no number yet. So the sort is repeated, with
//! each reference standing for the rank that its entity had in the round before, until no more ties
//! part (colour refinement). Who refers to an entity counts too. Entities that then still tie are
//! alike in all that rules can see, and keep the order of their spawning.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::Transform;

use super::kind::Value;
use super::{Ledger, StateId};
use crate::components::Wheel;

/// Equal for newcomers that cannot be told apart so far.
type Ranks = EntityHashMap<StateId>;

impl Ledger {
    /// Gives the newcomers their ids, and returns them in that order. Of the older entities, only
    /// those that were `written` can have come to refer to them.
    pub(super) fn number(
        &mut self,
        world: &mut World,
        mut newcomers: Vec<Entity>,
        written: &[Entity],
    ) -> Vec<Entity> {
        let (mut ranks, mut distinct) = self.rank(&mut newcomers, |entity| place(world, entity));
        while distinct < newcomers.len() {
            let keys = self.describe(world, &ranks, newcomers.iter().chain(written));
            let (finer, count) = self.rank(&mut newcomers, |it| (ranks[&it], &keys[&it]));
            if count == distinct {
                break;
            }
            (ranks, distinct) = (finer, count);
        }
        for &entity in &newcomers {
            world.entity_mut(entity).insert(self.next_id);
            self.insert(self.next_id, entity);
            self.next_id.0 = self.next_id.0.checked_add(1).unwrap_or(StateId::FIRST.0);
        }
        newcomers
    }

    /// Sorts the entities, keeping the order of ties, and counts the distinct keys.
    fn rank<K: Ord>(&self, entities: &mut [Entity], key: impl Fn(Entity) -> K) -> (Ranks, usize) {
        entities.sort_by_cached_key(|&entity| key(entity));
        let (mut ranks, mut distinct) = (Ranks::new(), 0);
        for tied in entities.chunk_by(|&a, &b| key(a) == key(b)) {
            let rank = StateId(self.next_id.0.wrapping_add(distinct));
            ranks.extend(tied.iter().map(|&entity| (entity, rank)));
            distinct += 1;
        }
        (ranks, distinct as usize)
    }

    fn describe<'a>(
        &self,
        world: &World,
        ranks: &Ranks,
        entities: impl Iterator<Item = &'a Entity>,
    ) -> EntityHashMap<Description<'_>> {
        let rank = |entity| ranks.get(&entity).or(self.ids.get(&entity)).copied();
        let mut descriptions = EntityHashMap::<Description>::new();
        for &entity in entities {
            descriptions.entry(entity).or_default();
            for kind in self.kinds.iter() {
                let value = kind.encode(world, entity, &|it| rank(it).map(StateId::stored));
                let Ok(Some(Value { bytes, references, .. })) = value else { continue };
                descriptions.entry(entity).or_default().values.push((&kind.name, bytes));
                for (place, target) in references.into_iter().enumerate() {
                    let referrer = (rank(entity), &*kind.name, place);
                    descriptions.entry(target).or_default().referrers.push(referrer);
                }
            }
        }
        for description in descriptions.values_mut() {
            description.values.sort();
            description.referrers.sort();
        }
        descriptions
    }
}

#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Description<'a> {
    values: Vec<(&'a str, Vec<u8>)>,
    /// Who refers to it, in which kind of value, and where in that.
    referrers: Vec<(Option<StateId>, &'a str, usize)>,
}

/// An entity's name, and its translation as integers that sort as the floats do.
fn place(world: &World, entity: Entity) -> (Option<&str>, Option<[i32; 3]>) {
    let sortable = |value: f32| {
        let bits = value.to_bits().cast_signed();
        if bits < 0 { bits ^ i32::MAX } else { bits }
    };
    let translation = (world.get::<Wheel>(entity).map(|wheel| wheel.pose.position.to_array()))
        .or_else(|| world.get::<Transform>(entity).map(|it| it.translation.to_array()));
    (world.get::<Name>(entity).map(Name::as_str), translation.map(|it| it.map(sortable)))
}
