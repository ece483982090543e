//! Collision filters: from named systems to the engine's bits.
//!
//! Two colliders meet if each is in some system that the other accepts. A collider that names no
//! system of its own is accepted by every filter that accepts anything.

use std::collections::BTreeMap;

use samestep::Filter;

use crate::error::{Result, Within, bail};
use crate::file::json::Json;

/// The engine's filters have 64 bits, and one is [`UNNAMED`].
const MAX_SYSTEMS: usize = 63;
/// The group of colliders that are in no system.
const UNNAMED: u64 = 1 << MAX_SYSTEMS;

struct Lists<'a> {
    member_of: Vec<&'a str>,
    only: Option<Vec<&'a str>>,
    never: Vec<&'a str>,
}

pub(super) fn read_all(list: Json<'_>) -> Result<Vec<Filter>> {
    let mut filters = Vec::new();
    for (index, json) in list.objects()?.enumerate() {
        filters.push(Lists::read(json).within(format_args!("collision filter {index}"))?);
    }
    let systems = assign_bits(&filters)?;
    let union = |names: &[&str]| {
        names.iter().filter_map(|name| systems.get(name)).fold(0, |all, it| all | it.bit)
    };
    let convert = |lists: &Lists<'_>| {
        let groups = if lists.member_of.is_empty() { UNNAMED } else { union(&lists.member_of) };
        let accepted = match &lists.only {
            None => u64::MAX,
            Some(only) if only.is_empty() => 0,
            Some(only) => union(only) | UNNAMED,
        };
        Filter::new(groups, accepted & !union(&lists.never))
    };
    Ok(filters.iter().map(convert).collect())
}

impl<'a> Lists<'a> {
    fn read(json: Json<'a>) -> Result<Self> {
        let names = |key| -> Result<Vec<&'a str>> {
            json.get(key).items()?.map(|name| name.required(Json::text)).collect()
        };
        let only = json.get("collideWithSystems").exists().then(|| names("collideWithSystems"));
        Ok(Self {
            member_of: names("collisionSystems")?,
            only: only.transpose()?,
            never: names("notCollideWithSystems")?,
        })
    }
}

#[derive(Default)]
struct System {
    /// Each filter that names it, and whether that accepts it.
    mentions: Vec<(usize, bool)>,
    bit: u64,
}

/// Gives a bit to each system that has members. Systems that every filter treats alike share one.
fn assign_bits<'a>(filters: &[Lists<'a>]) -> Result<BTreeMap<&'a str, System>> {
    let mut systems = BTreeMap::new();
    for &name in filters.iter().flat_map(|lists| &lists.member_of) {
        systems.insert(name, System::default());
    }
    for (index, lists) in filters.iter().enumerate() {
        let accepted = lists.only.iter().flatten().map(|name| (name, true));
        for (name, accepts) in accepted.chain(lists.never.iter().map(|name| (name, false))) {
            if let Some(System { mentions, .. }) = systems.get_mut(name)
                && mentions.last() != Some(&(index, accepts))
            {
                mentions.push((index, accepts));
            }
        }
    }
    let mut classes = Vec::new();
    for System { mentions, bit } in systems.values_mut() {
        let class = classes.iter().position(|it| *it == mentions).unwrap_or_else(|| {
            classes.push(&*mentions);
            classes.len() - 1
        });
        if class == MAX_SYSTEMS {
            bail!(
                "collisionFilters tell more than {MAX_SYSTEMS} collision systems apart; merge some"
            );
        }
        *bit = 1 << class;
    }
    Ok(systems)
}
