extends Case
## The queries of a space's state, and the nodes that use them.

@onready var state := get_world_3d().direct_space_state


func probe(shape: Shape3D, at: Vector3) -> PhysicsShapeQueryParameters3D:
	var query := PhysicsShapeQueryParameters3D.new()
	query.shape = shape
	query.transform.origin = at
	return query


func test_a_ray_names_what_it_hits() -> void:
	var body := wall(ball(), Vector3(0, 9, 0))
	attach(body, box(), Vector3(3, -9, 0))
	var hit := ray(Vector3.ZERO, Vector3(9, 0, 0))
	equal([hit.collider, hit.rid, hit.shape], [body, body.get_rid(), 1])
	near(hit.position, Vector3(2.5, 0, 0), 1e-5)
	near(hit.normal, Vector3.LEFT, 1e-5)
	equal(ray(Vector3.ZERO, Vector3(2, 0, 0)), {})
	equal(ray(Vector3.ZERO, Vector3.ZERO), {})


func test_a_ray_is_filtered() -> void:
	var zone := area(box(), Vector3(2, 0, 0))
	var first := wall(box(), Vector3(4, 0, 0))
	var second := wall(box(), Vector3(6, 0, 0))
	second.collision_layer = 2
	var query := PhysicsRayQueryParameters3D.create(Vector3.ZERO, Vector3(9, 0, 0))
	equal(state.intersect_ray(query).collider, first)
	query.exclude = [first.get_rid()]
	equal(state.intersect_ray(query).collider, second)
	query.collision_mask = 1
	equal(state.intersect_ray(query), {})
	query.collide_with_areas = true
	equal(state.intersect_ray(query).collider, zone)


func test_a_ray_from_inside() -> void:
	var around := wall(box())
	var beyond := wall(box(), Vector3(3, 0, 0))
	var query := PhysicsRayQueryParameters3D.create(Vector3.ZERO, Vector3(9, 0, 0))
	equal(state.intersect_ray(query).collider, beyond)
	query.hit_from_inside = true
	var hit := state.intersect_ray(query)
	equal([hit.collider, hit.position, hit.normal], [around, Vector3.ZERO, Vector3.ZERO])


func test_a_ray_passes_the_backs_of_triangles() -> void:
	var mesh := ConcavePolygonShape3D.new()
	var faces: Array[Vector3] = [Vector3.ZERO, Vector3.ZERO, Vector3.ZERO]
	faces.append_array([Vector3(-1, 2, -1), Vector3(0, 2, 1), Vector3(1, 2, -1)])
	faces.append_array([Vector3(-1, 1, -1), Vector3(1, 1, -1), Vector3(0, 1, 1)])
	mesh.set_faces(faces)
	wall(mesh)
	var hit := ray(Vector3(0, 5, 0), Vector3.ZERO)
	equal([roundf(hit.position.y), hit.face_index], [1.0, 2])
	mesh.backface_collision = true
	hit = ray(Vector3(0, 5, 0), Vector3.ZERO)
	equal([roundf(hit.position.y), hit.face_index], [2.0, 1])


func test_points_and_shapes_find_what_they_are_in() -> void:
	var bodies := [wall(box()), wall(ball(), Vector3(0.8, 0, 0))]
	var point := PhysicsPointQueryParameters3D.new()
	point.position = Vector3(0.4, 0, 0)
	equal(
		state.intersect_point(point).map(func(it: Dictionary) -> Node: return it.collider), bodies
	)
	equal(state.intersect_point(point, 1).size(), 1)
	var query := probe(ball(), Vector3(-1.2, 0, 0))
	equal(state.intersect_shape(query), [])
	query.margin = 0.3
	equal(state.intersect_shape(query)[0].collider, bodies[0])


func test_a_cast_brackets_the_touch() -> void:
	ground()
	var query := probe(ball(), Vector3(0, 3, 0))
	query.motion = Vector3(0, -10, 0)
	var fractions := state.cast_motion(query)
	check(fractions[0] <= 0.25 and 0.25 <= fractions[1] and fractions[1] - fractions[0] < 0.005)
	query.motion = Vector3.UP
	equal(state.cast_motion(query), PackedFloat32Array([1, 1]))


func test_an_overlap_is_measured() -> void:
	var level := ground()
	level.constant_linear_velocity = Vector3.RIGHT
	var query := probe(ball(), Vector3(2, 0.4, 0))
	var points := state.collide_shape(query)
	near(points[0], Vector3(2, -0.1, 0), 1e-3)
	near(points[1], Vector3(2, 0, 0), 1e-3)
	var rest := state.get_rest_info(query)
	equal([rest.rid, rest.linear_velocity], [level.get_rid(), Vector3.RIGHT])
	near(rest.normal, Vector3.UP, 1e-4)


func test_the_casting_nodes() -> void:
	var level := ground()
	var line := RayCast3D.new()
	var sweep := ShapeCast3D.new()
	var arm := SpringArm3D.new()
	sweep.shape = box()
	arm.shape = ball()
	arm.spring_length = 9
	arm.rotation.x = PI / 2
	for node: Node3D in [line, sweep, arm]:
		node.position.y = 3
		node.set("target_position", Vector3(0, -9, 0))
		add_child(node)
	await ticks(2)
	equal([line.get_collider(), sweep.get_collider(0)], [level, level])
	near(sweep.get_collision_normal(0), Vector3.UP, 1e-3)
	near(sweep.get_closest_collision_safe_fraction(), 2.5 / 9, 0.005)
	near(arm.get_hit_length(), 2.5, 0.05)
