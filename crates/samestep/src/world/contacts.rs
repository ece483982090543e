use super::{Body, World};
use crate::def::ColliderId;
use crate::math::{ExactPoint, Vec3};
use crate::narrow_phase::Drift;
use crate::scene::Scene;
use crate::sort::{put_in_order, sort_by_key};
use crate::state::ContactRow;

/// A point at which two colliders touch, from [`World::contacts`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The collider whose body has the lower index.
    pub a: ColliderId,
    /// The other collider.
    pub b: ColliderId,
    /// In world space.
    pub point: Vec3,
    /// The same in double precision.
    pub exact_point: ExactPoint,
    /// The unit normal, from `a` to `b`.
    pub normal: Vec3,
    /// The gap in metres, negative in overlap. It is carried on from the last step's start, so it
    /// is an estimate for bodies that turn fast.
    pub separation: f32,
    /// The impulse per step, in N·s, with which the point was pressing as the last step ended. Where two bodies lie
    /// flat on each other with several colliders, the points at the corners bear it all.
    pub impulse: f32,
}

impl World {
    /// The points of every pair that touched in its last step, asleep or not, in id order.
    pub fn contacts(&self) -> Vec<Contact> {
        points_of(&self.scene, self.scene.state.contacts.iter().map(|(_, row)| row))
    }
}

impl Body<'_> {
    /// Those of [`World::contacts`] that this body is in, as `a` or as `b`. It costs only what they do.
    pub fn contacts(self) -> Vec<Contact> {
        let rows = &self.scene.state.contacts;
        points_of(self.scene, self.scene.contacts_of(self.slot).map(|slot| &rows[slot]))
    }

    /// Each sensor with a visitor that has entered it and not left, where either is this body's. They are
    /// in id order.
    pub fn overlaps(self) -> Vec<(ColliderId, ColliderId)> {
        let state = &self.scene.state;
        let rows = self.scene.contacts_of(self.slot).map(|slot| &state.contacts[slot]);
        let pairs = rows.filter(|row| row.is(ContactRow::SENSOR)).map(|row| {
            let [a, b] = state.collider_ids(row.key);
            if row.sensor_is_b() { (b, a) } else { (a, b) }
        });
        let mut pairs: Vec<_> = pairs.collect();
        put_in_order(&mut pairs);
        pairs
    }
}

fn points_of<'a>(scene: &Scene, rows: impl Iterator<Item = &'a ContactRow>) -> Vec<Contact> {
    let mut rows: Vec<_> = rows.filter(|row| row.is(ContactRow::TOUCHING)).collect();
    sort_by_key(&mut rows, |row| row.order());
    let substeps = scene.state.settings().substeps() as f32;
    let points = rows.into_iter().flat_map(|row| {
        let [a, b] = scene.state.collider_ids(row.key);
        let origin = scene.exact_centers(row.key)[0].position;
        let drift = Drift::since(row, scene);
        row.points().iter().zip(row.impulses).map(move |(point, impulse)| Contact {
            a,
            b,
            point: (origin + point.anchor).rounded(),
            exact_point: origin + point.anchor,
            normal: row.normal,
            separation: drift.separation(row, point),
            impulse: impulse * substeps,
        })
    });
    points.collect()
}
