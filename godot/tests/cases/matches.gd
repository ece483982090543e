# gdlint: disable=max-public-methods
extends Case
## Matches on one machine. Most are sync tests, which roll back after every tick.

const REPLAY := "user://test.replay"

var game := ScriptedMatch.new()


func _ready() -> void:
	game.name = "Game"
	add_child(game)
	adopt(ground(), "Floor")


func adopt(node: Node, title: String, parent: Node = game) -> Node:
	node.get_parent().remove_child(node)
	node.name = title
	parent.add_child(node)
	return node


func spawnable(root: Node, title: String) -> PackedScene:
	root.name = title
	for node in root.find_children("*", "", true, false):
		node.name = node.get_class() + str(node.get_index())
	var scene := ScriptedMatch.scene_of(root)
	game.spawnable.append(scene)
	return scene


func at(x: float, y: float, z: float = 0) -> Transform3D:
	return Transform3D(Basis(SamestepTrig.rotation(Vector3(1, 2, 3), x)), Vector3(x, y, z))


## Plays plainly, then from the replay of that, and then in a sync test. All three must agree.
func play(count: int) -> void:
	game.ticks = count
	game.play_offline()
	game.record(REPLAY)
	await game.until_finished()
	var checksum := game.get_checksum()
	equal(game.verify_replay(REPLAY), {"ticks": count, "checksum": checksum, "diverged_at": -1})
	game.notices.clear()
	game.newcomers.clear()
	await run_sync_test(count)
	equal([game.failures, game.get_tick(), game.get_checksum()], [[], count, checksum])


func run_sync_test(count: int) -> void:
	game.ticks = count
	game.sync_test()
	await game.until_finished()


func expect_failure(text: String) -> void:
	check(game.failures.size() == 1 and text in game.failures[0], str(game.failures))
	game.failures.clear()


func test_the_scene_waits_for_its_match_and_then_falls_exactly() -> void:
	var crate := adopt(rigid(box(), Vector3(0, 10, 0)), "Crate")
	await ticks(5)
	equal(crate.position.y, 10.0)
	await play(60)
	near(crate.linear_velocity.y, -GRAVITY, 1e-3)


func test_every_kind_of_value_comes_back() -> void:
	var numbers: Array[int] = [1, -2]
	var table: Dictionary[String, Vector2] = {"a": Vector2.ONE}
	var nodes: Array[Node3D] = [game.get_node("Floor")]
	var values := [null, true, -(1 << 62), 0.1, INF, "é", &"name", ^"a/b:c", numbers, table, nodes]
	values += [Vector2(1, 2), Vector3i(1, -2, 3), at(1, 2), Color.RED, Quaternion(), AABB(), game]
	values += [
		Rect2i(1, 2, 3, 4), Projection(), Plane(1, 0, 0, 2), {"Vector2": [1.0, 2.0]}, {3: {}}
	]
	values += [PackedByteArray([1]), PackedStringArray(["x"]), PackedVector3Array([Vector3.UP])]
	values += [PackedFloat32Array([0.1]), PackedFloat64Array([0.1]), PackedInt64Array([1 << 40])]
	game.on_start = func(): game.data = [0, values.duplicate(true)]
	game.on_advance = func(_inputs): game.data[0] += 1
	await play(12)
	equal(var_to_bytes(game.data), var_to_bytes([12, values]))
	check(game.data[1][8].is_same_typed(numbers) and game.data[1][9].is_same_typed(table))


func test_a_generator_rolls_back_in_place() -> void:
	var rng := SamestepRng.seeded(5)
	game.data = rng
	game.on_advance = func(_inputs): rng.next_u32()
	await play(20)
	var fresh := SamestepRng.seeded(5)
	for _draw in 20:
		fresh.next_u32()
	equal(rng.next_u32(), fresh.next_u32())


func test_inputs_have_the_shape_of_the_default() -> void:
	game.players = 2
	game.default_input = {"move": Vector2.ZERO, "power": 0.5, "fire": false}
	game.on_input = func(player): return {"power": 2, "move": Vector2.ONE} if player else {}
	game.on_advance = func(inputs): game.data = inputs
	await play(3)
	equal(game.data, [game.default_input, {"move": Vector2.ONE, "power": 2.0, "fire": false}])


func test_bytes_that_are_no_input_count_as_the_default() -> void:
	game.default_input = {"move": Vector2.ZERO}
	game.on_input = func(_player): return {"move": Vector2.ONE}
	await play(3)
	remove_child(game)
	game.default_input = {"move": Vector3.UP}
	var seen := []
	game.on_advance = seen.append_array
	add_child(game)
	game.play_replay(REPLAY)
	await ticks(5)
	equal(seen, [game.default_input, game.default_input, game.default_input])


func test_a_pause_of_the_tree_stops_a_local_match() -> void:
	game.play_offline()
	await ticks(5)
	var tick := game.get_tick()
	get_tree().paused = true
	await ticks(5)
	get_tree().paused = false
	await ticks(2)
	equal(game.get_tick(), tick + 2)


func test_a_bad_input_ends_the_match_with_its_cause() -> void:
	game.default_input = {"move": Vector2.ZERO, "say": ""}
	var causes := {
		"has the key mvoe": {"mvoe": 1},
		"move in the input is of type int, but Vector2": {"move": 1},
		"move in the input is not finite": {"move": Vector2(NAN, 0)},
		"it may take 63": {"say": "long".repeat(20)},
	}
	for cause in causes:
		game.on_input = func(_player): return causes[cause]
		await run_sync_test(5)
		expect_failure(cause)


func test_spawns_and_despawns_roll_back_and_keep_their_nodes() -> void:
	var scene := spawnable(rigid(box()), "Crate")
	var made := {}
	game.on_start = func(): game.data = []
	game.on_advance = func(_inputs):
		if game.get_tick() % 5 == 0:
			var crate: RigidBody3D = game.spawn(scene, at(0.01 * game.get_tick(), 2))
			crate.apply_central_impulse(Vector3.RIGHT * crate.mass)
			crate.mass += 1
			made[crate.get_instance_id()] = true
			game.data.append(crate)
		if game.get_tick() % 5 == 2 and game.data.size() > 3:
			game.data[0].collision_layer = 2
			game.despawn(game.data.pop_front())
	await play(60)
	equal(
		game.data.map(func(it): return str(it.name)),
		["Crate#9", "Crate#10", "Crate#11", "Crate#12"]
	)
	equal([game.get_child_count(), game.newcomers.size(), game.data[3].mass], [5, 12, 2.0])
	check(made.size() <= 36, "%d nodes in three runs" % made.size())
	await ticks(2)
	equal(made.keys().filter(is_instance_id_valid).size(), 4)


func test_a_spawn_whose_ready_sets_it_moving_is_made_anew() -> void:
	var script := GDScript.new()
	script.source_code = "extends RigidBody3D\nfunc _ready(): apply_central_impulse(basis.z)"
	script.reload()
	var bullet := rigid(ball(0.1))
	bullet.set_script(script)
	var scene := spawnable(bullet, "Bullet")
	game.on_step = func():
		if game.get_tick() % 4 == 0:
			game.spawn(scene, at(game.get_tick(), 5))
	await play(20)
	near(game.get_node("Bullet#1").linear_velocity.x, at(4, 5).basis.z.x, 1e-6)


func test_a_jointed_scene_is_spawned_and_despawned() -> void:
	var pair := Node3D.new()
	add_child(pair)
	adopt(rigid(box(), Vector3.LEFT), "A", pair)
	adopt(rigid(box(), Vector3.RIGHT), "B", pair).linear_velocity = Vector3(0, 0, 3)
	var pin := PinJoint3D.new()
	pair.add_child(pin)
	pin.node_a = "../RigidBody3D0"
	pin.node_b = "../RigidBody3D1"
	var scene := spawnable(pair, "Pair")
	game.on_advance = func(_inputs):
		if game.get_tick() in [3, 12]:
			game.spawn(scene, at(game.get_tick(), 20))
		if game.get_tick() == 8:
			game.despawn(game.get_node("Pair#1"))
	await play(50)
	var parts := game.get_node("Pair#2").get_children()
	near(parts[0].to_global(Vector3.RIGHT), parts[1].to_global(Vector3.LEFT), 0.01)


func test_a_pickup_goes_in_its_own_signal_and_its_event_fires_once() -> void:
	var coin := adopt(area(ball(), Vector3(0, 3, 0)), "Coin")
	var crate := adopt(rigid(box(), Vector3(0, 4.5, 0)), "Crate")
	game.on_start = func(): game.data = {"coin": coin, "taken": 0}
	coin.body_entered.connect(
		func(body):
			game.data.taken += 1
			game.despawn(coin)
			game.emit_event(["taken", body])
	)
	await play(40)
	equal([game.data, coin.is_inside_tree()], [{"coin": null, "taken": 1}, false])
	equal(
		[game.events("predicted"), game.events("confirmed")],
		[[["taken", crate]], [["taken", crate]]]
	)
	await run_sync_test(2)
	equal([game.data.coin, coin.get_index()], [coin, 1])


func test_contacts_and_overlaps_are_signalled_alike_in_every_run() -> void:
	var scene := spawnable(rigid(ball()), "Ball")
	var zone := adopt(area(box(Vector3(9, 1, 9)), Vector3(0, 1, 0)), "Zone")
	var crate: RigidBody3D = adopt(rigid(box(), Vector3(0, 2.5, 0)), "Crate")
	var aura := adopt(area(ball(2)), "Aura", crate)
	crate.contact_monitor = true
	crate.max_contacts_reported = 4
	for source in [zone, crate, aura]:
		for kind in ["body_entered", "body_exited"]:
			source.connect(
				kind, func(body): game.data.append("%s %s %s" % [source.name, kind, body.name])
			)
	game.on_start = func(): game.data = []
	game.on_advance = func(_inputs):
		if game.get_tick() % 10 == 1:
			game.spawn(scene, at(0.3, 4))
		if game.get_tick() == 55:
			game.despawn(game.get_node("Ball#1"))
		game.data.append(aura.get_overlapping_bodies().size())
	await play(80)
	for line in ["Zone body_entered Crate", "Crate body_entered Floor", "Aura body_exited Ball#1"]:
		equal(game.data.count(line), 1)


func test_nodes_that_the_rules_move_roll_back() -> void:
	var lift := adopt(
		place(AnimatableBody3D.new(), box(Vector3(4, 0.2, 4)), Vector3(0, 1, 0)), "Lift"
	)
	var crate := adopt(rigid(box(), Vector3(0, 1.6, 0)), "Crate")
	var post := adopt(wall(box(), Vector3(9, 1, 0)), "Post")
	var zone := adopt(area(box(), Vector3(2, 0, 0)), "Zone", post)
	var turn := Basis(SamestepTrig.rotation(Vector3.UP, 0.03))
	game.on_advance = func(_inputs):
		lift.position.y += 0.01
		post.basis *= turn
		zone.position.x += 0.01
		game.data = [lift.transform, post.transform, zone.global_transform, crate.transform]
	await play(50)
	near(crate.position.y, 2.1, 0.01)
	near(zone.global_position, Vector3(9 + 2.5 * cos(1.5), 1, -2.5 * sin(1.5)), 1e-4)


func test_a_body_that_integrates_its_own_forces_rolls_back() -> void:
	var script := GDScript.new()
	script.source_code = """extends RigidBody3D
var calls := 0
func _get_state(): return ["calls"]
func _integrate_forces(state):
	calls += 1
	state.apply_central_force(Vector3.UP * calls)
"""
	script.reload()
	var rocket := rigid(box(), Vector3(0, 5, 0))
	rocket.set_script(script)
	adopt(rocket, "Rocket")
	await play(30)
	equal(rocket.calls, 30)


func test_a_still_tick_leaves_the_world_alone() -> void:
	var crate := adopt(rigid(box(), Vector3(0, 10, 0)), "Crate")
	game.on_advance = func(_inputs):
		if game.get_tick() <= 20:
			game.hold_still()
	await play(50)
	near(crate.linear_velocity.y, -GRAVITY / 2, 1e-3)


func test_the_sync_test_names_the_tick_and_node_of_a_fault() -> void:
	var crate := adopt(rigid(box(), Vector3(0, 10, 0)), "Crate")
	var unnamed := [0]
	game.on_advance = func(_inputs):
		if game.get_tick() == 7:
			unnamed[0] += 1
			crate.apply_central_impulse(Vector3.UP * unnamed[0])
			game.data = {"hits": unnamed[0]}
	await run_sync_test(20)
	expect_failure('tick 7 differs when it is simulated again\n  node "Crate": linear_velocity')
	var last: Dictionary = game.reports[0].differences[-1]
	equal([game.reports[0].tick, game.reports[0].differences[0].node], [7, ^"Crate"])
	equal([last.node, last.field, last.values], [^".", "data.hits", PackedStringArray(["1", "2"])])


func test_the_sync_test_names_a_joints_parameter() -> void:
	adopt(rigid(box(), Vector3(0, 10, 0)), "Door")
	var hinge := HingeJoint3D.new()
	hinge.node_a = "../Door"
	game.add_child(hinge)
	var unnamed := [0]
	game.on_advance = func(_inputs):
		if game.get_tick() == 7:
			unnamed[0] += 1
			hinge.set_param(HingeJoint3D.PARAM_MOTOR_TARGET_VELOCITY, unnamed[0])
	await run_sync_test(20)
	expect_failure("joints[0].MOTOR_TARGET_VELOCITY: 1 vs 2")


func test_writes_between_ticks_change_nothing() -> void:
	var crate: RigidBody3D = adopt(rigid(box(), Vector3(0, 3, 0)), "Crate")
	await play(40)
	var checksum := game.get_checksum()
	game.play_offline()
	await get_tree().process_frame
	adopt(rigid(box(), Vector3(0, 1, 0)), "Debris", self)
	while game.get_status() != SamestepMatch.STATUS_FINISHED:
		equal(ray(Vector3(0, 9, 0), Vector3.ZERO).collider, crate)
		crate.apply_central_impulse(Vector3.RIGHT)
		crate.mass = 7
		crate.position.z += 1
		await get_tree().process_frame
	equal(game.get_checksum(), checksum)
	messages.clear()


func test_bodies_are_drawn_between_ticks() -> void:
	var crate: RigidBody3D = adopt(rigid(box(), Vector3(0, 3, 0), 0), "Crate")
	crate.linear_velocity = Vector3(6, 0, 0)
	game.on_advance = func(_inputs): near(crate.position.x, 0.1 * (game.get_tick() - 1), 1e-5)
	await play(10)
	game.replay_speed = 0.25
	game.play_replay(REPLAY)
	while game.get_tick() != 2:
		await get_tree().process_frame
	for _frame in 12:
		var before := crate.position.x
		await get_tree().process_frame
		near(crate.position.x - before, 0.025, 1e-4)


func test_a_replay_seeks_to_the_nodes_and_state_of_any_tick() -> void:
	var scene := spawnable(rigid(box()), "Crate")
	game.on_advance = func(_inputs):
		game.data = game.get_tick()
		if game.get_tick() % 10 == 0:
			game.spawn(scene, at(0.2 * game.get_tick(), 1))
			game.emit_event(game.get_tick())
	await play(35)
	game.notices.clear()
	game.replay_speed = 0
	game.play_replay(REPLAY)
	for tick in [31, 12, 999, 20]:
		game.seek(tick)
		await ticks(2)
		equal([game.data, game.get_child_count()], [mini(tick, 35), 1 + mini(tick, 35) / 10])
	game.replay_speed = 4
	await ticks(9)
	equal([game.get_tick(), game.get_replay_last_tick(), game.events("confirmed")], [35, 35, [30]])
	game.on_step = func(): game.data = -game.get_tick() if game.get_tick() > 16 else game.data
	equal(game.verify_replay(REPLAY).diverged_at, 17)


func test_a_command_is_applied_once() -> void:
	game.ticks = 20
	game.sync_test()
	await ticks(3)
	equal(game.send_command({"buy": 3}), OK)
	equal(game.send_command(Callable()), FAILED)
	expect_message("a Callable cannot be sent or saved")
	await game.until_finished()
	equal([game.failures, game.commands], [[], [[0, {"buy": 3}]]])


func test_nodes_that_come_or_go_by_other_means_are_named() -> void:
	adopt(rigid(box()), "Crate")
	game.on_advance = func(_inputs): adopt(rigid(box()), "Extra").queue_free()
	await run_sync_test(5)
	expect_failure("tick 1: the rules added or reparented the node Extra; use spawn")
	game.on_advance = func(_inputs): game.get_children().slice(1).map(func(it): it.queue_free())
	await run_sync_test(5)
	expect_failure("Crate was freed or left the tree in a match; use despawn")


func test_state_that_cannot_be_kept_is_named() -> void:
	game.names = ["data", "nothing"]
	await run_sync_test(5)
	expect_failure('names "nothing", which is no property')
	game.names = ["data"]
	var endless := []
	endless.append(endless)
	var causes := {
		"a Resource cannot be": Resource.new(), "holds itself": endless, "not under": self
	}
	for cause in causes:
		game.on_advance = func(_inputs): game.data = causes[cause]
		await run_sync_test(5)
		check('tick 1: the state "data" of the match' in game.failures[0], game.failures[0])
		expect_failure(cause)
	endless.clear()


func test_calls_in_the_wrong_place_are_errors() -> void:
	var scene := spawnable(rigid(box()), "Crate")
	equal(game.spawn(scene), null)
	expect_message("spawn is for the rules")
	game.on_start = func():
		game.leave()
		game.spawn(PackedScene.new())
		game.spawn(scene, at(0, 1), "Floor")
		game.spawn(scene, at(0, 1), "a/b")
		game.despawn(game.spawn(scene).get_child(0))
	await run_sync_test(2)
	for text in [
		"not for the rules", "to spawnable", "named Floor already", "no name", "neither in"
	]:
		expect_message(text)
	for failure in [game.seek(1), game.finish(), game.record(REPLAY), game.send_command(1)]:
		equal(failure, FAILED)
	equal(messages.size(), 4)
	messages.clear()


func test_what_cannot_begin_says_why() -> void:
	equal(game.join("nonsense"), FAILED)
	expect_failure("not a valid invite")
	equal(game.host("here"), PackedStringArray())
	expect_failure("IP:PORT")
	equal(game.play_replay("res://project.godot"), FAILED)
	expect_failure("res://project.godot: ")
	equal(game.verify_replay("user://absent"), {})
	expect_failure("there is no file")
	game.players = 65
	equal(game.play_offline(), FAILED)
	expect_failure("player count is 65")
	equal(game.get_status(), SamestepMatch.STATUS_IDLE)


func test_the_space_is_godots_again_when_the_match_leaves_in_a_tick() -> void:
	var outsider := rigid(box(), Vector3(9, 10, 0))
	game.on_advance = func(_inputs):
		if game.get_tick() == 3:
			remove_child(game)
	game.play_offline()
	await ticks(60)
	near(outsider.linear_velocity.y, -GRAVITY, 1e-3)
	game.free()


func test_a_level_may_be_csg_a_grid_map_and_nodes_without_names() -> void:
	var slab := CSGBox3D.new()
	slab.use_collision = true
	slab.position = Vector3(0, 0.5, 0)
	var grid := GridMap.new()
	grid.mesh_library = MeshLibrary.new()
	grid.mesh_library.create_item(0)
	grid.mesh_library.set_item_shapes(0, [box(Vector3(2, 2, 2)), Transform3D()])
	var crates := [
		rigid(box(), Vector3(0, 2, 0)),
		rigid(box(), Vector3(5, 3, 1)),
		rigid(box(), Vector3(41, 3, 1))
	]
	for node in [slab, grid]:
		game.add_child(node)
	for cell in [2, 20]:
		grid.set_cell_item(Vector3i(cell, 0, 0), 0)
	for crate in crates:
		remove_child(crate)
		crate.name = "Twin"
		game.add_child(crate)
	game.data = crates
	await play(40)
	near(
		Vector3(crates[0].position.y, crates[1].position.y, crates[2].position.y),
		Vector3(1.5, 2.5, 2.5),
		0.02
	)


func test_spawned_characters_and_vehicles_roll_back() -> void:
	var walker := spawnable(place(SamestepCharacter3D.new(), ball(), Vector3.ZERO), "Walker")
	var chassis := place(SamestepVehicle3D.new(), box(Vector3(1.8, 0.4, 4)), Vector3.ZERO)
	for corner in 4:
		chassis.add_child(SamestepWheel3D.new())
		chassis.get_child(-1).position = Vector3(
			1.6 * (corner % 2) - 0.8, -0.4, 2 * (corner / 2) - 1
		)
		chassis.get_child(-1).max_steer = 0.4 if corner < 2 else 0.0
	var car := spawnable(chassis, "Car")
	game.on_advance = func(_inputs):
		if game.get_tick() == 4:
			game.data = [game.spawn(walker, at(0, 0.6, 5)), game.spawn(car, at(0, 0.8))]
		if game.get_tick() >= 4:
			game.data[0].set_wanted_velocity(Vector3(2, 0, 0))
			game.data[0].face(Vector3(1, 0, game.get_tick()))
			game.data[0].position.z += 0.01
			game.data[1].set_controls(1, 0.5)
		if game.get_tick() == 30:
			game.data[0].set_shape(ball(0.3))
			game.data[0].jump(2)
	await play(63)
	near(game.data[0].position.x, 2.0, 0.01)
	check(game.data[1].get_speed() > 3)


func test_physics_properties_roll_back_without_being_named() -> void:
	var crate: RigidBody3D = adopt(rigid(box(), Vector3(0, 2.5, 0)), "Crate")
	var shelf := adopt(wall(box(), Vector3(0, 1.5, 0)), "Shelf")
	var other := adopt(rigid(box(), Vector3(0, 4, 0)), "Other")
	game.on_advance = func(_inputs):
		crate.mass += 0.5
		shelf.get_child(0).disabled = shelf.get_child(0).disabled or game.get_tick() == 10
		if game.get_tick() in [15, 20]:
			crate.freeze = not crate.freeze
		if game.get_tick() == 12:
			other.add_collision_exception_with(crate)
		game.data = ray(Vector3(0, 9, 0), Vector3.ZERO).position
	await play(90)
	near(Vector3(crate.position.y, other.position.y, crate.mass), Vector3(0.5, 0.5, 46), 0.02)


func test_a_body_that_leaves_the_physics_by_its_process_mode_is_named() -> void:
	var crate := adopt(rigid(box()), "Crate")
	game.on_advance = func(_inputs): crate.process_mode = PROCESS_MODE_DISABLED
	await run_sync_test(5)
	expect_failure("Crate has left the physics by its process_mode")


func test_overlaps_are_listed_in_the_same_order_in_every_run() -> void:
	var zone := adopt(area(box(Vector3(20, 1, 1)), Vector3(0, 5, 0)), "Zone")
	for index in 4:
		adopt(rigid(ball(0.2), Vector3(index, 6.2 - 0.1 * index, 0)), "Ball%d" % index)
	var tray: RigidBody3D = adopt(rigid(box(Vector3(20, 1, 1)), Vector3(0, 0.5, 0)), "Tray")
	tray.contact_monitor = true
	tray.max_contacts_reported = 16
	game.on_start = func(): game.data = []
	game.on_step = func():
		game.data.append([zone.get_overlapping_bodies(), tray.get_colliding_bodies()])
	await play(90)
	equal([game.data[27][0].size(), game.data[-1][1].size()], [4, 5])


func test_joints_grab_and_let_go() -> void:
	var scene := spawnable(PinJoint3D.new(), "Pin")
	var cargo := spawnable(rigid(box()), "Cargo")
	adopt(wall(box(), Vector3(0, 9, 0)), "Hook")
	var hinge := HingeJoint3D.new()
	hinge.position.y = 8
	game.add_child(hinge)
	var link := func(joint, path):
		joint.node_a = "../Hook" if path else ""
		joint.node_b = path
	game.on_start = func(): game.spawn(cargo, at(1, 7), "Crate")
	game.on_advance = func(_inputs):
		var tick := game.get_tick()
		if tick % 6 == 0:
			link.call(hinge, "../Crate" if tick % 12 else "")
		if tick % 4 == 0:
			var motor := HingeJoint3D.FLAG_ENABLE_MOTOR
			hinge.set_flag(motor, not hinge.get_flag(motor))
		if tick == 13:
			game.data = game.spawn(scene, at(0, 7))
			link.call(game.data, "../Crate")
		if tick == 26:
			game.despawn(game.data)
		if tick == 33:
			game.despawn(game.get_node("Crate"))
			game.despawn(null)
			game.spawn(cargo, at(2, 7), "Crate")
	await play(46)
	near(game.get_node("Crate").position.x, 2.0, 0.2)


func test_a_body_that_a_joint_holds_may_be_despawned() -> void:
	var first := adopt(rigid(box(), Vector3(0, 3, 0)), "First")
	adopt(rigid(box(), Vector3(2, 3, 0)), "Second")
	var pin := PinJoint3D.new()
	pin.node_a = "../First"
	pin.node_b = "../Second"
	game.add_child(pin)
	game.on_advance = func(_inputs): game.despawn(first if game.get_tick() == 5 else null)
	await play(20)


func test_a_shape_may_move_but_not_be_replaced() -> void:
	var crate: RigidBody3D = adopt(rigid(box(), Vector3(0, 0.5, 0)), "Crate")
	var holder := crate.get_child(0)
	game.on_advance = func(_inputs):
		game.data = crate.get_contact_count()
		if game.get_tick() % 5 == 0:
			holder.position.y += 0.02
			crate.max_contacts_reported = 4 - crate.max_contacts_reported
	await play(39)
	near(crate.position.y, 0.36, 0.01)
	game.on_advance = func(_inputs): holder.shape = ball()
	await run_sync_test(3)
	expect_failure("was given another shape")
