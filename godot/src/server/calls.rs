//! Every call of `PhysicsServer3D`, and what answers it.

use godot::classes::native::PhysicsServer3DExtensionMotionResult as MotionResult;
use godot::classes::physics_server_3d::*;
use godot::classes::{
    PhysicsDirectBodyState3D, PhysicsDirectSpaceState3D, PhysicsServer3DRenderingServerHandler,
};
use godot::meta::conv::RawPtr;
use godot::prelude::*;
use samestep::Vec3;

use super::table::{Fallback, call, virtuals};
use super::{SamestepServer3D, body_state, debug_contacts, process_count, results, space_state};
use crate::convert::{vec3, vector3};
use crate::physics::JointKind::{ConeTwist, Generic, Hinge, Pin, Slider};
use crate::physics::Push::{Constant, Force, Impulse};
use crate::physics::{self, Error, Key, Mode, MotionTest};

fn at(position: Vector3) -> Transform3D {
    Transform3D::new(Basis::IDENTITY, position)
}

fn given(callable: Callable) -> Option<Callable> {
    (!callable.is_null()).then_some(callable)
}

fn none<T: Fallback>() -> T {
    T::fallback()
}

virtuals! {
    impl IPhysicsServer3DExtension for SamestepServer3D {
        #[func(gd_self)]
        fn flush_queries(_this: Gd<Self>) {
            super::flush_queries();
        }

        #[func(gd_self)]
        fn finish(_this: Gd<Self>) {
            physics::with(physics::Physics::finish);
            super::free_retired_states();
        }

        #[func(gd_self)]
        unsafe fn body_test_motion_rawptr(
            this: Gd<Self>, body: Rid, from: Transform3D, motion: Vector3, margin: f32, most: i32,
            casts_rays: bool, reports_recovery: bool, result: RawPtr<*mut MotionResult>
        ) -> bool {
            let excludes = &|rid: Rid, object: &physics::Object| {
                this.body_test_motion_is_excluding_body(rid)
                    || this.body_test_motion_is_excluding_object(object.instance)
            };
            let test = MotionTest { from, motion, margin, casts_rays, reports_recovery, excludes };
            let outcome = call("body_test_motion", |p| p.test_motion(body, &test).map(Some));
            // SAFETY: Godot passes a result that it has initialized, or null.
            let result = unsafe { result.ptr().as_mut() };
            outcome.is_some_and(|outcome| results::motion(&outcome, most, result))
        }
    }

    |p| {
        fn world_boundary_shape_create() -> Rid = p.create_shape(ShapeType::WORLD_BOUNDARY);
        fn separation_ray_shape_create() -> Rid = p.create_shape(ShapeType::SEPARATION_RAY);
        fn sphere_shape_create() -> Rid = p.create_shape(ShapeType::SPHERE);
        fn box_shape_create() -> Rid = p.create_shape(ShapeType::BOX);
        fn capsule_shape_create() -> Rid = p.create_shape(ShapeType::CAPSULE);
        fn cylinder_shape_create() -> Rid = p.create_shape(ShapeType::CYLINDER);
        fn convex_polygon_shape_create() -> Rid = p.create_shape(ShapeType::CONVEX_POLYGON);
        fn concave_polygon_shape_create() -> Rid = p.create_shape(ShapeType::CONCAVE_POLYGON);
        fn heightmap_shape_create() -> Rid = p.create_shape(ShapeType::HEIGHTMAP);
        fn custom_shape_create() -> Rid = Err(Error::Refused("there are no custom shapes".into()))?;
        fn shape_set_data(shape: Rid, data: Variant) = p.set_shape_data(shape, &data)?;
        fn shape_get_data(shape: Rid) -> Variant = p.shapes.get(shape)?.data.clone();
        fn shape_get_type(shape: Rid) -> ShapeType = p.shapes.get(shape)?.kind;
        fn shape_set_margin(shape: Rid, margin: f32) = p.set_shape_margin(shape, margin)?;
        fn shape_get_margin(shape: Rid) -> f32 = p.shapes.get(shape)?.margin;
        fn shape_set_custom_solver_bias(shape: Rid, bias: f32) =
            p.ignore("a shape's custom solver bias", bias, 0.0);
        fn shape_get_custom_solver_bias(shape: Rid) -> f32 = 0.0;

        fn space_create() -> Rid = p.create_space()?;
        fn space_set_active(space: Rid, active: bool) = p.space_mut(space)?.is_active = active;
        fn space_is_active(space: Rid) -> bool = p.space(space)?.is_active;
        fn space_set_param(space: Rid, param: SpaceParameter, value: f32) =
            p.warn(&format!("{} has no effect in this physics engine", param.as_str()));
        fn space_get_param(space: Rid, param: SpaceParameter) -> f32 = 0.0;
        fn space_get_direct_state(space: Rid) -> Option<Gd<PhysicsDirectSpaceState3D>> =
            Some(space_state::of(p, space)?);
        fn space_set_debug_contacts(space: Rid, max_contacts: i32) =
            p.space_mut(space)?.debug_contacts = max_contacts.max(0) as usize;
        fn space_get_contacts(space: Rid) -> PackedVector3Array = debug_contacts(p, space)?;
        fn space_get_contact_count(space: Rid) -> i32 = debug_contacts(p, space)?.len() as i32;

        fn area_create() -> Rid = p.create_object(Mode::Area);
        fn area_set_space(area: Rid, space: Rid) = p.set_space(area, space)?;
        fn area_get_space(area: Rid) -> Rid = p.objects.get(area)?.space;
        fn area_add_shape(area: Rid, shape: Rid, transform: Transform3D, disabled: bool) =
            p.add_slot(area, shape, transform, disabled)?;
        fn area_set_shape(area: Rid, index: i32, shape: Rid) =
            p.edit_slot(area, index, |slot| slot.shape = shape)?;
        fn area_set_shape_transform(area: Rid, index: i32, transform: Transform3D) =
            p.edit_slot(area, index, |slot| slot.transform = transform)?;
        fn area_set_shape_disabled(area: Rid, index: i32, disabled: bool) =
            p.edit_slot(area, index, |slot| slot.is_disabled = disabled)?;
        fn area_get_shape_count(area: Rid) -> i32 = p.objects.get(area)?.slots.len() as i32;
        fn area_get_shape(area: Rid, index: i32) -> Rid = p.objects.get(area)?.slot(index)?.shape;
        fn area_get_shape_transform(area: Rid, index: i32) -> Transform3D =
            p.objects.get(area)?.slot(index)?.transform;
        fn area_remove_shape(area: Rid, index: i32) = p.remove_slot(area, index)?;
        fn area_clear_shapes(area: Rid) = p.clear_slots(area)?;
        fn area_attach_object_instance_id(area: Rid, id: u64) =
            p.objects.get_mut(area)?.instance = id;
        fn area_get_object_instance_id(area: Rid) -> u64 = p.objects.get(area)?.instance;
        fn area_set_collision_layer(area: Rid, layer: u32) = p.edit(area, |it| it.layer = layer)?;
        fn area_get_collision_layer(area: Rid) -> u32 = p.props(area)?.layer;
        fn area_set_collision_mask(area: Rid, mask: u32) = p.edit(area, |it| it.mask = mask)?;
        fn area_get_collision_mask(area: Rid) -> u32 = p.props(area)?.mask;
        fn area_set_ray_pickable(area: Rid, enable: bool) =
            p.objects.get_mut(area)?.is_pickable = enable;
        fn area_set_param(area: Rid, param: AreaParameter, value: Variant) =
            p.set_area_param(area, param, &value)?;
        fn area_get_param(area: Rid, param: AreaParameter) -> Variant = p.area_param(area, param)?;
        fn area_set_transform(area: Rid, transform: Transform3D) =
            p.set_transform(area, transform)?;
        fn area_get_transform(area: Rid) -> Transform3D = p.transform(area)?;
        fn area_set_monitorable(area: Rid, monitorable: bool) =
            p.edit(area, |it| it.monitorable = monitorable)?;
        fn area_set_monitor_callback(area: Rid, callback: Callable) =
            p.set_monitor(area, false, callback)?;
        fn area_set_area_monitor_callback(area: Rid, callback: Callable) =
            p.set_monitor(area, true, callback)?;

        fn body_create() -> Rid = p.create_object(Mode::Rigid);
        fn body_set_space(body: Rid, space: Rid) = p.set_space(body, space)?;
        fn body_get_space(body: Rid) -> Rid = p.objects.get(body)?.space;
        fn body_add_shape(body: Rid, shape: Rid, transform: Transform3D, disabled: bool) =
            p.add_slot(body, shape, transform, disabled)?;
        fn body_set_shape(body: Rid, index: i32, shape: Rid) =
            p.edit_slot(body, index, |slot| slot.shape = shape)?;
        fn body_set_shape_transform(body: Rid, index: i32, transform: Transform3D) =
            p.edit_slot(body, index, |slot| slot.transform = transform)?;
        fn body_set_shape_disabled(body: Rid, index: i32, disabled: bool) =
            p.edit_slot(body, index, |slot| slot.is_disabled = disabled)?;
        fn body_get_shape_count(body: Rid) -> i32 = p.objects.get(body)?.slots.len() as i32;
        fn body_get_shape(body: Rid, index: i32) -> Rid = p.objects.get(body)?.slot(index)?.shape;
        fn body_get_shape_transform(body: Rid, index: i32) -> Transform3D =
            p.objects.get(body)?.slot(index)?.transform;
        fn body_remove_shape(body: Rid, index: i32) = p.remove_slot(body, index)?;
        fn body_clear_shapes(body: Rid) = p.clear_slots(body)?;
        fn body_attach_object_instance_id(body: Rid, id: u64) =
            if !p.soft_bodies.contains(body) { p.objects.get_mut(body)?.instance = id };
        fn body_get_object_instance_id(body: Rid) -> u64 = p.objects.get(body)?.instance;
        fn body_set_collision_layer(body: Rid, layer: u32) = p.edit(body, |it| it.layer = layer)?;
        fn body_get_collision_layer(body: Rid) -> u32 = p.props(body)?.layer;
        fn body_set_collision_mask(body: Rid, mask: u32) = p.edit(body, |it| it.mask = mask)?;
        fn body_get_collision_mask(body: Rid) -> u32 = p.props(body)?.mask;
        fn body_set_ray_pickable(body: Rid, enable: bool) =
            p.objects.get_mut(body)?.is_pickable = enable;
        fn body_set_mode(body: Rid, mode: BodyMode) = p.set_mode(body, mode.into())?;
        fn body_get_mode(body: Rid) -> BodyMode = p.props(body)?.mode.into();
        fn body_set_enable_continuous_collision_detection(body: Rid, enable: bool) =
            p.objects.get_mut(body)?.wants_ccd = enable;
        fn body_is_continuous_collision_detection_enabled(body: Rid) -> bool =
            p.objects.get(body)?.wants_ccd;
        fn body_set_collision_priority(body: Rid, priority: f32) = p.set_priority(body, priority)?;
        fn body_get_collision_priority(body: Rid) -> f32 = p.props(body)?.priority;
        fn body_set_user_flags(body: Rid, flags: u32) = p.objects.get_mut(body)?.user_flags = flags;
        fn body_get_user_flags(body: Rid) -> u32 = p.objects.get(body)?.user_flags;
        fn body_set_param(body: Rid, param: BodyParameter, value: Variant) =
            p.edit(body, |it| it.set(param, &value))??;
        fn body_get_param(body: Rid, param: BodyParameter) -> Variant = p.param(body, param)?;
        fn body_reset_mass_properties(body: Rid) =
            p.edit(body, |it| (it.inertia, it.center) = (Vec3::ZERO, None))?;
        fn body_set_state(body: Rid, state: BodyState, value: Variant) =
            p.set_state(body, state, &value)?;
        fn body_get_state(body: Rid, state: BodyState) -> Variant = p.state(body, state)?;
        fn body_apply_central_impulse(body: Rid, impulse: Vector3) =
            p.push(body, Impulse, vec3(impulse), None, Vec3::ZERO)?;
        fn body_apply_impulse(body: Rid, impulse: Vector3, position: Vector3) =
            p.push(body, Impulse, vec3(impulse), Some(vec3(position)), Vec3::ZERO)?;
        fn body_apply_torque_impulse(body: Rid, impulse: Vector3) =
            p.push(body, Impulse, Vec3::ZERO, None, vec3(impulse))?;
        fn body_apply_central_force(body: Rid, force: Vector3) =
            p.push(body, Force, vec3(force), None, Vec3::ZERO)?;
        fn body_apply_force(body: Rid, force: Vector3, position: Vector3) =
            p.push(body, Force, vec3(force), Some(vec3(position)), Vec3::ZERO)?;
        fn body_apply_torque(body: Rid, torque: Vector3) =
            p.push(body, Force, Vec3::ZERO, None, vec3(torque))?;
        fn body_add_constant_central_force(body: Rid, force: Vector3) =
            p.push(body, Constant, vec3(force), None, Vec3::ZERO)?;
        fn body_add_constant_force(body: Rid, force: Vector3, position: Vector3) =
            p.push(body, Constant, vec3(force), Some(vec3(position)), Vec3::ZERO)?;
        fn body_add_constant_torque(body: Rid, torque: Vector3) =
            p.push(body, Constant, Vec3::ZERO, None, vec3(torque))?;
        fn body_set_constant_force(body: Rid, force: Vector3) =
            p.set_constant_load(body, 0, force)?;
        fn body_get_constant_force(body: Rid) -> Vector3 = vector3(p.props(body)?.constant_load[0]);
        fn body_set_constant_torque(body: Rid, torque: Vector3) =
            p.set_constant_load(body, 1, torque)?;
        fn body_get_constant_torque(body: Rid) -> Vector3 =
            vector3(p.props(body)?.constant_load[1]);
        fn body_set_axis_velocity(body: Rid, axis_velocity: Vector3) =
            p.set_axis_velocity(body, vec3(axis_velocity))?;
        fn body_set_axis_lock(body: Rid, axis: BodyAxis, lock: bool) =
            p.edit(body, |it| it.set_lock(axis, lock))?;
        fn body_is_axis_locked(body: Rid, axis: BodyAxis) -> bool =
            p.props(body)?.locks & axis.ord() as u8 != 0;
        fn body_add_collision_exception(body: Rid, excepted_body: Rid) =
            p.set_exception(body, excepted_body, true)?;
        fn body_remove_collision_exception(body: Rid, excepted_body: Rid) =
            p.set_exception(body, excepted_body, false)?;
        fn body_get_collision_exceptions(body: Rid) -> Array<Rid> =
            p.objects.get(body)?.exceptions.iter().copied().collect();
        fn body_set_max_contacts_reported(body: Rid, amount: i32) =
            p.set_max_contacts(body, amount.max(0) as u32)?;
        fn body_get_max_contacts_reported(body: Rid) -> i32 =
            p.objects.get(body)?.props.max_contacts as i32;
        fn body_set_contacts_reported_depth_threshold(body: Rid, threshold: f32) =
            p.ignore("the depth threshold of reported contacts", threshold, 0.0);
        fn body_get_contacts_reported_depth_threshold(body: Rid) -> f32 = 0.0;
        fn body_set_omit_force_integration(body: Rid, enable: bool) =
            p.edit(body, |it| it.omits_forces = enable)?;
        fn body_is_omitting_force_integration(body: Rid) -> bool = p.props(body)?.omits_forces;
        fn body_set_state_sync_callback(body: Rid, callable: Callable) =
            p.set_hooks(body, |it| it.sync = given(callable))?;
        fn body_set_force_integration_callback(body: Rid, callable: Callable, userdata: Variant) =
            p.set_hooks(body, |it| it.integrate = given(callable).zip(Some(userdata)))?;
        fn body_get_direct_state(body: Rid) -> Option<Gd<PhysicsDirectBodyState3D>> =
            body_state::in_space(p, body)?;

        fn joint_create() -> Rid = p.create_joint();
        fn joint_clear(joint: Rid) = p.clear_joint(joint)?;
        fn joint_get_type(joint: Rid) -> JointType = p.joints.get(joint)?.kind.into();
        fn joint_set_solver_priority(joint: Rid, priority: i32) =
            p.set_joint_priority(joint, priority)?;
        fn joint_get_solver_priority(joint: Rid) -> i32 = p.joints.get(joint)?.priority;
        fn joint_disable_collisions_between_bodies(joint: Rid, disable: bool) =
            p.set_joint_collides(joint, !disable)?;
        fn joint_is_disabled_collisions_between_bodies(joint: Rid) -> bool =
            !p.joints.get(joint)?.collides;
        fn joint_make_pin(
            joint: Rid, body_a: Rid, local_a: Vector3, body_b: Rid, local_b: Vector3
        ) = p.make_joint(joint, Pin, [(body_a, at(local_a)), (body_b, at(local_b))])?;
        fn pin_joint_set_local_a(joint: Rid, local_a: Vector3) =
            p.set_pin_anchor(joint, 0, local_a)?;
        fn pin_joint_get_local_a(joint: Rid) -> Vector3 = vector3(p.pin_anchor(joint, 0)?);
        fn pin_joint_set_local_b(joint: Rid, local_b: Vector3) =
            p.set_pin_anchor(joint, 1, local_b)?;
        fn pin_joint_get_local_b(joint: Rid) -> Vector3 = vector3(p.pin_anchor(joint, 1)?);
        fn pin_joint_set_param(joint: Rid, param: PinJointParam, value: f32) =
            p.set_joint_param(joint, Pin, Key::param(param), value)?;
        fn pin_joint_get_param(joint: Rid, param: PinJointParam) -> f32 =
            p.joint_param(joint, Pin, Key::param(param))?;
        fn joint_make_hinge(
            joint: Rid, body_a: Rid, hinge_a: Transform3D, body_b: Rid, hinge_b: Transform3D
        ) = p.make_joint(joint, Hinge, [(body_a, hinge_a), (body_b, hinge_b)])?;
        fn joint_make_hinge_simple(
            joint: Rid, body_a: Rid, pivot_a: Vector3, axis_a: Vector3, body_b: Rid,
            pivot_b: Vector3, axis_b: Vector3
        ) = p.make_hinge(joint, [(body_a, pivot_a, axis_a), (body_b, pivot_b, axis_b)])?;
        fn hinge_joint_set_param(joint: Rid, param: HingeJointParam, value: f32) =
            p.set_joint_param(joint, Hinge, Key::param(param), value)?;
        fn hinge_joint_get_param(joint: Rid, param: HingeJointParam) -> f32 =
            p.joint_param(joint, Hinge, Key::param(param))?;
        fn hinge_joint_set_flag(joint: Rid, flag: HingeJointFlag, enabled: bool) =
            p.set_joint_param(joint, Hinge, Key::flag(flag), enabled.into())?;
        fn hinge_joint_get_flag(joint: Rid, flag: HingeJointFlag) -> bool =
            p.joint_param(joint, Hinge, Key::flag(flag))? != 0.0;
        fn joint_make_slider(
            joint: Rid, body_a: Rid, local_ref_a: Transform3D, body_b: Rid,
            local_ref_b: Transform3D
        ) = p.make_joint(joint, Slider, [(body_a, local_ref_a), (body_b, local_ref_b)])?;
        fn slider_joint_set_param(joint: Rid, param: SliderJointParam, value: f32) =
            p.set_joint_param(joint, Slider, Key::param(param), value)?;
        fn slider_joint_get_param(joint: Rid, param: SliderJointParam) -> f32 =
            p.joint_param(joint, Slider, Key::param(param))?;
        fn joint_make_cone_twist(
            joint: Rid, body_a: Rid, local_ref_a: Transform3D, body_b: Rid,
            local_ref_b: Transform3D
        ) = p.make_joint(joint, ConeTwist, [(body_a, local_ref_a), (body_b, local_ref_b)])?;
        fn cone_twist_joint_set_param(joint: Rid, param: ConeTwistJointParam, value: f32) =
            p.set_joint_param(joint, ConeTwist, Key::param(param), value)?;
        fn cone_twist_joint_get_param(joint: Rid, param: ConeTwistJointParam) -> f32 =
            p.joint_param(joint, ConeTwist, Key::param(param))?;
        fn joint_make_generic_6dof(
            joint: Rid, body_a: Rid, local_ref_a: Transform3D, body_b: Rid,
            local_ref_b: Transform3D
        ) = p.make_joint(joint, Generic, [(body_a, local_ref_a), (body_b, local_ref_b)])?;
        fn generic_6dof_joint_set_param(
            joint: Rid, axis: Vector3Axis, param: G6dofJointAxisParam, value: f32
        ) = p.set_joint_param(joint, Generic, Key::param(param).on(axis), value)?;
        fn generic_6dof_joint_get_param(
            joint: Rid, axis: Vector3Axis, param: G6dofJointAxisParam
        ) -> f32 = p.joint_param(joint, Generic, Key::param(param).on(axis))?;
        fn generic_6dof_joint_set_flag(
            joint: Rid, axis: Vector3Axis, flag: G6dofJointAxisFlag, enable: bool
        ) = p.set_joint_param(joint, Generic, Key::flag(flag).on(axis), enable.into())?;
        fn generic_6dof_joint_get_flag(
            joint: Rid, axis: Vector3Axis, flag: G6dofJointAxisFlag
        ) -> bool = p.joint_param(joint, Generic, Key::flag(flag).on(axis))? != 0.0;

        fn free_rid(rid: Rid) = p.free(rid)?;
        fn set_active(active: bool) = p.is_active = active;
        fn init_ext() = ();
        fn step(step: f32) = p.step_all(step);
        fn sync() = ();
        fn end_sync() = ();
        fn is_flushing_queries() -> bool = false;
        fn get_process_info(process_info: ProcessInfo) -> i32 =
            process_count(p, process_info) as i32;

        fn soft_body_create() -> Rid = p.soft_bodies.insert(());
        fn soft_body_set_space(body: Rid, space: Rid) =
            p.warn("there are no soft bodies in this physics engine, so a SoftBody3D stays still");
        fn soft_body_update_rendering_server(
            body: Rid, handler: Option<Gd<PhysicsServer3DRenderingServerHandler>>
        ) = ();
        fn soft_body_get_space(body: Rid) -> Rid = none();
        fn soft_body_set_ray_pickable(body: Rid, enable: bool) = ();
        fn soft_body_set_collision_layer(body: Rid, layer: u32) = ();
        fn soft_body_get_collision_layer(body: Rid) -> u32 = none();
        fn soft_body_set_collision_mask(body: Rid, mask: u32) = ();
        fn soft_body_get_collision_mask(body: Rid) -> u32 = none();
        fn soft_body_add_collision_exception(body: Rid, body_b: Rid) = ();
        fn soft_body_remove_collision_exception(body: Rid, body_b: Rid) = ();
        fn soft_body_get_collision_exceptions(body: Rid) -> Array<Rid> = none();
        fn soft_body_set_state(body: Rid, state: BodyState, variant: Variant) = ();
        fn soft_body_get_state(body: Rid, state: BodyState) -> Variant = none();
        fn soft_body_set_transform(body: Rid, transform: Transform3D) = ();
        fn soft_body_set_simulation_precision(body: Rid, simulation_precision: i32) = ();
        fn soft_body_get_simulation_precision(body: Rid) -> i32 = none();
        fn soft_body_set_total_mass(body: Rid, total_mass: f32) = ();
        fn soft_body_get_total_mass(body: Rid) -> f32 = none();
        fn soft_body_set_linear_stiffness(body: Rid, linear_stiffness: f32) = ();
        fn soft_body_get_linear_stiffness(body: Rid) -> f32 = none();
        fn soft_body_set_shrinking_factor(body: Rid, shrinking_factor: f32) = ();
        fn soft_body_get_shrinking_factor(body: Rid) -> f32 = none();
        fn soft_body_set_pressure_coefficient(body: Rid, pressure_coefficient: f32) = ();
        fn soft_body_get_pressure_coefficient(body: Rid) -> f32 = none();
        fn soft_body_set_damping_coefficient(body: Rid, damping_coefficient: f32) = ();
        fn soft_body_get_damping_coefficient(body: Rid) -> f32 = none();
        fn soft_body_set_drag_coefficient(body: Rid, drag_coefficient: f32) = ();
        fn soft_body_get_drag_coefficient(body: Rid) -> f32 = none();
        fn soft_body_set_mesh(body: Rid, mesh: Rid) = ();
        fn soft_body_get_bounds(body: Rid) -> Aabb = none();
        fn soft_body_move_point(body: Rid, point_index: i32, global_position: Vector3) = ();
        fn soft_body_get_point_global_position(body: Rid, point_index: i32) -> Vector3 = none();
        fn soft_body_remove_all_pinned_points(body: Rid) = ();
        fn soft_body_pin_point(body: Rid, point_index: i32, pin: bool) = ();
        fn soft_body_is_point_pinned(body: Rid, point_index: i32) -> bool = none();
        fn soft_body_apply_point_impulse(body: Rid, point_index: i32, impulse: Vector3) = ();
        fn soft_body_apply_point_force(body: Rid, point_index: i32, force: Vector3) = ();
        fn soft_body_apply_central_impulse(body: Rid, impulse: Vector3) = ();
        fn soft_body_apply_central_force(body: Rid, force: Vector3) = ();
    }
}
