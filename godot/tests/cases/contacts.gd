extends Case
## Materials, layers, exceptions and the reports of contacts.


func surface(body: PhysicsBody3D, friction: float, bounce: float = 0.0) -> PhysicsMaterial:
	var material := PhysicsMaterial.new()
	material.friction = friction
	material.bounce = bounce
	body.physics_material_override = material
	return material


func test_the_lower_friction_counts_unless_one_is_rough() -> void:
	surface(ground(), 0.2)
	var crates: Array[RigidBody3D] = []
	for index in 2:
		crates.append(rigid(box(Vector3(1, 0.2, 1)), Vector3(0, 0.1, 3 * index)))
		surface(crates[index], 0.5).rough = index == 1
		crates[index].linear_velocity = Vector3(10, 0, 0)
	await ticks(60)
	near(crates[0].linear_velocity.x, 10 - 0.2 * GRAVITY, 0.05)
	near(crates[1].linear_velocity.x, 10 - 0.5 * GRAVITY, 0.1)


func test_bounces_add_up_unless_one_is_absorbent() -> void:
	var material := surface(ground(), 1, 0.25)
	var marble := rigid(ball(), Vector3(0, 1, 0), 0)
	surface(marble, 1, 0.5)
	marble.linear_velocity = Vector3(0, -10, 0)
	await ticks(6)
	near(marble.linear_velocity.y, 7.5, 0.05)
	material.absorbent = true
	material.bounce = 1
	marble.linear_velocity = Vector3(0, -10, 0)
	await ticks(12)
	near(marble.linear_velocity.y, 0, 0.05)


func test_only_the_rigid_bodys_mask_counts_against_a_static_one() -> void:
	var level := ground()
	level.collision_layer = 1 << 31
	level.collision_mask = 2
	var lands := rigid(box(), Vector3(0, 1, 0))
	lands.collision_layer = 0
	lands.collision_mask = 1 << 31
	var falls := rigid(box(), Vector3(3, 1, 0))
	falls.collision_layer = 2
	await ticks(60)
	near(lands.position.y, 0.5, 0.03)
	check(falls.position.y < -3)


func test_rigid_bodies_meet_if_either_scans_the_other() -> void:
	var target := rigid(ball(), Vector3(2, 0, 0), 0)
	target.collision_layer = 4
	var shot := rigid(ball(), Vector3.ZERO, 0)
	shot.linear_velocity = Vector3(4, 0, 0)
	await ticks(30)
	near(target.linear_velocity.x, 2, 0.01)


func test_an_exception_lasts_until_it_is_removed() -> void:
	var level := ground()
	var crate := rigid(box(), Vector3(0, 1, 0))
	level.add_collision_exception_with(crate)
	remove_child(crate)
	add_child(crate)
	await ticks(60)
	check(crate.position.y < -3)
	level.remove_collision_exception_with(crate)
	crate.position.y = 1
	crate.linear_velocity = Vector3.ZERO
	await ticks(60)
	near(crate.position.y, 0.5, 0.03)


func test_a_conveyor_and_a_turntable_move_what_is_on_them() -> void:
	var belt := wall(box(Vector3(20, 1, 20)), Vector3(0, -0.5, 0))
	belt.rotation.y = 1
	belt.constant_linear_velocity = Vector3(2, 0, 0)
	var table := wall(box(Vector3(8, 1, 8)), Vector3(50, -0.5, 0))
	table.constant_angular_velocity = Vector3(0, 1, 0)
	var parcel := rigid(box(), Vector3(0, 0.5, 0))
	var dish := rigid(box(), Vector3(52, 0.5, 0))
	await ticks(90)
	near(parcel.linear_velocity, Vector3(2, 0, 0), 0.02)
	near(dish.angular_velocity, Vector3(0, 1, 0), 0.03)
	near(dish.linear_velocity.length(), 2, 0.1)
	equal(PhysicsServer3D.body_get_direct_state(table.get_rid()).transform, table.transform)


func test_contacts_are_reported_with_their_impulse() -> void:
	var level := ground()
	var crate := Steered.new()
	var impulses: Array[float] = []
	crate.each_tick = func(state: PhysicsDirectBodyState3D) -> void:
		var sum := 0.0
		for index in state.get_contact_count():
			sum += state.get_contact_impulse(index).y
			equal(state.get_contact_collider_object(index), level)
			near(state.get_contact_local_normal(index), Vector3.UP, 1e-3)
			near(state.get_contact_collider_position(index).y, 0, 0.01)
		impulses.append(sum)
	crate.max_contacts_reported = 8
	crate.linear_velocity = Vector3(0, -10, 0)
	place(crate, box(), Vector3(0, 1, 0))
	await ticks(25)
	near(impulses.max(), 10.5, 0.5)
	near(impulses.back(), GRAVITY / 60, 0.01)
	equal(crate.get_contact_count(), 4)


func test_a_bullet_that_bounces_off_a_thin_wall_enters_and_exits() -> void:
	var pane := wall(box(Vector3(0.02, 5, 5)), Vector3(10, 0, 0))
	var bullet := rigid(ball(0.02), Vector3.ZERO, 0)
	surface(bullet, 0, 1)
	bullet.contact_monitor = true
	bullet.max_contacts_reported = 1
	var heard: Array = []
	bullet.body_entered.connect(func(body: Node) -> void: heard.append(["entered", body]))
	bullet.body_exited.connect(func(body: Node) -> void: heard.append(["exited", body]))
	bullet.linear_velocity = Vector3(400, 0, 0)
	await ticks(6)
	equal(heard, [["entered", pane], ["exited", pane]])
	near(bullet.linear_velocity.x, -400, 1)
