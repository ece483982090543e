//! Works out a block's matrix J M⁻¹ Jᵀ.
//!
//! Two rows meet once in each body that they share. So each term on a body is turned into the velocity that a
//! unit of its impulse gives the body, and that is measured with the same term and all later ones.

use super::system::{EachLane, Source, Spatial, System, run_mut};
use crate::scene::{Incidence, Pattern};
use crate::simd::{Float, Lanes, V3, Wide, Wide3};
use crate::solver::gather::InverseMass;

/// The sums that are being made.
struct Assembly<'a> {
    jacobian: &'a [Spatial],
    matrix: &'a mut [Wide],
    sizes: &'a mut [Wide],
    /// What is left of [`Pattern::sums`].
    entries: std::slice::Iter<'a, u32>,
}

/// A body, and the traces of its inverse mass and inertia.
type Body<F> = (InverseMass<F>, [F; 2]);

impl System {
    /// Must precede [`Self::assemble`].
    pub fn clear(&mut self) {
        if self.keeps_matrix { &mut self.matrix } else { &mut self.factors }.fill(Wide::default());
        self.compliance.fill(Wide::default());
        self.factored.clear();
    }

    /// It leaves in `compliance` the size of each row's diagonal entry as rounding sees it: what it would be
    /// if its bodies were as light every way as they are any way.
    #[inline(always)]
    pub fn assemble<L: Lanes>(&mut self, l: L, pattern: &Pattern) {
        let Self { jacobian, matrix, factors, compliance: sizes, .. } = self;
        let matrix = if self.keeps_matrix { matrix } else { factors };
        let mut assembly = Assembly { jacobian, matrix, sizes, entries: pattern.sums.iter() };
        let mut own_traces = self.own_traces.iter();
        for (terms, body) in pattern.incidence.iter().zip(&self.inverse_masses) {
            let body = body.load(l);
            let (V3 { x, y, z }, V3 { x: xx, y: yy, z: zz }) = (body.linear, body.angular.diagonal);
            let mut traces = [x + y + z, xx + yy + zz];
            if let Some(own) = own_traces.next() {
                traces[1] = traces[1].max(l.load(own));
            }
            let mut terms = &terms[..];
            while let [column, later @ ..] = terms {
                match column.is_pivot {
                    true => assembly.add_pivot(l, (body, traces), column, later),
                    false => assembly.add_row(l, (body, traces), column, terms),
                }
                terms = later;
            }
        }
    }
}

impl Assembly<'_> {
    /// Adds to the column of a single row. That is the first of the `rows`.
    #[inline(always)]
    fn add_row<L: Lanes>(
        &mut self,
        l: L,
        (body, traces): Body<L::F>,
        column: &Incidence,
        rows: &[Incidence],
    ) {
        let [linear, angular] = &self.jacobian[column.term as usize];
        let (linear, angular) = (l.load3(linear), l.load3(angular));
        let size = linear.dot(linear) * traces[0] + angular.dot(angular) * traces[1];
        add(l, &mut self.sizes[column.row as usize], size);
        let (linear, angular) = (body.linear.scale(linear), body.angular * angular);
        for (row, &entry) in rows.iter().zip(&mut self.entries) {
            let (term, entry) = (&self.jacobian[row.term as usize], entry as usize);
            if row.is_pivot {
                let (sign, arm) = EachLane.pivot(l, term);
                add3(l, run_mut(self.matrix, entry), linear * sign + angular.cross(arm));
            } else {
                let product = linear.dot(l.load3(&term[0])) + angular.dot(l.load3(&term[1]));
                add(l, &mut self.matrix[entry], product);
            }
        }
    }

    /// Adds to the three columns of a pivot.
    #[inline(always)]
    fn add_pivot<L: Lanes>(
        &mut self,
        l: L,
        (body, traces): Body<L::F>,
        column: &Incidence,
        below: &[Incidence],
    ) {
        let (sign, arm) = EachLane.pivot(l, &self.jacobian[column.term as usize]);
        let squares = arm.scale(arm);
        let sizes = V3::splat(traces[0]) + (squares.yzx() + squares.zxy()) * traces[1];
        add3(l, run_mut(self.sizes, column.row as usize), sizes);

        // An impulse along an axis gives a speed along that axis alone, but a spin about all three.
        let (linear, [x, y, z]) = (body.linear * sign, body.angular.columns());
        let spins = [y * arm.z - z * arm.y, z * arm.x - x * arm.z, x * arm.y - y * arm.x];
        let Some(&own) = self.entries.next() else { return };
        let [diagonal, mixed] = blocks(self.matrix, own);
        let [x, y, z] = against_pivot(linear, spins, (sign, arm));
        add3(l, diagonal, V3::new(x.x, y.y, z.z));
        add3(l, mixed, V3::new(z.y, z.x, y.x));

        for (row, &entry) in below.iter().zip(&mut self.entries) {
            let term = &self.jacobian[row.term as usize];
            if row.is_pivot {
                let products = against_pivot(linear, spins, EachLane.pivot(l, term));
                let [x, y, z] = blocks(self.matrix, entry);
                add3(l, x, products[0]);
                add3(l, y, products[1]);
                add3(l, z, products[2]);
            } else {
                let (along, about) = (l.load3(&term[0]), l.load3(&term[1]));
                add3(
                    l,
                    run_mut(self.matrix, entry as usize),
                    linear.scale(along) + about.along(spins),
                );
            }
        }
    }
}

/// The speeds of a pivot's three rows, each for an impulse along every axis.
#[inline(always)]
fn against_pivot<F: Float>(
    linear: V3<F>,
    spins: [V3<F>; 3],
    (sign, arm): (F, V3<F>),
) -> [V3<F>; 3] {
    let (own, [x, y, z]) =
        (linear * sign, [spins[0].cross(arm), spins[1].cross(arm), spins[2].cross(arm)]);
    [V3::new(own.x + x.x, y.x, z.x), V3::new(x.y, own.y + y.y, z.y), V3::new(x.z, y.z, own.z + z.z)]
}

/// Some threes of entries.
#[inline(always)]
fn blocks<const N: usize>(matrix: &mut [Wide], first: u32) -> &mut [Wide3; N] {
    run_mut(matrix[first as usize..first as usize + 3 * N].as_chunks_mut().0, 0)
}

#[inline(always)]
fn add<L: Lanes>(l: L, sum: &mut Wide, more: L::F) {
    l.store(sum, l.load(sum) + more);
}

#[inline(always)]
fn add3<L: Lanes>(l: L, sum: &mut Wide3, more: V3<L::F>) {
    l.store3(sum, l.load3(sum) + more);
}
