extends Case
## What has no effect gives one warning, and what is wrong gives an error. Nothing crashes.

const NUMBERS: Array[float] = [0, 1, -1, 0.5, 3, 1e-30, 1e5, 1e30, -1e30, INF, NAN]
## One pauses every space, and the other takes an object that would have to be freed.
const LEFT_OUT: Array[String] = ["set_active", "soft_body_update_rendering_server"]

var rids: Array[RID] = []
var random := RandomNumberGenerator.new()


func pick(choices: Array) -> Variant:
	return choices[random.randi() % choices.size()]


func any_number() -> float:
	return pick(NUMBERS) if random.randf() < 0.2 else random.randf_range(0.1, 2)


func any_vector() -> Vector3:
	return Vector3(any_number(), any_number(), any_number())


func any_value(type: int) -> Variant:
	var points := PackedVector3Array(range(6).map(func(_at: int) -> Vector3: return any_vector()))
	var data := {radius = any_number(), height = any_number(), length = 1.0, faces = points}
	data.merge({slide_on_slope = true, width = 2, depth = 2})
	data.heights = PackedFloat32Array([0, 1, 0, any_number()])
	var values := {
		TYPE_BOOL: random.randf() < 0.5,
		TYPE_INT: pick([0, 0, 1, 1, 2, 3, 4, 8, -1]),
		TYPE_FLOAT: any_number(),
		TYPE_VECTOR3: any_vector(),
		TYPE_PLANE: Plane(any_vector(), any_number()),
		TYPE_TRANSFORM3D: Transform3D(Basis.from_scale(any_vector()), any_vector()),
		TYPE_PACKED_VECTOR3_ARRAY: points,
		TYPE_DICTIONARY: data,
		TYPE_CALLABLE: func(..._arguments: Array) -> void: pass,
	}
	return values[type] if type in values else pick(values.values())


func any_argument(method: String, argument: Dictionary, kinds: Dictionary) -> Variant:
	if argument.type == TYPE_OBJECT:
		return ClassDB.instantiate(argument.class_name)
	if argument.type != TYPE_RID:
		return any_value(argument.type)
	var fitting := rids.filter(
		func(rid: RID) -> bool: return kinds[rid] in argument.name.to_lower()
	)
	return pick(fitting if fitting and method != "free_rid" and random.randf() < 0.95 else rids)


func test_a_freed_rid_is_an_error() -> void:
	var body := PhysicsServer3D.body_create()
	PhysicsServer3D.free_rid(body)
	var newcomer := rigid(ball())
	PhysicsServer3D.body_set_collision_layer(body, 4)
	expect_message("body_set_collision_layer: %s is not a body" % body)
	PhysicsServer3D.free_rid(body)
	expect_message("it was freed")
	equal(PhysicsServer3D.body_get_collision_layer(newcomer.get_rid()), 1)


func test_bad_values_change_nothing() -> void:
	var body := rigid(ball(), Vector3.ONE, 0)
	var space := SamestepSpace.of(get_world_3d())
	var checksum := space.checksum()
	var state := PhysicsServer3D.body_get_direct_state(body.get_rid())
	state.apply_central_impulse(Vector3(NAN, 0, 0))
	state.linear_velocity = Vector3.INF
	state.transform = Transform3D(Basis(Vector3.UP, Vector3.UP, Vector3.UP))
	PhysicsServer3D.body_set_param(body.get_rid(), PhysicsServer3D.BODY_PARAM_MASS, -1)
	PhysicsServer3D.body_remove_shape(body.get_rid(), 1)
	state.get_contact_collider(0)
	expect_message("it must be", 6)
	equal(space.checksum(), checksum)


func test_what_has_no_effect_warns_once() -> void:
	for _round in 2:
		var cloth := SoftBody3D.new()
		cloth.mesh = PlaneMesh.new()
		add_child(cloth)
		var pin := PinJoint3D.new()
		pin.node_a = rigid(ball()).get_path()
		pin.set_param(PinJoint3D.PARAM_BIAS, 0.9)
		add_child(pin)
		box().margin = 0.1
		await ticks(2)
	expect_message("no soft bodies")
	expect_message("bias or ERP has no effect")
	expect_message("margin has no effect")


func test_a_direct_state_cannot_be_freed() -> void:
	var body := Steered.new()
	body.each_tick = func(state: PhysicsDirectBodyState3D) -> void: state.free()
	place(body, ball(), Vector3.ZERO)
	get_world_3d().direct_space_state.free()
	await ticks(2)
	expect_message("belongs to the server", 3)
	check(body.position.y < 0 and ray(Vector3.UP, Vector3.DOWN).collider == body)
	check(not ClassDB.can_instantiate("SamestepServer3D"))


func test_a_callback_may_free_its_body_and_its_space() -> void:
	var space := PhysicsServer3D.space_create()
	PhysicsServer3D.space_set_active(space, true)
	var calls := []
	for _index in 2:
		rids.append(PhysicsServer3D.body_create())
		PhysicsServer3D.body_set_space(rids.back(), space)
		PhysicsServer3D.body_set_force_integration_callback(
			rids.back(),
			func(_state: PhysicsDirectBodyState3D, data: int) -> void:
				calls.append(data)
				rids.map(PhysicsServer3D.free_rid)
				PhysicsServer3D.free_rid(space),
			7
		)
	await ticks(2)
	equal(calls, [7])


func test_random_calls_never_panic() -> void:
	var methods := ClassDB.class_get_method_list("PhysicsServer3D", true)
	methods = methods.filter(func(it: Dictionary) -> bool: return it.name not in LEFT_OUT)
	Engine.print_error_messages = false
	for round_seed in 4:
		random.seed = round_seed
		var space := PhysicsServer3D.space_create()
		var handle := SamestepSpace.from_rid(space)
		var kinds := {space: "space"}
		var checkpoint := handle.checkpoint()
		rids = [space]
		for method: Dictionary in methods.filter(
			func(it: Dictionary) -> bool: return "_create" in it.name
		):
			for _copy in 1 if "shape" in method.name else 3:
				if method.name != "space_create":
					rids.append(PhysicsServer3D.call(method.name))
					kinds[rids.back()] = method.name.rsplit("_")[-2]
		for index in 2500:
			var method: Dictionary = pick(methods)
			if "_create" in method.name or (method.name == "free_rid" and index < 1500):
				continue
			var each := func(it: Dictionary) -> Variant: return any_argument(method.name, it, kinds)
			PhysicsServer3D.callv(method.name, method.args.map(each))
			if index % 20 == 0:
				handle.step()
			if index % 170 == 0:
				handle.restore(checkpoint)
			elif index % 110 == 0 and handle.checksum():
				checkpoint = handle.checkpoint()
		rids.map(PhysicsServer3D.free_rid)
	Engine.print_error_messages = true
	equal(messages.filter(func(text: String) -> bool: return "panic" in text), [])
	messages.clear()
