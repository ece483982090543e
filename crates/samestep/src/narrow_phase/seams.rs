//! Keeps bodies from tripping over the seams between separate colliders that are not dynamic.
//!
//! A box that slides over tiles sinks a hair into them, and so meets the side of the next. But
//! while a contact holds it above a plane, it cannot truly hit anything that lies under that plane.
//! Such a contact is turned to face the same way, if it nearly does, and is buried otherwise.
//! Two height fields are left to `borders`, which also follows bends.

use super::borders;
use crate::broad_phase::{Pair, Proxy};
use crate::geometry::{Convex, Kind};
use crate::math::{Pose, Vec3, both};
use crate::scene::Scene;
use crate::sort::{order_by_key, put_in_order};
use crate::state::ContactRow;

/// The gap, in metres, given to a buried contact so that it never acts.
pub(crate) const BURIED: f32 = 1e3;
/// The square of the angle, in radians, under which two normals count as one.
pub(super) const PARALLEL: f32 = 4e-6;
/// The cosine of the widest angle by which a flat face's contact is turned.
const NEARLY: f32 = 0.9;

#[derive(Default)]
pub(super) struct Seams {
    /// Dynamic proxies that got a new contact with the level.
    proxies: Vec<u32>,
    slots: Vec<u32>,
}

impl Seams {
    pub fn note(&mut self, scene: &Scene, pair: &Pair) {
        match both(|side| scene.bodies[pair.bodies[side]].is_dynamic()) {
            [true, false] => self.proxies.push(pair.proxies[0]),
            [false, true] => self.proxies.push(pair.proxies[1]),
            _ => {}
        }
    }

    pub fn smooth(&mut self, scene: &mut Scene) {
        put_in_order(&mut self.proxies);
        self.proxies.dedup();
        for id in self.proxies.drain(..) {
            let pairs = &scene.broad_phase.pairs;
            let with_level =
                |pair: &&Pair| pair.bodies.iter().any(|&body| !scene.bodies[body].is_dynamic());
            self.slots.clear();
            self.slots.extend(
                pairs
                    .with_rows(id)
                    .map(|pair| &pairs[pair])
                    .filter(with_level)
                    .flat_map(|pair| pairs.rows(pair)),
            );
            if self.slots.len() < 2 {
                continue;
            }
            self.slots.retain(|&slot| !scene.state.contacts[slot].is(ContactRow::SENSOR));
            order_by_key(&mut self.slots, |&slot| scene.state.contacts[slot].order());
            for &support in &self.slots {
                self.slots.iter().for_each(|&other| smooth(scene, id, support, other));
            }
        }
    }
}

fn smooth(scene: &mut Scene, mover: u32, support: u32, slot: u32) {
    let contacts = &scene.state.contacts;
    if contacts[support].key == contacts[slot].key || borders::smooth(scene, mover, support, slot) {
        return;
    }
    let (support, row) = (&scene.state.contacts[support], &scene.state.contacts[slot]);
    if [support, row].iter().any(|row| row.points[0].separation >= BURIED) {
        return;
    }
    let mover = scene.broad_phase.proxy(mover);
    let (floor, other) = (Ground::new(scene, support, mover), Ground::new(scene, row, mover));
    let up = support.normal * floor.sign;
    let normal = up * other.sign;
    if (normal - row.normal).length_squared() < PARALLEL || other.top(up) > floor.top(up) + row.slop
    {
        return;
    }
    let flat = matches!(mover.shape.kind(), Kind::Cuboid { .. } | Kind::Hull(_));
    let turn = flat && normal.dot(row.normal) > NEARLY && !row.is(ContactRow::SWEPT);
    scene.motion_bounds.invalidate(mover.body);
    let row = scene.state.contacts.edit(slot);
    row.flags |= ContactRow::STALE;
    if turn {
        row.normal = normal;
    } else {
        bury(row);
    }
}

pub(super) fn bury(row: &mut ContactRow) {
    row.points.iter_mut().take(row.count.into()).for_each(|point| point.separation = BURIED);
    (row.impulses, row.friction_impulse, row.twist_impulse) = ([0.0; 4], Vec3::ZERO, 0.0);
    (row.rolling_impulse, row.spread) = (Vec3::ZERO, [0.0; 2]);
}

/// The side of a contact that belongs to the level.
struct Ground<'a> {
    convex: Option<Convex<'a>>,
    pose: Pose,
    /// Turns the contact's normal to point away from the level.
    sign: f32,
}

impl<'a> Ground<'a> {
    fn new(scene: &'a Scene, row: &ContactRow, mover: &Proxy) -> Self {
        let side = usize::from(row.key.bodies[0] == mover.body);
        let proxy = scene.broad_phase.proxy(scene.proxies_of(row.key)[side]);
        let centers = scene.exact_centers(row.key);
        let pose = proxy.pose(centers[side].measured_from(centers[1 - side].position));
        let triangle = proxy.shape.as_mesh().filter(|mesh| row.triangle < mesh.triangle_count());
        let convex = triangle
            .map(|mesh| Convex::triangle(mesh.triangle(row.triangle)))
            .or(proxy.shape.convex());
        Self { convex, pose, sign: if side == 0 { 1.0 } else { -1.0 } }
    }

    /// How far it reaches along a direction.
    fn top(&self, up: Vec3) -> f32 {
        let extent =
            self.convex.map_or(0.0, |convex| convex.extent(self.pose.rotation.inverse() * up));
        up.dot(self.pose.position) + extent
    }
}
