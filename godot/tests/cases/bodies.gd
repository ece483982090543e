extends Case
## Rigid, static and animatable bodies, against the exact answers.


func test_a_box_falls_lands_and_sleeps() -> void:
	ground()
	var crate := rigid(box(), Vector3(0, 10, 0))
	await ticks(60)
	near(crate.linear_velocity.y, -GRAVITY, 1e-3)
	near(crate.position.y, 10 - GRAVITY / 2, 0.1)
	await ticks(120)
	near(crate.position.y, 0.5, 0.01)
	check(crate.sleeping)


func test_damping_is_added_to_the_spaces_or_replaces_it() -> void:
	var added := rigid(ball(), Vector3.ZERO, 0)
	var replaced := rigid(ball(), Vector3(0, 5, 0), 0)
	added.linear_damp_mode = RigidBody3D.DAMP_MODE_COMBINE
	for body: RigidBody3D in [added, replaced]:
		body.linear_damp = 0.4
		body.linear_velocity = Vector3.RIGHT
	await ticks(60)
	near(added.linear_velocity.x, exp(-0.5), 0.002)
	near(replaced.linear_velocity.x, exp(-0.4), 0.002)


func test_forces_and_impulses() -> void:
	var pushed := rigid(ball(), Vector3.ZERO, 0)
	pushed.mass = 2
	pushed.apply_impulse(Vector3(4, 0, 0), Vector3(0, 0.5, 0))
	pushed.apply_central_force(Vector3(0, 0, 120))
	pushed.constant_force = Vector3(0, 6, 0)
	await ticks(60)
	near(pushed.linear_velocity, Vector3(2, 3, 1), 1e-3)
	near(pushed.angular_velocity, Vector3(0, 0, -2 / (0.4 * 2 * 0.25)), 1e-3)


func test_an_impulse_may_come_before_the_tree() -> void:
	var shot := RigidBody3D.new()
	shot.mass = 2
	shot.gravity_scale = 0
	shot.apply_central_impulse(Vector3(6, 0, 0))
	place(shot, ball(), Vector3.ZERO)
	await ticks(1)
	near(shot.linear_velocity, Vector3(3, 0, 0), 0.01)


func test_mass_properties() -> void:
	var plank := rigid(box(Vector3(2, 4, 6)), Vector3.ZERO, 0)
	plank.mass = 3
	var state := PhysicsServer3D.body_get_direct_state(plank.get_rid())
	near(state.inverse_inertia, Vector3.ONE / Vector3(13, 10, 5), 1e-5)
	var param := PhysicsServer3D.BODY_PARAM_INERTIA
	near(PhysicsServer3D.body_get_param(plank.get_rid(), param), Vector3(13, 10, 5), 1e-4)
	plank.center_of_mass_mode = RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM
	plank.center_of_mass = Vector3(0, -1, 0)
	plank.inertia = Vector3(0, 2, 0)
	near(state.inverse_inertia, Vector3.ONE / Vector3(16, 2, 8), 1e-5)
	near(state.center_of_mass_local, Vector3(0, -1, 0), 0)
	var bare := rigid(null)
	bare.mass = 2
	near(PhysicsServer3D.body_get_param(bare.get_rid(), param), Vector3.ONE * 2, 0)


func test_locked_axes() -> void:
	var body := rigid(box(), Vector3.ZERO)
	body.axis_lock_linear_y = true
	body.lock_rotation = true
	body.apply_impulse(Vector3(1, 1, 0), Vector3(0, 0, 1))
	await ticks(60)
	near(body.position, Vector3(1, 0, 0), 1e-3)
	equal(body.basis, Basis.IDENTITY)


func test_a_frozen_body_stays_and_is_thrown_as_it_thaws() -> void:
	var body := rigid(box(), Vector3.ZERO)
	body.freeze = true
	await ticks(10)
	equal(body.position, Vector3.ZERO)
	body.linear_velocity = Vector3(3, 0, 0)
	body.freeze = false
	await ticks(60)
	near(body.linear_velocity, Vector3(3, -GRAVITY, 0), 0.01)


func test_a_body_that_starts_asleep_hangs_until_it_is_woken() -> void:
	var body := RigidBody3D.new()
	body.sleeping = true
	place(body, box(), Vector3.ZERO)
	await ticks(10)
	equal([body.position, body.sleeping], [Vector3.ZERO, true])
	body.apply_central_impulse(Vector3.RIGHT)
	await ticks(10)
	check(body.position.y < -0.1 and not body.sleeping)


func test_an_animatable_body_carries_a_crate() -> void:
	var lift: AnimatableBody3D = place(AnimatableBody3D.new(), box(Vector3(4, 1, 4)), Vector3.ZERO)
	var crate := rigid(box(), Vector3(0, 1, 0))
	await ticks(30)
	for tick in 120:
		lift.position = Vector3(1, 0.5, 0) * (tick + 1) / 60
		await ticks(1)
	near(lift.position, Vector3(2, 1, 0), 1e-4)
	near(crate.position, Vector3(2, 2, 0), 0.08)
	near(crate.linear_velocity, Vector3(1, 0.5, 0), 0.02)


func test_a_custom_integrator_gets_no_gravity_but_its_own() -> void:
	var body := Steered.new()
	body.custom_integrator = true
	body.each_tick = func(state: PhysicsDirectBodyState3D) -> void:
		state.linear_velocity += Vector3.RIGHT * state.step
		near(state.total_gravity, Vector3.DOWN * GRAVITY, 1e-5)
	place(body, ball(), Vector3.ZERO)
	await ticks(24)
	near(body.linear_velocity, Vector3(0.4, 0, 0), 1e-4)


func test_a_script_may_keep_the_state_that_it_was_given() -> void:
	var kept := {}
	for index in 2:
		var body := Steered.new()
		body.each_tick = func(state: PhysicsDirectBodyState3D) -> void: kept[index] = state
		place(body, ball(), Vector3(5 * index, 0, 0))
	await ticks(1)
	equal([kept[0].transform.origin.x, kept[1].transform.origin.x], [0.0, 5.0])


func test_a_vehicle_stands_on_its_wheels_and_drives() -> void:
	ground()
	var car := VehicleBody3D.new()
	car.mass = 100
	for corner: Vector2 in [Vector2(1, 1), Vector2(-1, 1), Vector2(1, -1), Vector2(-1, -1)]:
		var wheel := VehicleWheel3D.new()
		wheel.position = Vector3(0.8 * corner.x, -0.1, 1.2 * corner.y)
		wheel.use_as_traction = true
		wheel.suspension_stiffness = 50
		car.add_child(wheel)
	place(car, box(Vector3(1.4, 0.4, 3)), Vector3(0, 0.8, 0))
	await ticks(120)
	# Both of Godot's engines give this height.
	near(car.position.y, 0.661, 0.005)
	car.engine_force = 50
	await ticks(60)
	near(car.linear_velocity.z, 2 * (1 - exp(-0.1)) / 0.1, 0.1)


func test_slow_motion_keeps_time() -> void:
	for time_scale: float in [0.5, 0.02]:
		Engine.time_scale = time_scale
		await ticks(2)
		var body := rigid(ball(), Vector3(100 * time_scale, 0, 0))
		for _tick in 60:
			body.apply_central_force(Vector3.RIGHT)
			await ticks(1)
		near(body.linear_velocity / time_scale, Vector3(1, -GRAVITY, 0), 0.5)
	Engine.time_scale = 1


func test_spaces_are_apart() -> void:
	ground()
	var other := SubViewport.new()
	other.own_world_3d = true
	add_child(other)
	PhysicsServer3D.area_set_param(
		other.find_world_3d().space, PhysicsServer3D.AREA_PARAM_GRAVITY, 2
	)
	var crate := rigid(box(), Vector3(0, 0.5, 0))
	crate.reparent(other)
	await ticks(60)
	near(crate.linear_velocity.y, -2, 1e-3)
