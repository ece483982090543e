//! **Reuse changes no bit:** a world that reuses what it can after its rollbacks is at every tick the same
//! as a twin that does not, in all that can be read of it.

mod cases;
mod field;

use std::fmt::Debug;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use samestep::{Checkpoint, QueryFilter};

use crate::kit::*;
use crate::seeds::{Choose, check_seeds};
use crate::trial::Trial;
use crate::{chaos, crowds, mechanisms, rafts, rocking, stacks};

const LAW: &str = "Reuse changes no bit";
const PLAYERS: usize = 4;
const ROLLBACKS: u32 = 14;

static SIMULATED: AtomicUsize = AtomicUsize::new(0);
static REUSED: AtomicUsize = AtomicUsize::new(0);

fn scene(random: &mut Random) -> World {
    let mut world = match random.below(12) {
        0 => crowds::scene(random),
        1 => mechanisms::scene(random),
        2 => stacks::scene(random),
        3 => rocking::scene(random).0,
        4 if random.one_in(3) => {
            let mut world = chaos::world();
            chaos::add_playground(&mut world, random.0, Vec3::ZERO, 0);
            world
        }
        4 if random.one_in(3) => rafts::scene(random).0,
        5..9 => return field::billiards(random),
        _ => return field::scene(random),
    };
    // Those are mostly one group. Bystanders make it worth while to simulate that apart.
    for place in 0..2 + world.bodies().count().min(60) / 2 {
        world.add(body(ball(0.3), [3.0 * place as f32, 0.0, 150.0]));
    }
    world
}

/// What differs between two worlds, if anything does.
fn difference([a, b]: &mut [World; 2], ray: [Vec3; 2]) -> Option<String> {
    fn first<T: PartialEq + Debug>(
        a: &World,
        b: &World,
        read: impl Fn(&World) -> Vec<T>,
    ) -> Option<String> {
        let (a, b) = (read(a), read(b));
        let at = (0..a.len().max(b.len())).find(|&at| a.get(at) != b.get(at))?;
        Some(format!("{:?} against {:?}", a.get(at), b.get(at)))
    }
    let motion = |it: Body| {
        let poses = [it.exact_pose(), it.exact_interpolated_pose(0.5)];
        (it.id(), it.is_asleep(), it.linear_velocity(), poses)
    };
    let counters = |it: &World| vec![it.counters().awake_bodies, it.counters().stopped_bodies];
    let hits = |it: &World| it.cast_ray_all(ray[0], ray[1], 100.0, QueryFilter::ALL).unwrap();
    let overlaps = |it: &World| {
        it.bodies().map(|body| it.overlap_point(body.position(), QueryFilter::ALL).ok()).collect()
    };
    first(a, b, |it| it.bodies().map(motion).collect())
        .or_else(|| first(a, b, |it| it.events().to_vec()))
        .or_else(|| first(a, b, World::contacts))
        .or_else(|| first(a, b, counters))
        .or_else(|| first(a, b, hits))
        .or_else(|| first(a, b, overlaps))
        .or_else(|| (a.checksum() != b.checksum()).then(|| "checksums".into()))
        .or_else(|| (a.save() != b.save()).then(|| "saves".into()))
}

/// A tick's inputs, each the seed of what a player does, and its checkpoints, which may follow some of those.
#[derive(Default)]
struct Tick {
    inputs: [u64; PLAYERS],
    checkpoints: Option<(usize, [Checkpoint; 2])>,
}

struct Twins {
    /// The first reuses.
    worlds: [World; 2],
    indices: usize,
    ticks: Vec<Tick>,
    /// How many of those have been played.
    now: usize,
    /// One input in this many does something.
    calm: usize,
    /// One tick in this many may have checkpoints. They are kept for ten times as many.
    spacing: usize,
}

impl Twins {
    fn input(&self, random: &mut Random) -> u64 {
        if random.one_in(self.calm) { 1 + random.below(1 << 24) as u64 } else { 0 }
    }

    /// Plays the present tick from the `first` player's input on. Tells how the twins then differ.
    fn advance(&mut self, first: usize, random: &mut Random) -> Option<String> {
        if self.now == self.ticks.len() {
            let inputs = [(); PLAYERS].map(|()| self.input(random));
            self.ticks.push(Tick { inputs, checkpoints: None });
        }
        let (tick, moment) = (&mut self.ticks[self.now], random.pick(&[0, 0, 0, 0, 2, PLAYERS, 9]));
        for player in first..=PLAYERS {
            if player == moment
                && tick.checkpoints.is_none()
                && self.now.is_multiple_of(self.spacing)
            {
                tick.checkpoints = Some((player, self.worlds.each_mut().map(World::checkpoint)));
            }
            for world in &mut self.worlds {
                if let Some(&input) = tick.inputs.get(player).filter(|&&input| input != 0) {
                    field::play(world, &mut Random(input), self.indices).ok();
                }
            }
        }
        self.worlds.iter_mut().for_each(World::step);
        self.now += 1;
        assert_eq!(self.worlds[1].counters().reused_bodies, 0);
        difference(&mut self.worlds, [random.vector() * 9.0, random.direction()])
    }

    /// Goes back to a checkpoint and corrects some later inputs. Gives the player to go on from.
    fn roll_back(&mut self, random: &mut Random) -> Option<usize> {
        let oldest = self.now.saturating_sub(10 * self.spacing);
        let tick = (oldest + random.below(self.now - oldest)) / self.spacing * self.spacing;
        let (first, checkpoints) = self.ticks[tick].checkpoints?;
        for (world, checkpoint) in self.worlds.iter_mut().zip(checkpoints) {
            world.restore(checkpoint).ok()?;
        }
        self.now = tick;
        self.ticks[tick + 1..].iter_mut().for_each(|later| later.checkpoints = None);
        for _ in 0..random.pick(&[0, 1, 1, 1, 2, 5]) {
            let (tick, player) =
                (tick + random.below(self.ticks.len() - tick), random.below(PLAYERS));
            if tick > self.now || player >= first {
                let input = &mut self.ticks[tick].inputs[player];
                *input = if *input != 0 && random.one_in(2) {
                    0
                } else {
                    1 + random.below(1 << 24) as u64
                };
            }
        }
        Some(first)
    }

    fn forget(&mut self) {
        let expired =
            self.now.checked_sub(10 * self.spacing).and_then(|it| self.ticks[it].checkpoints);
        for (world, checkpoint) in self.worlds.iter_mut().zip(expired.iter().flat_map(|it| it.1)) {
            world.forget_before(checkpoint).ok();
        }
    }
}

fn run(random: &mut Random) -> Trial {
    let save = scene(random).save();
    let mut worlds = [(); 2].map(|()| World::load(&save).unwrap());
    worlds[1].set_reuse(false);
    worlds[0].set_threads(random.pick(&[1, 1, 1, 2])).unwrap();
    let (indices, calm) = (worlds[0].bodies().count() + 3, random.pick(&[1, 4, 16]));
    let mut twins = Twins {
        worlds,
        indices,
        ticks: Vec::new(),
        now: 0,
        calm,
        spacing: random.pick(&[1, 1, 1, 1, 1, 4]),
    };
    let mut trial = Trial::new(format!("{indices} indices, one input in {calm}"));
    let mut first = 0;
    for _ in 0..ROLLBACKS {
        // Now and then the next rollback comes before this one has caught up.
        let behind = twins.ticks.len() - twins.now;
        let ticks = 1 + if random.one_in(5) { random.below(3) } else { behind + random.below(5) };
        for _ in 0..ticks {
            let is_repeat = twins.now < twins.ticks.len();
            let difference = twins.advance(std::mem::take(&mut first), random);
            if let Some(difference) = &difference {
                trial = Trial::new(difference);
            }
            trial.note(LAW, twins.now as u32, u8::from(difference.is_some()).into(), 0.5);
            if trial.is_broken() {
                return trial;
            } else if is_repeat {
                let counters = twins.worlds[0].counters();
                SIMULATED.fetch_add(counters.simulated_bodies, Relaxed);
                REUSED.fetch_add(counters.reused_bodies, Relaxed);
                trial.count("Bodies simulated again", counters.simulated_bodies);
                trial.count("Bodies reused", counters.reused_bodies);
            }
        }
        twins.forget();
        first = twins.roll_back(random).unwrap_or(0);
    }
    trial
}

#[test]
fn rollbacks_that_reuse_equal_those_that_do_not() {
    check_seeds("rollback", run);
    let [simulated, reused] = [&SIMULATED, &REUSED].map(|count| count.load(Relaxed));
    assert!(4 * reused > simulated, "only {reused} bodies were reused, and {simulated} simulated");
}
