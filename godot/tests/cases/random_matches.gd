extends Case
## Random rules over every kind of node. A plain run, a sync test, and a late start from a save in
## new nodes must all agree. `SAMESTEP_SEEDS` sets the number of seeds.

const REPLAY := "user://random.replay"
const TICKS := 40

var scenes: Array[PackedScene] = []
var game: ScriptedMatch


func _ready() -> void:
	var sensing := rigid(box())
	sensing.contact_monitor = true
	sensing.max_contacts_reported = 8
	var carrier := rigid(ball())
	area(ball(1.2), Vector3.UP).reparent(carrier)
	var pair := Node3D.new()
	add_child(pair)
	rigid(box(), Vector3.LEFT).reparent(pair)
	rigid(ball(), Vector3.RIGHT).reparent(pair)
	var hinge := HingeJoint3D.new()
	pair.add_child(hinge)
	var roots := [sensing, carrier, pair, wall(box()), area(box(Vector3(3, 3, 3)))]
	roots.append(place(AnimatableBody3D.new(), box(Vector3(2, 0.3, 2)), Vector3.ZERO))
	roots.append(place(SamestepCharacter3D.new(), ball(), Vector3.ZERO))
	for root in roots:
		root.name = "Kind%d" % scenes.size()
		for node in root.find_children("*", "", true, false):
			node.name = "Part%d" % node.get_index()
		if root == pair:
			hinge.node_a = "../Part0"
			hinge.node_b = "../Part1"
		scenes.append(ScriptedMatch.scene_of(root))


func renew(number: int) -> void:
	if game:
		game.free()
	game = ScriptedMatch.new()
	game.spawnable = scenes
	game.ticks = TICKS
	ground().reparent(game)
	for index in scenes.size():
		var node: Node3D = scenes[index].instantiate()
		node.position = Vector3(1.5 * index - 4, 1, index % 2)
		game.add_child(node)
	game.on_start = func(): game.data = {"rng": SamestepRng.seeded(number), "heard": []}
	game.on_advance = advance
	game.on_step = act
	game.child_entered_tree.connect(listen)
	add_child(game)


func listen(top: Node) -> void:
	for node in [top] + top.find_children("*", "", true, false):
		if (
			(node is Area3D or node is RigidBody3D)
			and node.body_entered.get_connections().is_empty()
		):
			node.body_entered.connect(func(body): game.data.heard.append([node, body, true]))
			node.body_exited.connect(func(body): game.data.heard.append([node, body, false]))


func advance(_inputs: Array) -> void:
	game.data.heard = []
	for node in game.get_children():
		game.data.heard.append(node.global_transform)
		if node is RigidBody3D:
			game.data.heard.append([node.linear_velocity, node.sleeping, node.mass])
		elif node is Area3D and node.monitoring:
			game.data.heard.append([node.get_overlapping_bodies(), node.get_overlapping_areas()])
	act()
	if game.data.rng.chance(1, 10):
		game.hold_still()


func act() -> void:
	var rng: SamestepRng = game.data.rng
	var spot := Vector3(rng.range_float(-3, 3), rng.range_float(0.5, 3), rng.range_float(-1, 1))
	var pose := Transform3D(Basis(SamestepTrig.rotation(Vector3.UP, spot.x)), spot)
	var node: Node3D = rng.choose(game.get_children().slice(1))
	var choice := rng.range(0, 10)
	if choice == 0 or node == null:
		game.spawn(rng.choose(scenes), pose)
	elif choice == 1 and rng.chance(1, 2):
		game.despawn(node)
	elif choice == 2:
		node.transform = pose
	elif choice == 3:
		node.position += 0.02 * spot
	elif node is CollisionObject3D:
		change(node, choice, spot)
	else:
		node.get_child(2).set_flag(HingeJoint3D.FLAG_ENABLE_MOTOR, spot.x > 0)


func change(node: CollisionObject3D, choice: int, spot: Vector3) -> void:
	if choice == 4:
		node.collision_layer ^= 2 if spot.x > 0 else 1
	elif node is SamestepCharacter3D:
		node.set_wanted_velocity(spot * Vector3(1, 0, 1))
		node.face(spot)
	elif choice == 5:
		node.get_child(0).disabled = not node.get_child(0).disabled
	elif node is Area3D:
		node.gravity_space_override = choice % 2
		node.gravity *= -1
	elif node is RigidBody3D and choice == 6:
		node.freeze = not node.freeze
	elif node is RigidBody3D and choice == 7:
		node.mass += spot.y
		node.sleeping = spot.x > 2
	elif node is RigidBody3D:
		node.apply_impulse(spot, Vector3.UP)
		node.add_constant_central_force(spot)


func test_every_run_agrees() -> void:
	for number in maxi(int(OS.get_environment("SAMESTEP_SEEDS")), 3):
		renew(number)
		game.play_offline()
		await ticks(TICKS / 2)
		game.record(REPLAY)
		await game.until_finished()
		var checksum := game.get_checksum()
		renew(number)
		equal([number, game.verify_replay(REPLAY).diverged_at], [number, -1])
		game.sync_test()
		await game.until_finished()
		equal([number, game.failures, game.get_checksum()], [number, [], checksum])
