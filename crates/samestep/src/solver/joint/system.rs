//! The equations of a block, and products with its Jacobian.
//!
//! With J the Jacobian, M the bodies' masses and R the rows' compliances, the impulses x that change
//! the rows' speeds by b are the solution of
//!
//! ```text
//! (J M⁻¹ Jᵀ + R) x = b
//! ```
//!
//! `assemble.rs` works out that matrix, and `factors.rs` solves it. See [`Pattern`] for the lists.
//!
//! Most rows are a pivot's. On a body at the arm r its three rows are s (eₖ, r × eₖ), with s = ±1. So they share
//! one term, which holds s and s r, and the kernels take them together, as cross products.

use crate::scene::{Incidence, Measure, Panel, Pattern};
use crate::simd::{Lanes, S3, V3, Wide, Wide3};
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

    /// The s and the s r of a pivot's term.
    #[inline(always)]
    fn pivot<L: Lanes>(self, l: L, [[.., sign], arm]: &Spatial) -> (L::F, V3<L::F>) {
        (self.get(l, sign), self.get3(l, arm))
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
    /// Whether rows may come and go. If not, the matrix is factored once, and is assembled right in `factors`.
    pub keeps_matrix: bool,
    /// By entry: L D, with D⁻¹ on the diagonal.
    pub factors: Vec<Wide>,
    /// What `active` was when `factors` were made. It is empty if they are out of date.
    pub factored: Vec<Wide>,
}

impl System {
    pub fn resize(&mut self, pattern: &Pattern) {
        self.inverse_masses.resize(pattern.dynamic, Default::default());
        self.own_traces
            .resize(if pattern.has_loops { pattern.originals } else { 0 }, Wide::default());
        self.jacobian.resize(pattern.term_bodies.len(), Default::default());
        self.compliance.resize(pattern.rows.len(), Wide::default());
        self.active.resize(pattern.rows.len(), Wide::default());
        self.matrix.resize(pattern.entries(), Wide::default());
        self.factors.resize(pattern.entries(), Wide::default());
    }

    /// Writes the parts of the Jacobian that never change: all of a weld's, and all but a pivot's arms.
    pub fn set_constants(&mut self, pattern: &Pattern) {
        for row in &pattern.rows {
            for (term, sign) in self.jacobian[row.terms.clone()].iter_mut().zip([-1.0, 1.0]) {
                if let Measure::Pivot(axis) | Measure::Weld(axis) = row.kind.measure {
                    *term = Spatial::default();
                    term[usize::from(axis) / 3][usize::from(axis) % 3] = Wide([sign; _]);
                }
            }
        }
    }

    /// Sets the arms of the pivot whose terms begin at `first`.
    #[inline(always)]
    pub fn set_pivot<L: Lanes>(&mut self, l: L, first: usize, [a, b]: [V3<L::F>; 2]) {
        let [[_, on_a], [_, on_b]] = run_mut(&mut self.jacobian, first);
        l.store3(on_a, -a);
        l.store3(on_b, b);
    }

    /// A row of J v, unless it is a pivot's.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn speed<L: Lanes>(
        &self,
        l: L,
        from: impl Source,
        pattern: &Pattern,
        row: usize,
        velocities: &[Spatial],
    ) -> L::F {
        let (terms, mut speed) = (pattern.rows[row].terms.clone(), l.splat(0.0));
        for ([linear, angular], &body) in
            self.jacobian[terms.clone()].iter().zip(&pattern.term_bodies[terms])
        {
            let [v, w] = &velocities[body as usize];
            speed = speed
                + (from.get3(l, linear).dot(l.load3(v)) + from.get3(l, angular).dot(l.load3(w)));
        }
        speed
    }

    /// All of J v.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn speeds<L: Lanes>(
        &self,
        l: L,
        from: impl Source,
        pattern: &Pattern,
        velocities: &[Spatial],
        speeds: &mut [Wide],
    ) {
        for &Panel { row, is_pivot, .. } in &pattern.panels {
            if !is_pivot {
                l.store(&mut speeds[row], self.speed(l, from, pattern, row, velocities));
                continue;
            }
            let first = pattern.rows[row].terms.start;
            let ([[_, on_a], [_, on_b]], &[a, b]) =
                (run(&self.jacobian, first), run(&pattern.term_bodies, first));
            let (on_a, on_b) = (from.get3(l, on_a), from.get3(l, on_b));
            let ([v_a, w_a], [v_b, w_b]) = (&velocities[a as usize], &velocities[b as usize]);
            let (w_a, w_b) = (l.load3(w_a), l.load3(w_b));
            // The two halves of Σ ω × s r.
            let more = on_a.zxy().scale(w_a.yzx()) + on_b.zxy().scale(w_b.yzx());
            let less = on_a.yzx().scale(w_a.zxy()) + on_b.yzx().scale(w_b.zxy());
            l.store3(run_mut(speeds, row), l.load3(v_b) - l.load3(v_a) + more - less);
        }
    }

    /// Adds M⁻¹ Jᵀ x to the velocities.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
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
            for &Incidence { row, term, is_pivot } in terms {
                let term = &self.jacobian[term as usize];
                if is_pivot {
                    let (impulse, (sign, arm)) =
                        (l.load3(run(x, row as usize)), from.pivot(l, term));
                    (linear, angular) = (linear + impulse * sign, angular + arm.cross(impulse));
                } else {
                    let impulse = l.load(&x[row as usize]);
                    linear = linear + from.get3(l, &term[0]) * impulse;
                    angular = angular + from.get3(l, &term[1]) * impulse;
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

/// A few items in a row.
#[inline(always)]
pub(super) fn run<T, const N: usize>(items: &[T], first: usize) -> &[T; N] {
    &items[first..first + N].as_chunks().0[0]
}

#[inline(always)]
pub(super) fn run_mut<T, const N: usize>(items: &mut [T], first: usize) -> &mut [T; N] {
    &mut items[first..first + N].as_chunks_mut().0[0]
}
