//! How each kind of row is hashed. Rows are taken apart by pattern, so that a new field cannot be
//! forgotten here.

use bytemuck::{Pod, bytes_of, cast_slice};
use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

use super::table::Row;
use super::{CharacterRow, ContactRow, Ending, JointRow, Load, Motion, VehicleRow};
use crate::codec::Writer;
use crate::def::{
    BodyRow, Collider, Coupling, Drive, JointDef, Limit, MassDef, Material, Settings, Wheel,
};
use crate::math::ExactPose;

macro_rules! plain_rows {
    ($($row:ty),*) => {$(
        impl Row for $row {
            #[inline]
            fn hash(&self, seed: u64) -> u128 {
                xxh3_128_with_seed(bytes_of(self), seed)
            }
        }
    )*};
}

plain_rows!(u32, ExactPose, Load, Motion, JointRow);

impl Row for ContactRow {
    #[inline]
    fn hash(&self, _: u64) -> u128 {
        // XXH3 is far quicker up to 240 bytes than just past that.
        let (first, second) = bytes_of(self).split_at(size_of::<Self>() / 2);
        let hash = xxh3_128(first);
        xxh3_128_with_seed(second, hash as u64) ^ hash.rotate_left(1)
    }
}

impl Row for Ending {
    fn hash(&self, _: u64) -> u128 {
        xxh3_128(bytes_of(self))
    }
}

impl Row for CharacterRow {
    fn hash(&self, seed: u64) -> u128 {
        let Self { velocity, stance, hits } = self;
        let parts = [bytes_of(velocity), bytes_of(stance), cast_slice(hits)];
        parts.into_iter().fold(seed.into(), |hash, part| {
            xxh3_128_with_seed(part, hash as u64) ^ hash.rotate_left(1)
        })
    }
}

impl Row for VehicleRow {
    fn hash(&self, seed: u64) -> u128 {
        xxh3_128_with_seed(cast_slice(self), seed)
    }
}

impl Row for Settings {
    const IS_DEFINITION: bool = true;

    fn hash(&self, seed: u64) -> u128 {
        let Self { tick_rate, gravity, sleep, max_speed, max_spin, bounds } = *self;
        let mut out = Writer::default();
        out.put([tick_rate, sleep.into()]);
        out.put(gravity);
        out.put([max_speed, max_spin, bounds]);
        xxh3_128_with_seed(&out.bytes, seed)
    }
}

impl Row for BodyRow {
    const IS_DEFINITION: bool = true;

    fn hash(&self, seed: u64) -> u128 {
        let Self {
            kind,
            ref name,
            mass: MassDef { mass, center, inertia, inertia_rotation },
            gravity_factor,
            linear_damping,
            angular_damping,
            locks,
            max_speed,
            max_spin,
            can_sleep,
            user_data,
            ref colliders,
            ref gait,
            ref wheels,
            ref ignored,
        } = *self;
        let mut out = Writer::default();
        out.put([kind as u8, can_sleep.into()]);
        out.put_list(name.as_bytes());
        put_option(&mut out, mass);
        put_option(&mut out, center);
        put_option(&mut out, inertia);
        out.put(inertia_rotation);
        out.put([gravity_factor, linear_damping, angular_damping, max_speed, max_spin]);
        out.put([locks.translation.map(u8::from), locks.rotation.map(u8::from)]);
        out.put(user_data);
        colliders.iter().for_each(|collider| put_collider(&mut out, collider));
        gait.iter().for_each(|gait| out.put(gait.numbers()));
        for (pose, numbers) in wheels.iter().map(Wheel::numbers) {
            out.put(pose);
            out.put(numbers);
        }
        ignored.iter().for_each(|id| out.put(id.to_bits()));
        xxh3_128_with_seed(&out.bytes, seed)
    }
}

fn put_collider(out: &mut Writer, collider: &Collider) {
    let Collider {
        ref shape,
        pose,
        material,
        density,
        filter,
        sensor,
        surface_velocity,
        user_data,
    } = *collider;
    let Material {
        static_friction,
        dynamic_friction,
        restitution,
        rolling_resistance,
        friction_combine,
        restitution_combine,
        friction_priority,
        restitution_priority,
    } = material;
    out.put(shape.content_hash());
    out.put(pose);
    out.put([static_friction, dynamic_friction, restitution, rolling_resistance, density]);
    out.put([
        friction_combine as u8 | friction_priority << 4,
        restitution_combine as u8 | restitution_priority << 4,
        sensor.into(),
    ]);
    out.put([filter.groups, filter.mask, user_data]);
    out.put(surface_velocity);
}

impl Row for JointDef {
    const IS_DEFINITION: bool = true;

    fn hash(&self, seed: u64) -> u128 {
        let Self {
            body_a,
            frame_a,
            exact_a,
            body_b,
            frame_b,
            ref limits,
            ref drives,
            coupling,
            collide,
            break_force,
            break_torque,
        } = *self;
        let mut out = Writer::default();
        put_option(&mut out, body_a.map(|id| id.to_bits()));
        out.put(body_b.to_bits());
        out.put([frame_a, frame_b]);
        out.put(exact_a);
        out.put([break_force, break_torque]);
        out.put([collide.into(), limits.len() as u8]);
        out.put(u8::from(coupling.is_some()));
        if let Some(Coupling { leader, ratio, angular, axis, leader_angular, leader_axis }) =
            coupling
        {
            out.put(leader.to_bits());
            out.put(ratio);
            out.put([angular.into(), axis as u8, leader_angular.into(), leader_axis as u8]);
        }
        for &Limit { angular, axes, min, max, stiffness, damping } in limits {
            out.put([angular, axes[0], axes[1], axes[2]].map(u8::from));
            out.put([min, max, damping]);
            put_option(&mut out, stiffness);
        }
        for &Drive {
            angular,
            axis,
            position,
            stiffness,
            velocity,
            damping,
            max_force,
            acceleration,
        } in drives
        {
            out.put([angular.into(), axis as u8, acceleration.into()]);
            out.put([position, stiffness, velocity, damping, max_force]);
        }
        xxh3_128_with_seed(&out.bytes, seed)
    }
}

fn put_option<T: Pod>(out: &mut Writer, value: Option<T>) {
    out.put_list(value.as_slice());
}
