//! What a script asks a match to do.

use std::rc::Rc;

use godot::global::Error;
use godot::prelude::*;
use samestep_net::{Invite, Relay, Status};

use super::SamestepMatch;
use crate::game::director::{Director, Plan};
use crate::game::relay::HostedRelay;
use crate::game::stage::{Stage, outside_the_rules};
use crate::game::{Result, ensure, options, or_default, report, text};

#[godot_api(secondary)]
impl SamestepMatch {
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
    fn play_offline(&mut self) -> Error {
        self.begin_offline("play_offline", false)
    }

    /// Plays offline, but after every tick rolls back 8 and simulates them again. Rules that give
    /// another result end it with `desynced`.
    #[func]
    fn sync_test(&mut self) -> Error {
        self.begin_offline("sync_test", true)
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
    /// `play_offline`, and again at `STATUS_REMATCH`. It is completed however the match ends.
    #[func]
    fn record(&mut self, path: GString) -> Error {
        let is_replay = self.replay_ticks.is_some();
        self.request("record", |director| {
            let is_on = director.status.get().is_some_and(|status| status != Status::Finished);
            ensure!(is_on && !is_replay, "call record after host, join or play_offline");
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
        scene: Option<Gd<PackedScene>>,
        #[opt(default = Transform3D::IDENTITY)] at: Transform3D,
        #[opt(default = "")] name: GString,
    ) -> Option<Gd<Node>> {
        self.rule("spawn", |stage| {
            stage.spawn(&scene.ok_or("the scene to spawn is null")?, at, name.to_string())
        })
    }

    /// For the rules: removes a spawned scene or a node of the match's own, once the present callback
    /// has returned. A rollback can bring it back, so never free it yourself. `null` is ignored.
    #[func]
    fn despawn(&mut self, node: Option<Gd<Node>>) {
        self.rule("despawn", |stage| node.map_or(Ok(()), |node| stage.despawn(node)));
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
}

impl SamestepMatch {
    fn begin_offline(&mut self, call: &str, sync_test: bool) -> Error {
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
}

fn ask_relay<T>(director: &Director, call: impl FnOnce(&mut Relay) -> T) -> Result<T> {
    Ok(director.relay.borrow().as_ref().ok_or("only the host of a match can direct it")?.with(call))
}
