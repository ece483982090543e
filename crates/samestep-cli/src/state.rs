//! A world's state at one tick, as JSON and for a person.

use std::fmt;

use samestep::{Body, BodyKind, Checksum, SIMULATION_VERSION, World};
use serde::Serialize;

/// The most bodies that a summary lists.
const LISTED_BODIES: usize = 12;

#[derive(Serialize)]
pub struct State<'a> {
    pub tick: u64,
    checksum: String,
    simulation_version: u32,
    simd: &'static str,
    lanes: usize,
    threads: usize,
    #[serde(flatten)]
    pub pacing: Option<Pacing>,
    bodies: Vec<BodyState<'a>>,
}

/// What the clock did in a run with simulated frames.
#[derive(Clone, Copy, Serialize)]
pub struct Pacing {
    pub frames: u64,
    pub dropped_ticks: u64,
}

#[derive(Serialize)]
struct TraceLine<'a> {
    tick: u64,
    checksum: &'a str,
    bodies: &'a [BodyState<'a>],
}

#[derive(Serialize)]
struct BodyState<'a> {
    #[serde(skip)]
    body: Body<'a>,
    name: &'a str,
    node: Option<usize>,
    position: [f64; 3],
    rotation: [f32; 4],
    linear_velocity: [f32; 3],
    angular_velocity: [f32; 3],
    asleep: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    out_of_bounds: bool,
}

impl<'a> State<'a> {
    /// `node` gives the glTF node of a body, if it has one.
    pub fn new(world: &'a mut World, node: impl Fn(Body<'_>) -> Option<usize>) -> Self {
        let checksum = world.checksum();
        Self::with_checksum(world, checksum, node)
    }

    /// For a game, whose checksum covers more than its world.
    pub fn with_checksum(
        world: &'a World,
        checksum: Checksum,
        node: impl Fn(Body<'_>) -> Option<usize>,
    ) -> Self {
        let movable = world.bodies().filter(|body| body.kind() != BodyKind::Fixed);
        Self {
            tick: world.tick(),
            checksum: checksum.to_string(),
            simulation_version: SIMULATION_VERSION,
            simd: world.simd(),
            lanes: world.lanes(),
            threads: world.threads(),
            pacing: None,
            bodies: movable.map(|body| BodyState::new(body, node(body))).collect(),
        }
    }

    /// One line of JSON, without the fields that depend on the machine.
    pub fn trace_line(&self) -> serde_json::Result<String> {
        let line = TraceLine { tick: self.tick, checksum: &self.checksum, bodies: &self.bodies };
        Ok(serde_json::to_string(&line)? + "\n")
    }
}

impl<'a> BodyState<'a> {
    fn new(body: Body<'a>, node: Option<usize>) -> Self {
        Self {
            body,
            name: body.name(),
            node,
            position: body.exact_position().into(),
            rotation: body.rotation().to_array(),
            linear_velocity: velocity(body).into(),
            angular_velocity: body.angular_velocity().into(),
            asleep: body.is_asleep(),
            out_of_bounds: body.is_out_of_bounds(),
        }
    }
}

impl fmt::Display for State<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tick, checksum, simd, lanes, threads, bodies, .. } = self;
        writeln!(f, "tick      {tick}\nchecksum  {checksum}")?;
        writeln!(f, "ran on    {simd}, lanes: {lanes}, threads: {threads}")?;
        if let Some(Pacing { frames, dropped_ticks }) = self.pacing {
            writeln!(f, "frames    {frames}, dropped ticks: {dropped_ticks}")?;
        }
        let asleep = bodies.iter().filter(|body| body.asleep).count();
        write!(f, "bodies    {}, of which {asleep} asleep", bodies.len())?;
        for state in bodies.iter().take(LISTED_BODIES) {
            let [x, y, z] = state.position;
            write!(f, "\n  {:<16} at {x:8.3} {y:8.3} {z:8.3}  ", label(&state.body))?;
            match (state.out_of_bounds, state.asleep) {
                (true, _) => write!(f, "out of bounds"),
                (_, true) => write!(f, "asleep"),
                _ => write!(f, "{:.3} m/s", velocity(state.body).length()),
            }?;
        }
        if bodies.len() > LISTED_BODIES {
            write!(f, "\n  and {} more; --json lists all", bodies.len() - LISTED_BODIES)?;
        }
        Ok(())
    }
}

/// A character's takes in its walking.
fn velocity(body: Body<'_>) -> samestep::Vec3 {
    body.character().map_or(body.linear_velocity(), |character| character.velocity())
}

/// What to call a body on a terminal, where a name from a file must not act as a control code.
pub fn label(body: &Body<'_>) -> String {
    match body.name() {
        "" => format!("body {}", body.id().index()),
        name => name.replace(char::is_control, "\u{FFFD}"),
    }
}
