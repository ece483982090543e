extends Case
## The driver for netfox, called as netfox does: 30 ticks a second, of two steps each.

var driver: PhysicsDriver = load("res://addons/samestep/netfox/samestep_driver_3d.gd").new()


func _ready() -> void:
	add_child(driver)
	driver._init_physics_space()


func run(from: int, to: int) -> void:
	for tick in range(from, to):
		driver._snapshot_space(tick)
		driver._physics_step(1.0 / 60)
		driver._physics_step(1.0 / 60)


func test_only_the_driver_steps_and_by_its_own_delta() -> void:
	var crate := rigid(box())
	await ticks(3)
	driver._physics_step(0.01)
	near(crate.linear_velocity.y, -0.01 * GRAVITY, 1e-6)


func test_a_rollback_repeats_itself() -> void:
	ground()
	var crate := rigid(box(), Vector3(0, 2, 0))
	crate.angular_velocity = Vector3.ONE
	run(0, 20)
	var first := crate.transform
	for tick in [12, 5, 15]:
		driver._rollback_space(tick)
		run(tick, 20)
		equal(crate.transform, first)
	driver._rollback_space(-1)
	equal(crate.transform, first)


func test_nodes_that_came_and_went_since_the_tick_stay_so() -> void:
	ground()
	var shelf := wall(box(), Vector3(0, 1.5, 0))
	run(0, 5)
	shelf.free()
	var crate := rigid(box(), Vector3(0, 3, 0))
	run(5, 6)
	driver._rollback_space(2)
	run(2, 60)
	near(crate.position.y, 0.5, 0.01)
