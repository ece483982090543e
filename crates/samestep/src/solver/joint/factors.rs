//! The numeric half of a block's sparse LDLᵀ factorization, a [`Panel`](crate::scene::Panel) at a time.
//!
//! A row that is not `active` is left out by giving it an inverse diagonal of zero, so lanes with
//! different active rows still run the same instructions. Many limits are active in no lane, and those are skipped.

use std::slice::Iter;

use super::system::{EachLane, Source, System, run, run_mut};
use crate::scene::Pattern;
use crate::simd::{Float, Isa, Lanes, Mask, V3, Wide, Wide3, each_part};

impl System {
    /// Brings the factors up to date. They depend on each lane's own numbers alone, so factoring for
    /// the sake of one lane changes no bit in another.
    pub fn factor(&mut self, isa: Isa, lanes: usize, pattern: &Pattern) {
        let same = |(a, b): (&Wide, &Wide)| a.0.map(f32::to_bits) == b.0.map(f32::to_bits);
        let has_changed = || !self.active.iter().zip(&self.factored).all(same);
        if self.factored.is_empty() || self.keeps_matrix && has_changed() {
            self.factored.clone_from(&self.active);
            if self.keeps_matrix {
                self.factors.copy_from_slice(&self.matrix);
            }
            each_part!(isa, lanes, |l| self.eliminate(l, pattern));
        }
    }

    #[inline(always)]
    fn eliminate<L: Lanes>(&mut self, l: L, pattern: &Pattern) {
        let (factors, mut updates) = (&mut self.factors[..], pattern.updates.iter());
        let (compliance, active) = (&self.compliance[..], &self.active[..self.compliance.len()]);
        for panel in &pattern.panels {
            let (own, later) = factors[panel.entries.start..].split_at_mut(panel.entries.len());
            let row = panel.row;
            if panel.is_pivot {
                let rows = [l.load3(run(compliance, row)), l.load3(run(active, row))];
                eliminate_pivot(l, rows, own.as_chunks_mut().0, later, &mut updates);
            } else {
                let row = [l.load(&compliance[row]), l.load(&active[row])];
                if row[1].positive().any() {
                    eliminate_row(l, row, own, later, &mut updates);
                } else {
                    l.store(&mut own[0], row[1]);
                    updates = updates.as_slice()[own.len() * (own.len() - 1) / 2..].iter();
                }
            }
        }
    }

    /// Turns b into x, by forward and back substitution.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn substitute<L: Lanes>(&self, l: L, from: impl Source, pattern: &Pattern, x: &mut [Wide]) {
        let (factors, below) = (&self.factors[..], &pattern.below[..]);
        for panel in &pattern.panels {
            let (own, rows) = (&factors[panel.entries.clone()], &below[panel.below.clone()]);
            if panel.is_pivot {
                forward_pivot(l, from, own.as_chunks().0, (panel.row, rows), x);
                continue;
            }
            let value = l.load(&x[panel.row]) * from.get(l, &own[0]);
            l.store(&mut x[panel.row], value);
            if !from.get(l, &own[0]).positive().any() {
                continue;
            }
            for (entry, &row) in own[1..].iter().zip(rows) {
                let x = &mut x[row as usize];
                l.store(x, l.load(x) - from.get(l, entry) * value);
            }
        }
        for panel in pattern.panels.iter().rev() {
            let (own, rows) = (&factors[panel.entries.clone()], &below[panel.below.clone()]);
            if panel.is_pivot {
                back_pivot(l, from, own.as_chunks().0, (panel.row, rows), x);
                continue;
            } else if !from.get(l, &own[0]).positive().any() {
                continue;
            }
            let mut sum = l.splat(0.0);
            for (entry, &row) in own[1..].iter().rev().zip(rows.iter().rev()) {
                sum = sum + from.get(l, entry) * l.load(&x[row as usize]);
            }
            let value = l.load(&x[panel.row]) - sum * from.get(l, &own[0]);
            l.store(&mut x[panel.row], value);
        }
    }

    /// Twice the energy of giving the rows these `speeds` from rest, and the `impulses` that do it.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn worth<L: Lanes>(
        &self,
        l: L,
        pattern: &Pattern,
        speeds: &[Wide],
        impulses: &mut [Wide],
    ) -> L::F {
        for (impulse, speed) in impulses.iter_mut().zip(speeds) {
            l.store(impulse, l.load(speed));
        }
        self.substitute(l, EachLane, pattern, impulses);
        let mut sum = l.splat(0.0);
        for (impulse, speed) in impulses.iter().zip(speeds) {
            sum = sum + l.load(impulse) * l.load(speed);
        }
        sum
    }
}

/// An entry of D⁻¹. Rounding can take a redundant row's diagonal below zero.
#[inline(always)]
fn invert<F: Float>(diagonal: F, [compliance, active]: [F; 2]) -> F {
    (diagonal.max(diagonal.constant(0.0)) + compliance).reciprocal() * active
}

/// Takes a single row out of the `later` entries, given its compliance and whether it is active.
#[inline(always)]
fn eliminate_row<L: Lanes>(
    l: L,
    row: [L::F; 2],
    own: &mut [Wide],
    later: &mut [Wide],
    updates: &mut Iter<u32>,
) {
    let [diagonal, below @ ..] = own else { return };
    let (inverse, mut below) = (invert(l.load(diagonal), row), &below[..]);
    l.store(diagonal, inverse);
    while let [first, rest @ ..] = below {
        let share = l.load(first) * inverse;
        for (source, &entry) in below.iter().zip(&mut *updates) {
            let entry = &mut later[entry as usize];
            l.store(entry, l.load(entry) - share * l.load(source));
        }
        below = rest;
    }
}

/// The same for a pivot's three.
#[inline(always)]
fn eliminate_pivot<L: Lanes>(
    l: L,
    [compliance, active]: [V3<L::F>; 2],
    own: &mut [Wide3],
    later: &mut [Wide],
    updates: &mut Iter<u32>,
) {
    let [diagonal, mixed, below @ ..] = own else { return };
    let (d, V3 { x: zy, y: zx, z: yx }) = (l.load3(diagonal), l.load3(mixed));
    let x = invert(d.x, [compliance.x, active.x]);
    let (y_of_x, z_of_x) = (yx * x, zx * x);
    let (y, zy) = (invert(d.y - y_of_x * yx, [compliance.y, active.y]), zy - y_of_x * zx);
    let z_of_y = zy * y;
    let inverse = V3::new(x, y, invert(d.z - z_of_x * zx - z_of_y * zy, [compliance.z, active.z]));
    l.store3(diagonal, inverse);
    l.store(&mut mixed[0], zy);
    for [x, y, z] in below.iter_mut() {
        l.store(y, l.load(y) - y_of_x * l.load(x));
        l.store(z, l.load(z) - z_of_x * l.load(x) - z_of_y * l.load(y));
    }
    let mut below = &below[..];
    while let [first, rest @ ..] = below {
        let shares = l.load3(first).scale(inverse);
        for (source, &entry) in below.iter().zip(&mut *updates) {
            subtract(l, &mut later[entry as usize], shares.scale(l.load3(source)));
        }
        below = rest;
    }
}

/// Takes three terms off, one after another.
#[inline(always)]
fn subtract<L: Lanes>(l: L, sum: &mut Wide, V3 { x, y, z }: V3<L::F>) {
    l.store(sum, l.load(sum) - x - y - z);
}

/// Forward substitution through the pivot that begins at the row `first`, and has these `rows` below it.
#[inline(always)]
fn forward_pivot<L: Lanes>(
    l: L,
    from: impl Source,
    own: &[Wide3],
    (first, rows): (usize, &[u32]),
    x: &mut [Wide],
) {
    let [inverse, mixed, below @ ..] = own else { return };
    let (inverse, V3 { x: zy, y: zx, z: yx }) = (from.get3(l, inverse), from.get3(l, mixed));
    let mut value = l.load3(run(x, first));
    value.x = value.x * inverse.x;
    value.y = (value.y - yx * value.x) * inverse.y;
    value.z = (value.z - zx * value.x - zy * value.y) * inverse.z;
    l.store3(run_mut(x, first), value);
    for (entries, &row) in below.iter().zip(rows) {
        subtract(l, &mut x[row as usize], from.get3(l, entries).scale(value));
    }
}

/// Likewise back substitution.
#[inline(always)]
fn back_pivot<L: Lanes>(
    l: L,
    from: impl Source,
    own: &[Wide3],
    (first, rows): (usize, &[u32]),
    x: &mut [Wide],
) {
    let [inverse, mixed, below @ ..] = own else { return };
    let mut sum = V3::splat(l.splat(0.0));
    for (entries, &row) in below.iter().rev().zip(rows.iter().rev()) {
        sum = sum + from.get3(l, entries) * l.load(&x[row as usize]);
    }
    let (inverse, V3 { x: zy, y: zx, z: yx }) = (from.get3(l, inverse), from.get3(l, mixed));
    let mut value = l.load3(run(x, first));
    value.z = value.z - sum.z * inverse.z;
    value.y = value.y - (sum.y + zy * value.z) * inverse.y;
    value.x = value.x - (sum.x + zx * value.z + yx * value.y) * inverse.x;
    l.store3(run_mut(x, first), value);
}
