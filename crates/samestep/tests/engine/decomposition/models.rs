//! Meshes with a known volume, and the ways in which exporters spoil them.

use std::f32::consts::TAU;

use samestep::{Decomposition, Pose, Shape, Vec3};

use crate::chaos::Random;

#[derive(Clone, Default)]
pub struct Model {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Model {
    pub fn of(shape: Result<Shape, samestep::Error>) -> Self {
        let (vertices, triangles) = shape.unwrap().triangles();
        Self { vertices, triangles }
    }

    pub fn block(half: [f32; 3], center: [f32; 3]) -> Self {
        Self::of(Shape::cuboid(half)).map(|point| point + center.into())
    }

    /// An outline of radii and heights, turned about the y axis.
    pub fn lathe(outline: &[(f32, f32)], sides: u32) -> Self {
        let mut model = Self::default();
        for (level, &(radius, y)) in (0..).zip(outline) {
            for side in 0..sides {
                let (sin, cos) = libm::sincosf(TAU * side as f32 / sides as f32);
                model.vertices.push(Vec3::new(radius * sin, y, radius * cos));
                if level > 0 {
                    let [c, d] = [(side + 1) % sides, side].map(|side| level * sides + side);
                    model.triangles.extend([[d - sides, c - sides, c], [d - sides, c, d]]);
                }
            }
        }
        model
    }

    /// It stands on y = 0, is 1 m high, and has a radius of 0.4 m.
    pub fn cup(wall: f32, sides: u32) -> Self {
        let inner = 0.4 - wall;
        Self::lathe(
            &[(0.0, 0.0), (0.4, 0.0), (0.4, 1.0), (inner, 1.0), (inner, wall), (0.0, wall)],
            sides,
        )
    }

    /// The same as one sheet.
    pub fn paper_cup() -> Self {
        Self::lathe(&[(0.0, 0.0), (0.4, 0.0), (0.4, 1.0)], 24)
    }

    /// Its middle circle has a radius of 0.5 m.
    pub fn ring(thickness: f32, sides: u32) -> Self {
        let around = sides / 2;
        let point = |at: u32| libm::sincosf(TAU * (at % around) as f32 / around as f32);
        let outline =
            (0..=around).map(point).map(|(sin, cos)| (0.5 + thickness * cos, thickness * sin));
        Self::lathe(&outline.collect::<Vec<_>>(), sides)
    }

    pub fn bowl(sides: u32) -> Self {
        let steps = sides / 4;
        let arc = |radius: f32, at: u32| {
            let (sin, cos) = libm::sincosf(TAU * at as f32 / sides as f32);
            (radius * sin, 0.5 - radius * cos)
        };
        let (outer, inner) =
            ((0..=steps).map(|at| arc(0.5, at)), (0..=steps).map(|at| arc(0.44, at)));
        Self::lathe(&outer.chain(inner.rev()).collect::<Vec<_>>(), sides)
    }

    /// Its top is from 0.7 m to 0.76 m, and its legs reach `overlap` into that.
    pub fn table(overlap: f32) -> Self {
        let half = 0.5 * (0.7 + overlap);
        let leg = |(x, z)| Self::block([0.04, half, 0.04], [x, half, z]);
        let legs = [(-0.7, -0.4), (-0.7, 0.4), (0.7, -0.4), (0.7, 0.4)].map(leg);
        legs.into_iter().fold(Self::block([0.8, 0.03, 0.5], [0.0, 0.73, 0.0]), Self::and)
    }

    /// Cubes of 1 m that share faces.
    pub fn cubes(places: &[[f32; 3]]) -> Self {
        places.iter().map(|&at| Self::block([0.5; 3], at)).fold(Self::default(), Self::and)
    }

    pub fn and(mut self, other: Self) -> Self {
        let first = self.vertices.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|at| at + first)));
        self.vertices.extend(other.vertices);
        self
    }

    pub fn map(mut self, change: impl Fn(Vec3) -> Vec3) -> Self {
        self.vertices.iter_mut().for_each(|vertex| *vertex = change(*vertex));
        self
    }

    /// Unwelded, shuffled, turned, scaled, and wound either way.
    pub fn spoiled(&self, random: &mut Random, scale: f32) -> Self {
        let pose = Pose::new(random.vector() * 2.0, random.rotation());
        let (mut model, flips) = (Self::default(), [0.0, 0.5, 1.0][random.below(3)]);
        for (triangle, at) in self.triangles.iter().zip(0..) {
            model.vertices.extend(triangle.map(|at| (pose * self.vertices[at as usize]) * scale));
            let order = if random.range(0.0, 1.0) < flips { [0, 2, 1] } else { [0, 1, 2] };
            model.triangles.push(order.map(|corner| 3 * at + corner));
            model.triangles.swap(at as usize, random.below(at as usize + 1));
        }
        model
    }

    /// Of a mesh whose parts are closed, wound outwards and apart.
    pub fn volume(&self) -> f32 {
        let corners = |triangle: &[u32; 3]| triangle.map(|at| self.vertices[at as usize]);
        let volumes = self.triangles.iter().map(corners).map(|[a, b, c]| a.cross(b).dot(c));
        volumes.map(f64::from).sum::<f64>() as f32 / 6.0
    }

    pub fn decompose(&self) -> Decomposition {
        Shape::decompose(&self.vertices, &self.triangles).unwrap()
    }
}
