extends Node
## The menu, and all that is only shown. Nothing here is part of the rules.

const REPLAY := "user://last.replay"
const STATUS_NAMES: Array[String] = [
	"", "Connecting", "Waiting for players", "Catching up", "Playing", "Finished", "Rematch"
]

@onready var yard: Yard = $Yard
@onready var menu: Control = %Menu
@onready var player_count: SpinBox = %PlayerCount
@onready var address: LineEdit = %Address
@onready var invite: LineEdit = %Invite
@onready var invites: Control = %Invites
@onready var scores: RichTextLabel = %Scores
@onready var status: Label = %Status
@onready var notice: Control = %Notice
@onready var notice_text: Label = %NoticeText
@onready var replay_bar: Control = %ReplayBar
@onready var timeline: HSlider = %Timeline
@onready var pause: Button = %Pause


func _process(_delta: float) -> void:
	scores.text = ""
	for player: int in yard.scores.size():
		var color := Yard.COLORS[player].to_html()
		scores.text += "[color=%s]%d[/color]   " % [color, yard.scores[player]]
	status.text = STATUS_NAMES[yard.get_status()]
	if yard.get_status() == SamestepMatch.STATUS_PLAYING:
		var stats := yard.get_stats()
		var figures: Array = [yard.get_tick(), 1000.0 * stats.round_trip, stats.rollbacks]
		status.text = "Tick %d   %d ms   %d rollbacks" % figures
	timeline.set_value_no_signal(yard.get_tick())


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_cancel"):
		yard.leave()


func _on_practise_pressed(is_tested: bool) -> void:
	yard.players = int(player_count.value)
	yard.seed = randi()
	if (yard.sync_test() if is_tested else yard.play_offline()) == OK:
		_begin([1, 2, 3])


func _on_host_pressed() -> void:
	yard.players = int(player_count.value)
	yard.seed = randi()
	yard.start_with = 1
	var lines := yard.host("0.0.0.0:7000", address.text + ":7000") if address.text else yard.host()
	if lines:
		_begin([])
	for seat: int in range(1, lines.size()):
		var button := Button.new()
		button.text = "Copy the invite of player %d" % (seat + 1)
		button.focus_mode = Control.FOCUS_NONE
		button.pressed.connect(DisplayServer.clipboard_set.bind(lines[seat]))
		invites.add_child(button)


func _on_join_pressed() -> void:
	if yard.join(invite.text) == OK:
		_begin([])


func _on_watch_pressed() -> void:
	if yard.play_replay(REPLAY) == OK:
		timeline.set_block_signals(true)
		timeline.max_value = yard.get_replay_last_tick()
		timeline.min_value = yard.get_replay_first_tick()
		timeline.set_block_signals(false)
		pause.button_pressed = false
		replay_bar.show()


func _begin(bots: Array[int]) -> void:
	yard.bots = bots
	yard.record(REPLAY)


func _on_unseeded_toggled(is_on: bool) -> void:
	yard.is_unseeded = is_on


func _on_pause_toggled(is_paused: bool) -> void:
	yard.replay_speed = 0.0 if is_paused else 1.0


func _on_timeline_value_changed(tick: float) -> void:
	yard.seek(int(tick))


func _on_yard_status_changed(now: int) -> void:
	menu.visible = now == SamestepMatch.STATUS_FINISHED
	if menu.visible:
		replay_bar.hide()
		for button: Node in invites.get_children():
			button.queue_free()
	else:
		notice.hide()


## A desync that ends the match comes here too, with its tick, node and field.
func _on_yard_failed(message: String) -> void:
	notice_text.text = message
	notice.show()


func _on_yard_event_predicted(event: Dictionary, _id: int) -> void:
	var player: int = event.player
	var source: Node3D = yard.goals[player] if event.kind == "goal" else yard.get_walker(player)
	if source:
		_ripple(source.position * Vector3(1, 0, 1), Yard.COLORS[player])


func _ripple(place: Vector3, color: Color) -> void:
	var ring: MeshInstance3D = $Ring.duplicate()
	var paint: StandardMaterial3D = ring.material_override.duplicate()
	paint.albedo_color = color
	ring.material_override = paint
	ring.position = place + 0.1 * Vector3.UP
	ring.show()
	add_child(ring)
	var tween := ring.create_tween().set_parallel()
	tween.tween_property(ring, "scale", Vector3(3, 1, 3), 0.35)
	tween.tween_property(paint, "albedo_color:a", 0.0, 0.35)
	tween.finished.connect(ring.queue_free)
