//! Bodies and their colliders. The layout of a released format is frozen.
//!
//! Rows are taken apart by pattern, so that a new field cannot be forgotten here.

use super::fields::{
    get_choice, get_exact_pose, get_flag, get_flags, get_generations, get_items, get_option,
    get_rows, put_choice, put_flags, put_generations, put_option,
};
use super::shapes::Numbers;
use super::{drivers, require};
use crate::codec::{Reader, Writer};
use crate::def::check::{self, MAX_BOUNDS};
use crate::def::{BodyKind, BodyRow, Collider, Combine, Filter, Locks, MassDef, Material};
use crate::error::{Error, Result};
use crate::geometry::Shape;
use crate::math::{ExactPose, Vec3};
use crate::state::{Load, Motion, State};

const KINDS: &[BodyKind] = &[BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic];
const RULES: &[Combine] = &[
    Combine::Unspecified,
    Combine::Average,
    Combine::Minimum,
    Combine::Maximum,
    Combine::Multiply,
    Combine::GeometricMean,
    Combine::Sum,
];

/// Of a squared length from 1. Steps keep rotations far closer, and loading must not change a bit.
const UNIT_TOLERANCE: f32 = 1e-3;

pub(super) fn write(state: &State, shapes: &Numbers, out: &mut Writer) {
    put_generations(out, &state.body_generations);
    out.put(state.bodies.iter().count() as u32);
    for (slot, body) in state.bodies.iter() {
        out.put(slot);
        put_body(out, body, shapes);
        drivers::write(state, slot, out);
        let motion = &state.motions[slot];
        out.put(motion.pose);
        out.put([motion.linear, motion.angular]);
        put_flags(
            out,
            [Motion::AWAKE, Motion::OUT, Motion::DRIVEN, Motion::OFF].map(|flag| motion.is(flag)),
        );
        put_option(out, state.loads.get(slot).map(|&Load { force, torque }| [force, torque]));
        put_option(out, state.targets.get(slot).copied());
    }
}

pub(super) fn read(reader: &mut Reader, shapes: &[Shape], state: &mut State) -> Result<()> {
    get_generations(reader, &mut state.body_generations)?;
    get_rows(reader, "body", |slot, reader| {
        let mut body = get_body(reader, shapes)?;
        if reader.format > 1 {
            drivers::read(reader, slot, &mut body, state)?;
        }
        body.check()?;
        state.motions.set(slot, get_motion(reader)?);
        if let Some([force, torque]) = get_option::<[Vec3; 2]>(reader)? {
            require(force.is_finite() && torque.is_finite(), "its pending force is not finite")?;
            state.loads.set(slot, Load { force, torque });
        }
        if get_flag(reader)? {
            let target = get_exact_pose(reader)?;
            require(body.kind == BodyKind::Kinematic, "it has a target but is not kinematic")?;
            check::point("target", target.position, MAX_BOUNDS)?;
            require(is_rigid(target), "its target is not a pose")?;
            state.targets.set(slot, target);
        }
        state.bodies.set(slot, body);
        Ok(())
    })
}

/// The body is awake until the solver's part, if it is read, says otherwise.
fn get_motion(reader: &mut Reader) -> Result<Motion> {
    let pose = get_exact_pose(reader)?;
    let [linear, angular] = reader.get::<[Vec3; 2]>()?;
    let [_awake, out, driven, off] = get_flags(reader)?;
    require(out || !off, "it is switched off, yet in play")?;
    require(is_rigid(pose), "its pose is not finite, or its rotation is not of unit length")?;
    require(linear.is_finite() && angular.is_finite(), "its velocity is not finite")?;
    if !out {
        check::point("position", pose.position, MAX_BOUNDS)?;
    }
    let flags = if out { Motion::OUT } else { Motion::AWAKE }
        | (u16::from(driven) * Motion::DRIVEN)
        | (u16::from(off) * Motion::OFF);
    Ok(Motion { pose, linear, angular, flags, ..Motion::default() })
}

pub(super) fn is_rigid(ExactPose { position, rotation }: ExactPose) -> bool {
    position.rounded().is_finite() && (rotation.dot(rotation) - 1.0).abs() <= UNIT_TOLERANCE
}

fn put_body(out: &mut Writer, body: &BodyRow, shapes: &Numbers) {
    let BodyRow {
        kind,
        ref name,
        mass: MassDef { mass, center, inertia, inertia_rotation },
        gravity_factor,
        linear_damping,
        angular_damping,
        locks: Locks { translation, rotation },
        max_speed,
        max_spin,
        can_sleep,
        user_data,
        ref colliders,
        // See `drivers.rs`.
        gait: _,
        wheels: _,
        ignored: _,
    } = *body;
    put_choice(out, kind, KINDS);
    out.put_list(name.as_bytes());
    put_option(out, mass);
    put_option(out, center);
    put_option(out, inertia);
    out.put(inertia_rotation);
    out.put([gravity_factor, linear_damping, angular_damping]);
    put_flags(out, translation);
    put_flags(out, rotation);
    out.put([max_speed, max_spin]);
    out.put(u8::from(can_sleep));
    out.put(user_data);
    out.put(colliders.len() as u32);
    colliders.iter().for_each(|collider| put_collider(out, collider, shapes));
}

fn get_body(reader: &mut Reader, shapes: &[Shape]) -> Result<BodyRow> {
    let not_text = |_| Error::DamagedSave("its name is not UTF-8".into());
    Ok(BodyRow {
        kind: get_choice(reader, KINDS)?,
        name: String::from_utf8(reader.get_list()?).map_err(not_text)?,
        mass: MassDef {
            mass: get_option(reader)?,
            center: get_option(reader)?,
            inertia: get_option(reader)?,
            inertia_rotation: reader.get()?,
        },
        gravity_factor: reader.get()?,
        linear_damping: reader.get()?,
        angular_damping: reader.get()?,
        locks: Locks::new(get_flags(reader)?, get_flags(reader)?),
        max_speed: reader.get()?,
        max_spin: reader.get()?,
        can_sleep: get_flag(reader)?,
        user_data: reader.get()?,
        colliders: get_items(reader, |reader| get_collider(reader, shapes))?,
        ..BodyRow::default()
    })
}

fn put_collider(out: &mut Writer, collider: &Collider, shapes: &Numbers) {
    let Collider {
        ref shape,
        pose,
        material:
            Material {
                static_friction,
                dynamic_friction,
                restitution,
                rolling_resistance,
                friction_combine,
                restitution_combine,
                friction_priority,
                restitution_priority,
            },
        density,
        filter: Filter { groups, mask },
        sensor,
        surface_velocity,
        user_data,
    } = *collider;
    out.put(shapes[&shape.content_hash()]);
    out.put(pose);
    out.put([static_friction, dynamic_friction, restitution, rolling_resistance]);
    put_rule(out, friction_combine, friction_priority);
    put_rule(out, restitution_combine, restitution_priority);
    out.put(density);
    out.put([groups, mask]);
    out.put(u8::from(sensor));
    out.put(surface_velocity);
    out.put(user_data);
}

fn get_collider(reader: &mut Reader, shapes: &[Shape]) -> Result<Collider> {
    let shape = shapes.get(reader.get::<u32>()? as usize).cloned();
    Ok(Collider {
        shape: shape.ok_or_else(|| Error::DamagedSave("a collider's shape is missing".into()))?,
        pose: reader.get()?,
        material: get_material(reader)?,
        density: reader.get()?,
        filter: Filter::new(reader.get()?, reader.get()?),
        sensor: get_flag(reader)?,
        surface_velocity: reader.get()?,
        user_data: reader.get()?,
    })
}

fn get_material(reader: &mut Reader) -> Result<Material> {
    let [static_friction, dynamic_friction, restitution] = reader.get::<[f32; 3]>()?;
    let rolling_resistance = if reader.format == 1 { 0.0 } else { reader.get()? };
    let (friction_combine, friction_priority) = get_rule(reader)?;
    let (restitution_combine, restitution_priority) = get_rule(reader)?;
    Ok(Material {
        rolling_resistance,
        static_friction,
        dynamic_friction,
        restitution,
        friction_combine,
        restitution_combine,
        friction_priority,
        restitution_priority,
    })
}

fn put_rule(out: &mut Writer, rule: Combine, priority: u8) {
    let place = RULES.iter().position(|&listed| listed == rule);
    out.put(place.expect("every variant is listed") as u8 | priority << 4);
}

fn get_rule(reader: &mut Reader) -> Result<(Combine, u8)> {
    let byte = reader.get::<u8>()?;
    let rule = RULES.get(usize::from(byte & 15));
    let rule = rule.ok_or_else(|| Error::DamagedSave("a combine rule is unknown".into()))?;
    Ok((*rule, byte >> 4))
}
