extends Node
## Runs every `test_` method of the scripts in `cases/`, each in a world of its own.
##
## An argument after `--` picks the tests whose file or name contains it. An error or a warning
## that a test does not expect fails it.


class Messages:
	extends Logger
	var texts: Array[String] = []
	var _mutex := Mutex.new()

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		rationale: String,
		_editor_notify: bool,
		_error_type: int,
		_backtraces: Array[ScriptBacktrace]
	) -> void:
		_mutex.lock()
		texts.append(code + " " + rationale)
		_mutex.unlock()


var _messages := Messages.new()
var _count := 0
var _failures := 0


func _ready() -> void:
	OS.add_logger(_messages)
	if not PhysicsServer3D.get_class().begins_with("Samestep"):
		_report("the engine", ["it is " + PhysicsServer3D.get_class()])
	var filter := "".join(OS.get_cmdline_user_args())
	for file in DirAccess.get_files_at("res://cases"):
		if file.ends_with(".gd"):
			await _run_file(file, filter)
	OS.remove_logger(_messages)
	print("%d tests, %d failed" % [_count, _failures])
	get_tree().quit(0 if _count > 0 and _failures == 0 else 1)


func _run_file(file: String, filter: String) -> void:
	var script: GDScript = load("res://cases/" + file)
	if script == null or not script.can_instantiate():
		_report(file, ["it does not compile"])
		_messages.texts.clear()
		return
	for method in script.get_script_method_list():
		var title: String = file.get_basename() + "." + method.name
		if method.name.begins_with("test_") and (filter == "" or filter in title):
			_report(title, await _run_test(script, method.name))


func _run_test(script: GDScript, method: String) -> Array[String]:
	var viewport := SubViewport.new()
	viewport.own_world_3d = true
	var case: Case = script.new()
	case.name = "Case"
	case.messages = _messages.texts
	viewport.add_child(case)
	add_child(viewport)
	await get_tree().physics_frame
	await case.call(method)
	var faults := case.faults
	viewport.queue_free()
	await get_tree().physics_frame
	faults.append_array(_messages.texts)
	_messages.texts.clear()
	return faults


func _report(title: String, faults: Array[String]) -> void:
	_count += 1
	if not faults.is_empty():
		_failures += 1
		print("FAILED %s\n    %s" % [title, "\n    ".join(faults)])
