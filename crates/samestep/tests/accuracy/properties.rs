//! Random shapes from 5 mm to 100 m, at speeds up to the world's caps, in any direction.

use samestep::{Pose, QueryFilter};

use crate::kit::*;
use crate::measure::{extent, reach};
use crate::tunnelling::is_deflected;

const CASES: u64 = 1000;
const MAX_SPEED: f32 = 500.0;
const MAX_SPIN: f32 = 1000.0;

/// A shape up to twenty times as long as it is thick.
fn any_shape(random: &mut Random) -> Shape {
    let size = random.log_range(0.005, 100.0);
    random.shape(most([0.005, size / 20.0]), size)
}

/// A shot along the X axis of a random frame, from far enough to start clear.
struct Shot {
    frame: Quat,
    distance: f32,
    speed: f32,
}

impl Shot {
    fn new(clearance: f32, random: &mut Random) -> Self {
        let slowest = most([1.0, 2.0 * clearance]);
        let speed = least([random.log_range(slowest, 1.5 * MAX_SPEED), 0.999 * MAX_SPEED]);
        let distance = clearance + 0.03 + random.range(0.0, 2.0 * speed * DT);
        Self { frame: random.rotation(), distance, speed }
    }

    fn velocity(&self) -> Vec3 {
        self.frame * Vec3::X * self.speed
    }

    /// Long enough to go as far beyond the origin as it started before it.
    fn ticks(&self) -> u32 {
        (2.0 * self.distance / (self.speed * DT)) as u32 + 4
    }

    fn def(&self, collider: Collider, rotation: Quat) -> BodyDef {
        let def = BodyDef::dynamic().collider(collider).rotation(rotation);
        def.position(self.frame * Vec3::X * -self.distance).linear_velocity(self.velocity())
    }
}

/// Half the time none. No point of the shape goes faster than the speed cap by it.
fn any_spin(shape: &Shape, random: &mut Random) -> Vec3 {
    let spin = least([random.log_range(1.0, 0.999 * MAX_SPIN), MAX_SPEED / reach(shape)]);
    random.direction() * spin * random.below(2) as f32
}

/// Moves a body sideways, so that its centre of mass takes the place of its origin.
fn centre_on_origin(world: &mut World, id: BodyId) {
    let position = world.get(id).position() * 2.0 - center(world.get(id));
    world.body_mut(id).unwrap().set_position(position).unwrap();
}

fn check(what: &str, cases: u64, fault: impl Fn(&mut Random) -> Option<String>) {
    let describe = |seed| fault(&mut Random(seed)).map(|fault| format!("seed {seed}: {fault}"));
    none_of(what, cases as usize, &(0..cases).filter_map(describe).collect::<Vec<_>>());
}

#[test]
fn no_shape_passes_a_wall_from_any_angle() {
    check("random shapes through walls", CASES, |random| {
        let shape = any_shape(random);
        let shot = Shot::new(2.0 * reach(&shape), random);
        let half = 100.0;
        let (name, wall) = match random.below(3) {
            0 => ("box", block([2.0 * half, random.log_range(0.005, 0.05), 2.0 * half])),
            1 => ("mesh", terrain(2, half, |_, _| 0.0)),
            _ => ("plane", solid(Shape::plane())),
        };
        let rotation = shot.frame * degrees(Vec3::Z, 90.0 + random.range(-55.0, 55.0));
        let mut world = space();
        world.add(BodyDef::fixed().rotation(rotation).collider(wall));
        let collider = solid(shape.clone()).restitution(random.range(0.0, 1.0));
        let spin = any_spin(&shape, random);
        let id = world.add(shot.def(collider, random.rotation()).angular_velocity(spin));
        let path = world.watch(id, shot.ticks() + 6, |body| rotation.inverse() * center(body));
        let under = path.iter().position(|at| at.y < 0.0 || !at.is_finite())?;
        let is_beside = |at: &Vec3| most([at.x.abs(), at.z.abs()]) > half;
        (!is_beside(&path[under]))
            .then(|| format!("{shape:?} at {} m/s, spin {spin}, through a {name}", shot.speed))
    });
}

/// The plate is set spinning, and the shape then slides along it at speed.
#[test]
fn no_thin_shape_works_its_way_through_a_free_plate() {
    check("thin shapes through free plates", 3 * CASES, |random| {
        let size = random.log_range(0.05, 1.0);
        let shape = random.shape(0.005, size);
        let shot = Shot::new(3.0 + reach(&shape), random);
        let mut world = space();
        let plate = body(block([4.0, random.log_range(0.005, 0.05), 4.0]), random.vector() * 0.5);
        let plate = world.add(plate.mass(20.0).rotation(random.rotation()));
        let def =
            shot.def(solid(shape.clone()), random.rotation()).mass(random.log_range(0.1, 20.0));
        let id = world.add(def.angular_velocity(random.direction() * random.range(0.0, 100.0)));
        let seen = |world: &World| world.get(plate).pose().inverse() * center(world.get(id));
        let is_over = |at: Vec3| most([at.x.abs(), at.z.abs()]) < 1.5 && at.y.abs() < 0.5;
        (0..shot.ticks() + 40).find_map(|tick| {
            let (before, spin) = (seen(&world), world.get(plate).angular_velocity().length());
            world.step();
            let after = seen(&world);
            let spin = most([spin, world.get(plate).angular_velocity().length()]);
            (is_over(before) && is_over(after) && before.y * after.y < 0.0 && spin * DT < 1.0)
                .then(|| format!("{shape:?} at {} m/s, tick {tick}", shot.speed))
        })
    });
}

#[test]
fn no_needle_is_left_piercing_a_plate() {
    check("needles with their tip through a plate", CASES, |random| {
        let (length, thickness) = (random.log_range(0.1, 1.0), random.log_range(0.005, 0.05));
        let needle = Shape::cone(random.log_range(0.003, 0.02), length).unwrap();
        let (shot, mut world) = (Shot::new(1.0 + length, random), space());
        let plate = BodyDef::fixed().collider(block([thickness, 400.0, 400.0]));
        world.add(plate.rotation(shot.frame));
        let spin = random.direction() * random.range(0.0, 100.0);
        let id = world.add(shot.def(solid(needle), random.rotation()).angular_velocity(spin));
        (0..shot.ticks() + 10).find_map(|tick| {
            world.step();
            let tip = shot.frame.inverse() * (world.get(id).pose() * (Vec3::Y * (0.5 * length)));
            (tip.x > 0.5 * thickness).then(|| format!("{} m through at tick {tick}", tip.x))
        })
    });
}

/// Two free bodies whose centres of mass meet.
fn collision(random: &mut Random) -> (World, [BodyId; 2], Shot, String) {
    let shapes = [any_shape(random), any_shape(random)];
    let shot = Shot::new(1.5 * (reach(&shapes[0]) + reach(&shapes[1])), random);
    let restitution = least([random.range(0.0, 1.2), 1.0]);
    let [a, b] = shapes.clone().map(|shape| solid(shape).restitution(restitution));
    let spins = [any_spin(&shapes[0], random), any_spin(&shapes[1], random)];
    let oncoming = shot.velocity() * -(random.below(2) as f32);
    let target = BodyDef::dynamic().collider(b).rotation(random.rotation());
    let mut world = space();
    let ids = [
        world.add(shot.def(a, random.rotation()).angular_velocity(spins[0])),
        world.add(target.linear_velocity(oncoming).angular_velocity(spins[1])),
    ];
    ids.into_iter().for_each(|id| centre_on_origin(&mut world, id));
    let case = format!(
        "{shapes:?} at {} m/s, spins {} and {}, e {restitution}",
        shot.speed, spins[0], spins[1]
    );
    (world, ids, shot, case)
}

fn passes(random: &mut Random) -> Option<String> {
    let (mut world, ids, shot, case) = collision(random);
    let before = ids.map(|id| world.get(id).linear_velocity());
    world.run(shot.ticks());
    let change = (0..2).map(|i| (world.get(ids[i]).linear_velocity() - before[i]).length());
    let is_hit = most(change) > 1e-3 * shot.speed;
    (!is_hit).then_some(case)
}

#[test]
fn no_two_shapes_pass_through_each_other() {
    check("random pairs that pass", CASES, passes);
}

#[test]
fn a_fast_top_does_not_swing_a_slow_box_round_to_its_far_side() {
    assert_eq!(passes(&mut Random(3140)), None);
}

#[test]
fn no_collision_gains_energy() {
    check("random pairs that gain over 1% of energy", CASES, |random| {
        let (mut world, ids, shot, case) = collision(random);
        // Seen from the common centre of mass, where a heavy body's energy hides no light one's.
        let [a, b] = ids.map(|id| world.get(id).mass());
        let energy = |world: &World| {
            let [first, second] = ids.map(|id| world.get(id));
            let spin = |body: Body| angular_momentum(body).dot(body.angular_velocity());
            let approach = first.linear_velocity() - second.linear_velocity();
            a / (a + b) * b * approach.length_squared() + spin(first) + spin(second)
        };
        let before = energy(&world);
        world.run(shot.ticks());
        let ratio = energy(&world) / before;
        (ratio > 1.01 || ratio.is_nan()).then(|| format!("{ratio} times: {case}"))
    });
}

#[test]
fn no_shape_is_deflected_by_one_that_it_clears_by_a_centimetre() {
    check("random ghost hits", CASES, |random| {
        let shapes = [any_shape(random), any_shape(random)];
        let shot = Shot::new(reach(&shapes[0]) + reach(&shapes[1]), random);
        let (up, rotations) = (shot.frame * Vec3::Y, [random.rotation(), random.rotation()]);
        let drop = extent(&shapes[0], rotations[0].inverse() * -up)
            + extent(&shapes[1], rotations[1].inverse() * up)
            + 0.01;
        let (vertices, triangles) = shapes[1].triangles();
        let (kind, target) = match random.below(3) {
            0 => ("fixed", BodyDef::fixed().collider(solid(shapes[1].clone()))),
            1 => ("free", BodyDef::dynamic().collider(solid(shapes[1].clone()))),
            _ => ("mesh", BodyDef::fixed().collider(Shape::mesh(&vertices, &triangles).unwrap())),
        };
        let mut world = space();
        world.add(target.position(up * -drop).rotation(rotations[1]));
        let id = world.add(shot.def(solid(shapes[0].clone()), rotations[0]));
        world.run(shot.ticks());
        is_deflected(world.get(id), shot.velocity())
            .then(|| format!("{shapes:?} at {} m/s, {kind}", shot.speed))
    });
}

#[test]
fn a_heap_of_any_size_stays_on_its_mesh_and_gains_no_energy() {
    check("random heaps that leak or gain energy", 12, |random| {
        let size = random.log_range(0.02, 20.0);
        let mut world = earth();
        world.fix(terrain(20, 2.0 * size, |x, z| 0.03 * (x * x + z * z) / size));
        let drop = |level: u32| {
            let position = (random.vector() * 0.3 + Vec3::Y * (2.0 + 2.5 * level as f32)) * size;
            let def = BodyDef::dynamic().collider(solid(random.shape(0.25 * size, size)));
            world.add(def.position(position).rotation(random.rotation()))
        };
        let ids: Vec<_> = (0..12).map(drop).collect();
        let energy = |world: &World| -> f32 {
            let of = |body: Body| kinetic_energy(body) + body.mass() * GRAVITY * center(body).y;
            ids.iter().map(|&id| of(world.get(id))).sum()
        };
        let before = energy(&world);
        (0..600).find_map(|tick| {
            world.step();
            let ratio = energy(&world) / before;
            let over_mesh = |at: &Vec3| most([at.x.abs(), at.z.abs()]) < 20.0 * size;
            let centers = ids.iter().map(|&id| center(world.get(id)));
            let lowest = least(centers.filter(over_mesh).map(|at| at.y).chain([size]));
            let is_sound = ratio <= 1.01 && lowest > 0.0;
            (!is_sound).then(|| format!("size {size}, tick {tick}: energy {ratio}, y {lowest}"))
        })
    });
}

#[test]
fn a_cone_made_deep_in_a_mesh_leaves_it() {
    let (mut random, cone) = (Random(1), Shape::cone(0.6, 1.2).unwrap());
    for _ in 0..40 {
        let mut world = space();
        world.fix(terrain(1, 4.0, |_, _| 0.0));
        let place = [random.range(-1.3, 1.3), 0.15, random.range(-1.3, 1.3)];
        let id = world.add(body(solid(cone.clone()), place));
        world.run(120);
        let gaps =
            world.nearby(&cone, world.get(id).pose(), 0.0, QueryFilter::SOLID.ignore(id)).unwrap();
        assert!(gaps.iter().all(|it| it.distance > -0.001), "from {place:?}");
        let start =
            world.nearby(&cone, Pose::from(place), 0.0, QueryFilter::SOLID.ignore(id)).unwrap();
        assert!(start.iter().any(|it| it.distance < 0.0), "at {place:?}");
    }
}

#[test]
fn bodies_made_in_overlap_or_crushed_do_not_explode() {
    check("explosions", 100, |random| {
        let mut world = earth();
        world.fix(slab());
        let press = BodyDef::kinematic().position([0.0, 2.5, 0.0]).collider(block([6.0, 1.0, 6.0]));
        world.add(press.linear_velocity(Vec3::Y * -(random.below(2) as f32)));
        let crowd = |_| {
            let def = body(solid(random.shape(0.2, 1.0)), random.vector() * 0.2 + Vec3::Y * 0.3);
            world.add(def.rotation(random.rotation()))
        };
        let ids: Vec<_> = (0..4).map(crowd).collect();
        let speed = most((0..120).map(|_| {
            world.step();
            most(ids.iter().map(|&id| world.get(id).linear_velocity().length()))
        }));
        // A wedge that is squeezed out can honestly outrun the press many times over.
        (speed > 50.0 || speed.is_nan()).then(|| format!("{speed} m/s"))
    });
}
