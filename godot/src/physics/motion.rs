//! The motion test beneath `move_and_collide` and `move_and_slide`.
//!
//! 1. **Recover.** The body is lifted until it is nearly a margin clear of all around it.
//! 2. **Cast.** Each of its shapes goes along the motion, and the first touch ends that.
//! 3. **Rest.** All that lies within the margin where it ends is reported, after that touch.
//!
//! A separation ray is a leg. It takes part in the first and the last, and so lifts the body onto a step
//! that the cast has carried it over.

use godot::prelude::*;
use samestep::scalar::{max, min};
use samestep::{Collider, ColliderId, ExactPose, Hit, Vec3};

use super::commit::slot_of;
use super::error::{BOUNDS, MAX_RATE, number, placement};
use super::overlaps::is_solid;
use super::query::{CLEARANCE, View, fractions};
use super::shape::Form;
use super::{Error, Found, Object, Physics, RayOptions, Result, Sight, vector};

/// Recovery ends at this share of the margin, so that the next test still finds what the body rests on.
const REST: f32 = 0.9;
/// How often recovery looks at its surroundings, and how often it goes through the planes of each look.
const LOOKS: usize = 4;
const PASSES: usize = 16;

pub struct MotionTest<'a> {
    pub from: Transform3D,
    pub motion: Vector3,
    pub margin: f32,
    /// Whether separation rays stop the motion, as they do in a snap to the floor.
    pub casts_rays: bool,
    pub reports_recovery: bool,
    pub excludes: &'a dyn Fn(Rid, &Object) -> bool,
}

pub struct Outcome {
    pub travel: Vec3,
    pub remainder: Vec3,
    pub fractions: [f32; 2],
    /// Each with the index of the body's own shape, and the depth to which it reaches into the margin.
    pub collisions: Vec<(Found, u32, f32)>,
}

/// A separation ray, in the body's frame.
struct Leg {
    slot: u32,
    hip: Vec3,
    reach: Vec3,
    slides: bool,
}

/// A hit, and the index of the body's own shape.
type Touch = (Hit, u32);

struct Mover<'a> {
    view: View<'a>,
    colliders: Vec<Collider>,
    legs: Vec<Leg>,
    margin: f32,
}

/// Whether a hit is only the rim of the next tile or triangle, in the plane of a nearer one. Its normal
/// leans, and would turn a flat floor into a slope or a wall.
fn is_seam(hit: &Hit, nearer: &Hit) -> bool {
    let height = nearer.normal.dot(hit.exact_point - nearer.exact_point);
    hit.distance > 0.0
        && height < CLEARANCE
        && (0.02..0.99999).contains(&hit.normal.dot(nearer.normal))
}

impl Mover<'_> {
    /// All within the margin, deepest first.
    fn touches(&self, pose: ExactPose) -> Result<Vec<Touch>> {
        let mut touches = Vec::<Touch>::new();
        for collider in &self.colliders {
            let first = touches.len();
            for hit in self.view.nearby(&collider.shape, pose * collider.pose, self.margin)? {
                if !touches[first..].iter().any(|(nearer, _)| is_seam(&hit, nearer)) {
                    touches.push((hit, slot_of(collider)));
                }
            }
        }
        for leg in &self.legs {
            touches.extend(self.footing(leg, pose)?.map(|hit| (hit, leg.slot)));
        }
        touches.sort_by(|a, b| a.0.distance.total_cmp(&b.0.distance));
        Ok(touches)
    }

    /// Where a leg stands. It pushes along itself, unless it slides on slopes.
    fn footing(&self, leg: &Leg, pose: ExactPose) -> Result<Option<Hit>> {
        let Some(way) = (pose.rotation * leg.reach).normalized() else { return Ok(None) };
        let length = leg.reach.length();
        let ray = way * (length + self.margin);
        let Some(mut hit) = self.view.cast_ray(pose * leg.hip, ray, RayOptions::default())? else {
            return Ok(None);
        };
        hit.normal = if leg.slides { hit.normal } else { -way };
        hit.distance = (hit.distance - length) * -way.dot(hit.normal);
        Ok(Some(hit))
    }

    /// The shift that clears these planes. Between two that face each other it ends in the middle, or
    /// nearer to that of lower priority.
    fn lift(&self, touches: &[Touch]) -> Vec3 {
        let priority = |hit: &Hit| {
            let Ok(body) = self.view.space.world.body(hit.collider.body) else { return 1.0 };
            self.view.space.notes.props_of(body).priority
        };
        let planes: Vec<_> = touches.iter().map(|(hit, _)| (hit, priority(hit))).collect();
        (0..PASSES).fold(Vec3::ZERO, |shift, _| {
            let (mut sum, mut weights) = (Vec3::ZERO, 0.0);
            for &(hit, weight) in &planes {
                let lack = REST * self.margin - hit.distance - hit.normal.dot(shift);
                if lack > 0.01 * self.margin {
                    (sum, weights) = (sum + hit.normal * (lack * weight), weights + weight);
                }
            }
            if weights > 0.0 { shift + sum / weights } else { shift }
        })
    }

    /// The shift out of overlap, and the touches that were found before its last part.
    fn recover(&self, pose: ExactPose) -> Result<(Vec3, Vec<Touch>)> {
        let (mut shift, mut touches) = (Vec3::ZERO, self.touches(pose)?);
        for _ in 0..LOOKS {
            let lift = self.lift(&touches);
            shift += lift;
            if lift.length() <= self.margin {
                break;
            }
            let next = self.touches(shifted(pose, shift))?;
            if next.is_empty() {
                break;
            }
            touches = next;
        }
        Ok((shift, touches))
    }

    /// The first touch along a motion. The body may leave a solid that it is still stuck in.
    fn cast(
        &self,
        pose: ExactPose,
        motion: Vec3,
        near: &[Touch],
        rays: bool,
    ) -> Result<Option<Touch>> {
        let mut touches = Vec::new();
        for collider in &self.colliders {
            let (slot, mut passed) = (slot_of(collider), Vec::<ColliderId>::new());
            let probe = (&collider.shape, pose * collider.pose);
            while let Some(mut hit) = self.view.cast(probe, motion, &passed)? {
                let is_same = |it: &&Touch| (it.0.collider, it.1) == (hit.collider, slot);
                let sunk = near.iter().filter(is_same).filter(|it| it.0.distance < 0.0);
                let most_opposed = |a: &Vec3, b: &Vec3| a.dot(motion).total_cmp(&b.dot(motion));
                let way_out = sunk.map(|it| it.0.normal).min_by(most_opposed);
                match way_out.filter(|_| hit.distance == 0.0) {
                    Some(out) if out.dot(motion) >= 0.0 && hit.triangle.is_none() => {
                        passed.push(hit.collider);
                    }
                    out => {
                        hit.normal = out.unwrap_or(hit.normal);
                        touches.push((hit, slot));
                        break;
                    }
                }
            }
        }
        for leg in self.legs.iter().filter(|leg| rays || leg.slides) {
            let foot = pose * (leg.hip + leg.reach);
            let Some(mut hit) = self.view.cast_ray(foot, motion, RayOptions::default())? else {
                continue;
            };
            let along = (pose.rotation * -leg.reach).normalized().filter(|_| !leg.slides);
            hit.normal = along.unwrap_or(hit.normal);
            touches.push((hit, leg.slot));
        }
        Ok(touches.into_iter().min_by(|a, b| a.0.distance.total_cmp(&b.0.distance)))
    }

    fn run(&self, pose: ExactPose, motion: Vec3, test: &MotionTest) -> Result<Outcome> {
        let (shift, near) = self.recover(pose)?;
        let (start, moves) = (shifted(pose, shift), motion.normalized().is_some());
        let stop = if moves { self.cast(start, motion, &near, test.casts_rays)? } else { None };
        let fractions = stop.map_or([1.0; 2], |(hit, _)| fractions(&hit, motion.length()));
        let gone = motion * fractions[0];

        let mut touches = Vec::new();
        if stop.is_some() || (test.reports_recovery && !near.is_empty()) {
            touches = self.touches(shifted(start, gone))?;
        }
        if let Some((mut hit, slot)) = stop {
            hit.distance = 0.0;
            touches.insert(0, (hit, slot));
        }
        let mut collisions = Vec::<(Found, u32, f32)>::new();
        for (hit, slot) in touches {
            let Some(found) = self.view.found(&hit) else { continue };
            let is_known = |(other, own, _): &(Found, u32, f32)| {
                (other.party, *own) == (found.party, slot) && other.normal.dot(found.normal) > 0.999
            };
            if !collisions.iter().any(is_known) {
                collisions.push((found, slot, self.margin - min(hit.distance, self.margin)));
            }
        }
        Ok(Outcome { travel: shift + gone, remainder: motion - gone, fractions, collisions })
    }
}

fn shifted(pose: ExactPose, shift: Vec3) -> ExactPose {
    ExactPose::new(pose.position + shift, pose.rotation)
}

impl Physics {
    pub fn test_motion(&mut self, rid: Rid, test: &MotionTest) -> Result<Outcome> {
        let (pose, motion) = (placement(test.from)?.0, vector("the motion", test.motion, BOUNDS)?);
        let margin = number("the margin", test.margin, [-MAX_RATE, MAX_RATE])?;
        // A margin must survive the rounding of the node's position.
        let rounding = 4.0 * f32::EPSILON * pose.position.abs().max_element();
        let margin = max(margin, max(2.0 * CLEARANCE, rounding));
        self.commit_object(rid);
        let (object, Some(body)) = self.view(rid)? else {
            return Err(Error::Refused("a body must be in a space to test its motion".into()));
        };
        let (space, id, mask) = (object.space, body.id(), object.props.mask);
        let (legs, mut colliders) = (self.legs(object), body.colliders().to_vec());
        if !colliders.iter().all(is_solid) {
            colliders = self.colliders(rid, true)?;
        }
        colliders.retain(|collider| legs.iter().all(|leg| leg.slot != slot_of(collider)));

        self.commit(space)?;
        let space = self.space(space)?;
        let excludes = |other: Rid, object: &Object| {
            let passes = |it| space.world.is_pair_ignored(id, it).unwrap_or(true);
            other == rid || object.id.is_none_or(passes) || (test.excludes)(other, object)
        };
        let sight = Sight { mask, bodies: true, areas: false, excludes: &excludes };
        let mover = Mover { view: View { physics: self, space, sight }, colliders, legs, margin };
        mover.run(pose.into(), motion, test)
    }

    fn legs(&self, object: &Object) -> Vec<Leg> {
        let slots = object.slots.iter().zip(0..).filter(|(slot, _)| !slot.is_disabled);
        let legs = slots.filter_map(|(slot, index)| {
            let Form::Ray { length, slides } = self.shapes.get(slot.shape).ok()?.form else {
                return None;
            };
            let (pose, stretch) = slot.placed(object.props.stretch).ok()?;
            let reach = pose.rotation * stretch.apply(Vec3::Z * length);
            Some(Leg { slot: index, hip: pose.position, reach, slides })
        });
        legs.collect()
    }
}
