extends Case
## The five joints, with the signs that Godot's engines give them.


func join(joint: Joint3D, a: Node3D, b: Node3D, at: Vector3 = Vector3.ZERO) -> Joint3D:
	joint.position = at
	if a:
		joint.node_a = a.get_path()
	joint.node_b = b.get_path()
	add_child(joint)
	return joint


## A weightless ball on a static body.
func mounted(joint: Joint3D) -> RigidBody3D:
	var body := rigid(ball(), Vector3.ZERO, 0)
	join(joint, wall(ball()), body)
	return body


func test_a_pendulum_on_a_pin_has_its_period() -> void:
	var bob := rigid(ball(0.05), Vector3(sin(0.1), -cos(0.1), 0) * 2.2344)
	join(PinJoint3D.new(), null, bob)
	await ticks(90)
	near(bob.position, Vector3(-sin(0.1), -cos(0.1), 0) * 2.2344, 0.005)


func test_a_hinges_motor_turns_clockwise_up_to_its_limit() -> void:
	var hinge := HingeJoint3D.new()
	var wheel := mounted(hinge)
	hinge.set_flag(HingeJoint3D.FLAG_ENABLE_MOTOR, true)
	hinge.set_param(HingeJoint3D.PARAM_MOTOR_TARGET_VELOCITY, 2)
	await ticks(10)
	near(wheel.angular_velocity, Vector3(0, 0, -2), 0.01)
	hinge.set_param(HingeJoint3D.PARAM_LIMIT_UPPER, 1)
	hinge.set_flag(HingeJoint3D.FLAG_USE_LIMIT, true)
	await ticks(60)
	near(wheel.rotation.z, -1, 0.02)


func test_a_hinges_motor_gives_its_impulse_in_each_tick() -> void:
	var hinge := HingeJoint3D.new()
	hinge.set_flag(HingeJoint3D.FLAG_ENABLE_MOTOR, true)
	hinge.set_param(HingeJoint3D.PARAM_MOTOR_TARGET_VELOCITY, 100)
	hinge.set_param(HingeJoint3D.PARAM_MOTOR_MAX_IMPULSE, 0.01)
	var wheel := rigid(ball(), Vector3.ZERO, 0)
	join(hinge, null, wheel)
	await ticks(30)
	near(wheel.angular_velocity.z, -30 * 0.01 / 0.1, 0.02)


func test_a_slider_runs_along_x_between_its_limits() -> void:
	var slider := SliderJoint3D.new()
	slider.set_param(SliderJoint3D.PARAM_LINEAR_LIMIT_UPPER, 2)
	var body := mounted(slider)
	body.constant_torque = Vector3.ONE
	for end: float in [2, -1]:
		body.constant_force = Vector3(end * 5, 3, 3)
		await ticks(120)
		near(body.position, Vector3(end, 0, 0), 0.01)
		near(body.rotation, Vector3.ZERO, 0.01)


func test_a_cone_limits_swing_and_twist() -> void:
	for torque: Vector3 in [Vector3.UP, Vector3.RIGHT]:
		var cone := ConeTwistJoint3D.new()
		cone.swing_span = 0.5
		cone.twist_span = 0.25
		var body := mounted(cone)
		body.collision_mask = 0
		body.collision_layer = 0
		body.constant_torque = torque
		await ticks(90)
		near(body.rotation, torque * Vector3(0.25, 0.5, 0), 0.02)


func test_a_generic_joints_limits_and_motors() -> void:
	var joint := Generic6DOFJoint3D.new()
	joint.set_param_y(Generic6DOFJoint3D.PARAM_LINEAR_UPPER_LIMIT, 1)
	joint.set_flag_y(Generic6DOFJoint3D.FLAG_ENABLE_LINEAR_MOTOR, true)
	joint.set_param_y(Generic6DOFJoint3D.PARAM_LINEAR_MOTOR_TARGET_VELOCITY, 2)
	joint.set_param_y(Generic6DOFJoint3D.PARAM_LINEAR_MOTOR_FORCE_LIMIT, 1000)
	joint.set_param_x(Generic6DOFJoint3D.PARAM_ANGULAR_UPPER_LIMIT, 0.5)
	joint.set_flag_x(Generic6DOFJoint3D.FLAG_ENABLE_MOTOR, true)
	joint.set_param_x(Generic6DOFJoint3D.PARAM_ANGULAR_MOTOR_TARGET_VELOCITY, 1)
	joint.set_param_x(Generic6DOFJoint3D.PARAM_ANGULAR_MOTOR_FORCE_LIMIT, 10)
	var body := mounted(joint)
	await ticks(10)
	near(body.linear_velocity, Vector3(0, 2, 0), 0.01)
	near(body.angular_velocity, Vector3(-1, 0, 0), 0.01)
	await ticks(60)
	near(body.position, Vector3(0, 1, 0), 0.01)
	near(body.rotation, Vector3(-0.5, 0, 0), 0.01)


func test_a_generic_joints_springs() -> void:
	var joint := Generic6DOFJoint3D.new()
	joint.set_flag_y(Generic6DOFJoint3D.FLAG_ENABLE_LINEAR_LIMIT, false)
	joint.set_flag_y(Generic6DOFJoint3D.FLAG_ENABLE_LINEAR_SPRING, true)
	joint.set_param_y(Generic6DOFJoint3D.PARAM_LINEAR_SPRING_STIFFNESS, 49)
	joint.set_param_y(Generic6DOFJoint3D.PARAM_LINEAR_SPRING_DAMPING, 14)
	joint.set_flag_z(Generic6DOFJoint3D.FLAG_ENABLE_ANGULAR_LIMIT, false)
	joint.set_flag_z(Generic6DOFJoint3D.FLAG_ENABLE_ANGULAR_SPRING, true)
	joint.set_param_z(Generic6DOFJoint3D.PARAM_ANGULAR_SPRING_STIFFNESS, 10)
	joint.set_param_z(Generic6DOFJoint3D.PARAM_ANGULAR_SPRING_DAMPING, 2)
	joint.set_param_z(Generic6DOFJoint3D.PARAM_ANGULAR_SPRING_EQUILIBRIUM_POINT, 0.3)
	var body := mounted(joint)
	body.gravity_scale = 1
	await ticks(120)
	near(body.position.y, -0.2, 0.005)
	near(body.rotation.z, -0.3, 0.01)


func test_jointed_bodies_collide_on_request_and_part_with_the_joint() -> void:
	var crate := rigid(box(), Vector3(0, 0.8, 0))
	var slider := SliderJoint3D.new()
	slider.rotation.z = PI / 2
	join(slider, ground(), crate, crate.position)
	await ticks(60)
	near(crate.position.y, -0.2, 0.01)
	slider.exclude_nodes_from_collision = false
	await ticks(90)
	near(crate.position.y, 0.5, 0.02)
	slider.free()
	crate.linear_velocity = Vector3(0, 10, 0)
	await ticks(30)
	check(crate.position.y > 3)


func test_a_ragdoll_falls_in_one_piece_and_moves_its_bones() -> void:
	ground()
	var skeleton := Skeleton3D.new()
	var simulator := PhysicalBoneSimulator3D.new()
	var bones: Array[PhysicalBone3D] = []
	for index in 6:
		skeleton.add_bone(str(index))
		skeleton.set_bone_parent(index, index - 1)
		skeleton.set_bone_rest(index, Transform3D(Basis(), Vector3(0.5, 0.3, 0)))
	skeleton.reset_bone_poses()
	skeleton.add_child(simulator)
	add_child(skeleton)
	for index in 6:
		var bone := PhysicalBone3D.new()
		attach(bone, ball(0.2))
		bone.bone_name = str(index)
		bone.joint_type = index as PhysicalBone3D.JointType
		simulator.add_child(bone)
		bones.append(bone)
	await ticks(2)
	simulator.physical_bones_start_simulation()
	await ticks(180)
	for bone in bones:
		check(bone.global_position.y > 0.18 and bone.global_position.y < 0.9, str(bone.position))
	for index: int in [1, 2, 3, 5]:
		var gap := bones[index].global_position.distance_to(bones[index - 1].global_position)
		near(gap, Vector2(0.5, 0.3).length(), 0.01)
