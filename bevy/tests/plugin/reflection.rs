//! What inspectors and scene files do with the components.

use bevy::reflect::{GetTypeRegistration, TypeRegistry};

use super::*;

/// Inserts a component as a scene does, which knows it only by its registration.
fn insert<C: Reflect + GetTypeRegistration>(app: &mut App, entity: Entity, component: C) {
    let mut registry = TypeRegistry::new();
    registry.register::<C>();
    let reflected =
        registry.get_type_data::<ReflectComponent>(std::any::TypeId::of::<C>()).unwrap();
    reflected.insert(&mut app.edit(entity), &*component.to_dynamic(), &registry);
}

#[test]
fn a_body_is_built_and_edited_by_reflection() {
    let (mut app, _) = app_with_floor();
    let body = app.spawn(at(0.0, 1.0, 0.0));
    let friction = Friction::new(0.2).with_combine_rule(Combine::Minimum);
    insert(&mut app, body, RigidBody::Dynamic);
    insert(&mut app, body, Collider::sphere(0.25));
    insert(&mut app, body, friction);
    insert(&mut app, body, Mass(3.0));
    *app.edit(body).get_mut::<Mass>().unwrap().path_mut::<f32>(".0").unwrap() += 1.0;
    app.ticks(60);
    assert_near(app.position(body), [0.0, 0.25, 0.0], 0.01);
    assert_eq!((app.body(body, |it| it.mass()), app.get(body)), (4.0, friction));
}
