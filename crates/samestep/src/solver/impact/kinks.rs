//! Where impacts have bent the paths of a shard's bodies.

use crate::solver::bodies::Waypoint;

/// A kink in a body's path.
#[derive(Clone, Copy, Default)]
pub(crate) struct PathVertex {
    /// As a fraction of the step.
    pub time: f32,
    pub place: Waypoint,
}

#[derive(Default)]
pub(crate) struct Kinks {
    /// In order of time, each with its body's row in the shard.
    added: Vec<(u32, PathVertex)>,
    /// The same by row, and where those of each row begin.
    sorted: Vec<PathVertex>,
    starts: Vec<u32>,
}

impl Kinks {
    pub fn clear(&mut self) {
        self.added.clear();
    }

    pub fn add(&mut self, row: u32, vertex: PathVertex) {
        self.added.push((row, vertex));
    }

    /// A counting sort, for a shard of so many rows.
    pub fn sort(&mut self, rows: usize) {
        if self.added.is_empty() {
            return;
        }
        self.starts.clear();
        self.starts.resize(rows + 1, 0);
        self.added.iter().for_each(|&(row, _)| self.starts[row as usize] += 1);
        (0..rows).for_each(|row| self.starts[row + 1] += self.starts[row]);
        self.sorted.resize(self.added.len(), PathVertex::default());
        for &(row, vertex) in self.added.iter().rev() {
            self.starts[row as usize] -= 1;
            self.sorted[self.starts[row as usize] as usize] = vertex;
        }
    }

    /// Those of a body that was struck, in order of time.
    pub fn of(&self, row: usize) -> &[PathVertex] {
        &self.sorted[self.starts[row] as usize..self.starts[row + 1] as usize]
    }
}
