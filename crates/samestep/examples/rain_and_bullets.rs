//! Rain and bullets as swept rays instead of bodies.
//!
//! A particle is a position and a velocity. Each tick it casts a ray along the stretch that it is
//! about to fly, so it cannot skip over anything, however fast or thin, and costs one ray.

use samestep::{BodyDef, BodyId, BodyKind, Error, Hit, QueryFilter, Settings, Shape, Vec3, World};

struct Particle {
    position: Vec3,
    velocity: Vec3,
    mass: f32,
    /// Who fired it, and must not be hit by it.
    owner: Option<BodyId>,
}

impl Particle {
    /// Flies for one tick. If it lands, it gives its momentum to what it hit.
    fn fly(&mut self, world: &mut World) -> Result<Option<Hit>, Error> {
        let dt = 1.0 / world.settings().tick_rate as f32;
        self.velocity += world.settings().gravity * dt;
        let stretch = self.velocity * dt;
        let filter =
            self.owner.map_or(QueryFilter::SOLID, |owner| QueryFilter::SOLID.ignore(owner));
        // A particle that stands still at the top of its arc has no direction to cast in.
        let hit = match stretch.normalized() {
            Some(direction) => {
                world.cast_ray(self.position, direction, stretch.length(), filter)?
            }
            None => None,
        };
        self.position = hit.map_or(self.position + stretch, |hit| hit.point);
        if let Some(hit) = hit
            && self.mass > 0.0
            && world.body(hit.collider.body)?.kind() == BodyKind::Dynamic
        {
            let mut target = world.body_mut(hit.collider.body)?;
            target.apply_impulse_at(self.velocity * self.mass, hit.point)?;
        }
        Ok(hit)
    }
}

fn main() -> Result<(), Error> {
    let mut world = World::new(Settings::default())?;
    let ground = world.add_body(BodyDef::fixed().collider(Shape::plane()))?;
    let sheet = Shape::cuboid([1.0, 0.001, 1.0])?;
    let roof = world.add_body(BodyDef::fixed().position([0.0, 3.0, 0.0]).collider(sheet))?;
    let can = BodyDef::dynamic().position([0.0, 0.1, 0.0]).mass(2.0);
    let can = world.add_body(can.collider(Shape::cylinder(0.05, 0.2)?))?;
    let gun = BodyDef::kinematic().position([-20.0, 0.15, 0.0]).collider(Shape::sphere(0.1)?);
    let gun = world.add_body(gun)?;

    // Drops have no mass, so that they wake nothing. They cover 4 × 4 m, and the roof 2 × 2 m.
    let spread = |index: u16| f32::from(index) * 0.04 - 1.98;
    let drop = |index: u16| Particle {
        position: Vec3::new(spread(index % 100), 10.0, spread(index / 100)),
        velocity: Vec3::new(0.0, -9.0, 0.0),
        mass: 0.0,
        owner: None,
    };
    let mut particles: Vec<Particle> = (0..10_000).map(drop).collect();
    // At 900 m/s the bullet flies 15 m a tick, at a can 10 cm wide.
    let (position, velocity) = (world.body(gun)?.position(), Vec3::new(900.0, 0.0, 0.0));
    particles.push(Particle { position, velocity, mass: 0.004, owner: Some(gun) });

    let mut landed = Vec::new();
    for _ in 0..120 {
        for mut particle in std::mem::take(&mut particles) {
            match particle.fly(&mut world)? {
                Some(hit) => landed.push((hit.collider.body, particle.owner)),
                None => particles.push(particle),
            }
        }
        world.step();
    }

    let drops_on = |body| landed.iter().filter(|&&landing| landing == (body, None)).count();
    println!(
        "{} drops fell on the 2 mm roof and {} on the ground",
        drops_on(roof),
        drops_on(ground)
    );
    println!("the bullet knocked the can {:.2} m along", world.body(can)?.position().x);
    assert_eq!(drops_on(roof), 2_500);
    assert!(landed.contains(&(can, Some(gun))));
    Ok(())
}
