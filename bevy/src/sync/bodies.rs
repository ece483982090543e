//! Adds, changes and removes the body of an entity.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::Transform;
use samestep::{BodyDef, BodyKind, BodyMut, Error, Gait, Locks, MassDef};

use super::colliders::{Fault, Parts};
use super::dirty::owner;
use super::motion::{Shown, push_pose};
use super::{BodyLink, Driven, Moving, has, remove_orphans};
use crate::components::*;
use crate::error::report;
use crate::frame::{Frame, lineage, to_bevy, to_engine};
use crate::state::{Ledger, StateId};

/// What an entity's components say about its body.
struct Description {
    kind: BodyKind,
    name: String,
    mass: MassDef,
    gravity_factor: f32,
    damping: (f32, f32),
    locks: Locks,
    max_speed: f32,
    max_spin: f32,
    can_sleep: bool,
    enabled: bool,
    gait: Option<Gait>,
    parts: Parts,
}

/// Returns whether the entity gained or lost its body.
pub(super) fn sync(world: &mut World, engine: &mut samestep::World, entity: Entity) -> bool {
    let link = world.get::<BodyLink>(entity).cloned();
    if owner(world, entity) != Some(entity) {
        world.entity_mut(entity).remove::<(BodyLink, Moving, Driven)>();
        remove_orphans(world, engine);
        return link.is_some();
    }
    let outcome = Description::of(world, entity).and_then(|wanted| match &link {
        Some(link) => wanted.update(world, engine, entity, link),
        None => wanted.add(world, engine, entity),
    });
    if let Err((culprit, cause)) = outcome {
        report(world, culprit, cause);
    }
    link.is_none() && has::<BodyLink>(world, entity)
}

impl Description {
    fn of(world: &World, entity: Entity) -> Result<Self, Fault> {
        let it = world.entity(entity);
        let enabled = !it.contains::<RigidBodyDisabled>() && !it.contains::<Disabled>();
        let moves = |it| world.get(it).is_some_and(|&body: &RigidBody| body != RigidBody::Static);
        if enabled && !moves(entity) && lineage(world, entity).any(moves) {
            // It would be drawn with that body, and collide where it was left.
            let cause = "a static body is below one that moves; remove its `RigidBody` to make it part of that";
            return Err((entity, cause.into()));
        }
        let mut mass = MassDef::default();
        mass.mass = it.get::<Mass>().map(|it| it.0);
        mass.center = it.get::<CenterOfMass>().map(|it| to_engine(it.0));
        mass.inertia = it.get::<AngularInertia>().map(|it| to_engine(it.0));
        let gait = it.get::<Character>().map(|it| it.0);
        let mut locks = Locks::from(or_default::<LockedAxes>(it));
        if gait.is_some() {
            locks.rotation = [true; 3];
        }
        let name = match (it.get::<Name>(), it.get::<StateId>()) {
            (Some(name), _) => name.into(),
            (None, Some(id)) if world.resource::<Ledger>().is_in_match() => id.to_string(),
            (None, _) => String::new(),
        };
        Ok(Self {
            kind: it.get::<RigidBody>().map_or(BodyKind::Fixed, |&body| body.into()),
            name,
            mass,
            gravity_factor: or_default::<GravityScale>(it).0,
            damping: (or_default::<LinearDamping>(it).0, or_default::<AngularDamping>(it).0),
            locks,
            max_speed: or_default::<MaxLinearSpeed>(it).0,
            max_spin: or_default::<MaxAngularSpeed>(it).0,
            can_sleep: !it.contains::<SleepingDisabled>(),
            enabled,
            gait,
            parts: Parts::of(world, entity)?,
        })
    }

    fn def(&self) -> BodyDef {
        let mut def = BodyDef::new(self.kind)
            .name(&self.name)
            .gravity_factor(self.gravity_factor)
            .damping(self.damping.0, self.damping.1)
            .locks(self.locks)
            .max_speed(self.max_speed)
            .max_spin(self.max_spin)
            .can_sleep(self.can_sleep)
            .enabled(self.enabled);
        def = self.mass.mass.into_iter().fold(def, BodyDef::mass);
        def = self.mass.center.into_iter().fold(def, BodyDef::center_of_mass);
        def = self
            .mass
            .inertia
            .into_iter()
            .fold(def, |def, it| def.inertia(it, samestep::Quat::IDENTITY));
        def = self.gait.into_iter().fold(def, BodyDef::gait);
        def = self.parts.wheels.iter().copied().fold(def, BodyDef::wheel);
        self.parts.colliders.iter().cloned().fold(def, BodyDef::collider)
    }

    fn add(
        &self,
        world: &mut World,
        engine: &mut samestep::World,
        entity: Entity,
    ) -> Result<(), Fault> {
        let linear = world.get::<LinearVelocity>(entity).copied().unwrap_or_default();
        let angular = world.get::<AngularVelocity>(entity).copied().unwrap_or_default();
        let def = (self.def().pose(Frame::of(world, entity).pose))
            .linear_velocity(linear.to_array())
            .angular_velocity(angular.to_array());
        let id = engine.add_body(def).map_err(|cause| self.blame(entity, cause))?;
        let (colliders, wheels) = (self.parts.entities.clone(), self.parts.wheel_entities.clone());
        relink(world, engine, entity, BodyLink { id, colliders, wheels });
        Ok(())
    }

    /// Applies all that the engine takes, and returns the first thing that it refuses.
    fn update(
        &self,
        world: &mut World,
        engine: &mut samestep::World,
        entity: Entity,
        old: &BodyLink,
    ) -> Result<(), Fault> {
        // While it was disabled, a parent may have carried it.
        if self.enabled && engine.body(old.id).is_ok_and(|body| !body.is_enabled()) {
            push_pose(world, engine, entity);
        }
        let mut body = engine.body_mut(old.id).map_err(|cause| (entity, cause.to_string()))?;
        let mut link = old.clone();
        // One change may need another first, as a mesh must become a hull before its body is dynamic.
        let outcome = self.set(&mut body, &mut link).or_else(|_| self.set(&mut body, &mut link));
        relink(world, engine, entity, link);
        outcome.map_err(|cause| self.blame(entity, cause))
    }

    fn set(&self, body: &mut BodyMut, link: &mut BodyLink) -> Result<(), Error> {
        let mut outcome = Ok(());
        macro_rules! set {
            ($differs:expr => $set:expr) => {
                if $differs {
                    outcome = outcome.and($set);
                }
            };
        }
        let Self { kind, mass, gravity_factor, damping, locks, max_speed, max_spin, gait, .. } =
            *self;
        set!(body.get().character().map(|it| it.gait()) != gait => body.set_gait(gait));
        set!(body.get().kind() != kind => body.set_kind(kind));
        set!(body.get().name() != self.name => body.set_name(&self.name));
        set!(body.get().mass_def() != mass => body.set_mass_def(mass));
        set!(body.get().gravity_factor() != gravity_factor => body.set_gravity_factor(gravity_factor));
        set!(body.get().damping() != damping => body.set_damping(damping.0, damping.1));
        set!(body.get().locks() != locks => body.set_locks(locks));
        set!(body.get().max_speed() != max_speed => body.set_max_speed(max_speed));
        set!(body.get().max_spin() != max_spin => body.set_max_spin(max_spin));
        set!(body.get().can_sleep() != self.can_sleep => body.set_can_sleep(self.can_sleep));
        if body.get().is_enabled() != self.enabled {
            body.set_enabled(self.enabled);
        }
        let Parts { entities, wheels, wheel_entities, .. } = &self.parts;
        let colliders = self.parts.set_colliders(body, &link.colliders);
        let are_same = body.get().wheels() == wheels;
        let wheels = if are_same { Ok(()) } else { body.set_wheels(wheels.iter().copied()) };
        outcome
            .and(colliders.map(|()| link.colliders.clone_from(entities)))
            .and(wheels.map(|()| link.wheels.clone_from(wheel_entities)))
    }

    fn blame(&self, entity: Entity, cause: Error) -> Fault {
        (self.parts.culprit(&BodyDef::new(self.kind), &cause).unwrap_or(entity), cause.to_string())
    }
}

fn or_default<C: Component + Copy + Default>(entity: EntityRef) -> C {
    entity.get().copied().unwrap_or_default()
}

/// Notes what the engine now has for the entity, and who owns its motion.
fn relink(world: &mut World, engine: &samestep::World, entity: Entity, link: BodyLink) {
    let Ok(body) = engine.body(link.id) else { return };
    let mut entity = world.entity_mut(entity);
    if entity.get() != Some(&link) {
        entity.insert(link);
    }
    let transform = entity.get::<Transform>().copied().unwrap_or_default();
    let moving = Moving { scale: transform.scale };
    if body.kind() != BodyKind::Kinematic {
        entity.remove::<Driven>();
    }
    if body.kind() == BodyKind::Fixed || !body.is_enabled() {
        entity.remove::<Moving>();
    } else if !entity.contains::<Moving>() {
        let (linear, angular) = (to_bevy(body.linear_velocity()), to_bevy(body.angular_velocity()));
        let parent = entity.get().map(ChildOf::parent);
        entity.insert((moving, Shown { transform, linear, angular, parent, ..Shown::default() }));
    } else if entity.get() != Some(&moving) {
        entity.insert(moving);
    }
}
