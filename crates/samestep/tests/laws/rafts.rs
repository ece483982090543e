//! Rafts: layers of a hundred touching pieces or more, which one shot strikes. Continuous collision steps only the
//! pieces near the hit again, so these show whether the rest still takes its share of the blow.

use crate::energy::EnergyLaw;
use crate::kit::*;
use crate::rig::{Rig, new_world};
use crate::seeds::{Choose, check_seeds};
use crate::travel::FlightLaw;
use crate::trial::Trial;

const TICKS: u32 = 6;
/// The momentum that may go astray, as a share of the shot's.
const LOST_MOMENTUM: f32 = 1e-3;

/// Each piece weighs 1 kg, and lies across four of the layer below.
fn raft(
    world: &mut World,
    [side, layers]: [usize; 2],
    size: Vec3,
    velocity: Vec3,
    restitution: f32,
) {
    for index in 0..side * side * layers {
        let [x, z, y] = [index % side, index / side % side, index / (side * side)];
        let [x, z] = [x, z].map(|it| 1.02 * (it as f32 + 0.5 * (y % 2) as f32 - 0.5 * side as f32));
        let place = Vec3::new(x, y as f32 + 0.5, z).scale(size);
        world.add(
            body(block(size).restitution(restitution), place).mass(1.0).linear_velocity(velocity),
        );
    }
}

/// The raft's velocity, and the shot's momentum against it.
pub fn scene(random: &mut Random) -> (World, Trial, [Vec3; 2]) {
    let (width, flatness) = (random.log_range(0.05, 2.0), random.pick(&[0.01, 0.03, 0.3, 1.0]));
    let (counts, mass) = ([6 + random.below(3), 3 + random.below(2)], random.log_range(0.1, 10.0));
    let (speed, common) =
        (random.range(30.0, 200.0), random.direction() * random.pick(&[0.0, 100.0]));
    let size = Vec3::new(width, most([flatness * width, 0.004]), width);
    let mut world = new_world(0.0, true);
    let restitution = random.pick(&[0.0, 0.0, 1.0]);
    raft(&mut world, counts, size, common, restitution);
    let (way, aim) =
        ((random.vector() * 0.5 - Vec3::Y).normalized().unwrap(), random.vector() * width);
    let start = Vec3 { y: size.y * counts[1] as f32, ..aim }
        - way * (width + speed * DT * random.range(0.0, 1.0));
    world.add(
        body(ball(0.2 * width).restitution(restitution), start)
            .mass(mass)
            .linear_velocity(common + way * speed),
    );
    let trial = Trial::new(format!(
        "{counts:?} pieces of {size} m at {common} m/s, restitution {restitution}, shot with {mass:.1} kg at {speed:.0} m/s"
    ));
    (world, trial, [common, way * (mass * speed)])
}

fn run(random: &mut Random) -> Trial {
    let (mut world, mut trial, [common, shot]) = scene(random);
    let (energy, flight) = (EnergyLaw::seen_at(&world, common), FlightLaw::new(&world));
    for tick in 1..=TICKS {
        let mut twin = World::load(&world.save()).unwrap();
        twin.set_lanes(4).unwrap();
        [&mut world, &mut twin].into_iter().for_each(|it| it.pass(1));
        let differs = world.checksum() != twin.checksum() || world.events() != twin.events();
        trial.note("Caches and lanes change no bit", tick, f32::from(differs), 0.5);
        energy.check(&world, tick, &mut trial);
        flight.check(&world, tick, &mut trial);
        let momentum: Vec3 =
            world.movers().map(|it| (it.linear_velocity() - common) * it.mass()).sum();
        trial.note(
            "Momentum is kept",
            tick,
            momentum.distance(shot),
            LOST_MOMENTUM * shot.length(),
        );
        assert!(world.movers().all(|it| it.pending_force() == Vec3::ZERO), "a force is left over");
    }
    trial
}

#[test]
fn struck_rafts_keep_the_laws() {
    check_seeds("raft", run);
}

/// Each slice counts its pairs again, so those of the whole raft would come to five times as many, or more.
#[test]
fn a_hit_in_a_wide_raft_has_only_its_neighbours_stepped_again() {
    let pairs = |speed: f32| {
        let mut world = new_world(0.0, false);
        raft(&mut world, [20, 3], Vec3::new(0.5, 0.02, 0.5), Vec3::ZERO, 0.0);
        world.add(
            body(ball(0.1), Vec3::new(0.1, 0.3, 0.2)).mass(0.1).linear_velocity(Vec3::Y * -speed),
        );
        world.step();
        world.counters().pairs as f32
    };
    within("pairs, over those without a hit", pairs(60.0) / pairs(0.0), 1.01..=2.0);
}
