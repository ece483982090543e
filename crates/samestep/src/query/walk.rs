//! Walking: a slide that keeps to the ground, climbs steps, and is stopped by steep slopes.
//!
//! A walk is cut into *strides* that are shorter than the shape is wide. In each the shape
//!
//! 1. **advances** in the plane of its floor, at its full speed across up. Ground that is walkable becomes
//!    the floor. Anything else is a wall, which it follows along the line where that meets the floor, so
//!    no slope or ceiling that it slides on can lift it.
//! 2. **steps**, if a wall stopped it: up, on, and down again. That is kept if it gets further and ends on
//!    ground no more than a step above the last.
//! 3. **lands**, by going down, and along what is too steep, until something bears it.
//!
//! A round foot on the edge of a stair touches it with a steep normal, and so does any foot on a bevel.
//! Such a touch bears the shape if a ray finds walkable ground just beyond it. So a step is climbed
//! smoothly, and at any speed.

use super::mover::{Mover, Touch};
use super::slide::{MAX_HITS, Planes, Stop};
use crate::def::{Gait, SHEER};
use crate::math::{Aabb, Vec3, clamp, max, min};

/// The longest stride, as a share of the shape's half width, and the most strides in a walk.
const STRIDE: f32 = 0.75;
const MAX_STRIDES: f32 = 64.0;
/// In skins: the gap within which the shape stands on something, and how far past an edge its ray looks.
const FOOTING: f32 = 2.0;
const PAST_EDGE: f32 = 5.0;
/// In step heights, how far further rays look for the top of a bevel. They find any tread wider than their gaps.
const BEVELS: [f32; 7] = [0.0625, 0.25, 0.4, 0.55, 0.7, 0.85, 1.0];
/// Touches beyond this many have no say in what bears the shape.
const MAX_TOUCHES: usize = 12;
/// A stride is not taken if walls leave under a skin of it, and under this share.
const WEDGED: f32 = 0.05;
/// A step must gain this share of the motion that the wall cut short.
const WORTH_A_STEP: f32 = 0.01;
/// A body with under this share of the walker's mass is kicked along, not stepped on.
const LITTER: f32 = 0.1;
/// A shape that has sunk in is lifted out by at most this share of its half width in a walk.
const RECOVERY: f32 = 0.5;

/// What bears a walker.
#[derive(Clone, Copy)]
pub(crate) struct Footing {
    pub touch: Touch,
    /// The ground's own normal.
    pub surface: Vec3,
}

pub(crate) struct Walker<'a> {
    pub mover: Mover<'a>,
    gait: &'a Gait,
    up: Vec3,
    least_rise: f32,
    /// From the shape's origin down to its lowest point, and out to its side.
    depth: f32,
    half_width: f32,
    mass: f32,
    /// The walls and ceilings that it met.
    pub stops: &'a mut Vec<Stop>,
}

/// Where a walk may take a shape's origin, and how far its rays look. `size` is the shape's inner radius.
pub(crate) fn walk_range(gait: &Gait, up: Vec3, motion: Vec3, size: f32) -> (Aabb, f32) {
    let (length, strides) = (motion.length(), stride_count(motion, size));
    let [rise, drop] =
        [2.0 * gait.step_height, -gait.snap_distance].map(|most| up * (most * strides));
    // Walls may turn it any way, but none faster than it walks. A slope adds to that along up alone.
    let slope = up * (length / gait.least_rise());
    let range =
        Aabb::default().padded(length + RECOVERY * size).swept(rise + slope).swept(drop - slope);
    (range, gait.step_height)
}

fn stride_count(motion: Vec3, half_width: f32) -> f32 {
    libm::ceilf(clamp(motion.length() / (STRIDE * half_width), 1.0, MAX_STRIDES))
}

impl<'a> Walker<'a> {
    pub fn new(
        mover: Mover<'a>,
        (gait, up): (&'a Gait, Vec3),
        [mass, half_width]: [f32; 2],
        stops: &'a mut Vec<Stop>,
    ) -> Self {
        stops.clear();
        let (least_rise, depth) = (gait.least_rise(), mover.extent(-up));
        Self { mover, gait, up, least_rise, depth, half_width, mass, stops }
    }

    /// Walks from `at`, on the ground if it was `grounded`. Otherwise it only lands on what it touches.
    pub fn walk(&mut self, mut at: Vec3, motion: Vec3, grounded: bool) -> (Vec3, Option<Footing>) {
        let climb = motion.dot(self.up);
        let across = motion - self.up * climb;
        if motion != Vec3::ZERO {
            at = self.mover.recover(at, RECOVERY * self.half_width);
        }
        // Rounding leaves a level motion a little climb.
        let rises = climb > SHEER * motion.length();
        let mut footing = None;
        if grounded && !rises {
            footing = self.support(at, f32::MAX, Vec3::ZERO, true);
            if footing.is_none() {
                (at, footing) =
                    self.settle(at, self.gait.snap_distance, f32::MAX, Vec3::ZERO, true);
            }
        }
        if across != Vec3::ZERO {
            let count = stride_count(across, self.half_width);
            for _ in 0..count as u32 {
                (at, footing) = self.stride(at, across / count, footing);
            }
        }
        if footing.is_none() && climb != 0.0 {
            at = if rises {
                self.mover.slide(at, self.up * climb, self.stops)
            } else {
                self.descend(at, -climb, self.feet(at) + self.gait.step_height, across, false).0
            };
        }
        if footing.is_none() && !rises {
            footing = self.touchdown(at, across);
        }
        (at, footing)
    }

    /// What bears a shape that has come through the air.
    pub fn touchdown(&mut self, at: Vec3, heading: Vec3) -> Option<Footing> {
        self.support(at, self.feet(at) + self.gait.step_height + self.mover.skin, heading, false)
    }

    fn feet(&self, at: Vec3) -> f32 {
        at.dot(self.up) - self.depth
    }

    fn is_walkable(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.least_rise
    }

    fn stride(
        &mut self,
        from: Vec3,
        motion: Vec3,
        footing: Option<Footing>,
    ) -> (Vec3, Option<Footing>) {
        let (up, first_stop) = (self.up, self.stops.len());
        let floor = footing.map(|it| it.touch.normal).filter(|&it| self.is_walkable(it));
        let (mut end, blocked) = self.advance(from, motion, floor.unwrap_or(up));
        // A wedged shape would work its way in by as much as its contacts give, and be lifted out again.
        if blocked.is_some() && end.distance(from) < min(self.mover.skin, WEDGED * motion.length())
        {
            end = from;
        }
        let Some(Footing { touch, .. }) = footing else { return (end, None) };
        let top = touch.point.dot(up) + self.gait.step_height + self.mover.skin;
        let highest = |at: Vec3| top + max((at - from).dot(up), 0.0);
        if let Some((stop, left)) = blocked {
            let stops = self.stops.len();
            if let Some((at, footing)) = self.step(stop, left, highest(stop.at), end) {
                self.stops.drain(first_stop..stops);
                return (at, Some(footing));
            }
            self.stops.truncate(stops);
        }
        // Over a crest, the old floor leads into the air.
        let drop = self.gait.snap_distance + max((end - from).dot(up), 0.0);
        self.settle(end, drop, highest(end), end - from, true)
    }

    /// Moves across up. Also gives the first wall that it met, and the motion that was then left.
    fn advance(
        &mut self,
        mut at: Vec3,
        mut motion: Vec3,
        mut floor: Vec3,
    ) -> (Vec3, Option<(Stop, Vec3)>) {
        let (up, mut walls, mut blocked) = (self.up, Planes::default(), None);
        for _ in 0..MAX_HITS {
            let rise = floor.dot(up);
            let mut lines = Planes::default();
            for &wall in walls.normals() {
                let line = (wall - floor * (wall.dot(up) / rise)).reject_from(up);
                lines.add(line.normalized().unwrap_or(Vec3::ZERO));
            }
            let across = lines.clip(motion);
            if across == Vec3::ZERO {
                break;
            }
            let way = across - up * (floor.dot(across) / rise);
            let Some((stop, left)) = self.mover.sweep(at, way) else { return (at + way, blocked) };
            (at, motion) = (stop.at, motion * left);
            if self.is_walkable(stop.touch.normal) {
                floor = stop.touch.normal;
            } else {
                walls.add(stop.touch.normal);
                self.stops.push(stop);
                blocked = blocked.or(Some((stop, motion)));
            }
        }
        (at, blocked)
    }

    /// Tries to get past `rival` by stepping over a wall, onto ground no higher than `highest`.
    fn step(
        &mut self,
        wall: Stop,
        motion: Vec3,
        highest: f32,
        rival: Vec3,
    ) -> Option<(Vec3, Footing)> {
        let (up, scene, slot) =
            (self.up, self.mover.scene, self.mover.obstacle(&wall.touch).id.body.index);
        let (body, is_loose) = (&scene.bodies[slot], scene.bodies[slot].joints.is_empty());
        let is_litter = body.is_dynamic() && is_loose && body.mass.mass < LITTER * self.mass;
        if wall.touch.point.dot(up) > highest || is_litter || scene.state.characters.contains(slot)
        {
            return None;
        }
        let lift = up * (highest + self.mover.skin - self.feet(wall.at));
        let raised = self.mover.sweep(wall.at, lift).map_or(wall.at + lift, |it| it.0.at);
        let gains = |at: Vec3| (at - rival).dot(motion) > WORTH_A_STEP * motion.length_squared();
        let over = Some(self.advance(raised, motion, up).0).filter(|&at| gains(at))?;
        let drop = (over - wall.at).dot(up) + self.gait.snap_distance;
        let (at, footing) = self.descend(over, drop, highest, motion, true);
        Some((at, footing.filter(|it| gains(at) && it.touch.point.dot(up) <= highest)?))
    }

    /// Goes down to the ground if there is any within `drop`, and else stays.
    fn settle(
        &mut self,
        at: Vec3,
        drop: f32,
        highest: f32,
        heading: Vec3,
        grounded: bool,
    ) -> (Vec3, Option<Footing>) {
        let (landed, footing) =
            self.descend(at, drop + FOOTING * self.mover.skin, highest, heading, grounded);
        (if footing.is_some() { landed } else { at }, footing)
    }

    /// Goes down by `drop`, and along what is too steep, until something bears it.
    fn descend(
        &mut self,
        mut at: Vec3,
        drop: f32,
        highest: f32,
        heading: Vec3,
        grounded: bool,
    ) -> (Vec3, Option<Footing>) {
        let (mut planes, mut motion) = (Planes::default(), self.up * -drop);
        for _ in 0..MAX_HITS {
            let way = planes.clip(motion);
            let Some((stop, left)) = self.mover.sweep(at, way) else { return (at + way, None) };
            (at, motion) = (stop.at, motion * left);
            // A sharp foot stops just over the brink of a steep face, where its rounded core touches nothing.
            let (touches, count) = self.touches(at);
            let touches = if count == 0 { &[stop.touch] } else { &touches[..count] };
            if let Some(footing) = self.bearing((at, touches), highest, heading, grounded) {
                return (at, Some(footing));
            }
            planes.add(stop.touch.normal);
        }
        (at, None)
    }

    /// What bears the shape where it is: walkable ground, a crease that it cannot slide down, or an edge
    /// no higher than `highest`.
    pub(super) fn support(
        &mut self,
        at: Vec3,
        highest: f32,
        heading: Vec3,
        grounded: bool,
    ) -> Option<Footing> {
        let (touches, count) = self.touches(at);
        self.bearing((at, &touches[..count]), highest, heading, grounded)
    }

    fn touches(&mut self, at: Vec3) -> ([Touch; MAX_TOUCHES], usize) {
        let (mut touches, mut count) = ([Touch::default(); MAX_TOUCHES], 0);
        self.mover.for_each_touch(at, FOOTING * self.mover.skin, |touch| {
            let is_new = |it: &Touch| it.normal != touch.normal || touch.gap < it.gap;
            if count < MAX_TOUCHES && touches[..count].iter().all(is_new) {
                (touches[count], count) = (touch, count + 1);
            }
        });
        (touches, count)
    }

    fn bearing(
        &self,
        (at, touches): (Vec3, &[Touch]),
        highest: f32,
        heading: Vec3,
        grounded: bool,
    ) -> Option<Footing> {
        let (up, least_rise, skin) = (self.up, self.least_rise, self.mover.skin);
        let mut planes = Planes::default();
        let (mut floor, mut edge) = (None::<Touch>, None::<Touch>);
        for &touch in
            touches.iter().filter(|it| !touches.iter().any(|other| it.is_behind(other, skin)))
        {
            let rise = touch.normal.dot(up);
            if rise >= least_rise {
                floor = floor.filter(|it| it.gap <= touch.gap).or(Some(touch));
            } else if rise > SHEER {
                edge = edge.filter(|it| it.gap <= touch.gap).or(Some(touch));
            }
            planes.add(touch.normal);
        }
        if let Some(touch) = floor {
            return Some(Footing { touch, surface: touch.normal });
        }
        let touch = edge?;
        if planes.clip(-up).length_squared() <= 1.0 - least_rise * least_rise {
            return Some(Footing { touch, surface: up });
        }
        let inward = -touch.normal.reject_from(up).normalized()?;
        let height = touch.point.dot(up);
        let room = min(highest - height, self.gait.step_height) + skin;
        let ground = |from: Vec3, length: f32| {
            let hit = self.mover.cast_ray(from, -up, length);
            hit.filter(|&(distance, normal)| distance > 0.0 && self.is_walkable(normal))
                .map(|it| it.1)
        };
        // One who walks off a cliff must not be led round its edge.
        let approach = heading.dot(inward);
        let holds_on = approach > 0.0 || (grounded && approach == 0.0);
        if room <= 0.0 || !(holds_on || ground(at, self.depth + self.gait.snap_distance).is_some())
        {
            return None;
        }
        let beyond = |distance: f32, depth: f32| {
            ground(touch.point + inward * distance + up * room, room + depth)
        };
        let past_bevel =
            || BEVELS.into_iter().find_map(|share| beyond(share * self.gait.step_height, -skin));
        let surface = beyond(PAST_EDGE * skin, 2.0 * PAST_EDGE * skin).or_else(past_bevel)?;
        Some(Footing { touch, surface })
    }
}
