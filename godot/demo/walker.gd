class_name Walker
extends SamestepCharacter3D
## One player's body.

const SPEED := 5.0
const JUMP_SPEED := 5.0
const KICK_REACH := 1.8
const KICK_SPEED := 6.0
const KICK_TICKS := 30

var player := 0:
	set = _set_player
## Ticks until it can kick again.
var cooldown := 0


func _ready() -> void:
	_set_player(player)


func _get_state() -> PackedStringArray:
	return ["player", "cooldown"]


func act(input: Dictionary, yard: Yard) -> void:
	# A modified client can send any vector.
	var stick: Vector2 = input.move.limit_length(1.0)
	var direction := Vector3(stick.x, 0, stick.y)
	set_wanted_velocity(direction * SPEED)
	face(direction)
	if input.jump and is_on_ground():
		jump(JUMP_SPEED)
	cooldown = maxi(cooldown - 1, 0)
	if input.kick and cooldown == 0:
		cooldown = KICK_TICKS
		_kick(yard)


func _kick(yard: Yard) -> void:
	for crate: RigidBody3D in yard.get_crates():
		var offset := (crate.position - position) * Vector3(1, 0, 1)
		if offset.length() < KICK_REACH:
			var away := offset.normalized() + 0.5 * Vector3.UP
			crate.apply_central_impulse(away * KICK_SPEED * crate.mass)
	yard.emit_event({"kind": "kick", "player": player})


func _set_player(value: int) -> void:
	player = value
	var paint: StandardMaterial3D = ($Body as MeshInstance3D).material_override
	paint.albedo_color = Yard.COLORS[player]
