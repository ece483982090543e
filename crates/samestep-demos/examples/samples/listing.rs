//! What a world and a game hold, as text.
//!
//! Listings are kept beside released files, so their wording is frozen too. They name each field
//! instead of printing whole structs, which may gain fields. Floats are printed exactly.

use samestep::{Body, BodyKind, Collider, ColliderId, Geometry, Joint, Pose, Shape, Vec3, World};
use samestep_demos::sumo::Sumo;

use super::yard::Yard;

/// Begins each line about what a change of simulation version drops.
pub const SOLVER: &str = "solver: ";

pub fn world(world: &World) -> Vec<String> {
    let settings = world.settings();
    let mut lines = vec![format!(
        "tick {}, rate {}, gravity {}, sleep {}, caps {:?}, bounds {:?}",
        world.tick(),
        settings.tick_rate,
        vector(settings.gravity),
        settings.sleep,
        [settings.max_speed, settings.max_spin],
        settings.bounds,
    )];
    lines.extend(world.bodies().flat_map(body));
    lines.extend(world.joints().flat_map(joint));
    let in_play = |body: &Body<'_>| body.kind() == BodyKind::Dynamic && body.is_in_play();
    let sleepers = world.bodies().filter(in_play).filter(|body| body.is_asleep());
    lines.extend(sleepers.map(|body| format!("{SOLVER}{:?} is asleep", body.name())));
    let name = |id: ColliderId| (world.body(id.body).unwrap().name(), id.index);
    lines.extend(world.contacts().iter().map(|contact| {
        format!(
            "{SOLVER}{:?} touches {:?} at {}, normal {}, impulse {:?}",
            name(contact.a),
            name(contact.b),
            vector(contact.point),
            vector(contact.normal),
            contact.impulse,
        )
    }));
    lines
}

pub fn yard(yard: &Yard) -> String {
    format!(
        "game: title {:?}, kite {:#x}, hinge {:#x}, score {}, wind {:?}, next random {}, token {:?}",
        yard.title,
        yard.kite.to_bits(),
        yard.hinge.to_bits(),
        yard.score.to_bits(),
        [yard.wind.x, yard.wind.y, yard.wind.z].map(|part| part.to_bits()),
        yard.rng.clone().next_u64(),
        yard.last_token,
    )
}

pub fn sumo(sumo: &Sumo) -> String {
    let scores = [0, 1, 2].map(|player| sumo.score(player).to_bits());
    let balls = [0, 1, 2].map(|player| sumo.ball(player).map(|ball| ball.to_bits()));
    format!("game: scores {scores:?}, balls {balls:?}")
}

fn body(body: Body<'_>) -> Vec<String> {
    let (mass, locks) = (body.mass_def(), body.locks());
    let mut lines = vec![
        format!(
            "body {:#x} {:?}, {}, data {:#x}, out of bounds {}",
            body.id().to_bits(),
            body.name(),
            body.kind(),
            body.user_data(),
            body.is_out_of_bounds(),
        ),
        format!(
            "  at {}, velocity {} {}, pending {} {}",
            pose(body.pose()),
            vector(body.linear_velocity()),
            vector(body.angular_velocity()),
            vector(body.pending_force()),
            vector(body.pending_torque()),
        ),
        format!(
            "  mass {:?}, centre {:?}, inertia {:?} {:?}",
            mass.mass,
            mass.center.map(Vec3::to_array),
            mass.inertia.map(Vec3::to_array),
            mass.inertia_rotation.to_array(),
        ),
        format!(
            "  gravity {:?}, damping {:?}, locks {:?}, caps {:?}, can sleep {}",
            body.gravity_factor(),
            body.damping(),
            [locks.translation, locks.rotation].map(axes),
            [body.max_speed(), body.max_spin()],
            body.can_sleep(),
        ),
    ];
    lines.extend(body.colliders().iter().flat_map(collider));
    lines
}

fn collider(collider: &Collider) -> [String; 3] {
    let material = collider.material;
    [
        format!("  {} at {}", shape(&collider.shape), pose(collider.pose)),
        format!(
            "    friction {:?} {:?}, restitution {:?} {:?}, density {:?}",
            [material.static_friction, material.dynamic_friction],
            (material.friction_combine, material.friction_priority),
            material.restitution,
            (material.restitution_combine, material.restitution_priority),
            collider.density,
        ),
        format!(
            "    groups {:#x}, mask {:#x}, sensor {}, surface {}, data {:#x}",
            collider.filter.groups,
            collider.filter.mask,
            collider.sensor,
            vector(collider.surface_velocity),
            collider.user_data,
        ),
    ]
}

fn shape(shape: &Shape) -> String {
    let points = |points: &[Vec3]| points.iter().map(|point| point.to_array()).collect::<Vec<_>>();
    match shape.geometry() {
        Geometry::Sphere { radius, .. } => format!("sphere {radius:?}"),
        Geometry::Capsule { radius, height, .. } => format!("capsule {:?}", [radius, height]),
        Geometry::Cuboid { half_extents, .. } => format!("cuboid {}", vector(half_extents)),
        Geometry::Cylinder { bottom_radius, top_radius, height, .. } => {
            format!("cylinder {:?}", [bottom_radius, top_radius, height])
        }
        Geometry::TaperedCapsule { bottom_radius, top_radius, height, .. } => {
            format!("tapered capsule {:?}", [bottom_radius, top_radius, height])
        }
        Geometry::Hull { vertices, .. } => format!("hull {:?}", points(vertices)),
        Geometry::Mesh { vertices, triangles, .. } => {
            format!("mesh {:?} {triangles:?}", points(vertices))
        }
        Geometry::Plane => "plane".into(),
        Geometry::HeightField { heights, samples, spacing, holes, .. } => {
            format!("height field {samples:?} {spacing:?} {heights:?} {holes:?}")
        }
        other => panic!("a listing has no words for {other:?}"),
    }
}

fn joint(joint: Joint<'_>) -> Vec<String> {
    let def = joint.def();
    let kind = |angular| if angular { "angular" } else { "linear" };
    let mut lines = vec![
        format!(
            "joint {:#x}, collide {}, breaks at {:?}, broken {}, load {} {}",
            joint.id().to_bits(),
            def.collide,
            [def.break_force, def.break_torque],
            joint.is_broken(),
            vector(joint.force()),
            vector(joint.torque()),
        ),
        match def.body_a {
            Some(body) => format!("  from {:#x} at {}", body.to_bits(), pose(def.frame_a)),
            None => format!("  from the world at {}", pose(def.frame_a)),
        },
        format!("  to {:#x} at {}", def.body_b.to_bits(), pose(def.frame_b)),
    ];
    lines.extend(def.limits.iter().map(|limit| {
        format!(
            "  {} limit {} {:?}, stiffness {:?}, damping {:?}",
            kind(limit.angular),
            axes(limit.axes),
            [limit.min, limit.max],
            limit.stiffness,
            limit.damping,
        )
    }));
    lines.extend(def.drives.iter().map(|drive| {
        format!(
            "  {} drive {:?}, position {:?}, velocity {:?}, at most {:?}, acceleration {}",
            kind(drive.angular),
            drive.axis,
            [drive.position, drive.stiffness],
            [drive.velocity, drive.damping],
            drive.max_force,
            drive.acceleration,
        )
    }));
    lines
}

fn axes(chosen: [bool; 3]) -> String {
    "xyz".chars().zip(chosen).filter_map(|(axis, chosen)| chosen.then_some(axis)).collect()
}

fn pose(pose: Pose) -> String {
    format!("{} {:?}", vector(pose.position), pose.rotation.to_array())
}

fn vector(vector: Vec3) -> String {
    format!("{:?}", vector.to_array())
}
