//! Dynamic bodies that will not fall, or will not land.

use super::finding::{FindingKind, Findings};
use super::{gravity_on, in_play, is_jointed};
use crate::math::Vec3;
use crate::world::{Body, World};

pub(super) fn check(world: &World, findings: &mut Findings) {
    for body in world.bodies().filter(in_play) {
        if let Some((cause, remedy)) = fault(world, body) {
            findings.add(FindingKind::Floating, body, cause, remedy);
        }
    }
}

fn fault(world: &World, body: Body) -> Option<(&'static str, &'static str)> {
    Some(if body.mass().is_infinite() {
        (
            "Its mass is infinite (a mass of 0 means that), so no force or contact can move it.",
            "Give it a mass above 0, or make it fixed or kinematic.",
        )
    } else if is_jointed(body) || body.character().is_some() {
        // Weightless and bare bodies are common parts of a mechanism, and a character has its own up.
        return None;
    } else if body.colliders().iter().all(|collider| collider.sensor) {
        (
            "It is dynamic but has no solid collider, so it passes through everything.",
            "Give it a collider that is not a sensor, or make it fixed or kinematic.",
        )
    } else if world.settings().gravity == Vec3::ZERO {
        (
            "The world has no gravity, so it never falls.",
            "Set the gravity, usually to (0, -9.81, 0), unless the scene is meant to be weightless.",
        )
    } else if gravity_on(body).dot(world.settings().gravity) <= 0.0 {
        (
            "Its gravity factor is 0 or less, so gravity does not pull it down.",
            "Set its gravity factor to 1, unless it is meant to hover or rise.",
        )
    } else {
        return None;
    })
}
