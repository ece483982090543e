class_name Bot
## Plays a seat. It only gives inputs, so it need not be deterministic.


## Walks round behind the nearest crate, and then drives it home.
static func decide(yard: Yard, player: int) -> Dictionary:
	var walker := yard.get_walker(player)
	var crates := yard.get_crates()
	if not walker or crates.is_empty():
		return {}
	var here := _on_floor(walker)
	var crate := _on_floor(crates[0])
	for other: RigidBody3D in crates:
		if here.distance_to(_on_floor(other)) < here.distance_to(crate):
			crate = _on_floor(other)
	var homeward := crate.direction_to(_on_floor(yard.goals[player]))
	var is_behind := here.direction_to(crate).dot(homeward) > 0.85
	var side := homeward.orthogonal() * signf(homeward.orthogonal().dot(here - crate))
	var detour := side if homeward.dot(here - crate) > -0.3 else Vector2.ZERO
	var target := crate if is_behind else crate + 1.3 * (detour - homeward)
	return {
		"move": here.direction_to(target),
		"kick": is_behind and here.distance_to(crate) < 1.3,
		"jump": walker.get_walked_velocity().length() < 0.5,
	}


static func _on_floor(node: Node3D) -> Vector2:
	return Vector2(node.position.x, node.position.z)
