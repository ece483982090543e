class_name Case
extends Node3D
## The base of a file of tests: checks, and short ways to build a scene.

const GRAVITY := 9.8


## A rigid body whose `_integrate_forces` a test gives.
class Steered:
	extends RigidBody3D
	var each_tick: Callable

	func _integrate_forces(state: PhysicsDirectBodyState3D) -> void:
		each_tick.call(state)


## What has failed in this test.
var faults: Array[String] = []
## The errors and warnings that have been printed, and not yet expected.
var messages: Array[String]


func check(holds: bool, what: String = "a check") -> void:
	if not holds:
		var frames := get_stack().filter(func(it: Dictionary) -> bool: return "cases/" in it.source)
		faults.append("line %s: %s" % [frames[0].line if frames else "?", what])


func equal(actual: Variant, expected: Variant) -> void:
	var is_same: bool = typeof(actual) == typeof(expected) and actual == expected
	check(is_same, "%s is not %s" % [actual, expected])


## For numbers and vectors.
func near(actual: Variant, expected: Variant, tolerance: float) -> void:
	var error: float = (actual - expected).length() if actual is Vector3 else abs(actual - expected)
	check(error <= tolerance, "%s is not within %s of %s" % [actual, tolerance, expected])


## Checks that just so many errors or warnings with this text have been printed.
func expect_message(text: String, count: int = 1) -> void:
	var matches := messages.filter(func(message: String) -> bool: return text in message)
	check(matches.size() == count, '"%s" was printed %d times' % [text, matches.size()])
	for message: String in matches:
		messages.erase(message)


## Waits until so many more steps have run, and their results have reached the nodes.
func ticks(count: int) -> void:
	for _tick in count:
		await get_tree().physics_frame


func box(size: Vector3 = Vector3.ONE) -> BoxShape3D:
	var shape := BoxShape3D.new()
	shape.size = size
	return shape


func ball(radius: float = 0.5) -> SphereShape3D:
	var shape := SphereShape3D.new()
	shape.radius = radius
	return shape


## Gives an object one more shape.
func attach(object: Node3D, shape: Shape3D, at: Vector3 = Vector3.ZERO) -> CollisionShape3D:
	var holder := CollisionShape3D.new()
	holder.shape = shape
	holder.position = at
	object.add_child(holder)
	return holder


## Gives an object a shape, and adds it to the scene.
func place(object: Node3D, shape: Shape3D, at: Vector3) -> Node3D:
	attach(object, shape)
	object.position = at
	add_child(object)
	return object


func wall(shape: Shape3D, at: Vector3 = Vector3.ZERO) -> StaticBody3D:
	return place(StaticBody3D.new(), shape, at)


## A floor whose top is at y = 0.
func ground() -> StaticBody3D:
	return wall(box(Vector3(100, 1, 100)), Vector3(0, -0.5, 0))


## A rigid body of 1 kg, with no damping.
func rigid(shape: Shape3D, at: Vector3 = Vector3.ZERO, gravity_scale: float = 1.0) -> RigidBody3D:
	var body := RigidBody3D.new()
	body.gravity_scale = gravity_scale
	body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	body.angular_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	return place(body, shape, at)


func area(shape: Shape3D, at: Vector3 = Vector3.ZERO) -> Area3D:
	return place(Area3D.new(), shape, at)


func ray(from: Vector3, to: Vector3) -> Dictionary:
	return get_world_3d().direct_space_state.intersect_ray(
		PhysicsRayQueryParameters3D.create(from, to)
	)
