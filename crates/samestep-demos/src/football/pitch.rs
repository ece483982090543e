//! The level: what the rules know about the ground. Team 0 attacks towards −z.

use samestep::{BodyDef, Pose, Quat, Shape, Vec3, World, scalar};
use samestep_game::Error;
use serde::{Deserialize, Serialize};

use super::BALL_RADIUS;

/// Metres: the walls' and the roof's height, their half thickness, and a goal's depth.
const HEIGHT: f32 = 12.0;
const WALL: f32 = 1.0;
const GOAL_DEPTH: f32 = 6.0;
/// Cars in one row of a team's line-up, and the metres between places and between rows.
const ROW: usize = 8;
const SPACING: [f32; 2] = [4.0, 5.0];
/// Within this many metres of a wall the ball is drawn away, by this many m/s², as by a bank.
const BANK: f32 = 4.0;
const BANK_PULL: f32 = 3.0;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Pitch {
    pub half_length: f32,
    half_width: f32,
    half_goal: f32,
    /// Where each seat's car appears.
    spots: Vec<Pose>,
}

impl Pitch {
    pub fn new(length: u32, players: usize) -> Self {
        let spot = |player: usize| {
            let (row, place) = (player / 2 / ROW, player / 2 % ROW);
            let x = SPACING[0] * ((place / 2) as f32 + 0.5) * [1.0, -1.0][place % 2];
            let turn = Quat::from_axis_angle(Vec3::Y, std::f32::consts::PI * (player % 2) as f32);
            Pose::new(turn * Vec3::new(x, 0.05, 11.0 + SPACING[1] * row as f32), turn)
        };
        let half_length = length as f32 / 2.0;
        let spots = (0..players).map(spot).collect();
        Self { half_length, half_width: 0.6 * half_length, half_goal: 0.3 * half_length, spots }
    }

    pub fn build(&self, world: &mut World) -> Result<(), Error> {
        let Self { half_length, half_width, half_goal, .. } = *self;
        world.add_body(BodyDef::fixed().name("ground").collider(Shape::plane()))?;
        let (end, beside_goal) = (half_length + GOAL_DEPTH, (half_width - half_goal) / 2.0);
        let mut blocks = vec![([0.0, HEIGHT + WALL, 0.0], [half_width, WALL, end])];
        for side in [-1.0, 1.0] {
            blocks.push(([side * (half_width + WALL), 0.0, 0.0], [WALL, HEIGHT, end]));
            blocks.push(([0.0, 0.0, side * (end + WALL)], [half_width, HEIGHT, WALL]));
            for x in [-1.0, 1.0].map(|it| it * (half_goal + beside_goal)) {
                let z = side * (half_length + GOAL_DEPTH / 2.0);
                blocks.push(([x, 0.0, z], [beside_goal, HEIGHT, GOAL_DEPTH / 2.0]));
            }
        }
        for (centre, half_extents) in blocks {
            world.add_body(
                BodyDef::fixed().position(centre).collider(Shape::cuboid(half_extents)?),
            )?;
        }
        Ok(())
    }

    pub fn spot(&self, player: usize) -> Pose {
        self.spots.get(player).copied().unwrap_or(Vec3::ZERO.into())
    }

    /// The team that has scored, if the ball is wholly over a goal line.
    pub fn scorer(&self, ball: Vec3) -> Option<usize> {
        (ball.z.abs() > self.half_length + BALL_RADIUS).then_some(usize::from(ball.z > 0.0))
    }

    /// The acceleration that keeps the ball from resting where no car can get behind it.
    pub fn pull_from_walls(&self, ball: Vec3) -> Vec3 {
        let inward = |at: f32, wall: f32| {
            if at.abs() > wall - BANK { -scalar::clamp(at, -1.0, 1.0) } else { 0.0 }
        };
        let before_goal = ball.x.abs() < self.half_goal;
        let z = if before_goal { 0.0 } else { inward(ball.z, self.half_length) };
        Vec3::new(inward(ball.x, self.half_width), 0.0, z) * BANK_PULL
    }

    /// Whether a car is between the side walls, and not on its side or its roof.
    pub fn holds_upright(&self, car: Pose) -> bool {
        car.position.x.abs() < self.half_width + WALL && (car.rotation * Vec3::Y).y > 0.2
    }

    /// Whether a point is within the walls, taking no account of the goals.
    pub fn contains(&self, point: Vec3) -> bool {
        point.x.abs() < self.half_width && point.z.abs() < self.half_length
    }
}
