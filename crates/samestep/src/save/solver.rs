//! What the solver carries from step to step. This layout belongs to one `SIMULATION_VERSION`.
//!
//! A step indexes by these rows without checking them, so whatever it relies on must be required
//! here. Colours are the exception: each step repairs those that clash.

use super::require;
use crate::codec::{Reader, Writer};
use crate::error::Result;
use crate::math::Vec3;
use crate::sort::{sort_by, sort_by_key};
use crate::state::{ContactRow, Ending, JointRow, Motion, State};

pub(super) fn write(state: &State, out: &mut Writer) {
    for (
        _,
        &Motion {
            pose: _,
            linear: _,
            angular: _,
            creep,
            lean,
            still_ticks,
            flags,
            unrest,
            headway,
        },
    ) in state.motions.iter()
    {
        out.put([creep, lean]);
        out.put([still_ticks, flags, unrest, headway]);
    }
    state.joint_rows.iter().for_each(|(_, &row)| out.put(row));

    // Slots are an accident of history, so these two go in the order of their keys.
    let mut contacts: Vec<_> = state.contacts.iter().map(|(_, row)| row).collect();
    sort_by_key(&mut contacts, |row| row.order());
    out.put(contacts.len() as u32);
    contacts.into_iter().for_each(|&row| out.put(row));
    let mut endings: Vec<_> = state.endings.iter().map(|(_, &ending)| ending).collect();
    sort_by(&mut endings, Ord::cmp);
    out.put_list(&endings);
}

pub(super) fn read(reader: &mut Reader, state: &mut State) -> Result<()> {
    for slot in state.bodies.iter().map(|(slot, _)| slot) {
        read_sleep(reader, state.motions.edit(slot))?;
    }

    for slot in state.joints.iter().map(|(slot, _)| slot).collect::<Vec<_>>() {
        let row: JointRow = reader.get()?;
        let seen = state.joint_rows[slot];
        let agrees = (row.angle, row.force, row.torque, row.broken)
            == (seen.angle, seen.force, seen.torque, seen.broken);
        require(
            agrees && finite(&row.impulses) && finite(&[row.coupling_impulse, row.slip]),
            "a joint's impulses are not valid",
        )?;
        state.joint_rows.set(slot, row);
    }

    let contacts: Vec<ContactRow> = reader.get_list()?;
    for (index, row) in contacts.iter().enumerate() {
        check_order(contacts[..index].last(), row)?;
        check_contact(state, row)?;
        state.contacts.push(*row);
    }

    for ending in reader.get_list::<Ending>()? {
        require(ending.sensor <= 2, "an ended contact is of no known kind")?;
        state.endings.push(ending);
    }
    Ok(())
}

fn read_sleep(reader: &mut Reader, motion: &mut Motion) -> Result<()> {
    const VISIBLE: u16 = Motion::OUT | Motion::DRIVEN | Motion::OFF;
    let [creep, lean]: [Vec3; 2] = reader.get()?;
    let [still_ticks, flags, unrest, headway] = reader.get::<[u16; 4]>()?;
    let agrees = flags & VISIBLE == motion.flags & VISIBLE;
    *motion = Motion { creep, lean, still_ticks, flags, unrest, headway, ..*motion };
    let possible = !(motion.is(Motion::OUT) && motion.is(Motion::AWAKE));
    require(agrees && possible && (creep + lean).is_finite(), "a body's sleep state is not valid")
}

fn check_order(previous: Option<&ContactRow>, row: &ContactRow) -> Result<()> {
    let follows = match previous {
        Some(previous) if previous.key == row.key => {
            !row.is(ContactRow::SENSOR)
                && previous.ordinal.checked_add(1) == Some(row.ordinal)
                && previous.is(ContactRow::TOUCHING) == row.is(ContactRow::TOUCHING)
        }
        _ => row.ordinal == 0 && previous.is_none_or(|previous| previous.key < row.key),
    };
    require(follows && row.key.bodies[0] < row.key.bodies[1], "its contacts are out of order")
}

fn check_contact(state: &State, row: &ContactRow) -> Result<()> {
    let mut sensor = false;
    for (slot, index) in row.key.bodies.into_iter().zip(row.key.colliders) {
        let collider =
            state.bodies.get(slot).and_then(|body| body.colliders.get(usize::from(index)));
        let in_play = collider.filter(|_| !state.motions[slot].is(Motion::OUT));
        require(in_play.is_some(), "a contact names a collider that is not in play")?;
        sensor |= in_play.is_some_and(|collider| collider.sensor);
    }
    let points = if sensor { 0..=0 } else { 1..=row.points.len() };
    let fits = sensor == row.is(ContactRow::SENSOR) && points.contains(&row.count.into());
    require(fits, "a contact does not suit its colliders")?;

    // What is left of a row without its integers is all floats.
    let integers = ContactRow::default();
    let ContactRow { key, ordinal, count, color, flags, features, triangle, .. } = integers;
    let floats = ContactRow { key, ordinal, count, color, flags, features, triangle, ..*row };
    require(finite(bytemuck::cast_slice(&[floats])), "a contact holds a number that is not finite")
}

pub(super) fn finite(values: &[f32]) -> bool {
    values.iter().all(|value| value.is_finite())
}
