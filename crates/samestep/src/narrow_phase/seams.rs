//! Keeps bodies from tripping over the seams between separate colliders: those of the level, or of one body.
//!
//! A box that slides over tiles sinks a hair into them, and so meets the side of the next. But
//! while a contact holds it above a plane, it cannot truly hit anything that lies under that plane.
//! Such a contact is turned to face the same way, if it nearly does, and is buried otherwise.
//! Two height fields are left to `borders`, which also follows bends.

use super::borders;
use crate::broad_phase::{Pair, Proxy};
use crate::geometry::{Convex, Kind};
use crate::math::{Pose, Vec3, partner};
use crate::scene::{BodyCache, Scene};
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
    /// The body and the index of each dynamic collider that got a new contact with what may have seams.
    movers: Vec<(u32, u32)>,
    slots: Vec<u32>,
}

impl Seams {
    pub fn note(&mut self, scene: &Scene, pair: &Pair) {
        for side in 0..2 {
            let [own, other] = [side, 1 - side].map(|it| &scene.bodies[pair.bodies[it]]);
            if own.is_dynamic() && may_have_seams(other) {
                let collider = scene.broad_phase.proxy(pair.proxies[side]).collider;
                self.movers.push((pair.bodies[side], collider.into()));
            }
        }
    }

    pub fn smooth(&mut self, scene: &mut Scene) {
        put_in_order(&mut self.movers);
        self.movers.dedup();
        for (body, collider) in self.movers.drain(..) {
            let (id, pairs) =
                (scene.bodies[body].proxies[collider as usize], &scene.broad_phase.pairs);
            let counts = |pair: &&Pair| may_have_seams(&scene.bodies[partner(pair.bodies, body)]);
            self.slots.clear();
            self.slots.extend(
                pairs
                    .with_rows(id)
                    .map(|pair| &pairs[pair])
                    .filter(counts)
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

#[inline]
fn may_have_seams(body: &BodyCache) -> bool {
    !body.is_dynamic() || body.proxies.len() > 1
}

fn smooth(scene: &mut Scene, mover: u32, support: u32, slot: u32) {
    let [first, second] = [support, slot].map(|it| &scene.state.contacts[it]);
    let is_level =
        |row: &ContactRow| row.key.bodies.iter().any(|&it| !scene.bodies[it].is_dynamic());
    // A dynamic body is a floor only where a face lies on it.
    let is_one_floor = is_level(first) && is_level(second)
        || first.key.bodies == second.key.bodies && first.has_area();
    if !is_one_floor || first.key == second.key || borders::smooth(scene, mover, support, slot) {
        return;
    }
    let (support, row) = (&scene.state.contacts[support], &scene.state.contacts[slot]);
    if [support, row].iter().any(|row| row.points[0].separation >= BURIED) {
        return;
    }
    let mover = scene.broad_phase.proxy(mover);
    // Turns a contact's normal to point away from the level, and back.
    let outward = |row: &ContactRow| if row.key.bodies[0] == mover.body { -1.0 } else { 1.0 };
    let own = support.normal * outward(support);
    if (own - row.normal * outward(row)).length_squared() < PARALLEL {
        return;
    }
    let (floor, other) = (Ground::new(scene, support, mover), Ground::new(scene, row, mover));
    // A contact may have the normal of the mover's face, which tilts as it sinks in. The next tile would seem to stand out.
    let is_near = |face: &Vec3| {
        face.dot(own) > NEARLY && (*face - own).length() * mover.extent < mover.margin
    };
    let up = floor.face_towards(own).filter(is_near).unwrap_or(own);
    let normal = up * outward(row);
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
    row.clear_impulses();
    row.spread = [0.0; 2];
}

/// The side of a contact that belongs to the level.
struct Ground<'a> {
    convex: Option<Convex<'a>>,
    pose: Pose,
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
        Self { convex, pose }
    }

    fn face_towards(&self, up: Vec3) -> Option<Vec3> {
        let Pose { rotation, .. } = self.pose;
        Some(rotation * self.convex?.face_towards(rotation.inverse() * up)?)
    }

    /// How far it reaches along a direction.
    fn top(&self, up: Vec3) -> f32 {
        let extent =
            self.convex.map_or(0.0, |convex| convex.extent(self.pose.rotation.inverse() * up));
        up.dot(self.pose.position) + extent
    }
}
