extends Case
## The signals of areas, and their gravity and damping.

var heard: Array = []


func listen(zone: Area3D) -> Area3D:
	for event: String in ["body_entered", "body_exited", "area_entered", "area_exited"]:
		zone.connect(event, func(other: Node) -> void: heard.append([event, other]))
	return zone


func expect(events: Array) -> void:
	await ticks(2)
	equal(heard, events)
	heard.clear()


func pull(mode: Area3D.SpaceOverride, gravity: Vector3, priority: int) -> Area3D:
	var zone := area(box(Vector3.ONE * 50))
	zone.gravity_space_override = mode
	zone.gravity = gravity.length()
	zone.gravity_direction = gravity.normalized()
	zone.priority = priority
	return zone


func test_every_kind_of_body_enters_and_exits() -> void:
	var zone := listen(area(box()))
	var far := Vector3(5, 0, 0)
	var walker := place(CharacterBody3D.new(), ball(), far + Vector3(0, 0, 2))
	for body: Node3D in [wall(ball(), -far), walker, rigid(ball(), far, 0)]:
		await expect([])
		var start := body.position
		body.position = Vector3.ZERO
		await expect([["body_entered", body]])
		equal(zone.get_overlapping_bodies(), [body])
		body.position = start
		await expect([["body_exited", body]])


func test_a_moving_area_finds_a_sleeping_body_and_lets_it_sleep() -> void:
	ground().collision_layer = 2
	var crate := rigid(box(), Vector3(0, 0.5, 0))
	crate.collision_mask = 2
	var zone := listen(area(ball(), Vector3(5, 0.5, 0)))
	await ticks(60)
	zone.position.x = 0
	await expect([["body_entered", crate]])
	check(crate.sleeping)


func test_a_bullet_enters_and_exits_within_one_tick() -> void:
	listen(area(box(Vector3(0.1, 1, 1)), Vector3(2, 0, 0)))
	var bullet := rigid(ball(0.02), Vector3.ZERO, 0)
	bullet.linear_velocity = Vector3(300, 0, 0)
	await expect([["body_entered", bullet], ["body_exited", bullet]])


func test_an_area_sees_the_monitorable_ones_in_its_mask() -> void:
	var zone := listen(area(ball()))
	var other := area(ball(), Vector3(0.5, 0, 0))
	other.collision_mask = 0
	await expect([["area_entered", other]])
	equal(other.get_overlapping_areas(), [])
	other.monitorable = false
	await expect([["area_exited", other]])
	other.monitorable = true
	await expect([["area_entered", other]])
	zone.collision_mask = 2
	await expect([["area_exited", other]])
	other.collision_layer = 2
	await expect([["area_entered", other]])
	other.position.x = 2
	await expect([["area_exited", other]])


func test_a_boundary_area_meets_other_areas() -> void:
	var abyss := listen(area(WorldBoundaryShape3D.new(), Vector3(0, -10, 0)))
	var other := area(ball())
	await expect([])
	abyss.position.y = 0
	await expect([["area_entered", other]])
	other.position.y = 1
	await expect([["area_exited", other]])


func test_an_area_grows_from_a_scale_of_zero() -> void:
	var body := wall(ball())
	var blast := listen(Area3D.new())
	blast.scale = Vector3.ZERO
	place(blast, ball(), Vector3(2, 0, 0))
	await expect([])
	blast.scale = Vector3.ONE * 4
	await expect([["body_entered", body]])


func test_monitoring_shapes_and_removal() -> void:
	var zone := listen(area(box()))
	var body := wall(ball())
	await expect([["body_entered", body]])
	for toggle: Array in [[zone, "monitoring", false], [body.get_child(0), "disabled", true]]:
		toggle[0].set(toggle[1], toggle[2])
		await expect([["body_exited", body]])
		toggle[0].set(toggle[1], not toggle[2])
		await expect([["body_entered", body]])
	remove_child(body)
	await expect([["body_exited", body]])
	body.free()


func test_shape_signals_name_the_shapes() -> void:
	var zone := area(ball(), Vector3(9, 0, 0))
	attach(zone, ball(), Vector3(-9, 0, 0))
	var body := wall(ball(), Vector3(0, 9, 0))
	body.get_child(0).disabled = true
	attach(body, ball(), Vector3(0, 3, 0))
	attach(body, ball(), Vector3(0, -9, 0))
	zone.body_shape_entered.connect(
		func(_rid: RID, _body: Node, shape: int, own: int) -> void: heard.append([shape, own])
	)
	await expect([[2, 1]])


func test_gravity_goes_by_priority_and_mode() -> void:
	var first := pull(Area3D.SPACE_OVERRIDE_COMBINE, Vector3(1, 0, 0), 2)
	var second := pull(Area3D.SPACE_OVERRIDE_COMBINE, Vector3(0, 0, 2), 1)
	var body := rigid(ball(), Vector3.ZERO, 0.5)
	var totals := {
		Area3D.SPACE_OVERRIDE_COMBINE: Vector3(1, -GRAVITY, 2),
		Area3D.SPACE_OVERRIDE_COMBINE_REPLACE: Vector3(1, 0, 2),
		Area3D.SPACE_OVERRIDE_REPLACE: Vector3(0, 0, 2),
		Area3D.SPACE_OVERRIDE_REPLACE_COMBINE: Vector3(0, -GRAVITY, 2),
	}
	for mode: Area3D.SpaceOverride in totals:
		second.gravity_space_override = mode
		await ticks(2)
		body.linear_velocity = Vector3.ZERO
		await ticks(12)
		near(body.linear_velocity, totals[mode] * 0.1, 1e-4)
	first.free()
	second.free()
	await ticks(2)
	body.linear_velocity = Vector3.ZERO
	await ticks(12)
	near(body.linear_velocity, Vector3(0, -GRAVITY * 0.1, 0), 1e-4)


func test_a_moon_keeps_its_orbit() -> void:
	var zone := pull(Area3D.SPACE_OVERRIDE_REPLACE, Vector3(0, 8, 0), 0)
	zone.gravity_point = true
	zone.gravity_point_center = Vector3.ZERO
	zone.gravity_point_unit_distance = 4
	var moon := rigid(ball(), Vector3(8, 0, 0))
	await ticks(2)
	moon.position = Vector3(8, 0, 0)
	moon.linear_velocity = Vector3(0, 0, 4)
	await ticks(377)
	near(moon.position, Vector3(-8, 0, 0), 0.6)


func test_a_body_sleeps_in_other_gravity_and_wakes_when_that_changes() -> void:
	wall(box(Vector3(9, 1, 9)), Vector3(0, 1, 0))
	var zone := pull(Area3D.SPACE_OVERRIDE_REPLACE, Vector3(0, 5, 0), 0)
	var crate := rigid(box())
	await ticks(90)
	check(crate.sleeping)
	zone.gravity_space_override = Area3D.SPACE_OVERRIDE_DISABLED
	await ticks(30)
	check(crate.position.y < -1)


func test_damping_is_overridden() -> void:
	var zone := area(box(Vector3.ONE * 50))
	zone.angular_damp_space_override = Area3D.SPACE_OVERRIDE_COMBINE
	zone.angular_damp = 0.9
	var top := rigid(ball(), Vector3.ZERO, 0)
	top.angular_damp_mode = RigidBody3D.DAMP_MODE_COMBINE
	await ticks(2)
	top.angular_velocity = Vector3.UP
	await ticks(60)
	near(top.angular_velocity.y, exp(-1), 0.005)
