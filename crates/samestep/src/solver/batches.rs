//! Deals the graph's constraints into bundles, and the bundles into batches of one colour.

use std::ops::Range;

use super::contact::ContactBundle;
use super::effort::{EFFORTS, Efforts};
use super::gather::Ends;
use super::graph::{CLASSES, Graph, Link};
use super::joint::JointBundle;
use crate::lanes::BUNDLE;
use crate::scene::Scene;
use crate::state::{COLORS, OVERFLOW};

/// One for each colour, the overflow too, and each effort level.
const BATCHES: usize = (COLORS + 1) * EFFORTS.len();

/// Bundles that can be solved at the same time, unless they are `serial`.
pub(super) struct Batch {
    pub contacts: Range<usize>,
    pub joints: Range<usize>,
    /// Indexes [`EFFORTS`].
    pub effort: usize,
    /// These are the overflow: one constraint a bundle, in key order.
    pub serial: bool,
}

#[derive(Default)]
pub(super) struct Batches {
    pub batches: Vec<Batch>,
    /// These two only grow. The counts tell how many bundles are in use.
    contacts: Vec<ContactBundle>,
    joints: Vec<JointBundle>,
    counts: [usize; 2],
    sorted: Vec<Link>,
    joint_order: Vec<(u16, u128, u32)>,
}

fn is_serial(batch: usize) -> bool {
    batch / EFFORTS.len() == usize::from(OVERFLOW)
}

impl Batches {
    pub fn bundles(&mut self) -> (&mut [ContactBundle], &mut [JointBundle]) {
        (&mut self.contacts[..self.counts[0]], &mut self.joints[..self.counts[1]])
    }

    pub fn deal(&mut self, graph: &Graph, efforts: &Efforts, scene: &Scene) {
        let batch_of =
            |link: &Link| usize::from(link.color) * EFFORTS.len() + efforts.level(graph, link);
        let ends = self.sort_contacts(graph, batch_of);
        self.joint_order.clear();
        self.joint_order.extend(graph.joints.iter().zip(0..).map(|(link, index)| {
            let batch = batch_of(link);
            let signature = if is_serial(batch) {
                link.slot.into()
            } else {
                scene.joint_plan(link.slot).signature
            };
            (batch as u16, signature, index)
        }));
        self.joint_order.sort_unstable();

        self.batches.clear();
        self.counts = [0; 2];
        let (mut next_contact, mut next_joint) = (0, 0);
        for batch in 0..BATCHES {
            let contacts = next_contact..ends[(batch + 1) * CLASSES - 1] as usize;
            let length = self.joint_order[next_joint..]
                .iter()
                .take_while(|key| usize::from(key.0) == batch)
                .count();
            let joints = next_joint..next_joint + length;
            (next_contact, next_joint) = (contacts.end, joints.end);
            if !contacts.is_empty() || !joints.is_empty() {
                let serial = is_serial(batch);
                if serial {
                    self.sorted[contacts.clone()]
                        .sort_unstable_by_key(|link| scene.state.contacts[link.slot].order());
                }
                let contacts = self.deal_contacts(contacts, if serial { 1 } else { BUNDLE });
                let joints = self.deal_joints(joints, graph);
                self.batches.push(Batch {
                    contacts,
                    joints,
                    effort: batch % EFFORTS.len(),
                    serial,
                });
            }
        }
    }

    /// A counting sort by batch and class. Returns where each bucket ends.
    fn sort_contacts(
        &mut self,
        graph: &Graph,
        batch_of: impl Fn(&Link) -> usize,
    ) -> [u32; BATCHES * CLASSES] {
        let bucket = |link: &Link| batch_of(link) * CLASSES + usize::from(link.class);
        let mut next = [0; BATCHES * CLASSES];
        graph.contacts.iter().for_each(|link| next[bucket(link)] += 1);
        let mut start = 0;
        for count in &mut next {
            start += std::mem::replace(count, start);
        }
        self.sorted.clone_from(&graph.contacts);
        for link in &graph.contacts {
            self.sorted[next[bucket(link)] as usize] = *link;
            next[bucket(link)] += 1;
        }
        next
    }

    fn deal_contacts(&mut self, links: Range<usize>, width: usize) -> Range<usize> {
        let first = self.counts[0];
        for links in self.sorted[links].chunks(width) {
            let bundle = next(&mut self.contacts, &mut self.counts[0]);
            (bundle.ends, bundle.rows, bundle.lanes) = fill(links.iter());
        }
        first..self.counts[0]
    }

    fn deal_joints(&mut self, keys: Range<usize>, graph: &Graph) -> Range<usize> {
        let first = self.counts[1];
        for keys in self.joint_order[keys]
            .chunk_by(|a, b| a.1 == b.1)
            .flat_map(|alike| alike.chunks(BUNDLE))
        {
            let bundle = next(&mut self.joints, &mut self.counts[1]);
            (bundle.ends, bundle.joints, bundle.lanes) =
                fill(keys.iter().map(|key| &graph.joints[key.2 as usize]));
        }
        first..self.counts[1]
    }
}

fn next<'a, T: Default>(bundles: &'a mut Vec<T>, count: &mut usize) -> &'a mut T {
    if *count == bundles.len() {
        bundles.push(T::default());
    }
    *count += 1;
    &mut bundles[*count - 1]
}

#[inline]
fn fill<'a>(links: impl ExactSizeIterator<Item = &'a Link>) -> ([Ends; 2], [u32; BUNDLE], usize) {
    let (mut ends, mut slots, lanes) = ([Ends::default(); 2], [0; BUNDLE], links.len());
    for (lane, link) in (0..BUNDLE).zip(links) {
        slots[lane] = link.slot;
        [ends[0].index[lane], ends[1].index[lane]] = link.ends;
        [ends[0].dynamic[lane], ends[1].dynamic[lane]] = link.dynamic;
    }
    (ends, slots, lanes)
}
