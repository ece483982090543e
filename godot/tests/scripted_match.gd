class_name ScriptedMatch
extends SamestepMatch
## A match whose rules are callables, and which notes what it is told.

var on_start := func() -> void: pass
var on_advance := func(_inputs: Array) -> void: pass
var on_step := func() -> void: pass
var on_input := func(_player: int) -> Dictionary: return {}
var names := PackedStringArray(["data", "commands"])

var data: Variant
var commands: Array[Array] = []

var failures: Array[String] = []
var reports: Array[Dictionary] = []
var notices: Array[Array] = []
var newcomers: Array[Node] = []


func _init() -> void:
	players = 1
	failed.connect(failures.append)
	desynced.connect(reports.append)
	spawned.connect(newcomers.append)
	for stage in ["predicted", "confirmed", "cancelled"]:
		connect("event_" + stage, func(event, id) -> void: notices.append([stage, event, id]))


func _get_state() -> PackedStringArray:
	return names


func _get_input(player: int) -> Dictionary:
	return on_input.call(player)


func _start() -> void:
	on_start.call()


func _advance(inputs: Array) -> void:
	on_advance.call(inputs)


func _after_step() -> void:
	on_step.call()


func _apply_command(player: int, command: Variant) -> void:
	commands.append([player, command])


func events(stage: String) -> Array:
	return notices.filter(func(it): return it[0] == stage).map(func(it): return it[1])


func until_finished() -> void:
	while get_status() != STATUS_FINISHED:
		await get_tree().process_frame


## A scene of a node, which it frees.
static func scene_of(root: Node) -> PackedScene:
	for node in root.find_children("*", "", true, false):
		node.owner = root
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	return scene
