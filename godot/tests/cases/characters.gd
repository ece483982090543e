extends Case
## The nodes of the engine's own character and vehicle.

var space: SamestepSpace


func _ready() -> void:
	space = SamestepSpace.of(get_world_3d())
	space.manual = true


func steps(count: int) -> void:
	for _step in count:
		space.step()


func capsule(height: float) -> CapsuleShape3D:
	var shape := CapsuleShape3D.new()
	shape.radius = 0.3
	shape.height = height
	return shape


func walker() -> SamestepCharacter3D:
	var body := SamestepCharacter3D.new()
	attach(body, capsule(1.8), Vector3(0, 0.9, 0))
	add_child(body)
	return body


func car() -> SamestepVehicle3D:
	var body := SamestepVehicle3D.new()
	for at in [Vector2(-1, -1), Vector2(1, -1), Vector2(-1, 1), Vector2(1, 1)]:
		var wheel := SamestepWheel3D.new()
		wheel.position = Vector3(0.8 * at.x, -0.4, 1.25 * at.y)
		wheel.max_steer = 0.5 if at.y < 0 else 0.0
		body.add_child(wheel)
	return place(body, box(Vector3(1.8, 0.4, 4)), Vector3(0, 0.75, 0))


func test_a_character_walks_climbs_a_step_and_stops_at_a_wall() -> void:
	var floor_body := ground()
	var ledge := wall(box(Vector3(4, 0.25, 4)), Vector3(7, 0.125, 0))
	var end := wall(box(Vector3(1, 4, 4)), Vector3(8.5, 2, 0))
	var body := walker()
	body.set_wanted_velocity(Vector3(4, 0, 0))
	steps(60)
	near(body.position.x, 4.0, 0.01)
	near(body.get_velocity(), Vector3(4, 0, 0), 0.01)
	equal(body.get_ground().collider, floor_body)
	steps(90)
	near(body.position, Vector3(7.7, 0.25, 0), 0.02)
	equal([body.get_ground().collider, body.get_hits()[0].collider], [ledge, end])
	near(body.get_hits()[0].normal, Vector3.LEFT, 1e-3)
	near(body.get_walked_velocity(), Vector3.ZERO, 0.01)
	equal(body.get_wanted_velocity(), Vector3(4, 0, 0))


func test_a_lower_step_height_stops_it() -> void:
	ground()
	wall(box(Vector3(4, 0.25, 4)), Vector3(3, 0.125, 0))
	var body := walker()
	body.step_height = 0.1
	body.set_wanted_velocity(Vector3(4, 0, 0))
	steps(60)
	check(body.position.x < 1.0 and body.position.y < 0.05, str(body.position))


func test_a_jump_reaches_its_exact_height() -> void:
	ground()
	var body := walker()
	steps(5)
	var start := body.position.y
	body.jump(4.9)
	steps(30)
	check(not body.is_on_ground() and body.get_ground().is_empty())
	near(body.position.y - start, 4.9 * 4.9 / (2 * GRAVITY), 0.02)
	steps(40)
	check(body.is_on_ground())


func test_it_faces_any_way() -> void:
	ground()
	var body := walker()
	for way in [
		Vector3.BACK, Vector3.FORWARD, Vector3(1, 5, 0), Vector3(-3, 0, 4), Vector3(3, 0, -4)
	]:
		body.face(way)
		near(-body.basis.z, (way * Vector3(1, 0, 1)).normalized(), 1e-5)
		steps(1)
	body.position.x = 7
	body.face(Vector3.UP)
	equal(body.position.x, 7.0)
	body.face(Vector3.ZERO)
	near(-body.basis.z, Vector3(0.6, 0, -0.8), 1e-5)


func test_it_stands_up_only_where_there_is_room() -> void:
	ground()
	wall(box(Vector3(2, 1, 2)), Vector3(2, 1.7, 0))
	var body := walker()
	check(body.set_shape(capsule(1.0)))
	body.set_wanted_velocity(Vector3(2, 0, 0))
	steps(60)
	near(body.position.x, 2.0, 0.01)
	check(not body.set_shape(capsule(1.8)))
	steps(60)
	check(body.set_shape(capsule(1.8)))


func test_it_walks_again_after_a_freeze() -> void:
	ground()
	var body := walker()
	body.freeze = true
	body.jump(1)
	steps(2)
	body.freeze = false
	body.set_wanted_velocity(Vector3(1, 0, 0))
	steps(60)
	near(body.position.x, 1.0, 0.01)


func test_misuse_is_an_error_that_names_the_cause() -> void:
	var bare := SamestepCharacter3D.new()
	bare.name = "Bare"
	add_child(bare)
	bare.jump(1)
	expect_message("Bare cannot walk; it needs one convex shape")
	walker().set_wanted_velocity(Vector3(NAN, 0, 0))
	expect_message("walking velocity")
	place(SamestepVehicle3D.new(), box(), Vector3(5, 0, 0)).set_controls(1, 0)
	expect_message("it needs a SamestepWheel3D")
	get_child(-1).add_child(SamestepWheel3D.new())
	equal(get_child(-1).get_wheels().size(), 1)
	car().set_wheel_controls(4, 1, 0)
	expect_message("wheel index is 4")


func test_a_car_carries_its_weight_turns_on_its_circle_and_brakes() -> void:
	var road := ground()
	var body := car()
	body.can_sleep = false
	steps(120)
	for wheel in body.get_wheels():
		near(wheel.load, 1200 * GRAVITY / 4, 10)
		equal(wheel.contact.collider, road)
	body.set_controls(0.15, 1)
	steps(180)
	var rear := body.linear_velocity + body.angular_velocity.cross(body.basis * Vector3(0, 0, 1.25))
	near(rear.length() / -body.angular_velocity.y, 2.5 / tan(0.5), 0.1)
	await get_tree().process_frame
	await get_tree().process_frame
	var shown: SamestepWheel3D = body.get_child(0)
	near(shown.position.y, -0.4 + body.get_wheels()[0].compression, 1e-5)
	body.update_wheels()
	body.set_controls(0, 0, 1)
	steps(120)
	near(body.get_speed(), 0.0, 0.01)
	near(body.position.y, 0.75 - 0.11, 0.01)


func test_both_roll_back_exactly() -> void:
	ground()
	rigid(box(), Vector3(2, 0.5, 6))
	var body := walker()
	body.position.z = 6
	var vehicle := car()
	steps(10)
	var before := space.checkpoint()
	var runs := []
	for _run in 2:
		space.restore(before)
		for tick in 60:
			body.set_wanted_velocity(Vector3(3, 0, 0))
			body.face(Vector3(1, 0, 0.02 * tick))
			if tick == 40 and body.is_on_ground():
				body.jump(4)
			vehicle.set_controls(1, 0.5)
			space.step()
		runs.append([space.checksum(), body.transform, vehicle.transform, vehicle.get_wheels()])
	equal(runs[1], runs[0])
	check(body.position.y > 0.5 and vehicle.get_speed() > 3)
