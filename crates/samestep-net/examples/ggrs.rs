//! A `World` under GGRS, for games that have their netcode already.
//!
//! GGRS asks the game to save and load its state. Handing it checkpoints makes both cost only
//! what moved. Its `SyncTestSession` rolls back in every frame and compares checksums; a
//! `P2PSession` makes the same three requests.

use std::collections::VecDeque;
use std::error::Error;

use ggrs::{Config, GgrsRequest, PredictRepeatLast, SessionBuilder};
use samestep::{BodyDef, BodyId, Checkpoint, Checksum, Settings, Shape, World};

const PLAYERS: usize = 2;
/// The furthest that GGRS goes back, in frames.
const MAX_PREDICTION: usize = 8;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Netcode;

impl Config for Netcode {
    /// A push along X.
    type Input = i8;
    type InputPredictor = PredictRepeatLast;
    type State = Checkpoint;
    type Address = ();
}

struct Arena {
    world: World,
    balls: Vec<BodyId>,
    /// The checkpoints that GGRS may still ask for, oldest first.
    kept: VecDeque<Checkpoint>,
}

impl Arena {
    fn new() -> Result<Self> {
        let mut world = World::new(Settings::default())?;
        world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
        for level in 0..3 {
            let crate_ = BodyDef::dynamic().position([0.0, 0.25 + 0.5 * level as f32, 0.0]);
            world.add_body(crate_.mass(1.0).collider(Shape::cuboid([0.25; 3])?))?;
        }
        let mut balls = Vec::new();
        for x in [-2.0, 2.0] {
            let ball = BodyDef::dynamic().position([x, 0.3, 0.0]).mass(2.0);
            balls.push(world.add_body(ball.collider(Shape::sphere(0.3)?))?);
        }
        Ok(Self { world, balls, kept: VecDeque::new() })
    }

    fn advance(&mut self, pushes: impl Iterator<Item = i8>) -> Result<()> {
        for (&ball, push) in self.balls.iter().zip(pushes) {
            self.world.body_mut(ball)?.apply_force([f32::from(push), 0.0, 0.0])?;
        }
        self.world.step();
        Ok(())
    }

    fn handle(&mut self, request: GgrsRequest<Netcode>) -> Result<()> {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                let checkpoint = self.world.checkpoint();
                cell.save(frame, Some(checkpoint), Some(self.world.checksum().to_bits()));
                // History grows until it is forgotten.
                self.kept.push_back(checkpoint);
                let reach = checkpoint.tick().saturating_sub(MAX_PREDICTION as u64);
                self.kept.retain(|kept| kept.tick() >= reach);
                self.world.forget_before(self.kept[0])?;
            }
            GgrsRequest::LoadGameState { cell, .. } => {
                let checkpoint = cell.load().ok_or("GGRS loaded a frame that it never saved")?;
                self.world.restore(checkpoint)?;
                // A restore abandons the later checkpoints.
                self.kept.retain(|kept| kept.tick() <= checkpoint.tick());
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                self.advance(inputs.into_iter().map(|(push, _)| push))?;
            }
        }
        Ok(())
    }
}

/// Both players charge the stack, and back off, a second at a time.
fn push(player: usize, frame: u32) -> i8 {
    let toward_middle = if player == 0 { 12 } else { -9 };
    if frame % 120 < 70 { toward_middle } else { -toward_middle }
}

fn play(frames: u32) -> Result<Checksum> {
    let mut arena = Arena::new()?;
    let mut session = SessionBuilder::<Netcode>::new()
        .with_num_players(PLAYERS)?
        .with_max_prediction_window(MAX_PREDICTION)
        .with_check_distance(MAX_PREDICTION - 1)
        .start_synctest_session()?;
    for frame in 0..frames {
        for player in 0..PLAYERS {
            session.add_local_input(player, push(player, frame))?;
        }
        // This fails if a resimulated frame's checksum differs from the first.
        for request in session.advance_frame()? {
            arena.handle(request)?;
        }
    }
    Ok(arena.world.checksum())
}

fn main() -> Result<()> {
    println!("600 frames, each simulated 8 times, end at {}", play(600)?);
    Ok(())
}

#[test]
fn rolling_back_under_ggrs_ends_where_a_straight_run_does() -> Result<()> {
    let mut straight = Arena::new()?;
    for frame in 0..240 {
        straight.advance((0..PLAYERS).map(|player| push(player, frame)))?;
    }
    assert_eq!(play(240)?, straight.world.checksum());
    Ok(())
}
