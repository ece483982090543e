extends Case
## Matches over UDP on loopback, between nodes in worlds of their own. They run in real time.

var scene: PackedScene
var games: Array[ScriptedMatch] = []


func _ready() -> void:
	var crate := rigid(box())
	crate.name = "Crate"
	scene = ScriptedMatch.scene_of(crate)


## Each player's crate comes with them, and is pushed by an input that changes in every frame.
func peer() -> ScriptedMatch:
	var game := ScriptedMatch.new()
	game.spawnable = [scene]
	game.default_input = {"push": 0}
	game.on_start = func(): game.data = [game.settings, game.get_seat_data(1), game.seed]
	game.on_input = func(_player): return {"push": randi_range(-9, 9)}
	game.on_advance = func(inputs):
		for player in inputs.size():
			var crate := game.get_node_or_null("Crate%d" % player)
			if inputs[player] != null and crate == null:
				game.spawn(
					scene, Transform3D(Basis(), Vector3(3 * player, 0, 0)), "Crate%d" % player
				)
				game.emit_event(player)
			elif inputs[player] != null:
				crate.apply_central_force(Vector3(inputs[player].push, 0, 0))
	var viewport := SubViewport.new()
	viewport.own_world_3d = true
	viewport.add_child(game)
	add_child(viewport)
	games.append(game)
	return game


func until(holds: Callable) -> void:
	while not holds.call() and games.any(func(it): return it.get_status() != it.STATUS_FINISHED):
		OS.delay_msec(8)
		await get_tree().process_frame


func test_a_host_plays_with_a_guest_a_late_spectator_and_a_rematch() -> void:
	var host := peer()
	host.players = 2
	host.spectators = 1
	host.settings = "rounds=2"
	host.seed = -5
	var invites := host.host()
	var guest := peer()
	guest.join(invites[1], "heavy")
	await until(func(): return guest.get_agreed_tick() > 10)
	guest.send_command("hello")
	await until(func(): return host.commands and host.get_agreed_tick() > 20)
	var watcher := peer()
	watcher.join(invites[2])
	await until(func(): return watcher.get_status() == SamestepMatch.STATUS_PLAYING)

	var ends := []
	for game in games:
		game.status_changed.connect(
			func(status):
				if status == SamestepMatch.STATUS_REMATCH:
					ends.append([game.get_checksum(), game.data, game.commands.duplicate()])
					equal(game.get_child_count(), 2)
		)
	equal([host.events("predicted"), host.events("confirmed")], [[0, 1], [0, 1]])
	host.settings = "again"
	host.ticks = 10
	host.mode = SamestepMatch.MODE_LOCKSTEP
	equal([host.queue_rematch(), host.finish()], [OK, OK])
	await until(func(): return false)
	equal(ends, [ends[0], ends[0], ends[0]])
	equal(ends[0].slice(1), [["rounds=2", "heavy", -5], [[1, "hello"]]])
	for game in games:
		equal(
			[game.failures, game.get_round(), game.get_tick(), game.data[0]], [[], 1, 10, "again"]
		)
		equal([game.get_checksum(), game.commands], [host.get_checksum(), []])


func test_a_player_who_differs_recovers_and_the_host_ends_the_match_by_leaving() -> void:
	var host := peer()
	host.players = 3
	host.on_desync = SamestepMatch.ON_DESYNC_RECOVER
	var invites := host.host()
	peer().join(invites[1])
	var faulty := peer()
	faulty.on_step = func():
		if faulty.get_tick() == 9:
			faulty.despawn(faulty.get_node("Crate0"))
	faulty.join(invites[2])
	await until(func(): return faulty.reports and faulty.get_agreed_tick() > 20)
	var report := faulty.reports[0]
	equal([report.tick, report.recovered, report.players], [9, true, PackedInt32Array([2])])
	equal([report.differences[0].node, report.differences[0].field], [^"Crate0", "exists"])
	equal(faulty.get_node("Crate0").get_index(), 0)
	host.leave()
	await until(func(): return false)
	equal([faulty.failures, faulty.get_checksum()], [[], games[1].get_checksum()])


func test_a_peer_with_another_scene_is_refused() -> void:
	var host := peer()
	host.players = 2
	var invites := host.host()
	await until(func(): return host.get_status() == SamestepMatch.STATUS_WAITING)
	var other := peer()
	other.data = "other"
	other.on_start = func(): pass
	other.join(invites[1])
	await until(func(): return other.failures)
	check("scene's checksum" in other.failures[0], other.failures[0])
