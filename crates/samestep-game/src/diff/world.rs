//! Compares two worlds through what the engine shows of them.

use std::collections::BTreeMap;
use std::fmt::Debug;

use samestep::{
    Axis, Body, BodyId, Character, Collider, ColliderId, Contact, ExactPoint, Joint, Settings,
    Touch, Vec3, Vehicle, World,
};

use super::{Difference, array, number, quoted};

/// Named values, as JSON text. Equal text means equal bits, and tells 0 from −0.
type Fields = Vec<(&'static str, String)>;

pub(super) fn compare(a: &mut World, b: &mut World) -> Vec<Difference> {
    let mut report = Report { worlds: [a, b], differences: Vec::new() };
    report.bodies();
    report.joints();
    report.fields(None, "", report.worlds.map(|world| vec![("tick", world.tick().to_string())]));
    report.fields(None, "settings.", report.worlds.map(|world| settings(world.settings())));
    report.contacts();

    let mut differences = report.differences;
    if differences.is_empty() && a.checksum() != b.checksum() {
        let values = [a, b].map(|world| quoted(&world.checksum().to_string()));
        differences.push(Difference { body: None, field: "solver_state".into(), values });
    }
    differences
}

struct Report<'a> {
    worlds: [&'a World; 2],
    differences: Vec<Difference>,
}

impl Report<'_> {
    fn bodies(&mut self) {
        for (id, pair) in pair_up(self.worlds.map(|w| w.bodies().map(|body| (body.id(), body)))) {
            let [Some(a), Some(b)] = pair else {
                self.add(Some(id), "exists".into(), pair.map(|body| body.is_some().to_string()));
                continue;
            };
            self.fields(Some(id), "", [a, b].map(body));
            if let [Some(a), Some(b)] = [a, b].map(Body::character) {
                self.fields(Some(id), "character.", [a, b].map(character));
            }
            for (index, (a, b)) in wheels(a).zip(wheels(b)).enumerate() {
                self.fields(Some(id), &format!("wheels[{index}]."), [a, b]);
            }
            for (index, (a, b)) in a.colliders().iter().zip(b.colliders()).enumerate() {
                let prefix = format!("colliders[{index}].");
                self.fields(Some(id), &prefix, [a, b].map(collider));
                if a.shape != b.shape {
                    self.add(Some(id), prefix + "shape", [a, b].map(|c| brief(&c.shape)));
                }
            }
        }
    }

    fn joints(&mut self) {
        for (id, pair) in pair_up(self.worlds.map(|w| w.joints().map(|j| (j.id(), joint(j))))) {
            let prefix = format!("joints[{}].", id.index());
            match pair {
                [Some(a), Some(b)] => self.fields(None, &prefix, [a, b]),
                _ => self.add(None, prefix + "exists", pair.map(|j| j.is_some().to_string())),
            }
        }
    }

    /// Contacts follow from the bodies, so they are news only while the bodies agree.
    fn contacts(&mut self) {
        if !self.differences.is_empty() {
            return;
        }
        let key = |id: ColliderId| (id.body, id.index);
        let by_pair = self.worlds.map(|world| {
            let mut pairs = BTreeMap::<_, Vec<_>>::new();
            for point in world.contacts() {
                pairs.entry((key(point.a), key(point.b))).or_default().push(contact(&point));
            }
            pairs.into_iter()
        });
        for (((a, _), (b, _)), points) in pair_up(by_pair) {
            let values = points.map(|points| points.map_or("null".into(), array));
            if values[0] != values[1] {
                self.add(Some(a), format!("contacts[{}]", quoted(&self.name(b))), values);
            }
        }
    }

    fn fields(&mut self, body: Option<BodyId>, prefix: &str, [left, right]: [Fields; 2]) {
        for ((name, a), (_, b)) in left.into_iter().zip(right) {
            if a != b {
                self.add(body, format!("{prefix}{name}"), [a, b]);
            }
        }
    }

    fn add(&mut self, body: Option<BodyId>, field: String, values: [String; 2]) {
        self.differences.push(Difference { body: body.map(|id| self.name(id)), field, values });
    }

    fn name(&self, id: BodyId) -> String {
        let names = self.worlds.iter().filter_map(|world| Some(world.body(id).ok()?.name()));
        names.into_iter().find(|name| !name.is_empty()).map_or_else(|| id.to_string(), Into::into)
    }
}

fn pair_up<K: Ord, V>(sides: [impl Iterator<Item = (K, V)>; 2]) -> BTreeMap<K, [Option<V>; 2]> {
    let mut pairs = BTreeMap::new();
    for (side, items) in sides.into_iter().enumerate() {
        for (key, value) in items {
            pairs.entry(key).or_insert([None, None])[side] = Some(value);
        }
    }
    pairs
}

fn body(body: Body<'_>) -> Fields {
    let (linear_damping, angular_damping) = body.damping();
    vec![
        ("linear_velocity", vector(body.linear_velocity())),
        ("angular_velocity", vector(body.angular_velocity())),
        ("position", point(body.exact_position())),
        ("rotation", floats(body.rotation().to_array())),
        ("asleep", body.is_asleep().to_string()),
        ("out_of_bounds", body.is_out_of_bounds().to_string()),
        ("pending_force", vector(body.pending_force())),
        ("pending_torque", vector(body.pending_torque())),
        ("name", quoted(body.name())),
        ("kind", described(&body.kind())),
        ("mass", float(body.mass())),
        ("center_of_mass", vector(body.center_of_mass())),
        ("inertia", vector(body.inertia().0)),
        ("mass_def", described(&body.mass_def())),
        ("gravity_factor", float(body.gravity_factor())),
        ("damping", floats([linear_damping, angular_damping])),
        ("locks", described(&body.locks())),
        ("max_speed", described(&body.max_speed())),
        ("max_spin", described(&body.max_spin())),
        ("can_sleep", body.can_sleep().to_string()),
        ("user_data", body.user_data().to_string()),
        ("colliders.len", body.colliders().len().to_string()),
        ("enabled", body.is_enabled().to_string()),
        ("ignored", array(body.ignored().map(|id| quoted(&id.to_string())))),
        ("gait", described(&body.character().map(Character::gait))),
        ("wheels.len", body.wheels().len().to_string()),
    ]
}

fn character(character: Character<'_>) -> Fields {
    vec![
        ("wanted_velocity", vector(character.wanted_velocity())),
        ("walked_velocity", vector(character.walked_velocity())),
        ("ground", character.ground().map_or("null".into(), touch)),
        ("hits", array(character.hits().map(touch))),
    ]
}

fn wheels(body: Body<'_>) -> impl Iterator<Item = Fields> {
    let states = body.vehicle().into_iter().flat_map(Vehicle::wheels);
    states.zip(body.wheels()).map(|(wheel, def)| {
        vec![
            ("controls", described(&wheel.controls)),
            ("steer", float(wheel.steer)),
            ("spin", float(wheel.spin)),
            ("compression", float(wheel.compression)),
            ("rotation", floats(wheel.local_pose.rotation.to_array())),
            ("load", float(wheel.load)),
            ("slip", floats(wheel.slip)),
            ("contact", wheel.contact.map_or("null".into(), touch)),
            ("def", described(def)),
        ]
    })
}

fn touch(touch: Touch) -> String {
    let (body, at) = (quoted(&touch.collider.body.to_string()), point(touch.exact_point));
    format!(r#"{{"body": {body}, "point": {at}, "normal": {}}}"#, vector(touch.normal))
}

fn collider(collider: &Collider) -> Fields {
    let material = &collider.material;
    vec![
        ("position", vector(collider.pose.position)),
        ("rotation", floats(collider.pose.rotation.to_array())),
        ("static_friction", float(material.static_friction)),
        ("dynamic_friction", float(material.dynamic_friction)),
        ("restitution", float(material.restitution)),
        ("rolling_resistance", float(material.rolling_resistance)),
        ("friction_combine", described(&material.friction_combine)),
        ("restitution_combine", described(&material.restitution_combine)),
        ("friction_priority", described(&material.friction_priority)),
        ("restitution_priority", described(&material.restitution_priority)),
        ("density", float(collider.density)),
        ("filter", described(&collider.filter)),
        ("sensor", collider.sensor.to_string()),
        ("surface_velocity", vector(collider.surface_velocity)),
        ("user_data", collider.user_data.to_string()),
    ]
}

fn joint(joint: Joint<'_>) -> Fields {
    let def = joint.def();
    vec![
        ("bodies", described(&(def.body_a, def.body_b))),
        ("frame_a", described(&def.exact_frame_a())),
        ("frame_b", described(&def.frame_b)),
        ("limits", described(&def.limits)),
        ("drives", described(&def.drives)),
        ("coupling", described(&def.coupling)),
        ("collide", def.collide.to_string()),
        ("break_force", float(def.break_force)),
        ("break_torque", float(def.break_torque)),
        ("broken", joint.is_broken().to_string()),
        ("turns", array([Axis::X, Axis::Y, Axis::Z].map(|axis| turns(joint.angle(axis))))),
        ("force", vector(joint.force())),
        ("torque", vector(joint.torque())),
    ]
}

/// The nearest number of whole turns. The rest of an angle shows in the bodies' rotations.
fn turns(angle: f32) -> String {
    ((angle / std::f32::consts::TAU).round() as i64).to_string()
}

fn settings(settings: &Settings) -> Fields {
    vec![
        ("tick_rate", settings.tick_rate.to_string()),
        ("gravity", vector(settings.gravity)),
        ("sleep", settings.sleep.to_string()),
        ("max_speed", float(settings.max_speed)),
        ("max_spin", float(settings.max_spin)),
        ("bounds", float(settings.bounds)),
    ]
}

fn contact(contact: &Contact) -> String {
    let (point, normal) = (point(contact.exact_point), vector(contact.normal));
    format!(r#"{{"point": {point}, "normal": {normal}, "impulse": {}}}"#, float(contact.impulse))
}

fn float(value: f32) -> String {
    number(value.into())
}

fn floats<const N: usize>(values: [f32; N]) -> String {
    array(values.map(float))
}

fn vector(value: Vec3) -> String {
    floats(value.to_array())
}

/// With the digits of an `f64` always: the shorter ones of an `f32` could be those of another point.
fn point(value: ExactPoint) -> String {
    array(value.to_array().map(|coordinate| format!("{coordinate:?}")))
}

fn described(value: &impl Debug) -> String {
    quoted(&format!("{value:?}"))
}

/// The start of a description that may run to a million triangles.
fn brief(value: &impl Debug) -> String {
    const CHARACTERS: usize = 200;
    quoted(&format!("{value:?}").chars().take(CHARACTERS).collect::<String>())
}
