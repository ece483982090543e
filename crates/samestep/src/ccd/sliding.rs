//! The ways in which a body that is held against a wall, or wedged in a gutter, can still slide.

use crate::math::Vec3;
use crate::scene::Scene;

/// A normal that leans out of the span of the others by this sine bars another direction.
const LEANING: f32 = 1e-4;

/// The directions that a body's contacts bar, as unit vectors at right angles, or zero.
#[derive(Clone, Copy)]
pub(super) struct Barred([Vec3; 3]);

impl Barred {
    pub const ALL: Self = Self([Vec3::X, Vec3::Y, Vec3::Z]);

    /// `rows` is scratch.
    pub fn of(scene: &Scene, slot: u32, rows: &mut Vec<u32>) -> Self {
        if !scene.bodies[slot].joints.is_empty() {
            return Self::ALL;
        }
        let contacts = &scene.state.contacts;
        scene.list_contacts(slot, rows);
        let (mut barred, mut count) = (Self([Vec3::ZERO; 3]), 0);
        for &row in rows.iter() {
            // The second pass takes out what rounding left of the first.
            let rest = barred.slide(barred.slide(contacts[row].normal));
            if count < 3 && rest.length() > LEANING {
                (barred.0[count], count) = (rest / rest.length(), count + 1);
            }
        }
        if count < 3 { barred } else { Self::ALL }
    }

    /// The part of a motion that is not barred.
    pub fn slide(&self, motion: Vec3) -> Vec3 {
        self.0.iter().fold(motion, |rest, &way| rest - way * way.dot(rest))
    }
}
