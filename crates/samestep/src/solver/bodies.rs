//! The bodies as the solver holds them.

use bytemuck::{Pod, Zeroable};

use crate::broad_phase::NONE;
use crate::def::check::MAX_RATE;
use crate::def::{Locks, Settings};
use crate::math::{Pose, Quat, Symmetric, Vec3, clamp, max, min};
use crate::reserve::Reserve;
use crate::scene::Scene;
use crate::simd::{BUNDLE, Isa, Lanes, Quad, S3, Wide, each_part, quad};
use crate::state::Mass;

/// The most that a substep can turn a body, in radians: just under a revolution.
const MAX_TURN: f32 = 6.27;

/// The body's move has turned its inertia. The relax pass catches up with that, so only a greater
/// [`Velocity::changed`] concerns the passes before the next move.
pub(super) const TURNED: f32 = 0.5;

/// The one row that every constraint reads and writes.
///
/// It never holds a negative zero: none goes in, and sums cannot make one. So adding a zero impulse
/// changes no bit, and the unused points of a bundle need no masks.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Velocity {
    pub linear: Vec3,
    /// Why what constraints keep about this body is out of date: 1 after an impact, [`TURNED`], or else 0.
    pub changed: f32,
    pub angular: Vec3,
    pub unused: f32,
}

/// How a body has moved since the step began.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct DeltaPose {
    pub shift: Vec3,
    /// The length of the path that made `shift`, or more.
    pub distance: f32,
    /// The integral of the angular velocity.
    pub turn: Vec3,
    /// The integral of its length.
    pub angle: f32,
}

/// The rest of a body. Each vector and the number after it make a quad.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub(crate) struct Inertial {
    pub rotation: Quat,
    /// Along each world axis, so that a lock is a zero.
    pub inverse_mass: Vec3,
    pub max_speed: f32,
    /// The two halves of the inverse inertia in world axes.
    pub diagonal: Vec3,
    pub max_spin: f32,
    pub mixed: Vec3,
    /// The greatest moment over the least, less one. Zero if turning does not change the inertia.
    pub anisotropy: f32,
    /// What gravity and forces add to the velocity in a substep.
    pub linear_gain: Vec3,
    /// What damping leaves of the velocity in a substep.
    pub linear_keep: f32,
    pub angular_gain: Vec3,
    pub angular_keep: f32,
    /// Turns the principal axes into the body's frame.
    pub axes: Quat,
    pub inverse_moments: Vec3,
    /// 1 if Euler's equations apply: all moments are finite and some differ. Else 0.
    pub tumbles: f32,
    /// The coefficients of Euler's equations.
    pub euler: Vec3,
    /// The time of its last impact, as a fraction of the step, or -1.
    pub struck_at: f32,
}

impl Inertial {
    pub fn inverse_inertia(&self) -> Symmetric {
        Symmetric { diagonal: self.diagonal, mixed: self.mixed }
    }

    /// The same if the body had another rotation.
    #[inline]
    pub fn inverse_inertia_at(&self, rotation: Quat) -> Symmetric {
        if self.anisotropy > 0.0 {
            Symmetric::from_principal(self.inverse_moments, rotation * self.axes)
        } else {
            self.inverse_inertia()
        }
    }
}

/// A body's shift and rotation at some time in the step.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct Waypoint {
    pub shift: Quad,
    pub rotation: Quad,
}

/// The rows of all shards, one run after another. The arrays are apart because constraints mostly
/// want one of them.
#[derive(Default)]
pub(super) struct SolverBodies {
    pub velocities: Vec<Velocity>,
    pub deltas: Vec<DeltaPose>,
    pub inertials: Vec<Inertial>,
    /// For each bundle of bodies, where each substep left them.
    pub(super) waypoints: Vec<[Waypoint; BUNDLE]>,
    pub(super) substeps: usize,
}

/// One shard's run of [`SolverBodies`]. It is padded to whole bundles, and its first row stands for
/// all bodies that do not move.
pub(super) struct BodySpan<'a> {
    pub velocities: &'a mut [Velocity],
    pub deltas: &'a mut [DeltaPose],
    pub inertials: &'a mut [Inertial],
    pub waypoints: &'a mut [[Waypoint; BUNDLE]],
    /// How many waypoints each body has.
    pub substeps: usize,
}

/// One bundle of each array of [`SolverBodies`].
pub(super) struct BodyBundle<'a> {
    pub velocities: &'a mut [Velocity; BUNDLE],
    pub deltas: &'a mut [DeltaPose; BUNDLE],
    pub inertials: &'a mut [Inertial; BUNDLE],
    pub waypoints: &'a mut [Waypoint; BUNDLE],
}

impl SolverBodies {
    pub(super) fn resize(&mut self, length: usize, substeps: usize) {
        self.velocities.reserve_for(length);
        self.inertials.reserve_for(length);
        self.deltas.reserve_for(length);
        self.waypoints.reserve_for(length / BUNDLE * substeps);
        self.velocities.resize(length, Velocity::default());
        self.inertials.resize(length, Inertial::default());
        self.deltas.resize(length, DeltaPose::default());
        self.waypoints.resize(length / BUNDLE * substeps, Default::default());
        self.substeps = substeps;
    }

    /// Has a body go straight to a place.
    pub fn straighten(&mut self, row: usize, shift: Vec3, rotation: impl Fn(f32) -> Quat) {
        let all = &mut self.waypoints[row / BUNDLE * self.substeps..][..self.substeps];
        for (waypoints, done) in all.iter_mut().zip(1..) {
            let time = done as f32 / self.substeps as f32;
            waypoints[row % BUNDLE] = Waypoint::new(shift * time, rotation(time));
        }
    }

    /// Where each substep left a body.
    #[inline]
    pub fn waypoints_of(&self, row: usize) -> impl ExactSizeIterator<Item = &Waypoint> {
        (0..self.substeps).map(move |index| self.waypoint(row, index))
    }

    #[inline(always)]
    pub fn waypoint(&self, row: usize, index: usize) -> &Waypoint {
        &self.waypoints[row / BUNDLE * self.substeps + index][row % BUNDLE]
    }
}

impl BodySpan<'_> {
    pub fn set_waypoint(&mut self, row: usize, index: usize, place: Waypoint) {
        self.waypoints[row / BUNDLE * self.substeps + index][row % BUNDLE] = place;
    }
}

impl BodyBundle<'_> {
    /// Takes in a body for each slot. A lane whose slot is `NONE` gets one that does not move.
    pub fn load(&mut self, scene: &Scene, isa: Isa, slots: &[u32], h: f32) {
        *self.deltas = Default::default();
        let (mut unturned, mut any) = (Wide::default(), false);
        for (lane, &slot) in (0..BUNDLE).zip(slots) {
            let (velocity, inertial) = (&mut self.velocities[lane], &mut self.inertials[lane]);
            if slot == NONE {
                *velocity = Velocity::default();
                *inertial = Inertial { struck_at: -1.0, ..Inertial::default() };
            } else {
                let motion = &scene.state.motions[slot];
                let (linear, angular) = (motion.linear + Vec3::ZERO, motion.angular + Vec3::ZERO);
                *velocity = Velocity { linear, angular, ..Velocity::default() };
                let is_left = load_inertial(inertial, scene, slot, scene.state.settings(), h);
                unturned.0[lane] = u8::from(is_left).into();
                any |= is_left;
            }
        }
        if any {
            each_part!(isa, BUNDLE, |l| self.turn_inertias(l, &unturned));
        }
    }

    /// Works out the inverse inertia in world axes, in the lanes that have a 1.
    #[inline(always)]
    fn turn_inertias<L: Lanes>(&mut self, l: L, wanted: &Wide) {
        let bodies = &mut *self.inertials;
        let principal = l.gather_quat(|i| bodies[i].rotation.to_array())
            * l.gather_quat(|i| bodies[i].axes.to_array());
        let (moments, _) = l.gather3(|i| quad(bodies[i].inverse_moments, bodies[i].tumbles));
        let S3 { diagonal, mixed } = S3::from_principal(moments, principal.axes());
        let halves = [
            [diagonal.x, diagonal.y, diagonal.z, l.load(wanted)],
            [mixed.x, mixed.y, mixed.z, mixed.z],
        ];
        l.scatter_pairs(halves, |i, [[xx, yy, zz, wanted], [yz, zx, xy, _]]| {
            if wanted > 0.0 {
                (bodies[i].diagonal, bodies[i].mixed) =
                    (Vec3::new(xx, yy, zz), Vec3::new(yz, zx, xy));
            }
        });
    }
}

impl Waypoint {
    pub(super) fn new(shift: Vec3, rotation: Quat) -> Self {
        Self { shift: quad(shift, 0.0), rotation: rotation.to_array() }
    }

    #[inline]
    pub fn shift(&self) -> Vec3 {
        let [x, y, z, _] = self.shift;
        Vec3::new(x, y, z)
    }

    /// The body's centre of mass at this point, measured from where it began the step.
    pub fn center(&self) -> Pose {
        Pose::new(self.shift(), self.rotation)
    }
}

/// Tells whether it has left the inertia to [`BodyBundle::turn_inertias`], as it does unless it needs that itself.
#[inline]
fn load_inertial(
    body: &mut Inertial,
    scene: &Scene,
    slot: u32,
    settings: &Settings,
    h: f32,
) -> bool {
    let (cache, row) = (&scene.bodies[slot], &scene.state.bodies[slot]);
    let rotation = cache.center.rotation;
    *body = Inertial {
        rotation,
        max_speed: f32::MAX,
        max_spin: MAX_TURN / h,
        linear_keep: 1.0,
        angular_keep: 1.0,
        struck_at: -1.0,
        ..Inertial::default()
    };
    if !cache.is_dynamic() {
        return false;
    }
    body.inverse_mass = cache.mass.inverse_mass(row.locks);
    body.max_speed = min(row.max_speed, settings.max_speed);
    body.max_spin = min(row.max_spin, settings.max_spin);
    body.linear_gain = scene.acceleration(slot) * h;
    // Unlike the implicit form, this gives both the true weight at rest and the true final speed.
    body.linear_keep = max(1.0 - h * row.linear_damping, 0.0);
    body.angular_keep = max(1.0 - h * row.angular_damping, 0.0);
    let (load, ballast) = (scene.state.loads.get(slot), scene.state.motions[slot].ballast());
    let ballasted;
    let mass = if ballast > 0 && cache.mechanism.is_some() {
        ballasted = scene.ballasted(slot, ballast);
        &ballasted
    } else {
        &cache.mass
    };
    let turns = !mass.is_isotropic() && row.locks.rotation == Locks::default().rotation;
    if turns {
        let Mass { axes, inverse_moments, anisotropy, euler, .. } = *mass;
        (body.axes, body.inverse_moments, body.anisotropy) = (axes, inverse_moments, anisotropy);
        (body.euler, body.tumbles) = euler.map_or((Vec3::ZERO, 0.0), |euler| (euler, 1.0));
    }
    if turns && load.is_none() {
        return true;
    }
    let inverse_inertia = mass.inverse_inertia(rotation, row.locks);
    (body.diagonal, body.mixed) = (inverse_inertia.diagonal, inverse_inertia.mixed);
    if let Some(load) = load {
        body.angular_gain =
            (inverse_inertia * load.torque * h).map(|spin| clamp(spin, -MAX_RATE, MAX_RATE));
    }
    false
}
