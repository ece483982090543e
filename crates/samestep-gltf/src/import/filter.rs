//! Collision filters: from named systems to the engine's bits.
//!
//! Two colliders meet if each is in some system that the other accepts. A collider that names no
//! system of its own is accepted by every filter that accepts anything.

use std::collections::{BTreeMap, BTreeSet};

use samestep::Filter;

use crate::error::{Result, Within, bail};
use crate::file::json::Json;

/// The engine's filters have 64 bits, and one is [`UNNAMED`].
const MAX_SYSTEMS: usize = 63;
/// The group of colliders that are in no system.
const UNNAMED: u64 = 1 << MAX_SYSTEMS;

struct Lists<'a> {
    member_of: BTreeSet<&'a str>,
    only: Option<BTreeSet<&'a str>>,
    never: BTreeSet<&'a str>,
}

pub(super) fn read_all(list: Json<'_>) -> Result<Vec<Filter>> {
    let mut filters = Vec::new();
    for (index, json) in list.objects()?.enumerate() {
        filters.push(Lists::read(json).within(format_args!("collision filter {index}"))?);
    }
    let bits = assign_bits(&filters)?;
    let union = |names: &BTreeSet<&str>| {
        names.iter().filter_map(|name| bits.get(name)).fold(0, |all, bit| all | bit)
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
        let names = |key| -> Result<BTreeSet<&'a str>> {
            // Collecting would compile a sort of its own.
            json.get(key).items()?.try_fold(BTreeSet::new(), |mut names, name| {
                names.insert(name.required(Json::text)?);
                Ok(names)
            })
        };
        let only = json.get("collideWithSystems").exists().then(|| names("collideWithSystems"));
        Ok(Self {
            member_of: names("collisionSystems")?,
            only: only.transpose()?,
            never: names("notCollideWithSystems")?,
        })
    }
}

/// Gives a bit to each system that has members. Systems that every filter treats alike share one.
fn assign_bits<'a>(filters: &[Lists<'a>]) -> Result<BTreeMap<&'a str, u64>> {
    let systems = filters.iter().flat_map(|lists| &lists.member_of);
    let mut mentions: BTreeMap<&str, Vec<(usize, bool)>> = BTreeMap::new();
    mentions.extend(systems.map(|&name| (name, Vec::new())));
    for (index, lists) in filters.iter().enumerate() {
        let accepted = lists.only.iter().flatten().map(|name| (name, true));
        for (name, accepts) in accepted.chain(lists.never.iter().map(|name| (name, false))) {
            mentions.entry(name).and_modify(|list| list.push((index, accepts)));
        }
    }
    let mut classes = BTreeMap::new();
    let mut bits = BTreeMap::new();
    for (name, mentions) in mentions {
        let next = classes.len();
        let class = *classes.entry(mentions).or_insert(next);
        if class == MAX_SYSTEMS {
            bail!(
                "collisionFilters tell more than {MAX_SYSTEMS} collision systems apart; merge some"
            );
        }
        bits.insert(name, 1 << class);
    }
    Ok(bits)
}
