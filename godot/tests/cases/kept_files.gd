extends Case
## Files that version 1 of the add-on's formats wrote. Until that is released,
## `SAMESTEP_REGENERATE=1` writes them again.

const SAVE := "res://fixtures/space-1.save"
const REPLAY := "res://fixtures/match-1.replay"

var regenerates := OS.has_environment("SAMESTEP_REGENERATE")


func named(node: Node, title: String) -> Node:
	node.name = title
	return node


func write_save(space: SamestepSpace, crate: RigidBody3D) -> void:
	crate.mass = 7
	crate.collision_mask = 5
	crate.linear_velocity = Vector3.RIGHT
	for _tick in 30:
		space.step()
	FileAccess.open(SAVE, FileAccess.WRITE).store_buffer(space.save())


func write_replay(game: ScriptedMatch) -> void:
	game.on_input = func(_player): return {"drop": game.get_tick() % 200 == 199}
	game.ticks = 700
	game.play_offline()
	game.record(REPLAY)
	await game.until_finished()


func test_a_kept_save_opens_whole() -> void:
	var space := SamestepSpace.of(get_world_3d())
	space.manual = true
	var crate: RigidBody3D = named(rigid(box(), Vector3(0, 10, 0)), "Crate")
	var zone: Area3D = named(area(box(Vector3(4, 40, 4))), "Zone")
	space.restart()
	if regenerates:
		write_save(space, crate)
	equal(space.load(FileAccess.get_file_as_bytes(SAVE)), OK)
	equal([space.tick, crate.mass, crate.collision_mask], [30, 7.0, 5])
	near(crate.linear_velocity, Vector3(1, -0.5 * GRAVITY, 0), 1e-3)
	near(crate.position, Vector3(0.5, 10 - 0.125 * GRAVITY, 0), 0.02)
	space.step()
	equal(zone.get_overlapping_bodies(), [crate])


func test_a_kept_replay_plays_with_its_nodes_and_state() -> void:
	var game: ScriptedMatch = named(ScriptedMatch.new(), "Game")
	add_child(game)
	var model: RigidBody3D = named(rigid(box()), "Crate")
	model.get_child(0).name = "Shape"
	var scene := ScriptedMatch.scene_of(model)
	game.spawnable = [scene]
	game.default_input = {"drop": false}
	game.on_advance = func(inputs):
		if inputs[0].drop:
			game.data = {
				"last": game.spawn(scene, Transform3D.IDENTITY), "at": Vector2i(game.get_tick(), 1)
			}
	if regenerates:
		await write_replay(game)
	game.replay_speed = 0
	game.play_replay(REPLAY)
	game.seek(700)
	await ticks(2)
	equal([game.failures, game.get_tick(), game.get_child_count()], [[], 700, 3])
	equal(game.data, {"last": game.get_child(2), "at": Vector2i(600, 1)})
	near(game.data.last.linear_velocity.y, -GRAVITY * 101 / 60, 0.01)
