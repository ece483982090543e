//! The match node. Its doc comments are the editor's help.

mod calls;
mod readings;

use std::rc::Rc;

use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, ProjectSettings};
use godot::prelude::*;
use samestep_net::{MatchOptions, Relay, Setup, Status};

use super::director::Director;
use super::options::{Mode, OnDesync};
use super::stage::Definition;
use super::{Result, text};

/// Plays the scene under it as a lockstep or rollback match, in which only inputs travel.
///
/// Its script holds the *rules*: `_start`, `_advance`, `_after_step` and `_apply_command`, with the
/// physics signals that a step sets off. Only they may change the game. They run again after a
/// rollback, so they must depend on nothing but the inputs, the bodies and the named state.
///
/// Any node under the match names its state in a method `_get_state`. Those properties are rolled
/// back, compared, saved and sent to late joiners, as bodies always are.
///
/// ```gdscript
/// extends SamestepMatch
///
/// var kicks := 0
///
/// func _ready() -> void:
///     default_input = {"kick": false}
///     play_offline()
///
/// func _get_state() -> PackedStringArray:
///     return ["kicks"]
///
/// func _get_input(_player: int) -> Dictionary:
///     return {"kick": Input.is_action_pressed("ui_accept")}
///
/// func _advance(inputs: Array) -> void:
///     for input: Variant in inputs:
///         if input != null and input.kick:
///             $Ball.apply_central_impulse(Vector3.UP)
///             kicks += 1
/// ```
#[derive(GodotClass)]
#[class(init, base = Node3D)]
pub struct SamestepMatch {
    /// Identifies the game in matches and replays. If it is empty, the project's name does.
    #[export]
    game_name: GString,
    /// Raise this whenever a change to the rules changes a result.
    #[export]
    #[init(val = 1)]
    game_version: u32,
    /// The input of a player who does nothing. It gives every input's keys, and their types: bools,
    /// numbers, vectors or text. The values may take 63 bytes, or fewer with over 11 players.
    #[export]
    default_input: VarDictionary,
    /// The scenes that the rules may `spawn`. Like the name, the version and the default input, it is
    /// read once, as the node's first match begins.
    #[export]
    spawnable: Array<Option<Gd<PackedScene>>>,

    /// Seats for players. From `_start` on, this is the number in the match that was joined.
    #[export_group(name = "Options")]
    #[export(range = (1.0, 64.0))]
    #[init(val = 2)]
    players: u32,
    /// A number for the rules' `SamestepRng`. From `_start` on, this is the match's.
    #[export]
    #[init(val = 1)]
    seed: i64,
    /// Up to 4,096 bytes of text for the rules. From `_start` on, this is the match's.
    #[export]
    settings: GString,
    /// The length of the match. With 0 it goes on until `finish`.
    #[export]
    ticks: u32,
    /// `MODE_ROLLBACK` or `MODE_LOCKSTEP`.
    #[export_group(name = "Hosting")]
    #[export]
    mode: Mode,
    /// The match starts once this many players are in, and the others may join late. 0 waits for all.
    #[export(range = (0.0, 64.0))]
    start_with: u32,
    /// Seats for spectators, which come after the players'.
    #[export(range = (0.0, 32.0))]
    spectators: u32,
    /// The most ticks that a peer predicts under rollback.
    #[export(range = (1.0, 60.0))]
    #[init(val = 16)]
    rollback_window: u32,
    /// The least input delay in ticks. Each peer adds what its own connection needs.
    #[export(range = (0.0, 60.0))]
    #[init(val = 1)]
    input_delay: u32,
    /// What becomes of players who differ from the majority: `ON_DESYNC_STOP`, `ON_DESYNC_DROP` or
    /// `ON_DESYNC_RECOVER`.
    #[export]
    on_desync: OnDesync,

    /// How fast a replay plays. 0 pauses it.
    #[var]
    #[init(val = 1.0)]
    pub replay_speed: f64,

    /// A cause, while there is none.
    #[init(val = Err(OUTSIDE.into()))]
    director: Result<Rc<Director>>,
    seat: Option<usize>,
    replay_ticks: Option<[u64; 2]>,
    base: Base<Node3D>,
}

const OUTSIDE: &str = "the match node is not in the tree";

#[godot_api]
impl INode3D for SamestepMatch {
    fn on_notification(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::ENTER_TREE {
            // The match draws its nodes between ticks itself.
            self.base_mut().set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
            self.director = Director::new(self.to_gd());
        } else if what == Node3DNotification::EXIT_TREE {
            let director = std::mem::replace(&mut self.director, Err(OUTSIDE.into()));
            let _reentrant = self.base_mut();
            director.into_iter().for_each(|director| director.close());
        }
    }
}

#[godot_api]
impl SamestepMatch {
    /// No match has been asked for.
    #[constant]
    const STATUS_IDLE: i32 = 0;
    /// The relay has not let this peer in yet.
    #[constant]
    const STATUS_CONNECTING: i32 = 1;
    /// The match has not begun.
    #[constant]
    const STATUS_WAITING: i32 = 2;
    /// This peer joins late, and is catching up.
    #[constant]
    const STATUS_LOADING: i32 = 3;
    /// It is playing, or watching.
    #[constant]
    const STATUS_PLAYING: i32 = 4;
    /// The match has ended or failed, or was left. The scene stands at its last confirmed tick.
    #[constant]
    const STATUS_FINISHED: i32 = 5;
    /// The match has ended, and another follows. The scene stands at its last tick for this frame.
    #[constant]
    const STATUS_REMATCH: i32 = 6;
    /// Guess that the others go on as before, and simulate again after a wrong guess.
    #[constant]
    const MODE_ROLLBACK: i32 = 0;
    /// Simulate confirmed ticks only, behind an input delay that covers the round trip.
    #[constant]
    const MODE_LOCKSTEP: i32 = 1;
    /// A desync ends the match for everyone.
    #[constant]
    const ON_DESYNC_STOP: i32 = 0;
    /// The players who differ are dropped.
    #[constant]
    const ON_DESYNC_DROP: i32 = 1;
    /// The players who differ load the majority's state, and play on.
    #[constant]
    const ON_DESYNC_RECOVER: i32 = 2;

    /// The status has become one of the `STATUS_` constants.
    #[signal]
    fn status_changed(status: i32);

    /// The match could not begin, or has ended early. If nothing is connected, the message is printed.
    #[signal]
    fn failed(message: GString);

    /// Peers, or a sync test's two runs, differ. The report has `tick`, `message` and `differences`,
    /// each of those with a `node`, a `field` and two `values`. It also has the `players` who differ,
    /// whether this peer `recovered`, and `reports`: for each side's seat, a replay file's bytes.
    #[signal]
    fn desynced(report: VarDictionary);

    /// A spawned node is new on this machine, also after a late join or a seek.
    #[signal]
    fn spawned(node: Gd<Node>);

    /// The first notice of every event, however often its tick is simulated. Play its sound now.
    #[signal]
    fn event_predicted(event: Variant, id: i64);

    /// The event of that id did happen. Show what cannot be taken back, such as a win.
    #[signal]
    fn event_confirmed(event: Variant, id: i64);

    /// The event of that id came of a wrong guess.
    #[signal]
    fn event_cancelled(event: Variant, id: i64);

    /// Names the properties of this node that are state. Any node under the match may have this method.
    #[func(virtual)]
    fn get_state(&self) -> PackedStringArray {
        PackedStringArray::new()
    }

    /// Reads a player's controls, once a frame. Keys that are left out have their default. This need
    /// not be deterministic. An input may be repeated, so give states ("the button is down").
    #[func(virtual)]
    fn get_input(&self, player: i32) -> VarDictionary {
        let _ = player;
        VarDictionary::new()
    }

    /// Sets up a match from `players`, `seed` and `settings`. The scene is as it was made.
    #[func(virtual)]
    fn start(&self) {}

    /// Acts on a tick's inputs, before the physics steps. There is a `Dictionary` for each player, or
    /// `null` while that seat is empty.
    #[func(virtual)]
    fn advance(&self, inputs: VarArray) {
        let _ = inputs;
    }

    /// Acts on what the step did, after its signals.
    #[func(virtual)]
    fn after_step(&self) {}

    /// Carries out a command, before `_advance`. A modified client can send any value.
    #[func(virtual)]
    fn apply_command(&self, player: i32, command: Variant) {
        let _ = (player, command);
    }
}

impl SamestepMatch {
    pub fn code(status: Option<Status>) -> i32 {
        match status {
            None => Self::STATUS_IDLE,
            Some(Status::Connecting) => Self::STATUS_CONNECTING,
            Some(Status::Waiting) => Self::STATUS_WAITING,
            Some(Status::Loading) => Self::STATUS_LOADING,
            Some(Status::Playing) => Self::STATUS_PLAYING,
            Some(Status::Rematch) => Self::STATUS_REMATCH,
            Some(_) => Self::STATUS_FINISHED,
        }
    }

    pub fn definition(&self) -> Result<Definition> {
        let project = ProjectSettings::singleton().get_setting("application/config/name");
        let names = [self.game_name.to_string(), project.to_string()];
        let name = names.into_iter().find(|name| !name.is_empty());
        Ok(Definition {
            name: name.ok_or("give the match a game_name, or the project a name")?,
            version: self.game_version,
            default_input: self.default_input.clone(),
            spawnable: self.spawnable.iter_shared().flatten().collect(),
        })
    }

    /// Shows the rules what the match was set up with.
    pub fn adopt(&mut self, setup: &Setup) {
        (self.players, self.seed) = (setup.seats.len() as u32, setup.seed.cast_signed());
        self.settings = to_text(&setup.settings);
    }

    fn options(&self) -> Result<MatchOptions> {
        let mut options = MatchOptions::new(self.players as usize, self.mode.into());
        options.spectators = self.spectators as usize;
        options.start_with = (self.start_with > 0).then_some(self.start_with as usize);
        (options.window, options.input_delay) = (self.rollback_window, self.input_delay);
        options.ticks = (self.ticks > 0).then_some(self.ticks.into());
        (options.seed, options.settings) =
            (self.seed.cast_unsigned(), self.settings.to_string().into());
        options.on_desync = self.on_desync.into();
        // A local match keeps a relay's limits, so that the game can go on the network as it is.
        Relay::new(options.clone()).map(|_| options).map_err(text)
    }
}

fn to_text(bytes: &[u8]) -> GString {
    String::from_utf8_lossy(bytes).replace('\0', "").to_gstring()
}
