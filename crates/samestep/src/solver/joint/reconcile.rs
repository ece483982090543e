//! Brings a struck block's velocities into line with the rows that take part in the impact.
//!
//! `response.rs` gives a block's *change* of velocity, which leaves each such row at the speed that it had. As a rule
//! that is zero. But a user may have given one body a speed of its own, and a limit or a stiff spring may just be
//! opening. A light foot would then strike at its own speed with the mass of the whole, and launch it. So those speeds
//! are taken out as part of the impact, which can only lose energy. A limit that must pull for it is released as usual.
//!
//! A soft spring that swings would be braked by that. It is left at its speed, as it bears too little of a blow to launch anything.

use super::StruckBlock;
use super::bundle::Row;
use super::system::OneLane;
use crate::math::{clamp, max, min};
use crate::scene::Mode;
use crate::simd::{BUNDLE, Wide, each_part, take};
use crate::solver::bodies::{BodySpan, Velocity};
use crate::solver::context::Context;

/// A block is left alone while no row goes further than this share of its tolerance in one of the usual substeps.
const SLIGHT: f32 = 0.25;

impl StruckBlock<'_> {
    /// Changes the `velocities` of its dynamic bodies, and gives the `impulses` that this takes.
    pub fn reconcile<'a>(
        &mut self,
        context: &Context,
        bodies: &BodySpan,
        velocities: impl Iterator<Item = &'a mut Velocity>,
        impulses: &mut [f32],
    ) {
        let (lane, lanes, (pattern, data)) = (self.lane, self.bundle.lanes, self.bundle.parts());
        let (system, from) = (&mut data.system, OneLane(lane));
        for (ends, velocity) in data.ends.iter().zip(&mut data.velocities) {
            let Velocity { linear, angular, .. } = bodies.velocities[ends.index[lane] as usize];
            *velocity = [linear, angular].map(|it| [it.x, it.y, it.z].map(|it| Wide([it; BUNDLE])));
        }
        let (spatial, x) = (&mut data.velocities, &mut data.x);
        each_part!(context.isa, 1, |l| system.speeds(l, from, pattern, spatial, x));
        let (slight, mut is_apart) =
            (SLIGHT * context.scene.state.settings().substep_rate(), false);
        for (index, (row, layout)) in data.rows.iter().zip(&pattern.rows).enumerate() {
            let speed = x[index].0[0];
            let is_soft = || {
                system.compliance[index].0[lane]
                    > system.matrix[pattern.entry_in_link(index, index)].0[lane]
            };
            let change = match layout.kind.mode {
                Mode::Spring if is_soft() => 0.0,
                Mode::Spring => driven(row, lane, speed) - speed,
                _ => -speed,
            };
            is_apart |=
                change.abs() * row.strictness.0[lane] * system.active[index].0[lane] > slight;
            x[index] = Wide([change; BUNDLE]);
        }
        if !is_apart {
            return;
        }
        system.factor(context.isa, lanes, pattern);
        each_part!(context.isa, 1, |l| {
            system.substitute(l, from, pattern, x);
            system.apply(l, from, pattern, x, spatial);
        });
        for (velocity, [linear, angular]) in velocities.zip(spatial) {
            (velocity.linear, velocity.angular) = (take(linear, 0), take(angular, 0));
        }
        impulses.iter_mut().zip(x).for_each(|(impulse, x)| *impulse = x.0[0]);
    }
}

/// As much of a spring's `speed` as its own drive accounts for.
fn driven(row: &Row, lane: usize, speed: f32) -> f32 {
    let (value, [low, high]) = (row.value.0[lane], row.range.map(|end| end.0[lane]));
    let aim =
        row.spring.drive.0[lane] + (clamp(value, low, high) - value) * row.spring.rate.0[lane];
    clamp(speed, min(aim, 0.0), max(aim, 0.0))
}
