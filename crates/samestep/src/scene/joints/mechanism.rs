//! A mechanism is a set of dynamic bodies that joints and couplings tie together.
//!
//! It is cache, rebuilt after any edit of its structure. Its joints are taken in slot order, so what
//! is built never depends on the order of the edits.

use std::sync::Arc;

use super::Link;
use super::lines::lines;
use super::pattern::{Layout, PASSIVE, Pattern};
use super::plan::{Measure, Mode, RowPlan, row};
use crate::broad_phase::NONE;
use crate::scene::Scene;
use crate::simd::BUNDLE;
use crate::sort::{order_by_key, put_in_order, sort_by_key};

pub(crate) struct Mechanism {
    /// Its dynamic bodies in slot order, and then the kinematic ones that it hangs on.
    pub bodies: Vec<u32>,
    pub joints: Vec<u32>,
    /// One block holds it all, unless that would cost too much. Then each line or link is a block.
    pub blocks: Vec<Block>,
    /// Of its dynamic bodies, in kg.
    pub mass: f32,
    /// Some joint has a motor, has any drive or spring, can break, or counts its turns.
    pub powered: bool,
    pub sprung: bool,
    pub breakable: bool,
    pub winds: bool,
    pub has_loops: bool,
}

/// Links that are solved together, exactly.
pub(crate) struct Block {
    pub pattern: Arc<Pattern>,
    pub links: Vec<Link>,
    /// The slots of its dynamic bodies, and then of its passive ends. The world's is `NONE`.
    pub bodies: Vec<u32>,
    /// Blocks of one colour share no dynamic body.
    pub color: u32,
    /// The share of the usual stiffness at which a partial block is stable.
    pub firmness: f32,
}

#[derive(Default)]
pub(super) struct Mechanisms {
    /// Bodies whose mechanism must be built anew.
    pub outdated: Vec<u32>,
    /// Equal layouts share a pattern, and so can share a bundle. `None` is one that costs too much. They
    /// are in order.
    patterns: Vec<(Layout, Option<Arc<Pattern>>)>,
    /// How many patterns there were when the unused ones were last dropped.
    kept: usize,
    /// By body slot: its number in whatever is being built, or else `NONE`.
    numbers: Vec<u32>,
}

/// Unused patterns are kept up to this many, since a rollback or a respawn soon asks for them again.
const SPARE_PATTERNS: usize = 64;
/// Lines may take this many lanes for each link, the empty ones included. Single links need more substeps.
const LANES_PER_LINK: usize = 4;
/// If so many of its links cost too much by themselves, a large mechanism is not even tried as a whole.
const SAMPLE: usize = 1024;
/// As many as a body has in a square net.
const FEW_LINKS: u32 = 4;

impl Scene {
    /// Rebuilds the mechanisms that edits have changed.
    pub fn update_mechanisms(&mut self) {
        if self.joints.mechanisms.outdated.is_empty() {
            return;
        }
        let mut builder = std::mem::take(&mut self.joints.mechanisms);
        builder.numbers.resize(self.bodies.slots(), NONE);
        builder.outdated.iter().for_each(|&body| self.bodies[body].mechanism = None);
        while let Some(body) = builder.outdated.pop() {
            let cache = &self.bodies[body];
            if cache.mechanism.is_none()
                && cache.is_dynamic()
                && self.links_of(body).next().is_some()
            {
                let mechanism = Arc::new(builder.build(self, body));
                for &member in &mechanism.bodies {
                    let cache = &mut self.bodies[member];
                    cache.mechanism = cache.is_dynamic().then(|| mechanism.clone());
                }
            }
        }
        builder.drop_unused_patterns();
        self.joints.mechanisms = builder;
    }

    /// The rows of a link.
    pub fn rows_of(&self, link: Link) -> impl Iterator<Item = RowPlan> {
        let coupling = link.leader.and_then(|_| self.state.joints[link.joint].coupling).map(|it| {
            let axes = [(it.angular, it.axis as u8), (it.leader_angular, it.leader_axis as u8)];
            row(Measure::Slip(axes), Mode::Lock, 0.0, 0.0)
        });
        let own = if coupling.is_some() { &[][..] } else { &self.joint_plan(link.joint).rows };
        own.iter().copied().chain(coupling)
    }
}

impl Mechanisms {
    fn build(&mut self, scene: &Scene, seed: u32) -> Mechanism {
        let (mut bodies, mut links) = self.flood(scene, seed);
        let dynamic =
            bodies.iter().map(|&body| &scene.bodies[body]).filter(|body| body.is_dynamic());
        let mass = dynamic.fold(0.0, |sum, body| sum + body.mass.mass);
        bodies.retain(|&body| scene.bodies[body].kind != crate::def::BodyKind::Fixed);
        let joints: Vec<u32> =
            links.iter().filter(|link| link.leader.is_none()).map(|link| link.joint).collect();
        let plans =
            || links.iter().flat_map(|link| link.joints()).map(|joint| scene.joint_plan(joint));
        let powered = plans().any(|plan| plan.powered);
        let sprung = plans().flat_map(|plan| &plan.rows).any(|row| row.kind.mode == Mode::Spring);
        let breakable = plans().any(|plan| plan.breakable);
        let winds = plans().any(|plan| plan.hinge.is_some());

        links.retain(|&link| scene.rows_of(link).next().is_some());
        let is_net =
            links.len() > 2 * SAMPLE && self.block(scene, &links[..SAMPLE], false).is_none();
        let whole = if is_net { None } else { self.block(scene, &links, false) };
        let blocks = match whole {
            _ if links.is_empty() => Vec::new(),
            Some(whole) => vec![whole],
            None => self.split(scene, &links),
        };
        let has_loops = blocks.iter().any(|it| it.pattern.partial || it.pattern.has_loops);
        Mechanism { bodies, joints, blocks, mass, powered, sprung, breakable, winds, has_loops }
    }

    /// The bodies and links that can be reached from a body without passing one that is not dynamic.
    fn flood(&mut self, scene: &Scene, seed: u32) -> (Vec<u32>, Vec<Link>) {
        let (mut bodies, mut links, mut next) = (vec![seed], Vec::new(), 0);
        self.numbers[seed as usize] = 0;
        while let Some(&body) = bodies.get(next) {
            next += 1;
            if scene.bodies[body].is_dynamic() {
                for link in scene.links_of(body) {
                    links.push(link);
                    let ends = link.joints().flat_map(|joint| scene.joint_plan(joint).bodies);
                    let others = ends.filter(|&end| end != NONE);
                    bodies.extend(others.filter(|&it| {
                        std::mem::replace(&mut self.numbers[it as usize], 0) == NONE
                    }));
                }
            }
        }
        bodies.iter().for_each(|&body| self.numbers[body as usize] = NONE);
        order_by_key(&mut bodies, |&body| (!scene.bodies[body].is_dynamic(), body));
        put_in_order(&mut links);
        links.dedup();
        (bodies, links)
    }

    /// `None` if it would cost too much. A `partial` block shares its bodies with others.
    fn block(&mut self, scene: &Scene, links: &[Link], partial: bool) -> Option<Block> {
        let mut layout = Layout { partial, ..Layout::default() };
        let (mut bodies, mut passive) = (Vec::new(), Vec::new());
        for &link in links {
            for body in link.joints().flat_map(|joint| scene.joint_plan(joint).bodies) {
                if body == NONE || !scene.bodies[body].is_dynamic() {
                    passive.push(body);
                    layout.ends.push(PASSIVE);
                    continue;
                }
                if self.numbers[body as usize] == NONE {
                    self.numbers[body as usize] = bodies.len() as u32;
                    bodies.push(body);
                }
                layout.ends.push(self.numbers[body as usize]);
            }
            layout.rows.extend(scene.rows_of(link).map(|row| row.kind));
            layout.links.push([layout.ends.len(), layout.rows.len()]);
        }
        bodies.iter().for_each(|&body| self.numbers[body as usize] = NONE);
        bodies.append(&mut passive);
        let place =
            self.patterns.binary_search_by(|it| it.0.cmp(&layout)).unwrap_or_else(|place| {
                let pattern = Pattern::new(&layout).map(Arc::new);
                self.patterns.insert(place, (layout, pattern));
                place
            });
        Some(Block {
            pattern: self.patterns[place].1.clone()?,
            links: links.to_vec(),
            bodies,
            color: 0,
            firmness: 1.0,
        })
    }

    /// A line that closes a loop is halved: pulled taut, it would take a boundless tension.
    fn add_line(&mut self, scene: &Scene, line: &[Link], blocks: &mut Vec<Block>) {
        match self.block(scene, line, true) {
            Some(block) if line.len() == 1 || !block.pattern.has_loops => blocks.push(block),
            _ => {
                line.chunks(line.len().div_ceil(2)).for_each(|it| self.add_line(scene, it, blocks))
            }
        }
    }

    /// Makes each line a block, or each link if the lines are too unlike to share bundles.
    fn cut(&mut self, scene: &Scene, links: &[Link]) -> Vec<Block> {
        let mut blocks = Vec::new();
        lines(scene, links).iter().for_each(|line| self.add_line(scene, line, &mut blocks));
        let mut patterns: Vec<_> = blocks.iter().map(|block| &block.pattern).collect();
        sort_by_key(&mut patterns, |pattern| Arc::as_ptr(pattern));
        let lanes =
            |alike: &[&Arc<Pattern>]| alike.len().next_multiple_of(BUNDLE) * alike[0].links.len();
        let lanes: usize = patterns.chunk_by(|a, b| Arc::ptr_eq(a, b)).map(lanes).sum();
        if lanes > LANES_PER_LINK * links.len() {
            blocks.clear();
            links.chunks(1).for_each(|link| self.add_line(scene, link, &mut blocks));
        }
        blocks
    }

    /// Gives each partial block the lowest colour that none of its bodies has yet.
    fn split(&mut self, scene: &Scene, links: &[Link]) -> Vec<Block> {
        let mut blocks = self.cut(scene, links);
        // For each body: a bit for each of the first colours, and how many more it has.
        let mut taken = vec![(0_u64, 0_u32); scene.bodies.slots()];
        for block in &mut blocks {
            let bodies = &block.bodies[..block.pattern.originals];
            let all = bodies.iter().map(|&body| taken[body as usize]);
            let (bits, more) = all.fold((0, 0), |(bits, more), it| (bits | it.0, it.1.max(more)));
            block.color = bits.trailing_ones() + if bits == u64::MAX { more } else { 0 };
            for &body in bodies {
                let entry = &mut taken[body as usize];
                match block.color.checked_sub(u64::BITS) {
                    Some(more) => entry.1 = more + 1,
                    None => entry.0 |= 1 << block.color,
                }
            }
        }
        // A pass over many links on one body converges more slowly, by their number squared.
        for block in &mut blocks {
            let links = |&body: &u32| taken[body as usize].0.count_ones() + taken[body as usize].1;
            let most =
                block.bodies[..block.pattern.originals].iter().map(links).fold(FEW_LINKS, u32::max);
            let share = FEW_LINKS as f32 / most as f32;
            block.firmness = share * share;
        }
        blocks
    }

    fn drop_unused_patterns(&mut self) {
        if self.patterns.len() > 2 * self.kept + SPARE_PATTERNS {
            self.patterns.retain(|it| it.1.as_ref().is_some_and(|it| Arc::strong_count(it) > 1));
            self.kept = self.patterns.len();
        }
    }
}
