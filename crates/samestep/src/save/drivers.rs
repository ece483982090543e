//! Gaits, wheels and ignored pairs, which came with format 2, and what steps keep in them.

use bytemuck::{Pod, cast_slice};

use super::fields::{get_items, get_option, put_option};
use super::require;
use crate::codec::{Reader, Writer};
use crate::def::check::{self, MAX_RATE};
use crate::def::{BodyId, BodyRow, Controls, Gait, Wheel};
use crate::error::Result;
use crate::state::{CharacterRow, State, WheelMotion, WheelRow};

/// The part of one body that users can see. Its layout is frozen.
pub(super) fn write(state: &State, slot: u32, out: &mut Writer) {
    let body = &state.bodies[slot];
    put_option(out, body.gait.as_deref().map(Gait::numbers));
    state.characters.get(slot).into_iter().for_each(|row| out.put(row.velocity));
    out.put(body.wheels.len() as u32);
    for (wheel, row) in body.wheels.iter().zip(state.vehicles.get(slot).into_iter().flatten()) {
        let (pose, numbers) = wheel.numbers();
        out.put(pose);
        out.put(numbers);
        out.put(row.motion);
    }
    out.put_list(&body.ignored.iter().map(|id| id.to_bits()).collect::<Vec<_>>());
}

pub(super) fn read(
    reader: &mut Reader,
    slot: u32,
    body: &mut BodyRow,
    state: &mut State,
) -> Result<()> {
    if let Some(numbers) = get_option(reader)? {
        body.gait = Some(Box::new(Gait::from_numbers(numbers)));
        let velocity = check::vector("walking velocity", reader.get()?, MAX_RATE)?;
        state.characters.set(slot, CharacterRow { velocity, ..CharacterRow::default() });
    }
    let mut rows = Vec::new();
    let wheels = get_items(reader, |reader| {
        let (wheel, motion): (_, WheelMotion) =
            (Wheel::from_numbers(reader.get()?, reader.get()?), reader.get()?);
        Controls::from_numbers(motion.controls).checked()?;
        require(finite(motion), "a wheel's motion is not finite")?;
        rows.push(WheelRow { motion, ..WheelRow::default() });
        Ok(wheel)
    })?;
    body.wheels = wheels.into();
    if !rows.is_empty() {
        state.vehicles.set(slot, rows);
    }
    body.ignored = reader.get_list()?.into_iter().map(BodyId::from_bits).collect();
    require(body.ignored.is_sorted(), "the bodies that it ignores are out of order")
}

/// The solver's part of all bodies.
pub(super) fn write_rest(state: &State, out: &mut Writer) {
    for (_, CharacterRow { velocity: _, stance, hits }) in state.characters.iter() {
        out.put(*stance);
        out.put_list(hits);
    }
    state.vehicles.iter().flat_map(|(_, rows)| rows).for_each(|&row| out.put(row));
}

/// A step checks the bodies that these rows name each time, since any may have been removed.
pub(super) fn read_rest(reader: &mut Reader, state: &mut State) -> Result<()> {
    for slot in 0..state.bodies.slots() as u32 {
        if state.characters.contains(slot) {
            let CharacterRow { stance, hits, .. } = state.characters.edit(slot);
            (*stance, *hits) = (reader.get()?, reader.get_list()?);
            let touches =
                hits.iter().chain([&stance.ground]).all(|it| finite([it.point, it.normal]));
            let others = [
                stance.surface,
                stance.ground_velocity,
                stance.left_with,
                stance.walked,
                stance.lag,
            ];
            require(touches && finite(others), "a character's footing is not finite")?;
        }
    }
    for slot in 0..state.bodies.slots() as u32 {
        for index in 0..state.vehicles.get(slot).map_or(0, Vec::len) {
            let (row @ WheelRow { road, .. }, seen) =
                (reader.get()?, &mut state.vehicles.edit(slot)[index]);
            let vectors = [
                road.hub.rounded(),
                road.center.position.rounded(),
                road.normal,
                road.surface_velocity,
            ];
            let numbers = [road.friction, row.load, row.slip[0], row.slip[1]];
            let agrees = bytemuck::bytes_of(&row.motion) == bytemuck::bytes_of(&seen.motion);
            let is_finite =
                finite(vectors) && finite([numbers, row.impulses, road.center.rotation.to_array()]);
            require(agrees && is_finite, "a wheel's road or impulses are not valid")?;
            *seen = row;
        }
    }
    Ok(())
}

/// For plain data that is all floats.
fn finite<T: Pod>(value: T) -> bool {
    super::solver::finite(cast_slice(&[value]))
}
