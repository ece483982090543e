//! The match node. Its doc comments are the editor's help.

use std::rc::Rc;

use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, ProjectSettings};
use godot::global::Error;
use godot::prelude::*;
use samestep_net::{Invite, MatchOptions, Relay, Setup, Status};

use super::director::{Director, Plan};
use super::options::{self, Mode, OnDesync};
use super::relay::HostedRelay;
use super::session::Progress;
use super::stage::{Definition, Stage, outside_the_rules};
use super::{Result, ensure, or_default, report, text};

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
///     play_locally()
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

    /// Opens a relay with this node's options, and takes seat 0. Gives an invite for each seat, or
    /// none after a failure. An invite is a secret: whoever holds it holds the seat.
    ///
    /// To be reached from other machines, listen on `"0.0.0.0:7000"`, and give the `HOST:PORT` at
    /// which they find this one as `public`.
    #[func]
    fn host(
        &mut self,
        #[opt(default = "127.0.0.1:0")] listen: GString,
        #[opt(default = "")] public: GString,
        #[opt(default = "")] seat_data: GString,
    ) -> PackedStringArray {
        let options = self.options();
        let hosted = self.attempt("host", |director| {
            let addresses = options::addresses(&listen.to_string(), &public.to_string())?;
            let options = options?;
            // The last match's relay may hold the port.
            director.end(Ok(()));
            director.relay.take();
            let (relay, invites) = HostedRelay::open(options, &addresses)?;
            let (seat_data, relay) = (seat_data.to_string().into(), Some(Rc::new(relay)));
            director.plan(Plan::Join { invite: invites[0].clone(), seat_data, relay });
            Ok(invites.iter().map(|invite| invite.to_string().to_gstring()).collect())
        });
        self.begun(hosted.is_some(), Some(0), None);
        hosted.unwrap_or_default()
    }

    /// Takes the seat of an invite from `host`, `samestep relay` or `samestep serve`. Up to 512 bytes
    /// of `seat_data`, such as a loadout, reach everyone's `_start`.
    #[func]
    fn join(&mut self, invite: GString, #[opt(default = "")] seat_data: GString) -> Error {
        let seat = self.attempt("join", |director| {
            let invite: Invite = invite.to_string().parse().map_err(text)?;
            let seat = invite.seat();
            director.plan(Plan::Join {
                invite,
                seat_data: seat_data.to_string().into(),
                relay: None,
            });
            Ok(seat)
        });
        self.begun(seat.is_some(), seat, None)
    }

    /// Plays with no network, asking `_get_input` for every player.
    #[func]
    fn play_locally(&mut self) -> Error {
        self.begin_locally("play_locally", false)
    }

    /// Plays locally, but after every tick rolls back 8 and simulates them again. Rules that give
    /// another result end it with `desynced`.
    #[func]
    fn sync_test(&mut self) -> Error {
        self.begin_locally("sync_test", true)
    }

    /// Ends this node's part in the match or replay. A host's match ends for everyone.
    #[func]
    fn leave(&mut self) {
        self.request("leave", |director| {
            director.end(Ok(()));
            Ok(())
        });
    }

    /// For the host: ends the match at one tick for everyone.
    #[func]
    fn finish(&mut self) -> Error {
        self.request("finish", |director| ask_relay(director, Relay::finish))
    }

    /// For the host: has another match follow this one, on the same invites, with this node's present
    /// options. The seats must be the same.
    #[func]
    fn queue_rematch(&mut self) -> Error {
        let options = self.options();
        self.request("queue_rematch", |director| {
            let options = options?;
            ask_relay(director, |relay| relay.queue_rematch(options))?.map_err(text)
        })
    }

    /// Sends a value of up to 4,096 bytes, such as a purchase or a line of chat. Every peer's
    /// `_apply_command` gets it exactly once, at one tick. It takes a round trip.
    #[func]
    fn send_command(&mut self, command: Variant) -> Error {
        self.request("send_command", |director| director.send_command(&command))
    }

    /// Writes a replay of the confirmed ticks from now on. Call it after `host`, `join` or
    /// `play_locally`, and again at `STATUS_REMATCH`. It is completed however the match ends.
    #[func]
    fn record(&mut self, path: GString) -> Error {
        let is_replay = self.replay_ticks.is_some();
        self.request("record", |director| {
            let is_on = director.status.get().is_some_and(|status| status != Status::Finished);
            ensure!(is_on && !is_replay, "call record after host, join or play_locally");
            director.record(options::create_file(&path)?)
        })
    }

    /// Plays a replay of this game. It waits at its last tick.
    #[func]
    fn play_replay(&mut self, path: GString) -> Error {
        let ticks = self.attempt("play_replay", |director| {
            let replay = options::read_replay(&path)?;
            let ticks = [replay.first_tick(), replay.last_tick()];
            director.plan(Plan::Watch(Box::new(replay)));
            Ok(ticks)
        });
        self.begun(ticks.is_some(), None, ticks)
    }

    /// Has the replay go to a tick, in the next frame.
    #[func]
    fn seek(&mut self, tick: i64) -> Error {
        let is_replay = self.replay_ticks.is_some();
        self.request("seek", |director| {
            ensure!(is_replay, "call seek after play_replay");
            director.seek.set(Some(tick.max(0).cast_unsigned()));
            Ok(())
        })
    }

    /// Simulates a whole replay at once. Gives the last of its `ticks` that was reached, the `checksum`
    /// there, and `diverged_at`: the first tick that is not as recorded, or -1. It is empty after a failure.
    #[func]
    fn verify_replay(&mut self, path: GString) -> VarDictionary {
        let verify = |director: &Director| director.verify(options::read_replay(&path)?);
        let verdict = self.attempt("verify_replay", verify);
        self.begun(verdict.is_some(), None, None);
        verdict.map(report::verdict).unwrap_or_default()
    }

    /// For the rules: adds one of the `spawnable` scenes as a child of the match, and gives its root.
    ///
    /// Its `_ready` does not run again when the spawn is simulated again, so leave that to looks and
    /// connections. Set the node up here instead, through its named state.
    #[func]
    fn spawn(
        &mut self,
        scene: Gd<PackedScene>,
        #[opt(default = Transform3D::IDENTITY)] at: Transform3D,
        #[opt(default = "")] name: GString,
    ) -> Option<Gd<Node>> {
        self.rule("spawn", |stage| stage.spawn(&scene, at, name.to_string()))
    }

    /// For the rules: removes a spawned scene or a node of the match's own, once the present callback
    /// has returned. A rollback can bring it back, so never free it yourself.
    #[func]
    fn despawn(&mut self, node: Gd<Node>) {
        self.rule("despawn", |stage| stage.despawn(node));
    }

    /// For the rules: reports something to show or play, which comes once as `event_predicted`. An equal
    /// event that a rollback moves by up to 0.2 s is the same one, so keep measurements out of it.
    #[func]
    fn emit_event(&mut self, event: Variant) {
        self.rule("emit_event", |stage| stage.emit_event(&event));
    }

    /// For `_advance`: leaves out this tick's step and `_after_step`, as for a pause or a countdown.
    #[func]
    fn hold_still(&mut self) {
        self.rule("hold_still", Stage::hold_still);
    }

    /// In the rules, the tick that is being simulated, from 1. Elsewhere the newest, which under
    /// rollback is a prediction.
    #[func]
    fn get_tick(&self) -> i64 {
        self.stage().map_or(0, |stage| stage.tick.get().cast_signed())
    }

    /// 0 in the first match, and one more in each rematch.
    #[func]
    fn get_round(&self) -> u32 {
        self.stage().map_or(0, |stage| stage.setup.borrow().round)
    }

    /// What a player brought to `host` or `join`, if they were in before the start.
    #[func]
    fn get_seat_data(&self, player: u32) -> GString {
        let data = |stage: &Stage| stage.setup.borrow().seats.get(player as usize).cloned();
        to_text(&self.stage().and_then(data).unwrap_or_default())
    }

    /// One of the `STATUS_` constants. Like the rest below, it is not for the rules.
    #[func]
    fn get_status(&self) -> i32 {
        Self::code(self.director.as_ref().ok().and_then(|director| director.status.get()))
    }

    /// This machine's seat, or -1 in a replay. A spectator's is `players` or more.
    #[func]
    fn get_seat(&self) -> i32 {
        self.seat.map_or(-1, |seat| seat as i32)
    }

    /// The last tick that was simulated from final inputs.
    #[func]
    fn get_confirmed_tick(&self) -> i64 {
        self.progress().confirmed_tick.cast_signed()
    }

    /// The last tick at which everyone's checksums are known to be equal.
    #[func]
    fn get_agreed_tick(&self) -> i64 {
        self.progress().agreed_tick.cast_signed()
    }

    /// The checksum of the confirmed tick, as 32 hexadecimal digits.
    #[func]
    fn get_checksum(&self) -> GString {
        self.progress().checksum.map(|it| it.to_string().to_gstring()).unwrap_or_default()
    }

    /// The `round_trip` in seconds and the `input_delay` in ticks, and counts of `rollbacks`, `frames`,
    /// `stalled_frames`, `filled_inputs`, `recoveries`, `bytes_sent` and `bytes_received`.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        report::stats(self.progress().stats)
    }

    /// The first tick of the replay that is playing. A late joiner's is not 0.
    #[func]
    fn get_replay_first_tick(&self) -> i64 {
        self.replay_ticks.unwrap_or_default()[0].cast_signed()
    }

    /// The last tick of the replay that is playing.
    #[func]
    fn get_replay_last_tick(&self) -> i64 {
        self.replay_ticks.unwrap_or_default()[1].cast_signed()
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

    fn begin_locally(&mut self, call: &str, sync_test: bool) -> Error {
        let options = self.options();
        let plan = |director: &Director| {
            options.map(|options| director.plan(Plan::Local { options, sync_test }))
        };
        let planned = self.attempt(call, plan);
        self.begun(planned.is_some(), Some(0), None)
    }

    /// Runs a call that begins a session. Its failure is one for the player to see.
    fn attempt<T>(&mut self, call: &str, run: impl FnOnce(&Director) -> Result<T>) -> Option<T> {
        let director = self.director.clone().and_then(|it| it.expect_frame(call).map(|()| it));
        let director = or_default(director.map(Some))?;
        let _reentrant = self.base_mut();
        run(&director).map_err(|error| director.fail(error)).ok()
    }

    fn begun(&mut self, began: bool, seat: Option<usize>, replay_ticks: Option<[u64; 2]>) -> Error {
        if began {
            (self.seat, self.replay_ticks) = (seat, replay_ticks);
        }
        self.emit_signals();
        if began { Error::OK } else { Error::FAILED }
    }

    /// Runs a call that is not for the rules. Its failure is one for the script's author.
    fn request(&mut self, call: &str, run: impl FnOnce(&Director) -> Result<()>) -> Error {
        let result = self.director.clone().and_then(|director| {
            let _reentrant = self.base_mut();
            director.expect_frame(call).and_then(|()| run(&director))
        });
        self.emit_signals();
        if or_default(result.map(|()| true)) { Error::OK } else { Error::FAILED }
    }

    fn emit_signals(&mut self) {
        if let Ok(director) = self.director.clone() {
            let _reentrant = self.base_mut();
            director.expect_frame("").into_iter().for_each(|()| director.emit_signals());
        }
    }

    fn rule<T: Default>(&mut self, call: &str, run: impl FnOnce(&Stage) -> Result<T>) -> T {
        let stage = self.director.as_ref().ok().and_then(|director| director.stage().cloned());
        let _reentrant = self.base_mut();
        or_default(stage.ok_or_else(|| outside_the_rules(call)).and_then(|stage| run(&stage)))
    }

    fn stage(&self) -> Option<&Stage> {
        self.director.as_ref().ok()?.stage().map(Rc::as_ref)
    }

    fn progress(&self) -> Progress {
        self.director.as_ref().map(|director| director.progress.get()).unwrap_or_default()
    }
}

fn ask_relay<T>(director: &Director, call: impl FnOnce(&mut Relay) -> T) -> Result<T> {
    Ok(director.relay.borrow().as_ref().ok_or("only the host of a match can direct it")?.with(call))
}

fn to_text(bytes: &[u8]) -> GString {
    String::from_utf8_lossy(bytes).replace('\0', "").to_gstring()
}
