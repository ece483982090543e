//! Light bodies that must bear heavy ones. The other way round does no harm.

use super::finding::{FindingKind, Findings, mention};
use super::streaks::Streaks;
use super::{gravity_on, in_play, named, ticks};
use crate::world::{Body, Contact, World};

/// Contacts and joints hold a hundred times their own body's mass. The rest allows for rounding.
const MAX_RATIO: f32 = 101.0;
/// In seconds: longer than an impact, and too short for the light body to be squeezed out.
const PATIENCE: f32 = 0.1;
/// The cosine of the steepest slope on which one body counts as lying on another: 60°.
const BEARS: f32 = 0.5;

pub(super) const REMEDY: &str = "Keep masses that rest or hang on each other within 100 to 1: \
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
            if bears && self.0.extend(pair) >= ticks(world, PATIENCE) {
                report(findings, [light, heavy], "bears", "it sinks, shakes or is squeezed out");
            }
        }
    }
}

pub(super) fn check_joints(world: &World, findings: &mut Findings) {
    for def in world.joints().filter(|joint| !joint.is_broken()).map(|joint| joint.def()) {
        let pair = def.body_a.map(|a| [a, def.body_b].map(|id| named(world, id)));
        if let Some(pair) = pair.and_then(light_and_heavy) {
            report(findings, pair, "is jointed to", "joints that carry the load will stretch");
        }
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
