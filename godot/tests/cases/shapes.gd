extends Case
## Every shape, scaled too, as rays and falling bodies find it.


func top(x: float = 0, z: float = 0) -> float:
	var hit := ray(Vector3(x, 50, z), Vector3(x, -50, z))
	return hit.position.y if hit else -INF


func hull(points: Array[Vector3]) -> ConvexPolygonShape3D:
	var shape := ConvexPolygonShape3D.new()
	shape.points = points
	return shape


## Each is 1 m wide and 2 m high.
func convex_shapes() -> Array[Shape3D]:
	var mesh := BoxMesh.new()
	mesh.size = Vector3(1, 2, 1)
	return [box(mesh.size), CapsuleShape3D.new(), CylinderShape3D.new(), mesh.create_convex_shape()]


func test_every_shape_has_its_size_at_every_scale() -> void:
	var shapes := convex_shapes()
	shapes.append(BoxMesh.new().create_trimesh_shape())
	shapes.append(ball())
	for index in shapes.size():
		var body := wall(shapes[index])
		for size: Vector3 in [Vector3.ONE, Vector3.ONE * 3, Vector3(2, 5, 1), Vector3(-2, 3, 2)]:
			body.scale = size
			body.force_update_transform()
			near(top(), size.y * (1.0 if index < 4 else 0.5), 0.02)
			var side := ray(Vector3(20, 0.01, 0.01), Vector3(0, 0.01, 0.01))
			near(side.position.x, absf(size.x) / 2, 0.02)
		body.free()


func test_a_turned_shape_in_a_stretched_body_is_sheared() -> void:
	var body := wall(box())
	body.get_child(0).rotation.z = PI / 4
	body.scale = Vector3(4, 1, 1)
	body.force_update_transform()
	near(top(1), sqrt(0.5) - 0.25, 1e-3)


func test_scaled_rigid_bodies_rest_at_their_size_and_keep_their_scale() -> void:
	wall(WorldBoundaryShape3D.new())
	var bodies: Array[RigidBody3D] = []
	for shape in convex_shapes():
		bodies.append(rigid(shape, Vector3(5 * bodies.size(), 2.2, 0)))
		bodies.back().scale = Vector3.ONE * 2
	await ticks(40)
	for body in bodies:
		near(body.position.y, 2, 0.01)
		near(body.scale, Vector3.ONE * 2, 1e-4)


func test_a_tilted_boundary() -> void:
	var slope := WorldBoundaryShape3D.new()
	slope.plane = Plane(Vector3(0.6, 0.8, 0), 2)
	wall(slope, Vector3(0, 1, 0))
	near(top(4), 1 + (2 - 0.6 * 4) / 0.8, 1e-4)


func test_a_height_map_has_godots_layout_and_holes() -> void:
	var terrain := HeightMapShape3D.new()
	terrain.map_width = 4
	terrain.map_depth = 3
	terrain.map_data = [4, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, NAN]
	wall(terrain).get_child(0).scale = Vector3(2, 3, 2)
	near(top(-2.5, -1.5), 6, 1e-3)
	near(top(-1.6, -0.6), 0, 1e-3)
	near(top(-2.8, 1.8), 3 * 0.9, 1e-3)
	equal(top(2.8, 1.8), -INF)


func test_a_concave_rigid_body_falls_and_lands() -> void:
	ground()
	var ring := TorusMesh.new()
	ring.rings = 8
	ring.ring_segments = 4
	var body := rigid(ring.create_trimesh_shape(), Vector3(0, 1, 0))
	await ticks(60)
	near(body.position.y, 0.25, 0.03)
	near(top(), 0, 1e-4)


func test_shapes_without_thickness_hold_a_body() -> void:
	wall(hull([Vector3(-2, 0, -2), Vector3(2, 0, -2), Vector3(0, 0, 2)]))
	wall(box(Vector3(4, 0, 4)), Vector3(9, 0, 0))
	var marbles := [rigid(ball(), Vector3(0, 1, 0)), rigid(ball(), Vector3(9, 1, 0))]
	await ticks(60)
	for marble: RigidBody3D in marbles:
		near(marble.position.y, 0.5, 0.01)


func test_a_change_of_a_shape_reaches_all_its_bodies() -> void:
	var slab := box(Vector3(4, 1, 4))
	wall(slab)
	wall(slab, Vector3(9, 0, 0))
	var crate := rigid(box(), Vector3(0, 1, 0))
	await ticks(60)
	slab.size.y = 0.2
	near(top(9), 0.1, 1e-5)
	await ticks(60)
	near(crate.position.y, 0.6, 0.01)


func test_a_separation_ray_bears_a_rigid_body() -> void:
	ground()
	var body := rigid(SeparationRayShape3D.new(), Vector3(0, 1.2, 0))
	body.get_child(0).rotation.x = PI / 2
	body.lock_rotation = true
	await ticks(60)
	near(body.position.y, 1, 0.01)


func test_shapes_are_made_on_other_threads() -> void:
	var shapes: Array[Shape3D] = []
	shapes.resize(200)
	var make := func(index: int) -> void: shapes[index] = ball(1 + index)
	var task := WorkerThreadPool.add_group_task(make, shapes.size())
	rigid(ball(), Vector3(0, 0, 99))
	await ticks(2)
	WorkerThreadPool.wait_for_group_task_completion(task)
	wall(shapes[19])
	near(top(), 20, 1e-4)
