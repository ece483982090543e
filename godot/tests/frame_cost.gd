extends SceneTree
## Times the frames of the scene that is named after `--`. `scripts/godot-bench` runs it.

const BODIES := 2000
const SETTLING_FRAMES := 240
const TIMED_FRAMES := 300

var _scene := Case.new()


func _initialize() -> void:
	await process_frame
	root.add_child(_scene)
	call("_build_" + OS.get_cmdline_user_args()[0])
	await _scene.ticks(SETTLING_FRAMES)
	var start := _clocks()
	await _scene.ticks(TIMED_FRAMES)
	var spent := (_clocks() - start) / TIMED_FRAMES
	var is_awake := func(body: RigidBody3D) -> bool: return not body.sleeping
	var awake := _scene.find_children("*", "RigidBody3D", false, false).filter(is_awake).size()
	print("%d awake, %.3f ms a frame, %.3f ms of CPU" % [awake, spent.x, spent.y])
	quit()


## In milliseconds: the time, and on Linux the CPU time of all threads.
func _clocks() -> Vector2:
	var nanoseconds := 0
	if DirAccess.dir_exists_absolute("/proc/self/task"):
		for thread in DirAccess.get_directories_at("/proc/self/task"):
			var file := FileAccess.open("/proc/self/task/%s/schedstat" % thread, FileAccess.READ)
			nanoseconds += file.get_line().get_slice(" ", 0).to_int()
	return Vector2(Time.get_ticks_usec() / 1e3, nanoseconds / 1e6)


## Fills a grid of so many columns along x and z, layer by layer, with the shapes in turn.
func _fill(shapes: Array[Shape3D], columns: int, pitch: Vector3, can_sleep: bool) -> void:
	for index in BODIES:
		var cell := Vector3i(
			index % columns, index / (columns * columns), index / columns % columns
		)
		var at := (
			Vector3(cell) * pitch + Vector3(-0.5 * columns * pitch.x, 0.5, -0.5 * columns * pitch.z)
		)
		_scene.rigid(shapes[index % shapes.size()], at).can_sleep = can_sleep


func _build_empty() -> void:
	_scene.ground()


## Boxes, balls and capsules, poured into a pit.
func _build_heap() -> void:
	_scene.ground()
	for side: Vector3 in [Vector3.LEFT, Vector3.RIGHT, Vector3.FORWARD, Vector3.BACK]:
		_scene.wall(_scene.box(Vector3.ONE * 40), side * 33)
	var capsule := CapsuleShape3D.new()
	capsule.radius = 0.3
	capsule.height = 1
	_fill([_scene.box(), _scene.ball(), capsule], 20, Vector3(1.2, 1.2, 1.2), false)
	for index in range(5, _scene.get_child_count()):
		_scene.get_child(index).position += Vector3(sin(index), 0, cos(index)) * 0.09


## Stacks of five boxes.
func _build_stacks() -> void:
	_scene.ground()
	_fill([_scene.box()], 20, Vector3(2, 1, 2), false)


## Boxes that lie apart, so that keeping the nodes in step is most of the work.
func _build_scattered() -> void:
	_scene.ground()
	_fill([_scene.box()], 45, Vector3(2, 1, 2), false)


## Those boxes asleep, and five times as many static ones.
func _build_asleep() -> void:
	_scene.ground()
	var shape := _scene.box()
	_fill([shape], 45, Vector3(2, 1, 2), true)
	for index in 5 * BODIES:
		_scene.wall(shape, Vector3(index % 100 * 2, 9, index / 100 * 2))
