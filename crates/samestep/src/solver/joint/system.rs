//! The linear algebra of a block: the numeric half of its sparse LDLᵀ factorization.
//!
//! With J the Jacobian, M the bodies' masses and R the rows' compliances, the impulses x that change
//! the rows' speeds by b are the solution of
//!
//! ```text
//! (J M⁻¹ Jᵀ + R) x = b
//! ```
//!
//! A row that is not `active` is left out by giving it an inverse pivot of zero, so lanes with
//! different active rows still run the same instructions. See [`Pattern`] for the lists.
//!
//! Most rows are a pivot's. Their three terms on a body at the arm r are s (eₖ, r × eₖ), with s = ±1, so
//! the kernels take them together, as cross products, and read four numbers for eighteen.

use crate::scene::{Incidence, Measure, Pattern};
use crate::simd::{Float, Isa, Lanes, S3, V3, Wide, Wide3, each_part};
use crate::solver::gather::WideInverseMass;

/// A linear and an angular vector: a body's velocity, or one body's part of a Jacobian row.
pub(in crate::solver) type Spatial = [Wide3; 2];

/// Where a kernel takes the system's numbers from.
pub(super) trait Source: Copy {
    fn get<L: Lanes>(self, l: L, wide: &Wide) -> L::F;

    #[inline(always)]
    fn get3<L: Lanes>(self, l: L, [x, y, z]: &Wide3) -> V3<L::F> {
        V3::new(self.get(l, x), self.get(l, y), self.get(l, z))
    }
}

/// Each lane has a block of its own.
#[derive(Clone, Copy)]
pub(super) struct EachLane;

impl Source for EachLane {
    #[inline(always)]
    fn get<L: Lanes>(self, l: L, wide: &Wide) -> L::F {
        l.load(wide)
    }
}

/// All lanes work on the block in this one, each with a right-hand side of its own.
#[derive(Clone, Copy)]
pub(super) struct OneLane(pub usize);

impl Source for OneLane {
    #[inline(always)]
    fn get<L: Lanes>(self, l: L, wide: &Wide) -> L::F {
        l.splat(wide.0[self.0 % wide.0.len()])
    }
}

#[derive(Default)]
pub(super) struct System {
    /// By body.
    pub inverse_masses: Vec<WideInverseMass>,
    /// By body, in a block with loops: the trace of its inverse inertia without its ballast. The
    /// compliances follow that, or tension and stiffness would feed each other.
    pub own_traces: Vec<Wide>,
    /// By term.
    pub jacobian: Vec<Spatial>,
    /// By row: the speed that it gives way by for each unit of impulse.
    pub compliance: Vec<Wide>,
    /// By row: 1 or 0.
    pub active: Vec<Wide>,
    /// By entry: the lower triangle of J M⁻¹ Jᵀ.
    pub matrix: Vec<Wide>,
    /// By entry: L D, with D⁻¹ on the diagonal.
    pub factors: Vec<Wide>,
    /// What `active` was when `factors` were made. It is empty if they are out of date.
    factored: Vec<Wide>,
}

impl System {
    pub fn resize(&mut self, pattern: &Pattern) {
        self.inverse_masses.resize(pattern.dynamic, Default::default());
        self.own_traces
            .resize(if pattern.has_loops { pattern.originals } else { 0 }, Wide::default());
        self.jacobian.resize(pattern.term_bodies.len(), Default::default());
        self.compliance.resize(pattern.rows.len(), Wide::default());
        self.active.resize(pattern.rows.len(), Wide::default());
        self.matrix.resize(pattern.entry_rows.len(), Wide::default());
        self.factors.resize(pattern.entry_rows.len(), Wide::default());
    }

    /// Writes the parts of the Jacobian that never change: all of a weld's, and all but a pivot's arms.
    pub fn set_constants(&mut self, pattern: &Pattern) {
        for row in &pattern.rows {
            if let Measure::Pivot(axis) | Measure::Weld(axis) = row.kind.measure {
                for (term, sign) in self.jacobian[row.terms.clone()].iter_mut().zip([-1.0, 1.0]) {
                    *term = Spatial::default();
                    term[usize::from(axis) / 3][usize::from(axis) % 3] = Wide([sign; _]);
                }
            }
        }
    }

    /// Sets the arms of the pivot whose terms begin at `first`.
    #[inline(always)]
    pub fn set_pivot<L: Lanes>(&mut self, l: L, first: usize, [a, b]: [V3<L::F>; 2]) {
        let terms = &mut self.jacobian[first..first + 6];
        for (side, V3 { x, y, z }) in [-a, b].into_iter().enumerate() {
            for (term, axis, value) in
                [(0, 1, z), (0, 2, -y), (2, 0, -z), (2, 2, x), (4, 0, y), (4, 1, -x)]
            {
                l.store(&mut terms[term + side][1][axis], value);
            }
        }
    }

    /// The s and the s r of the pivot whose first row has this term on a body.
    #[inline(always)]
    fn pivot<L: Lanes>(&self, l: L, from: impl Source, term: u32) -> (L::F, V3<L::F>) {
        let [x, _, y] = &self.jacobian[term as usize..term as usize + 3] else { unreachable!() };
        let arm = V3::new(from.get(l, &y[1][2]), -from.get(l, &x[1][2]), from.get(l, &x[1][1]));
        (from.get(l, &x[0][0]), arm)
    }

    /// Must precede [`Self::assemble`].
    pub fn clear(&mut self) {
        self.matrix.fill(Wide::default());
        self.compliance.fill(Wide::default());
        self.factored.clear();
    }

    /// Works out J M⁻¹ Jᵀ. It leaves in `compliance` the size of each row's diagonal entry as
    /// rounding sees it: what it would be if its bodies were as light every way as they are any way.
    #[inline(always)]
    pub fn assemble<L: Lanes>(&mut self, l: L, pattern: &Pattern) {
        let mut sums = &pattern.sums[..];
        let mut own_traces = self.own_traces.iter();
        for (terms, body) in pattern.incidence.iter().zip(&self.inverse_masses) {
            let body = body.load(l);
            let (V3 { x, y, z }, V3 { x: xx, y: yy, z: zz }) = (body.linear, body.angular.diagonal);
            let mut traces = [x + y + z, xx + yy + zz];
            if let Some(own) = own_traces.next() {
                traces[1] = traces[1].max(l.load(own));
            }
            for (index, &Incidence { row, term, .. }) in terms.iter().enumerate() {
                let [linear, angular] = &self.jacobian[term as usize];
                let (linear, angular) = (l.load3(linear), l.load3(angular));
                let size = linear.dot(linear) * traces[0] + angular.dot(angular) * traces[1];
                add(l, &mut self.compliance[row as usize], size);
                let (linear, angular) = (body.linear.scale(linear), body.angular * angular);
                let mut others = &terms[index..];
                while let [other, ..] = others {
                    let mut count = 1;
                    if let Some(axis) = other.pivot {
                        let (sign, arm) = self.pivot(l, EachLane, other.term - 2 * u32::from(axis));
                        let V3 { x, y, z } = linear * sign + angular.cross(arm);
                        count = 3 - usize::from(axis);
                        for (&entry, product) in sums[..count].iter().rev().zip([z, y, x]) {
                            add(l, &mut self.matrix[entry as usize], product);
                        }
                    } else {
                        let [along, about] = &self.jacobian[other.term as usize];
                        let product = linear.dot(l.load3(along)) + angular.dot(l.load3(about));
                        add(l, &mut self.matrix[sums[0] as usize], product);
                    }
                    (others, sums) = (&others[count..], &sums[count..]);
                }
            }
        }
    }

    /// Brings the factors up to date. They depend on each lane's own numbers alone, so factoring for
    /// the sake of one lane changes no bit in another.
    pub fn factor(&mut self, isa: Isa, lanes: usize, pattern: &Pattern) {
        let same = |(a, b): (&Wide, &Wide)| a.0.map(f32::to_bits) == b.0.map(f32::to_bits);
        if self.factored.is_empty() || !self.active.iter().zip(&self.factored).all(same) {
            self.factored.clone_from(&self.active);
            self.factors.copy_from_slice(&self.matrix);
            each_part!(isa, lanes, |l| self.eliminate(l, pattern));
        }
    }

    #[inline(always)]
    fn eliminate<L: Lanes>(&mut self, l: L, pattern: &Pattern) {
        let (factors, mut updates) = (&mut self.factors[..], &pattern.updates[..]);
        for ((row, compliance), active) in
            pattern.rows.iter().zip(&self.compliance).zip(&self.active)
        {
            let (diagonal, end) = (row.column.start, row.column.end);
            // Rounding can take a redundant row's pivot below zero.
            let pivot = l.load(&factors[diagonal]).max(l.splat(0.0)) + l.load(compliance);
            let inverse = pivot.reciprocal() * l.load(active);
            let (done, later) = factors.split_at_mut(end);
            l.store(&mut done[diagonal], inverse);
            for first in diagonal + 1..end {
                let (share, entries);
                (share, (entries, updates)) =
                    (l.load(&done[first]) * inverse, updates.split_at(end - first));
                for (source, &entry) in done[first..].iter().zip(entries) {
                    let entry = &mut later[entry as usize - end];
                    l.store(entry, l.load(entry) - share * l.load(source));
                }
            }
        }
    }

    /// A row of J v.
    #[inline(always)]
    pub fn speed<L: Lanes>(
        &self,
        l: L,
        from: impl Source,
        pattern: &Pattern,
        row: usize,
        velocities: &[Spatial],
    ) -> L::F {
        let (terms, mut speed) = (pattern.rows[row].terms.clone(), l.splat(0.0));
        if let (Measure::Pivot(axis), [[_, on_a], [_, on_b]], &[a, b]) = (
            pattern.rows[row].kind.measure,
            &self.jacobian[terms.clone()],
            &pattern.term_bodies[terms.clone()],
        ) {
            let (a, b, axis) =
                (&velocities[a as usize], &velocities[b as usize], axis as usize % 3);
            speed = l.load(&b[0][axis]) - l.load(&a[0][axis]);
            for other in [(axis + 1) % 3, (axis + 2) % 3] {
                speed = speed
                    + (from.get(l, &on_a[other]) * l.load(&a[1][other])
                        + from.get(l, &on_b[other]) * l.load(&b[1][other]));
            }
            return speed;
        }
        for ([linear, angular], &body) in
            self.jacobian[terms.clone()].iter().zip(&pattern.term_bodies[terms])
        {
            let [v, w] = &velocities[body as usize];
            speed = speed
                + (from.get3(l, linear).dot(l.load3(v)) + from.get3(l, angular).dot(l.load3(w)));
        }
        speed
    }

    /// Turns b into x, by forward and back substitution.
    #[inline(always)]
    pub fn substitute<L: Lanes>(&self, l: L, from: impl Source, pattern: &Pattern, x: &mut [Wide]) {
        for (index, row) in pattern.rows.iter().enumerate() {
            let (column, rows) =
                (&self.factors[row.column.clone()], &pattern.entry_rows[row.column.clone()]);
            let value = l.load(&x[index]) * from.get(l, &column[0]);
            l.store(&mut x[index], value);
            for (entry, &below) in column[1..].iter().zip(&rows[1..]) {
                let below = &mut x[below as usize];
                l.store(below, l.load(below) - from.get(l, entry) * value);
            }
        }
        for (index, row) in pattern.rows.iter().enumerate().rev() {
            let (column, rows) =
                (&self.factors[row.column.clone()], &pattern.entry_rows[row.column.clone()]);
            let mut sum = l.splat(0.0);
            for (entry, &below) in column[1..].iter().zip(&rows[1..]).rev() {
                sum = sum + from.get(l, entry) * l.load(&x[below as usize]);
            }
            let value = l.load(&x[index]) - sum * from.get(l, &column[0]);
            l.store(&mut x[index], value);
        }
    }

    /// Twice the energy of giving the rows these `speeds` from rest, and the `impulses` that do it.
    #[inline(always)]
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

    /// Adds M⁻¹ Jᵀ x to the velocities.
    #[inline(always)]
    pub fn apply<L: Lanes>(
        &self,
        l: L,
        from: impl Source,
        pattern: &Pattern,
        x: &[Wide],
        velocities: &mut [Spatial],
    ) {
        for (body, terms) in pattern.incidence.iter().enumerate() {
            let [mut linear, mut angular] = [V3::splat(l.splat(0.0)); 2];
            for &Incidence { row, term, pivot } in terms {
                match pivot {
                    Some(0) => {
                        let [x, y, z] = &x[row as usize..row as usize + 3] else { unreachable!() };
                        let (impulse, (sign, arm)) =
                            (V3::new(l.load(x), l.load(y), l.load(z)), self.pivot(l, from, term));
                        (linear, angular) = (linear + impulse * sign, angular + arm.cross(impulse));
                    }
                    Some(_) => {}
                    None => {
                        let (impulse, term) =
                            (l.load(&x[row as usize]), &self.jacobian[term as usize]);
                        linear = linear + from.get3(l, &term[0]) * impulse;
                        angular = angular + from.get3(l, &term[1]) * impulse;
                    }
                }
            }
            self.push(l, from, body, [linear, angular], velocities);
        }
    }

    /// Gives one body an impulse.
    #[inline(always)]
    pub fn push<L: Lanes>(
        &self,
        l: L,
        from: impl Source,
        body: usize,
        impulse: [V3<L::F>; 2],
        velocities: &mut [Spatial],
    ) {
        let ([v, w], WideInverseMass([linear, diagonal, mixed])) =
            (&mut velocities[body], &self.inverse_masses[body]);
        let inertia = S3 { diagonal: from.get3(l, diagonal), mixed: from.get3(l, mixed) };
        l.store3(v, l.load3(v) + from.get3(l, linear).scale(impulse[0]));
        l.store3(w, l.load3(w) + inertia * impulse[1]);
    }
}

#[inline(always)]
fn add<L: Lanes>(l: L, sum: &mut Wide, more: L::F) {
    l.store(sum, l.load(sum) + more);
}
