class_name SamestepDriver3D
extends PhysicsDriver
## Steps and rewinds Samestep in netfox's ticks.
##
## Godot ignores this folder, since the script needs netfox.extras. Copy the file into your project,
## and add a node of this class to your scene.

var _space: SamestepSpace


func _exit_tree() -> void:
	super()
	snapshots.clear()
	_space.manual = false
	request_ready()


func _init_physics_space() -> void:
	physics_space = get_viewport().find_world_3d().space
	_space = SamestepSpace.from_rid(physics_space)
	_space.manual = true


func _physics_step(delta: float) -> void:
	_space.step(roundi(1.0 / delta))


func _snapshot_space(tick: int) -> void:
	snapshots[tick] = _space.checkpoint()


func _rollback_space(tick: int) -> void:
	if tick not in snapshots:
		return
	# The restore ends the later checkpoints. netfox takes them again as it goes.
	for later: int in snapshots.keys():
		if later > tick:
			snapshots.erase(later)
	_space.restore(snapshots[tick])
	# netfox adds and frees nodes outside its rollbacks.
	_space.reconcile()
