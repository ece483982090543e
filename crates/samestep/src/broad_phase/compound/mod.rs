//! Compounds: moving bodies of many colliders, each as one box in the broad phase with a tree of its own.
//!
//! That tree is built once, in the body's frame. In place of a padded box for each collider, the body has a *leeway*:
//! how far it may shift and turn from an anchor pose. A collider's or a node's padded box follows from that whenever a
//! search comes to it. Pairs are still between colliders, and are searched for when the body outgrows its leeway.
//!
//! Only the colliders that are in a pair are *fitted*, that is, have their boxes kept up to date. So a step costs
//! what is near something else.

mod body;
#[cfg(test)]
mod tests;

pub(crate) use body::{Compound, Stride};

use super::search::Search;
use super::{BroadPhase, Proxy, Tree};
use crate::def::BodyKind;
use crate::math::branch::{Boxes, overlapping, point};
use crate::math::{Aabb, ExactPoint, ExactPose, both};
use crate::scene::ROUNDING;
use crate::simd::lanes_in;
use crate::sort::put_in_order;

/// Tells where the centre of mass of the body in a slot is.
pub(crate) type Centers<'a> = &'a dyn Fn(u32) -> ExactPose;

#[derive(Default)]
pub(super) struct Compounds {
    all: Vec<Compound>,
    free: Vec<u32>,
    /// Their padded boxes.
    pub tree: Tree,
    /// Those whose search for pairs is still to come, and perhaps some that have gone.
    moved: Vec<u32>,
    /// Scratch: pairs of proxies, and the second ones of some of those.
    found: Vec<[u32; 2]>,
    near: Vec<u32>,
}

impl Compounds {
    /// Whether there has ever been one.
    pub fn is_in_use(&self) -> bool {
        !self.all.is_empty()
    }

    #[inline]
    pub fn fitted(&self, index: u32) -> &Vec<u32> {
        &self.all[index as usize].fitted
    }
}

impl BroadPhase {
    #[inline]
    pub fn compound(&self, index: u32) -> &Compound {
        &self.compounds.all[index as usize]
    }

    /// Makes a compound of a body's proxies, none of which is in a tree, and returns its index.
    pub fn add_compound(&mut self, ids: &[u32], center: ExactPose) -> u32 {
        let Compounds { all, free, tree, .. } = &mut self.compounds;
        let index = free.pop().unwrap_or(all.len() as u32);
        all.resize_with(all.len().max(index as usize + 1), Compound::default);
        for &id in ids {
            let Some(proxy) = &mut self.proxies[id as usize] else { continue };
            (proxy.compound, proxy.is_fitted) = (index, false);
            all[index as usize].add(id, proxy);
        }
        tree.insert(index, Aabb::default());
        self.cover_compound(index, center, Stride::default());
        index
    }

    pub fn remove_compound(&mut self, index: u32) {
        self.compounds.all[index as usize] = Compound::default();
        self.compounds.tree.remove(index);
        self.compounds.free.push(index);
    }

    /// Has the next search pair a compound with all that its colliders come near in a stride.
    pub(super) fn cover_compound(&mut self, index: u32, center: ExactPose, stride: Stride) {
        let Compounds { all, tree, moved, .. } = &mut self.compounds;
        let compound = &mut all[index as usize];
        if self.footprints.is_on {
            let bounds = compound.swept_box(center, stride).in_world(center.position);
            self.footprints.extend(compound.body, bounds);
        }
        if compound.allow(center, stride) {
            tree.update(index, compound.padded());
            moved.extend((!std::mem::replace(&mut compound.is_moved, true)).then_some(index));
            for proxy in compound.fitted.iter().map(|&id| id as usize) {
                let Some(proxy) = &mut self.proxies[proxy] else { continue };
                proxy.padded = compound.padded_part(proxy);
            }
        }
    }

    /// Has a proxy's boxes kept up to date, as they must be before it gets a pair.
    #[inline]
    pub fn fit(&mut self, id: u32, centers: Centers) {
        let Some(proxy) = self.proxies[id as usize].as_mut().filter(|it| !it.is_fitted) else {
            return;
        };
        let compound = &mut self.compounds.all[proxy.compound as usize];
        proxy.tight = proxy.bounds(centers(proxy.body));
        (proxy.padded, proxy.is_fitted) = (compound.padded_part(proxy), true);
        // Only its own body's next prediction is any better.
        proxy.predicted = proxy.padded;
        compound.fitted.push(id);
    }

    #[inline]
    fn padded_part(&self, id: u32) -> Aabb {
        let proxy = self.proxy(id);
        if proxy.is_fitted {
            proxy.padded
        } else {
            self.compound(proxy.compound).padded_part(proxy)
        }
    }

    /// Pairs a plain proxy that has moved with the compounds that have not.
    pub(super) fn pair_with_compounds(&mut self, id: u32, centers: Centers) {
        let (mut near, proxy) = (std::mem::take(&mut self.compounds.near), self.proxy(id));
        self.compounds.tree.query(&proxy.padded, |index| {
            let test = |boxes: &Boxes, used: u8| {
                each_box(boxes, overlapping(boxes, &proxy.padded) as u8 & used, &|it| {
                    reaches(proxy, centers, it)
                })
            };
            if !self.compound(index).is_moved {
                self.compound(index).search(&test, &mut |other| {
                    let is_near = proxy.may_meet(self.proxy(other))
                        && proxy.padded.overlaps(&self.padded_part(other));
                    near.extend(is_near.then_some(other));
                });
            }
        });
        if !near.is_empty() {
            near.iter().for_each(|&other| self.fit(other, centers));
            Search::of(self).pair(id, &[], &near);
            near.clear();
        }
        self.compounds.near = near;
    }

    /// Pairs the compounds that have moved. A reused body waits until it takes part again.
    pub(super) fn pair_compounds(&mut self, centers: Centers) {
        let mut moved = std::mem::take(&mut self.compounds.moved);
        moved.retain(|&index| {
            let &Compound { body, is_moved, .. } = self.compound(index);
            let waits = is_moved && self.reused.contains(body);
            if is_moved && !waits {
                self.pair_compound(index, centers);
            }
            waits
        });
        self.compounds.moved = moved;
    }

    fn pair_compound(&mut self, index: u32, centers: Centers) {
        let Compounds { found, near, .. } = &mut self.compounds;
        let (mut found, mut near) = (std::mem::take(found), std::mem::take(near));
        self.list_near(self.compound(index), centers, &mut found);
        found.as_flattened().iter().for_each(|&id| self.fit(id, centers));
        put_in_order(&mut found);
        let mut fitted = std::mem::take(&mut self.compounds.all[index as usize].fitted);
        fitted.retain(|&id| {
            let own = &found[found.partition_point(|it| it[0] < id)..];
            near.extend(own.iter().take_while(|it| it[0] == id).map(|it| it[1]));
            Search::of(self).pair(id, &[], &near);
            near.clear();
            let is_paired = self.pairs.of(id).next().is_some();
            self.proxy_mut(id).is_fitted = is_paired;
            is_paired
        });
        found.clear();
        let compound = &mut self.compounds.all[index as usize];
        (compound.fitted, compound.is_moved) = (fitted, false);
        (self.compounds.found, self.compounds.near) = (found, near);
    }

    /// Lists each proxy of a compound with each other one that it is near, unless that has yet to search itself.
    fn list_near(&self, compound: &Compound, centers: Centers, found: &mut Vec<[u32; 2]>) {
        let (bounds, [fixed, moving]) = (compound.padded(), &self.trees);
        let mut add = |ids @ [own, other]: [u32; 2]| {
            found.extend(self.proxy(own).may_meet(self.proxy(other)).then_some(ids));
        };
        let meets_any = |bounds: &Aabb| {
            let mut any = moving.meets(bounds);
            fixed.query(bounds, |id| any = any || reaches(self.proxy(id), centers, bounds));
            any
        };
        compound.search(&|boxes, used| each_box(boxes, used, &meets_any), &mut |own| {
            let padded = self.padded_part(own);
            self.trees.iter().for_each(|tree| tree.query(&padded, |other| add([own, other])));
        });
        self.compounds.tree.query(&bounds, |index| {
            let (other, around) = (self.compound(index), self.compound(index).padded());
            if !other.is_moved {
                compound.query(&around, &mut |own| {
                    let padded = self.padded_part(own);
                    other.query(&padded, &mut |id| {
                        if self.padded_part(id).overlaps(&padded) {
                            add([own, id]);
                        }
                    });
                });
            }
        });
    }
}

/// Those of some `lanes` whose boxes pass a `test`.
fn each_box([low, high]: &Boxes, lanes: u8, test: &dyn Fn(&Aabb) -> bool) -> u8 {
    let passes = |lane: usize| test(&Aabb { min: point(low, lane), max: point(high, lane) });
    lanes_in(lanes).fold(0, |bits, lane| bits | u8::from(passes(lane)) << lane)
}

/// Whether a plain proxy may come into a box that its own meets. A level's mesh is near everything, so its triangles decide.
fn reaches(proxy: &Proxy, centers: Centers, bounds: &Aabb) -> bool {
    let mesh = proxy.shape.as_mesh().filter(|_| proxy.kind == BodyKind::Fixed);
    mesh.is_none_or(|mesh| {
        let center = centers(proxy.body);
        let [min, max] =
            both(|end| ExactPoint::from([bounds.min, bounds.max][end]) - center.position);
        let rounding = ROUNDING * bounds.max.max(-bounds.min).max_element();
        mesh.meets(
            Aabb { min, max }.padded(rounding).placed(proxy.pose(center.turn_only()).inverse()),
        )
    })
}
