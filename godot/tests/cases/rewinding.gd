extends Case
## Stepping, restoring, saving and loading a space from a script.

var heard: Array = []

@onready var space := SamestepSpace.of(get_world_3d())


## A heap with every kind of object. Its signals go to `heard`.
func build(into: Case) -> void:
	SamestepSpace.of(into.get_world_3d()).manual = true
	into.ground()
	var zone := into.area(box(Vector3(6, 1, 6)), Vector3(0, 2, 0))
	zone.name = "Zone"
	zone.gravity_space_override = Area3D.SPACE_OVERRIDE_COMBINE
	zone.gravity_direction = Vector3.RIGHT
	for event: String in ["body_entered", "body_exited", "area_entered", "area_exited"]:
		zone.connect(
			event, func(other: Node) -> void: heard.append([space.tick, event, other.name])
		)
	for index in 12:
		var crate := into.rigid(box(), Vector3(0.3 * (index % 3), 1 + 1.2 * index, 0.1 * index))
		crate.name = "Crate%d" % index
		crate.rotate(Vector3(1, 2, 3).normalized(), 0.1 * index)
		crate.contact_monitor = true
		crate.max_contacts_reported = 4
		crate.body_entered.connect(func(_other: Node) -> void: heard.append([space.tick, index]))
	var aura := Area3D.new()
	aura.name = "Aura"
	attach(aura, ball(), Vector3.UP)
	into.get_node("Crate3").add_child(aura)
	into.place(CharacterBody3D.new(), box(Vector3(4, 1, 0.5)), Vector3(0, 0.6, -3)).name = "Broom"
	var hinge := HingeJoint3D.new()
	hinge.name = "Hinge"
	hinge.position = into.get_node("Crate10").position
	hinge.node_a = into.get_node("Crate10").get_path()
	hinge.node_b = into.get_node("Crate11").get_path()
	into.add_child(hinge)
	SamestepSpace.of(into.get_world_3d()).restart()


## What a game's script might do in a tick. It reads the nodes.
func act(scene: Node3D, tick: int) -> void:
	var crate: RigidBody3D = scene.get_node("Crate%d" % (tick * 7 % 12))
	var broom: CharacterBody3D = scene.get_node("Broom")
	broom.rotate_y(0.02)
	broom.position.z += 0.03
	match tick % 11:
		0:
			crate.freeze = not crate.freeze
		1:
			crate.mass += 1
			crate.max_contacts_reported = tick % 5
		2:
			crate.linear_velocity += Vector3.UP
		3:
			crate.rotate_x(0.05)
		4:
			crate.add_constant_torque(Vector3.UP)
		5:
			crate.get_child(0).disabled = not crate.get_child(0).disabled
		6:
			scene.get_node("Zone").gravity += 1
		7:
			crate.collision_mask ^= 3
		8:
			scene.get_node("Zone").position.y += 0.1
		9:
			crate.apply_central_impulse(crate.linear_velocity * -0.5)
		10:
			scene.get_node("Hinge").set_flag(HingeJoint3D.FLAG_ENABLE_MOTOR, tick % 2 == 0)


## All that a script can see of the scene.
func view(scene: Node3D) -> Array:
	var seen: Array = [SamestepSpace.of(scene.get_world_3d()).checksum()]
	var names := func(nodes: Array) -> Array:
		var list := nodes.map(
			func(node: Node) -> String: return String(node.name).rstrip("0123456789")
		)
		list.sort()
		return list
	for node: CollisionObject3D in scene.find_children("*", "CollisionObject3D", true, false):
		seen.append([node.global_transform, node.collision_mask, node.get_child(0).disabled])
		if node is RigidBody3D:
			seen.append([node.linear_velocity, node.angular_velocity, node.sleeping, node.mass])
			seen.append([node.freeze, names.call(node.get_colliding_bodies())])
		elif node is Area3D:
			seen.append([node.gravity, names.call(node.get_overlapping_bodies())])
			seen.append(names.call(node.get_overlapping_areas()))
	return seen


func play(scene: Node3D, count: int) -> Array:
	var own := SamestepSpace.of(scene.get_world_3d())
	var views := []
	for _tick in count:
		act(scene, own.tick)
		own.step()
		views.append(view(scene))
	return views


func same(actual: Array, expected: Array) -> void:
	equal(actual.size(), expected.size())
	for index in mini(actual.size(), expected.size()):
		if actual[index] != expected[index] and faults.is_empty():
			if actual[index] is Array:
				same(actual[index], expected[index])
			check(false, "at %d: %s is not %s" % [index, actual[index], expected[index]])


func twin() -> Case:
	var viewport := SubViewport.new()
	viewport.own_world_3d = true
	var scene := Case.new()
	scene.name = name
	viewport.add_child(scene)
	add_sibling(viewport)
	return scene


func test_a_manual_space_moves_only_by_its_steps() -> void:
	space.manual = true
	var start := space.tick
	var crate := rigid(box())
	await ticks(5)
	equal(crate.position, Vector3.ZERO)
	for _tick in 30:
		space.step()
	near(crate.linear_velocity.y, -GRAVITY / 2, 1e-4)
	equal(space.tick, start + 30)


func test_nodes_and_signals_repeat_after_a_restore_to_any_tick() -> void:
	build(self)
	var signals := 0
	for _round in 16:
		var before := [view(self)]
		var checkpoint := space.checkpoint()
		heard.clear()
		var first := play(self, 13)
		var first_heard := heard.duplicate()
		signals += heard.size()
		heard.clear()
		equal(space.restore(checkpoint), OK)
		equal(heard, [])
		same([view(self)], before)
		same(play(self, 6), first.slice(0, 6))
		same(heard, first_heard.slice(0, heard.size()))
		same(heard, first_heard.filter(func(it: Array) -> bool: return it[0] <= space.tick))
	check(signals > 40)


func test_a_save_goes_on_alike_in_another_space_with_other_rids() -> void:
	var other := twin()
	other.rigid(ball()).free()
	build(other)
	build(self)
	same([view(other)], [view(self)])
	play(self, 50)
	equal(SamestepSpace.of(other.get_world_3d()).load(space.save()), OK)
	same([view(other)], [view(self)])
	same(play(other, 40), play(self, 40))


func test_frames_and_echoes_change_no_bit() -> void:
	build(self)
	position = Vector3(3, 1, 2)
	rotation = Vector3(0.1, 0.7, 0)
	play(self, 40)
	var checksum := space.checksum()
	for crate: RigidBody3D in find_children("Crate*", "", false, false):
		crate.global_transform = crate.global_transform
		crate.mass = crate.mass
		if not crate.freeze:
			crate.linear_velocity = crate.linear_velocity
	await ticks(3)
	equal(space.checksum(), checksum)


func test_a_restore_emits_signals_on_request() -> void:
	space.manual = true
	var zone := area(box(), Vector3(0, -2, 0))
	var crate := rigid(box())
	zone.body_exited.connect(func(body: Node) -> void: heard.append(body))
	var checkpoint := space.checkpoint()
	while not zone.has_overlapping_bodies():
		space.step()
	space.restore(checkpoint, true)
	equal(heard, [crate])


func test_a_space_that_godot_steps_can_be_restored() -> void:
	ground()
	var lift: AnimatableBody3D = place(AnimatableBody3D.new(), box(), Vector3(5, 0, 0))
	var crate := rigid(box(), Vector3(0, 3, 0))
	crate.angular_velocity = Vector3(1, 2, 3)
	await ticks(5)
	var checkpoint := space.checkpoint()
	var ends := []
	for _run in 2:
		for _tick in 60:
			lift.position += Vector3(0, 0.01, 0)
			await ticks(1)
		ends.append([crate.transform, lift.transform, space.checksum()])
		space.restore(checkpoint)
	equal(ends[1], ends[0])


func test_a_node_on_a_moving_parent_keeps_its_place_there() -> void:
	space.manual = true
	var arm := Node3D.new()
	add_child(arm)
	var blade := area(box(), Vector3(2, 0, 0))
	blade.reparent(arm)
	var checkpoint := space.checkpoint()
	arm.rotation.y = 1
	space.step()
	space.restore(checkpoint)
	equal(blade.transform, Transform3D(Basis(), Vector3(2, 0, 0)))


func test_bodies_that_come_and_go_find_their_nodes() -> void:
	space.manual = true
	var removed := rigid(box())
	var freed := RigidBody3D.new()
	freed.name = "Freed"
	place(freed, box(), Vector3(5, 0, 0))
	space.step()
	var before := [space.checksum(), removed.position, freed.position]
	var checkpoint := space.checkpoint()
	remove_child(removed)
	freed.free()
	var spawned := rigid(ball(), Vector3(9, 0, 0))
	space.step()
	var stand_in := RigidBody3D.new()
	stand_in.name = "Freed"
	space.restoring.connect(
		func(surplus: Array[Node], missing: Dictionary) -> void:
			equal(surplus, [spawned])
			equal(missing, {"Case/@RigidBody3D": removed, "Case/Freed": null})
			spawned.free()
			add_child(removed)
			place(stand_in, box(), Vector3.ZERO)
	)
	space.restore(checkpoint)
	equal([space.checksum(), removed.position, stand_in.position], before)
	space.step()
	near(stand_in.linear_velocity.y, -GRAVITY / 30, 1e-3)


func test_a_restored_space_can_be_made_to_agree_with_the_tree() -> void:
	space.manual = true
	var freed := wall(box(), Vector3(5, 0, 0))
	var checkpoint := space.checkpoint()
	freed.free()
	var spawned := rigid(ball())
	space.step(10)
	space.restore(checkpoint)
	space.reconcile()
	space.step(10)
	near(spawned.linear_velocity.y, -GRAVITY / 5, 1e-4)
	spawned.position = Vector3(5, 0, 0)
	space.step(10)
	near(spawned.linear_velocity, Vector3(0, -GRAVITY * 0.3, 0), 1e-4)


func test_a_jointed_body_is_removed_alike_after_a_restore() -> void:
	build(self)
	$Hinge.set_flag(HingeJoint3D.FLAG_USE_LIMIT, true)
	var crate := $Crate11
	var checkpoint := space.checkpoint()
	remove_child(crate)
	var save := space.save()
	space.restoring.connect(func(_surplus: Array, _missing: Dictionary) -> void: add_child(crate))
	space.restore(checkpoint)
	crate.free()
	check(space.save() == save)


func test_a_node_may_be_named_after_it_is_added() -> void:
	space.manual = true
	var first := rigid(box(), Vector3(0, 5, 0))
	first.name = "Crate"
	var save := space.save()
	first.free()
	var second := rigid(box(), Vector3(9, 9, 9))
	second.name = "Crate"
	var stranger := rigid(box(), Vector3(7, 7, 7))
	move_child(stranger, 0)
	space.load(save)
	equal([second.position, stranger.position], [Vector3(0, 5, 0), Vector3(7, 7, 7)])
	second.free()
	space.restoring.connect(func(_surplus: Array, missing: Dictionary): heard = missing.keys())
	space.load(save)
	check(heard.size() == 1 and heard[0].ends_with("/Crate"), str(heard))


func test_like_joints_keep_their_nodes_across_a_restore() -> void:
	space.manual = true
	var door := rigid(box())
	var hinges := [HingeJoint3D.new(), HingeJoint3D.new()]
	for index in 2:
		hinges[index].node_a = door.get_path()
		hinges[index].set_param(HingeJoint3D.PARAM_MOTOR_TARGET_VELOCITY, index)
		add_child(hinges[index])
	var checkpoint := space.checkpoint()
	hinges.map(remove_child)
	space.restoring.connect(func(_surplus, _missing): [hinges[1], hinges[0]].map(add_child))
	space.restore(checkpoint)
	for index in 2:
		var motor := PhysicsServer3D.HINGE_JOINT_MOTOR_TARGET_VELOCITY
		equal(PhysicsServer3D.hinge_joint_get_param(hinges[index].get_rid(), motor), float(index))


func test_a_damaged_save_or_an_expired_checkpoint_changes_nothing() -> void:
	build(self)
	var early := space.checkpoint()
	play(self, 3)
	var late := space.checkpoint()
	var save := space.save()
	space.restore(early)
	var checksum := space.checksum()
	equal(space.restore(late), ERR_INVALID_PARAMETER)
	expect_message("checkpoint of tick 3")
	equal(space.restore(null), ERR_INVALID_PARAMETER)
	check(SamestepSpace.of(null) == null)
	expect_message("is null", 2)
	for index in 20:
		var damaged := save.duplicate()
		damaged[index * index * save.size() / 400] ^= 1
		equal(space.load(damaged), ERR_INVALID_DATA)
		equal(space.load(save.slice(0, index * save.size() / 20)), ERR_INVALID_DATA)
	expect_message("load:", 40)
	equal(space.checksum(), checksum)


func test_a_step_within_a_callback_is_refused() -> void:
	space.manual = true
	var body := Steered.new()
	body.each_tick = func(_state: PhysicsDirectBodyState3D) -> void: space.step()
	place(body, ball(), Vector3.ZERO)
	space.step()
	expect_message("within a physics callback")
