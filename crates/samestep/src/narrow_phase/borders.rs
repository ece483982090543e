//! Keeps bodies from tripping where one height field ends and the next begins.
//!
//! A field knows nothing of its neighbours, so its border is an open edge that may push along any
//! normal. `seams` mends that on a flat floor. Terrain may bend either way at a border, so here the
//! test of `geometry/manifold/mesh/active_edges.rs` is made after the event, with the triangles of
//! the other field: if one of them goes through the contact's deepest point and rises along its
//! normal, that normal does not belong to the ground. The contact then takes one that does:
//!
//! | The two triangles make | It takes the normal of | Because |
//! |---|---|---|
//! | A valley, or a plane | Its own | The body is about to meet that face |
//! | A ridge | The other field's | Its own plane, carried on, would stand out over the other |
//!
//! The border also cuts a rolling cylinder's side, and so gives it points beside the line that it
//! rolls on. The spin seems to drive those into the ground or out of it, so they are dropped.
//!
//! Only fields that have a contact with the body are asked, so the result follows from the state.

use super::seams::{BURIED, PARALLEL, bury};
use crate::broad_phase::Proxy;
use crate::geometry::{Kind, Mesh};
use crate::math::{Aabb, Pose, Vec3, max, min};
use crate::scene::Scene;
use crate::state::{ContactPoint, ContactRow};

/// The slope along a normal, 0.06°, that counts as level.
const LEVEL_SINE: f32 = 1e-3;
/// The rounding in a point of a large field, as a share of its largest coordinate.
const ROUNDING: f32 = 5e-7;
/// How far a point beside a rolling line may be from where it seems, as a share of its distance.
const OFF_LINE_ERROR: f32 = 0.25;

/// The side of a contact that is a height field.
struct Field<'a> {
    mesh: &'a Mesh,
    proxy: &'a Proxy,
    /// 0 if it is the contact's first body, and else 1.
    side: usize,
}

impl<'a> Field<'a> {
    fn of(scene: &'a Scene, row: &ContactRow, mover: &Proxy) -> Option<Self> {
        let side = usize::from(row.key.bodies[0] == mover.body);
        let proxy = scene.broad_phase.proxy(scene.proxies_of(row.key)[side]);
        let mesh = proxy.shape.as_mesh().filter(|mesh| mesh.is_height_field())?;
        (row.triangle < mesh.triangle_count()).then_some(Self { mesh, proxy, side })
    }

    /// Its pose now, measured from the centre of the body that it has a contact with.
    fn pose(&self, scene: &Scene, row: &ContactRow) -> Pose {
        let centers = scene.exact_centers(row.key);
        self.proxy.pose(centers[self.side].measured_from(centers[1 - self.side].position))
    }
}

/// A contact with one field, seen from another.
struct Border<'a> {
    other: &'a Mesh,
    /// From the contact's space to the other field's frame.
    frame: Pose,
    /// The contact's normal, and that of its triangle. Both point to the body, in that frame.
    up: Vec3,
    face: Vec3,
    /// In metres: how far apart the two fields may be and still meet.
    tolerance: f32,
}

/// Mends the contact in `slot` against the field that `beside` has. Tells whether both are contacts
/// with height fields, of which no more need be asked.
pub(super) fn smooth(scene: &mut Scene, mover: u32, beside: u32, slot: u32) -> bool {
    let (beside, old) = (&scene.state.contacts[beside], &scene.state.contacts[slot]);
    let mover = scene.broad_phase.proxy(mover);
    let Some(own) = Field::of(scene, old, mover) else { return false };
    let Some(other) = Field::of(scene, beside, mover) else { return false };
    if old.points[0].separation >= BURIED {
        return true;
    }

    let to_other = other.pose(scene, beside).relative(own.pose(scene, old));
    let frame = to_other * own.proxy.pose(center(old, own.side)).relative(Pose::IDENTITY);
    let sign = if own.side == 0 { 1.0 } else { -1.0 };
    let anchor = frame * old.points[0].anchor;
    // A ghost normal may lie along the face, so it cannot tell which side the body is on.
    let body = mover.pose(center(old, 1 - own.side));
    let inside = frame * (body * mover.shape.inner_center());
    let face = to_other.rotation * own.mesh.facing(old.triangle).normal;
    let border = Border {
        other: other.mesh,
        frame,
        up: frame.rotation * old.normal * sign,
        face: if face.dot(inside - anchor) < 0.0 { -face } else { face },
        tolerance: old.slop + ROUNDING * (anchor.abs() + to_other.position.abs()).max_element(),
    };

    let mut row = *old;
    let radius = mover.shape.rounding();
    let is_curved = matches!(mover.shape.kind(), Kind::Cylinder(_) | Kind::TaperedCapsule(_));
    if is_curved {
        let nearest = |row: &ContactRow, side: usize| {
            row.points().iter().map(|&point| off_line(row, side, mover, point)).fold(f32::MAX, min)
        };
        let line = min(nearest(old, own.side), nearest(beside, other.side)) + old.slop;
        drop_points(&mut row, |point| {
            let aside = off_line(old, own.side, mover, point);
            // Such a point may have been found along another normal, or at another time, than the
            // contact's, so its place on the ground is less certain.
            let tolerance = border.tolerance + max(point.separation.abs(), OFF_LINE_ERROR * aside);
            (aside > line || point.separation > old.slop)
                && Border { tolerance, ..border }.rise_from(point).is_some()
        });
    }
    let ghost = border.rise_from(deepest(&row)).filter(|&(rise, normal)| {
        rise > LEVEL_SINE && (normal - border.up).length_squared() >= PARALLEL
    });
    if let Some((_, normal)) = ghost {
        // Where a cylinder's lowest point goes is not known, so it is left to the other field.
        if is_curved || !turn(&mut row, sign, frame.rotation.inverse() * normal, radius) {
            row = *old;
            bury(&mut row);
        }
    } else if row.count == old.count && row.points[0].separation < BURIED {
        return true;
    }
    row.flags |= ContactRow::STALE;
    scene.motion_bounds.invalidate(mover.body);
    *scene.state.contacts.edit(slot) = row;
    true
}

impl Border<'_> {
    /// If a point is on the other field's border: the most that a triangle there rises along the
    /// contact's normal, and the normal that the contact would take from it.
    fn rise_from(&self, point: ContactPoint) -> Option<(f32, Vec3)> {
        let &Self { other, up, face, tolerance, .. } = self;
        let point = self.frame * point.anchor - up * (0.5 * point.separation);
        let mut found: Option<(f32, Vec3)> = None;
        other.for_each_triangle(&Aabb::around(point, Vec3::splat(tolerance)), |index, corners| {
            let normal = other.facing(index).normal;
            for edge in (0..3).filter(|&edge| other.neighbour(index, edge).is_none()) {
                let along = corners[(edge + 1) % 3] - corners[edge];
                let Some(inward) = normal.cross(along).normalized() else { continue };
                let offset = point - corners[edge];
                let is_on_edge =
                    max(inward.dot(offset).abs(), normal.dot(offset).abs()) <= tolerance;
                if is_on_edge && found.is_none_or(|(most, _)| inward.dot(up) > most) {
                    let normal = if normal.dot(face) < 0.0 { -normal } else { normal };
                    let is_ridge = inward.dot(face) < 0.0;
                    found = Some((inward.dot(up), if is_ridge { normal } else { face }));
                }
            }
        });
        found
    }
}

/// Drops the points that are not needed, and buries a contact that has no others.
fn drop_points(row: &mut ContactRow, is_needless: impl Fn(ContactPoint) -> bool) {
    for at in (0..usize::from(row.count)).rev() {
        if !is_needless(row.points[at]) {
            continue;
        } else if row.count == 1 {
            return bury(row);
        }
        // It was worked out from the mean of all the points.
        row.turning = Vec3::ZERO;
        row.count -= 1;
        let last = usize::from(row.count);
        row.points.swap(at, last);
        row.features.swap(at, last);
        row.impulses.swap(at, last);
        (row.points[last], row.features[last], row.impulses[last]) = Default::default();
    }
}

/// Where a body's centre was when the contact was made, in the space of its points.
fn center(row: &ContactRow, side: usize) -> Pose {
    Pose::new(row.offset * side as f32, row.rotations[side])
}

/// How far a point is ahead of or behind the line that a body with Y as its axis rolls on.
fn off_line(row: &ContactRow, ground: usize, mover: &Proxy, point: ContactPoint) -> f32 {
    let body = mover.pose(center(row, 1 - ground));
    (body.rotation * Vec3::Y).cross(row.normal).dot(point.anchor - body.position).abs()
}

fn deepest(row: &ContactRow) -> ContactPoint {
    row.points[..row.count.into()].iter().fold(row.points[0], |deepest, &point| {
        if point.separation < deepest.separation { point } else { deepest }
    })
}

/// Gives a contact a new normal, from the ground to the body. A corner stays where it is, and the
/// lowest point of a ball of `radius` moves with the normal. Returns false if the body is well
/// under the new plane, and so is over some other triangle.
fn turn(row: &mut ContactRow, sign: f32, normal: Vec3, radius: f32) -> bool {
    let up = std::mem::replace(&mut row.normal, normal * sign) * sign;
    row.points[..row.count.into()].iter_mut().all(|ContactPoint { anchor, separation }| {
        let reach = up * *separation + (up - normal) * radius;
        let (gap, floor) = (normal.dot(reach), min(*separation, 0.0));
        *anchor += reach - up * (0.5 * *separation) - normal * (0.5 * gap);
        *separation = max(gap, floor);
        gap >= floor - row.slop
    })
}
