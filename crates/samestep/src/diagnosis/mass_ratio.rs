//! Light bodies that must bear heavy ones. The other way round does no harm.
//!
//! Contacts bear such a load by giving their whole island more substeps, so it costs time, and sinks
//! only once there are no more to give. Joints bear it for nothing while it hangs still, except in a
//! large net, but need many substeps when it swings.

use super::finding::{FindingKind, Findings, mention};
use super::streaks::Streaks;
use super::{gravity_on, in_play, is_in_net, named, ticks};
use crate::state::{COMMON_FACTOR, FACTORS};
use crate::world::{Body, Contact, World};

/// A hundred times a body's own mass is an ordinary load. The rest allows for rounding.
const MAX_RATIO: f32 = 101.0;
/// In seconds: longer than an impact, and too short for the light body to be squeezed out.
const PATIENCE: f32 = 0.1;
/// The cosine of the steepest slope on which one body counts as lying on another: 60°.
const BEARS: f32 = 0.5;

/// Joints that take this many times the usual substeps are straining.
const STRAINED: f32 = 3.0;

pub(super) const REMEDY: &str = "Keep masses that bear on each other within 100 to 1: \
                                 make the light body heavier, or the heavy one lighter.";

#[derive(Debug, Default)]
pub(super) struct Watch(Streaks);

impl Watch {
    pub fn observe(&mut self, world: &World, contacts: &[Contact], findings: &mut Findings) {
        self.0.next_tick();
        for contact in contacts {
            let pair = [contact.a.body, contact.b.body];
            let Some([light, heavy]) = light_and_heavy(pair.map(|id| named(world, id))) else {
                continue;
            };
            let into_light = if light.id() == pair[1] { contact.normal } else { -contact.normal };
            let bears =
                gravity_on(heavy).normalized().is_some_and(|down| down.dot(into_light) > BEARS);
            let level = usize::from(world.scene.state.motions[light.slot].refinement());
            if bears && level > 0 && self.0.extend(pair) >= ticks(world, PATIENCE) {
                let factor = FACTORS[level];
                let rest = if factor < COMMON_FACTOR {
                    "to hold it up"
                } else {
                    "and may get no more: it can sink or be squeezed out"
                };
                let effect = format!("its island takes {factor} times the usual substeps {rest}");
                report(findings, [light, heavy], "bears", &effect);
            }
        }
    }
}

pub(super) fn check_joints(world: &World, findings: &mut Findings) {
    for def in world.joints().filter(|joint| !joint.is_broken()).map(|joint| joint.def()) {
        let pair = def.body_a.map(|a| [a, def.body_b].map(|id| named(world, id)));
        let Some([light, heavy]) = pair.and_then(light_and_heavy) else { continue };
        let factor = FACTORS[usize::from(world.scene.state.motions[light.slot].refinement())];
        let effect = if is_in_net(light) {
            "its joints may stretch: their net is too large to be solved at once".into()
        } else if factor >= STRAINED {
            format!(
                "its island takes {factor} times the usual substeps, and a fast swing may jerk it"
            )
        } else {
            continue;
        };
        report(findings, [light, heavy], "is jointed to", &effect);
    }
}

/// The pair with the lighter first, if both are dynamic and their masses are too far apart.
pub(super) fn light_and_heavy([a, b]: [Body<'_>; 2]) -> Option<[Body<'_>; 2]> {
    let [light, heavy] = if a.mass() < b.mass() { [a, b] } else { [b, a] };
    let extreme = heavy.mass().is_finite() && heavy.mass() > MAX_RATIO * light.mass();
    (extreme && in_play(&a) && in_play(&b)).then_some([light, heavy])
}

fn report(findings: &mut Findings, [light, heavy]: [Body; 2], relation: &str, effect: &str) {
    let (other, ratio) = (mention(heavy), heavy.mass() / light.mass());
    let cause =
        format_args!("It {relation} {other}, which has {ratio:.0} times its mass, so {effect}.");
    findings.add(FindingKind::MassRatio, light, cause, REMEDY);
}
