class_name Yard
extends SamestepMatch
## The rules: push and kick crates into your own corner.

const WALKER: PackedScene = preload("res://walker.tscn")
const CRATE: PackedScene = preload("res://crate.tscn")
const COLORS: Array[Color] = [Color.TOMATO, Color.DODGER_BLUE, Color.GOLD, Color.MEDIUM_ORCHID]
const CRATES := 8
## Ticks between two crates, once some are missing.
const DROP_INTERVAL := 45
const FAULT_INTERVAL := 60

## Breaks the rules on purpose, to show a desync report.
var is_unseeded := false
## Players whom this machine plays by itself.
var bots: Array[int] = []

var scores: Array[int] = []
var rng: SamestepRng

@onready var goals: Array[Area3D] = [$Goal0, $Goal1, $Goal2, $Goal3]


func _ready() -> void:
	default_input = {"move": Vector2.ZERO, "jump": false, "kick": false}
	spawnable = [WALKER, CRATE]
	for player: int in goals.size():
		goals[player].body_entered.connect(_on_goal_entered.bind(player))


func _get_state() -> PackedStringArray:
	return ["scores", "rng"]


func _get_input(player: int) -> Dictionary:
	if player in bots:
		return Bot.decide(self, player)
	return {
		"move": Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down"),
		"jump": Input.is_physical_key_pressed(KEY_SPACE),
		"kick": Input.is_physical_key_pressed(KEY_X),
	}


func _start() -> void:
	rng = SamestepRng.seeded(seed)
	scores.resize(mini(players, goals.size()))
	for index: int in CRATES:
		_drop_crate(1.0 + index)


func _advance(inputs: Array) -> void:
	for player: int in scores.size():
		var walker := get_walker(player)
		if inputs[player] == null:
			if walker:
				despawn(walker)
		else:
			if not walker:
				walker = _welcome(player)
			walker.act(inputs[player], self)
	if get_tick() % DROP_INTERVAL == 0 and get_crates().size() < CRATES:
		_drop_crate(6.0)
	if is_unseeded and get_tick() % FAULT_INTERVAL == 0:
		get_crates()[0].apply_central_impulse(Vector3.UP * 10.0 * randf())


func _after_step() -> void:
	for crate: RigidBody3D in get_crates():
		if crate.position.y < -5.0:
			despawn(crate)
	for player: int in scores.size():
		var walker := get_walker(player)
		if walker and walker.position.y < -5.0:
			despawn(walker)


func get_walker(player: int) -> Walker:
	return get_node_or_null("Walker%d" % player)


func get_crates() -> Array[RigidBody3D]:
	var crates: Array[RigidBody3D] = []
	crates.assign(
		get_children().filter(func(node: Node) -> bool: return node.is_in_group("crates"))
	)
	return crates


func _welcome(player: int) -> Walker:
	var home := goals[player].position * Vector3(1, 0, 1)
	var walker: Walker = spawn(WALKER, Transform3D(Basis(), home), "Walker%d" % player)
	walker.player = player
	walker.face(-home)
	return walker


func _drop_crate(height: float) -> void:
	var place := Vector3(rng.range_float(-2.5, 2.5), height, rng.range_float(-2.5, 2.5))
	var turn := SamestepTrig.rotation(Vector3.UP, rng.range_float(0.0, TAU))
	spawn(CRATE, Transform3D(Basis(turn), place))


func _on_goal_entered(body: Node3D, player: int) -> void:
	if body.is_in_group("crates") and player < scores.size():
		scores[player] += 1
		despawn(body)
		emit_event({"kind": "goal", "player": player, "score": scores[player]})
