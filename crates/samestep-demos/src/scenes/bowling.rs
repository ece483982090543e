use samestep::{BodyDef, Collider, Combine, Error, Shape, World};

use super::SceneError;
use super::parts::{at, centered, check, dynamic};

const BALL_RADIUS: f32 = 0.11;
/// Per second. Without it a sphere would roll up and down the lane for ever.
const BALL_ANGULAR_DAMPING: f32 = 1.0;
const PIN_HALF_EXTENTS: [f32; 3] = [0.02, 0.19, 0.02];
/// Kilograms: about what the pin would weigh in maple.
const PIN_MASS: f32 = 0.4;
/// Metres between neighbouring pins, and between the rows of their equilateral triangle.
const PIN_PITCH: f32 = 0.14;
const ROW_PITCH: f32 = PIN_PITCH * 0.866;
/// Metres from the middle of the lane to its sides, and from the ball or head pin to its ends.
const HALF_WIDTH: f32 = 0.8;
const RUN_OUT: f32 = 2.0;

/// A `ball` thrown along -z at ten pins, `pin0` (the head pin, at the origin) to `pin9`. At 60 Hz
/// it moves five times their thickness in a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bowling {
    /// The ball's mass in kilograms.
    pub mass: f32,
    /// The ball's restitution.
    pub restitution: f32,
    /// The ball's friction.
    pub friction: f32,
    /// The ball's speed in metres a second, at most 500.
    pub speed: f32,
    /// Metres along the lane from the ball to the head pin, 0.15 to 100.
    pub distance: f32,
    /// Metres to the right of the head pin that the ball travels, at most 0.6 either way.
    pub offset: f32,
}

impl Default for Bowling {
    fn default() -> Self {
        Self {
            mass: 2.0,
            restitution: 0.6,
            friction: 0.4,
            speed: 12.0,
            distance: 4.0,
            offset: 0.01,
        }
    }
}

impl Bowling {
    pub(super) fn populate(&self, world: &mut World) -> Result<(), SceneError> {
        check("ball mass", self.mass, 0.001..=10_000.0)?;
        check("speed", self.speed, 0.0..=500.0)?;
        check("distance", self.distance, 0.15..=100.0)?;
        check("offset", self.offset, -0.6..=0.6)?;
        self.add_lane(world)?;

        let sphere = Collider::new(Shape::sphere(BALL_RADIUS)?);
        let sphere = sphere.restitution(self.restitution).friction(self.friction);
        let ball = dynamic("ball", at(self.offset, BALL_RADIUS, self.distance), sphere)
            .mass(self.mass)
            .damping(0.0, BALL_ANGULAR_DAMPING)
            .linear_velocity([0.0, 0.0, -self.speed]);
        world.add_body(ball)?;

        let pin = Collider::new(Shape::cuboid(PIN_HALF_EXTENTS)?).restitution(0.4).friction(0.4);
        let places = (0..4).flat_map(|row| (0..=row).map(move |place| (row, place)));
        for (index, (row, place)) in places.enumerate() {
            let x = centered(place, row + 1, PIN_PITCH);
            let pose = at(x, PIN_HALF_EXTENTS[1], 0.0 - row as f32 * ROW_PITCH);
            world.add_body(dynamic(&format!("pin{index}"), pose, pin.clone()).mass(PIN_MASS))?;
        }
        Ok(())
    }

    fn add_lane(&self, world: &mut World) -> Result<(), Error> {
        let (middle, half_length) = (self.distance / 2.0, self.distance / 2.0 + RUN_OUT);
        let (side, across) = (HALF_WIDTH + 0.05, HALF_WIDTH + 0.1);
        let parts = [
            ("lane", at(0.0, -0.1, middle), [across, 0.1, half_length + 0.1]),
            ("left wall", at(-side, 0.25, middle), [0.05, 0.25, half_length]),
            ("right wall", at(side, 0.25, middle), [0.05, 0.25, half_length]),
            ("backstop", at(0.0, 0.75, middle - half_length - 0.05), [across, 0.75, 0.05]),
            ("foul board", at(0.0, 0.1, middle + half_length + 0.05), [across, 0.1, 0.05]),
        ];
        for (name, pose, half_extents) in parts {
            let mut board = Collider::new(Shape::cuboid(half_extents)?).friction(0.4);
            // The walls are padded: nothing bounces off them, however lively it is itself.
            if name != "lane" {
                board.material.restitution_combine = Combine::Minimum;
            }
            world.add_body(BodyDef::fixed().name(name).pose(pose).collider(board))?;
        }
        Ok(())
    }
}
