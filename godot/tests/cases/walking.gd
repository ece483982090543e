extends Case
## `CharacterBody3D`, with `move_and_slide` and `move_and_collide`.


func walker(shape: Shape3D, at: Vector3) -> CharacterBody3D:
	return place(CharacterBody3D.new(), shape, at)


## Moves as Godot's template does, and returns for how many ticks it was on a floor and no wall.
func walk(body: CharacterBody3D, velocity: Vector3, count: int) -> int:
	var grounded := 0
	for _tick in count:
		if not body.is_on_floor():
			body.velocity.y -= GRAVITY / 60
		body.velocity = Vector3(velocity.x, body.velocity.y, velocity.z)
		body.move_and_slide()
		grounded += int(body.is_on_floor_only())
		await ticks(1)
	return grounded


## Each is 2 m high.
func figures() -> Array[Shape3D]:
	return [CapsuleShape3D.new(), CylinderShape3D.new(), box(Vector3(1, 2, 1)), ball(1)]


func test_it_crosses_tiles_and_triangles_without_a_stumble() -> void:
	for x in 8:
		for z in 3:
			wall(box(), Vector3(x, -0.5, z - 1))
	var plane := PlaneMesh.new()
	plane.size = Vector2(8, 8)
	plane.subdivide_width = 15
	plane.subdivide_depth = 15
	wall(plane.create_trimesh_shape(), Vector3(11.5, 0, 0))
	for shape in figures():
		var body := walker(shape, Vector3(0, 1.05, 0))
		await walk(body, Vector3.ZERO, 15)
		equal(await walk(body, Vector3(7, 0, 0.3), 120), 120)
		near(body.position, Vector3(14, 1, 0.6), 0.005)
		body.free()


func test_it_slides_along_a_wall_into_a_corner() -> void:
	ground()
	for z in 5:
		wall(box(Vector3(1, 4, 1)), Vector3(2.5, 2, z))
	wall(box(Vector3(9, 4, 1)), Vector3(0, 2, 4.5))
	for shape in figures():
		var body := walker(shape, Vector3(0, 1, 0))
		var radius := 1.0 if shape is SphereShape3D else 0.5
		await walk(body, Vector3(4, 0, 3), 50)
		near(body.position, Vector3(2 - radius, 1, 2.5), 0.06)
		check(body.is_on_floor() and body.is_on_wall())
		near(body.get_wall_normal(), Vector3.LEFT, 0.01)
		await walk(body, Vector3(4, 0, 3), 40)
		near(body.position, Vector3(2 - radius, 1, 4 - radius), 0.005)
		body.free()


func test_it_stands_on_a_slope_and_keeps_to_it_on_the_way_down() -> void:
	ground().rotation.z = 0.5
	for shape in figures():
		var body := walker(shape, Vector3(0, 1.5, 0))
		await walk(body, Vector3.ZERO, 40)
		var start := body.position
		equal(await walk(body, Vector3.ZERO, 60), 60)
		near(body.position, start, 1e-3)
		near(body.get_floor_angle(), 0.5, 0.005)
		equal(await walk(body, Vector3(-3, 0, 0), 30), 30)
		equal(await walk(body, Vector3(3, 0, 0), 60), 60)
		check(body.position.x > 0.5)
		body.free()


func test_it_rides_a_platform() -> void:
	var lift: AnimatableBody3D = place(AnimatableBody3D.new(), box(Vector3(4, 1, 4)), Vector3.ZERO)
	var body := walker(CapsuleShape3D.new(), Vector3(0, 1.5, 0))
	await walk(body, Vector3.ZERO, 10)
	for velocity: Vector3 in [Vector3(2, 1, 0), Vector3(0, -2, 1)]:
		for _tick in 60:
			lift.position += velocity / 60
			equal(await walk(body, Vector3.ZERO, 1), 1)
		near(body.position - lift.position, Vector3(0, 1.5, 0), 0.08)


func test_a_separation_ray_climbs_a_step() -> void:
	ground()
	wall(box(Vector3(9, 0.6, 9)), Vector3(6, 0, 0))
	var body := walker(ball(), Vector3(0, 1, 0))
	attach(body, SeparationRayShape3D.new()).rotation.x = PI / 2
	await walk(body, Vector3(3, 0, 0), 60)
	near(body.position, Vector3(3, 1.3, 0), 0.01)
	check(body.is_on_floor())


func test_a_collision_is_described() -> void:
	var post := wall(box(), Vector3(3, 0, 0))
	var body := walker(ball(), Vector3.ZERO)
	var hit := body.move_and_collide(Vector3(5, 0, 0))
	equal([hit.get_collider(), hit.get_collider_shape()], [post, post.get_child(0)])
	near(hit.get_position(), Vector3(2.5, 0, 0), 0.002)
	near(hit.get_remainder(), Vector3(3, 0, 0), 0.02)
	body.add_collision_exception_with(post)
	check(body.move_and_collide(Vector3(5, 0, 0)) == null)


func test_it_gets_out_of_an_overlap() -> void:
	ground()
	var body := walker(CapsuleShape3D.new(), Vector3(0, 0.7, 0))
	await walk(body, Vector3.ZERO, 5)
	near(body.position, Vector3(0, 1, 0), 0.005)


func test_a_teleport_hits_nothing_on_its_way() -> void:
	var marble := rigid(ball(0.1), Vector3(0.7, 0, 0), 0)
	var body := walker(ball(), Vector3.ZERO)
	for x: float in [1.4, -9]:
		await ticks(2)
		body.position.x = x
	await ticks(2)
	equal(marble.position, Vector3(0.7, 0, 0))
