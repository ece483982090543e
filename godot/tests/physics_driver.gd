class_name PhysicsDriver
extends Node
## Stands in for netfox's class of this name: the members that a driver uses.

var physics_space: RID
var snapshots := {}


func _exit_tree() -> void:
	pass
