//! Translates a joint's limits and drives into the rows that the solver works with.

use std::f32::consts::{PI, TAU};

use crate::broad_phase::NONE;
use crate::def::{Drive, JointDef, Limit};
use crate::math::{ExactPoint, Pose, Vec3, max, min};
use crate::sort::sort_by_key;

/// Stands in for a missing bound, in metres or radians, so that no arithmetic meets an infinity.
const UNBOUNDED: f32 = 1e9;
/// A range this wide, in radians, is a full turn, whichever way its ends were rounded.
const FULL_TURN: f32 = TAU - 1e-5;
/// A narrower range leaves this much of the circle or more, in radians, so an overshoot at one end
/// is never taken for the other. A hinge with a wider one counts its turns.
const NARROW: f32 = 1.75 * PI;
/// A shorter rope or rod, in metres, swings as if it were this long.
const SHORTEST_CORD: f32 = 0.01;

/// The number that a row watches. Axes are those of the first frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Measure {
    /// The gap between the origins along an axis of the world.
    Pivot(u8),
    /// The signed distance along an axis.
    Offset(u8),
    /// The distance from an axis.
    Radius(u8),
    Distance,
    /// The signed angle about an axis, within half a turn of the row's centre.
    Twist(u8),
    /// The same with its whole turns.
    Winding(u8),
    /// The angle between the two frames' versions of an axis.
    Cone(u8),
    /// The whole angle between the frames.
    Angle,
    /// How far the second frame's hinge axis (the first number) leans along another axis.
    Lean(u8, u8),
    /// One component of the small rotation between the frames.
    Skew(u8),
    /// One component of the whole rotation between the frames, as a vector.
    Bend(u8),
    /// The same for the rotation between their versions of an axis (the first number).
    Swing(u8, u8),
    /// One of the six velocities of a copy of a hub, against the next copy's. See `pattern.rs`.
    Weld(u8),
    /// How far a joint has slipped against its leader. For each: whether it turns, and its axis.
    Slip([(bool, u8); 2]),
}

impl Measure {
    /// Whether it is the length of a rope or a rod.
    pub fn is_length(self) -> bool {
        matches!(self, Self::Distance | Self::Radius(_))
    }

    pub fn is_angular(self) -> bool {
        match self {
            Self::Pivot(_) | Self::Offset(_) | Self::Radius(_) | Self::Distance => false,
            Self::Slip([(angular, _), _]) => angular,
            _ => true,
        }
    }
}

/// What a row does about its measure.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mode {
    /// Holds it at one value.
    Lock,
    /// Pulls it towards a range or a speed.
    Spring,
    /// Keeps it in a range.
    Range,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RowKind {
    pub measure: Measure,
    pub mode: Mode,
}

#[derive(Clone, Copy)]
pub(crate) struct RowPlan {
    pub kind: RowKind,
    pub low: f32,
    pub high: f32,
    /// The angle that a twist is taken to be nearest to.
    pub centre: f32,
    pub stiffness: f32,
    pub damping: f32,
    pub speed: f32,
    pub max_force: f32,
    /// Stiffness and damping are per unit of mass.
    pub per_mass: bool,
}

/// A joint that can turn about one axis only.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Hinge {
    pub axis: u8,
    /// The range of its limit, if it has one.
    pub range: Option<[f32; 2]>,
}

impl Hinge {
    /// Whether its angle is more than its pose tells.
    pub fn counts_turns(self) -> bool {
        self.range.is_none_or(|[low, high]| high - low > NARROW)
    }
}

#[derive(Clone, Default)]
pub(crate) struct JointPlan {
    /// Body slots. The first is `NONE` for the world.
    pub bodies: [u32; 2],
    /// In the bodies' frames. The first is moved to the pivot.
    pub frames: [Pose; 2],
    /// For a joint to the world, what the first frame is measured from.
    pub origin: ExactPoint,
    pub collide: bool,
    pub breakable: bool,
    /// It has a motor, which keeps its island awake.
    pub powered: bool,
    pub hinge: Option<Hinge>,
    /// One over its length if it is a rope or a rod, and else 0.
    pub per_length: f32,
    /// Locks come first.
    pub rows: Vec<RowPlan>,
}

impl JointPlan {
    pub fn new(def: &JointDef) -> Self {
        // Locks on single axes are gathered, since exporters often write a hinge as five of them.
        let mut locked = [[None; 3]; 2];
        for limit in &def.limits {
            for (axis, value) in
                axes(limit.axes).filter_map(|axis| Some((axis, lock_value(limit)?)))
            {
                locked[usize::from(limit.angular)][axis as usize] = Some(value);
            }
        }
        let mut rows = Vec::new();
        let pivot = lock_offsets(locked[0], &mut rows);
        let hinge = lock_angles(locked[1].map(|value| value.is_some()), &mut rows)
            .map(|axis| Hinge { axis, range: twist_range(def, axis) });
        let ranges = def.limits.iter().filter(|limit| lock_value(limit).is_none());
        for limit in ranges {
            match limit.stiffness.filter(|_| limit.max == 0.0 && axes(limit.axes).count() > 1) {
                Some(stiffness) => rows.extend(taut_spring_rows(limit, stiffness)),
                None => rows.extend(limit_row(limit, hinge)),
            }
        }
        rows.extend(def.drives.iter().map(|drive| drive_row(drive, def, hinge)));
        sort_by_key(&mut rows, |row| row.kind.mode);
        let cord = rows.iter().find(|row| row.kind.measure.is_length());
        let exact = def.exact_frame_a();
        let origin = if def.body_a.is_none() { exact.position } else { ExactPoint::ZERO };
        let frame_a = exact.measured_from(origin);
        Self {
            origin,
            bodies: [def.body_a.map_or(NONE, |id| id.index), def.body_b.index],
            frames: [Pose { position: frame_a * pivot, ..frame_a }, def.frame_b],
            collide: def.collide,
            breakable: min(def.break_force, def.break_torque).is_finite(),
            powered: def.drives.iter().any(|drive| drive.velocity * drive.damping != 0.0),
            hinge,
            per_length: cord.map_or(0.0, |row| 1.0 / max(row.high, SHORTEST_CORD)),
            rows,
        }
    }

    /// Whether the two differ in their numbers alone.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.bodies, self.collide, self.breakable, self.powered)
            == (other.bodies, other.collide, other.breakable, other.powered)
            && self.rows.iter().map(|row| row.kind).eq(other.rows.iter().map(|row| row.kind))
    }
}

fn axes(covered: [bool; 3]) -> impl Iterator<Item = u8> {
    (0..3).filter(move |&axis| covered[axis as usize])
}

/// The value at which a limit holds each of its axes, if it does.
fn lock_value(limit: &Limit) -> Option<f32> {
    let locks = match axes(limit.axes).count() {
        1 => limit.min == limit.max && (!limit.angular || limit.max == 0.0),
        _ => limit.max == 0.0,
    };
    (locks && limit.stiffness.is_none()).then_some(limit.max)
}

/// Returns where the pivot lies in the first frame, if all three offsets are locked, or else zero.
fn lock_offsets(offsets: [Option<f32>; 3], rows: &mut Vec<RowPlan>) -> Vec3 {
    if let [Some(x), Some(y), Some(z)] = offsets {
        rows.extend((0..3).map(|axis| row(Measure::Pivot(axis), Mode::Lock, 0.0, 0.0)));
        return Vec3::new(x, y, z);
    }
    let locks = (0..3).filter_map(|axis| Some((axis, offsets[axis as usize]?)));
    rows.extend(locks.map(|(axis, value)| row(Measure::Offset(axis), Mode::Lock, value, value)));
    Vec3::ZERO
}

/// Returns the axis that is left free, if only one is.
fn lock_angles(held: [bool; 3], rows: &mut Vec<RowPlan>) -> Option<u8> {
    let count = axes(held).count();
    let hinge = axes(held.map(|held| !held)).next().filter(|_| count == 2);
    rows.extend(axes(held).map(|axis| {
        let measure = match hinge {
            Some(hinge) => Measure::Lean(hinge, axis),
            None if count == 3 => Measure::Skew(axis),
            None => Measure::Twist(axis),
        };
        row(measure, Mode::Lock, 0.0, 0.0)
    }));
    hinge
}

/// The range of the limit on the twist about an axis. A hard limit counts before a spring.
pub(super) fn twist_range(def: &JointDef, axis: u8) -> Option<[f32; 2]> {
    let limits = def.limits.iter().filter(|limit| {
        limit.angular
            && axes(limit.axes).eq([axis])
            && (limit.min.is_finite() || limit.max.is_finite())
    });
    limits.min_by_key(|limit| limit.stiffness.is_some()).map(|limit| [limit.min, limit.max])
}

/// Where no turns are counted, an open end of a range lies at half a turn.
pub(super) fn within_a_turn([low, high]: [f32; 2]) -> [f32; 2] {
    let low = if low.is_finite() { low } else { min(-PI, high) };
    [low, if high.is_finite() { high } else { max(PI, low) }]
}

fn winds(hinge: Option<Hinge>, axis: u8) -> bool {
    hinge.is_some_and(|hinge| hinge.axis == axis && hinge.counts_turns())
}

/// A spring on several axes without any slack. A length or an angle has no direction at zero, so one
/// row would only hold it the way that it already points. It gets a row for each axis.
fn taut_spring_rows(limit: &Limit, stiffness: f32) -> impl Iterator<Item = RowPlan> {
    let free = axes(limit.axes.map(|covered| !covered)).next();
    axes(limit.axes).map(move |axis| {
        let measure = match (limit.angular, free) {
            (false, _) => Measure::Offset(axis),
            (true, Some(free)) => Measure::Swing(free, axis),
            (true, None) => Measure::Bend(axis),
        };
        RowPlan { stiffness, damping: limit.damping, ..row(measure, Mode::Spring, 0.0, 0.0) }
    })
}

/// `None` if the limit can never be reached.
fn limit_row(limit: &Limit, hinge: Option<Hinge>) -> Option<RowPlan> {
    let first = |covered| axes(covered).next().unwrap_or(0);
    let (only, other) = (first(limit.axes), first(limit.axes.map(|covered| !covered)));
    let measure = match (limit.angular, axes(limit.axes).count()) {
        (false, 1) => Measure::Offset(only),
        (false, 2) => Measure::Radius(other),
        (false, _) => Measure::Distance,
        (true, 1) if winds(hinge, only) => Measure::Winding(only),
        (true, 1) => Measure::Twist(only),
        (true, 2) => Measure::Cone(other),
        (true, _) => Measure::Angle,
    };
    let [mut low, mut high] = [limit.min, limit.max];
    if let Measure::Twist(_) = measure {
        [low, high] =
            Some(within_a_turn([low, high])).filter(|[low, high]| high - low < FULL_TURN)?;
    } else if axes(limit.axes).count() > 1 && low <= 0.0 {
        low = f32::NEG_INFINITY;
    }
    let mode = match limit.stiffness {
        _ if low.is_infinite() && high.is_infinite() => return None,
        Some(_) => Mode::Spring,
        None if low == high => Mode::Lock,
        None => Mode::Range,
    };
    let row = row(measure, mode, max(low, -UNBOUNDED), min(high, UNBOUNDED));
    Some(RowPlan { stiffness: limit.stiffness.unwrap_or(0.0), damping: limit.damping, ..row })
}

/// A servo goes the way that a limit allows. Without one it goes the shorter way, unless its target
/// is past half a turn on a hinge, which can only mean so many turns.
fn drive_row(drive: &Drive, def: &JointDef, hinge: Option<Hinge>) -> RowPlan {
    let (axis, target) = (drive.axis as u8, drive.position);
    let range = twist_range(def, axis);
    let measure = match drive.angular {
        false => Measure::Offset(axis),
        true if winds(hinge, axis) && (range.is_some() || target.abs() > PI) => {
            Measure::Winding(axis)
        }
        true => Measure::Twist(axis),
    };
    let narrow = range.map(within_a_turn).filter(|[low, high]| high - low < FULL_TURN);
    RowPlan {
        centre: narrow.map_or(target, |[low, high]| 0.5 * (low + high)),
        stiffness: drive.stiffness,
        damping: drive.damping,
        speed: drive.velocity,
        max_force: drive.max_force,
        per_mass: drive.acceleration,
        ..row(measure, Mode::Spring, target, target)
    }
}

pub(crate) fn row(measure: Measure, mode: Mode, low: f32, high: f32) -> RowPlan {
    RowPlan {
        kind: RowKind { measure, mode },
        low,
        high,
        centre: 0.5 * (low + high),
        stiffness: 0.0,
        damping: 0.0,
        speed: 0.0,
        max_force: f32::INFINITY,
        per_mass: false,
    }
}
