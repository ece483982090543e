extends SceneTree
## One bot of the demo in a process of its own, for tests/match.sh. Its arguments are NAME=VALUE.

var options := {}
var yard: Yard


func _initialize() -> void:
	for argument: String in OS.get_cmdline_user_args():
		options[argument.get_slice("=", 0)] = argument.get_slice("=", 1)
	# Half the rate, so that an unoptimised build keeps up on a busy machine.
	Engine.physics_ticks_per_second = 30
	yard = load("res://yard.tscn").instantiate()
	yard.bots = [0, 1, 2, 3]
	yard.is_unseeded = "unseeded" in options
	root.add_child(yard)
	await process_frame
	if "verify" in options:
		_verify()
	else:
		await _play()
	quit()


func _verify() -> void:
	var verdict := yard.verify_replay(options.verify)
	print("verified ticks={ticks} diverged_at={diverged_at} checksum={checksum}".format(verdict))


func _play() -> void:
	while "after" in options and not FileAccess.file_exists(options.after):
		await process_frame
	yard.desynced.connect(_on_desynced)
	yard.failed.connect(func(message: String) -> void: print("failed: ", message))
	yard.join(FileAccess.get_file_as_string(options.invite))
	yard.record(options.record)
	while yard.get_status() != SamestepMatch.STATUS_FINISHED:
		if "mark" in options and yard.get_agreed_tick() >= 120:
			FileAccess.open(options.mark, FileAccess.WRITE)
			options.erase("mark")
		await process_frame
	print("ended tick=%d checksum=%s" % [yard.get_confirmed_tick(), yard.get_checksum()])
	print("rollbacks=%d scores=%s" % [yard.get_stats().rollbacks, yard.scores])


func _on_desynced(report: Dictionary) -> void:
	for difference: Dictionary in report.differences:
		print("desync tick=%d node=%s field=%s" % [report.tick, difference.node, difference.field])
