//! Runs a match node's frames, for as long as that is in the tree.
//!
//! Script code runs in the middle of most calls here, and may call back. So no cell but the
//! session's stays borrowed across it, and signals wait in a queue until a call's work is done.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::time::Duration;

use godot::classes::{PhysicsServer3D, World3D};
use godot::prelude::*;
use samestep_game::{Replay, Verdict};
use samestep_net::{Invite, MatchOptions, Setup, Stage as Certainty, Status};

use super::drawing::Drawing;
use super::node::SamestepMatch;
use super::relay::HostedRelay;
use super::session::{Frame, Local, News, Online, Progress, Session, Viewer};
use super::stage::{Phase, Stage};
use super::{Result, ensure, or_default, rules};

/// The metadata that marks a `World3D` as having a match.
const TAKEN: &str = "_samestep_match";

/// A session that begins with the next frame, by when nodes such as `CSGBox3D` have their bodies.
pub enum Plan {
    Join { invite: Invite, seat_data: Vec<u8>, relay: Option<Rc<HostedRelay>> },
    Local { options: MatchOptions, sync_test: bool },
    Watch(Box<Replay>),
}

pub struct Director {
    node: Gd<SamestepMatch>,
    tree: Gd<SceneTree>,
    world: Gd<World3D>,
    connections: RefCell<Vec<(&'static str, Callable)>>,
    stage: OnceCell<Rc<Stage>>,
    plan: RefCell<Option<Plan>>,
    session: RefCell<Option<Box<dyn Session>>>,
    drawing: RefCell<Drawing>,
    signals: RefCell<VecDeque<(&'static str, Vec<Variant>)>>,
    is_closed: Cell<bool>,
    /// It waits for the next [`Session`].
    recording: Cell<Option<File>>,
    pub relay: RefCell<Option<Rc<HostedRelay>>>,
    pub status: Cell<Option<Status>>,
    pub progress: Cell<Progress>,
    pub seek: Cell<Option<u64>>,
}

impl Director {
    /// Stops the node's space, which from now on moves only in a match's ticks.
    pub fn new(node: Gd<SamestepMatch>) -> Result<Rc<Self>> {
        let mut server = PhysicsServer3D::singleton();
        ensure!(
            server.get_class().begins_with("Samestep"),
            "a match needs Samestep as the 3D physics engine, in the project's settings"
        );
        let mut world = node.get_world_3d().ok_or("a match needs a World3D")?;
        ensure!(!world.has_meta(TAKEN), "this World3D has a match; give the other a SubViewport");
        world.set_meta(TAKEN, &true.to_variant());
        server.space_set_active(world.get_space(), false);
        let director = Rc::new(Self {
            tree: node.get_tree(),
            node,
            world,
            connections: RefCell::default(),
            stage: OnceCell::new(),
            plan: RefCell::default(),
            session: RefCell::default(),
            drawing: RefCell::default(),
            signals: RefCell::default(),
            is_closed: Cell::default(),
            recording: Cell::default(),
            relay: RefCell::default(),
            status: Cell::default(),
            progress: Cell::default(),
            seek: Cell::default(),
        });
        // This comes before any `_process`, and goes on while the tree is paused.
        let weak = Rc::downgrade(&director);
        let frame = move |_: &[&Variant]| weak.upgrade().into_iter().for_each(|it| it.frame());
        director.connect("process_frame", Callable::from_fn("run a match's frame", frame));
        Ok(director)
    }

    fn connect(&self, signal: &'static str, callable: Callable) {
        self.tree.clone().connect(signal, &callable);
        self.connections.borrow_mut().push((signal, callable));
    }

    /// Once a session has begun.
    pub fn stage(&self) -> Option<&Rc<Stage>> {
        self.stage.get()
    }

    fn open_stage(&self) -> Result<&Rc<Stage>> {
        if let Some(stage) = self.stage.get() {
            return Ok(stage);
        }
        let definition = self.node.bind().definition()?;
        let stage = Stage::open(self.node.clone().upcast(), self.world.get_space(), definition)?;
        self.connect("node_added", Stage::sentry(Rc::downgrade(&stage)));
        Ok(self.stage.get_or_init(|| stage))
    }

    /// Refuses a call from within a tick.
    pub fn expect_frame(&self, call: &str) -> Result<()> {
        let is_between = self.stage().is_none_or(|stage| stage.phase.get() == Phase::Between);
        ensure!(
            is_between,
            "{call} is not for the rules; emit an event, and call it on hearing that"
        );
        Ok(())
    }

    /// Leaves any session, and has another follow.
    pub fn plan(&self, plan: Plan) {
        self.end(Ok(()));
        // The last relay stays until now, so that its players can hear how their match ended.
        self.relay.replace(if let Plan::Join { relay, .. } = &plan { relay.clone() } else { None });
        self.plan.replace(Some(plan));
        self.progress.take();
        self.seek.take();
        self.set_status(Status::Connecting);
    }

    fn begin(&self, plan: Plan) -> Result<Box<dyn Session>> {
        let stage = self.open_stage()?;
        let mut session: Box<dyn Session> = match plan {
            Plan::Join { invite, seat_data, relay } => {
                Box::new(Online::connect(stage, &invite, seat_data, relay)?)
            }
            Plan::Watch(replay) => Box::new(Viewer::new(stage, *replay)?),
            Plan::Local { options, sync_test } => {
                let mut setup = Setup::default();
                (setup.seed, setup.settings) = (options.seed, options.settings.clone());
                setup.seats = vec![Vec::new(); options.players];
                Box::new(Local::new(rules::start(stage, &setup)?, &options, sync_test)?)
            }
        };
        let recording = self.recording.take().map_or(Ok(()), |file| session.record(file));
        stage.exchange(session.world_mut());
        recording.and(stage.follow()).map(|()| session)
    }

    /// Calls the session, which holds the world meanwhile. `None` if there is none.
    fn with_session<T>(&self, call: impl FnOnce(&mut dyn Session) -> T) -> Option<T> {
        let mut session = self.session.try_borrow_mut().ok()?;
        let session = session.as_deref_mut()?;
        Some(self.stage()?.exchanged(session, |it| it.world_mut(), |it| call(it)))
    }

    fn frame(&self) {
        self.drawing.borrow_mut().put_back();
        let run = || {
            if let Some(plan) = self.plan.take() {
                self.session.replace(Some(self.begin(plan)?));
            }
            self.update()
        };
        // A panic would otherwise come again in every frame.
        let failure = |_| Err("the add-on failed; its log has the cause".into());
        match catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(failure) {
            Ok(None) => {}
            Ok(Some(Status::Finished)) => self.end(Ok(())),
            Ok(Some(status)) => {
                self.draw();
                self.set_status(status);
            }
            Err(error) => self.end(Err(error)),
        }
        self.emit_signals();
    }

    fn update(&self) -> Result<Option<Status>> {
        let Some(inputs) = self.read_inputs().transpose()? else { return Ok(None) };
        // A pause of the tree stops a local clock. A peer must keep up with the others.
        let delta = if self.node.can_process() { self.node.get_process_delta_time() } else { 0.0 };
        let frame = Frame {
            elapsed: Duration::try_from_secs_f64(delta).unwrap_or_default(),
            inputs,
            replay_speed: self.node.bind().replay_speed,
            seek: self.seek.take(),
        };
        self.direct(|session, news| session.update(frame, news))
    }

    fn read_inputs(&self) -> Option<Result<Vec<Vec<u8>>>> {
        let (stage, seats) = (self.stage()?, self.session.borrow().as_ref()?.own_seats());
        let input = |player: usize| {
            let input = stage.call("_get_input", vslice![player as i64]);
            let input =
                input.try_to().unwrap_or_else(|_| VarDictionary::new().upcast_any_dictionary());
            stage.input.encode(&input, &stage.codec)
        };
        // Before `_start` the script may lack what it reads here.
        let is_playing = stage.has_started();
        Some(seats.map(|player| if is_playing { input(player) } else { Ok(Vec::new()) }).collect())
    }

    /// Lets the session move the game, has the nodes follow, and queues the news.
    fn direct<T>(
        &self,
        call: impl FnOnce(&mut dyn Session, &mut News) -> Result<T>,
    ) -> Result<Option<T>> {
        let mut news = News::default();
        let called = self.with_session(|session| (call(session, &mut news), session.progress()));
        let Some(((result, progress), stage)) = called.zip(self.stage()) else { return Ok(None) };
        self.progress.set(progress);
        stage.tick.set(progress.tick);
        let followed = stage.follow();
        self.queue_news(stage, news);
        stage.release(progress.final_tick);
        result.and_then(|value| followed.map(|()| Some(value)))
    }

    fn queue_news(&self, stage: &Stage, news: News) {
        for node in stage.roster.borrow_mut().take_newcomers() {
            self.queue("spawned", vec![node.to_variant()]);
        }
        for (certainty, id, event) in news.events {
            let signal = match certainty {
                Certainty::Confirmed => "event_confirmed",
                Certainty::Cancelled => "event_cancelled",
                _ => "event_predicted",
            };
            let event = or_default(stage.unpack(&event));
            self.queue(signal, vec![event, id.cast_signed().to_variant()]);
        }
        news.desyncs.iter().for_each(|report| self.queue("desynced", vec![report.to_variant()]));
    }

    fn draw(&self) {
        let movers = self.stage().map(|stage| stage.movers()).unwrap_or_default();
        let poses = self.with_session(|session| {
            let displaced = |(node, id)| {
                let seen = session.pose(id)?;
                (seen != session.world_mut().body(id).ok()?.exact_pose()).then_some((node, seen))
            };
            movers.into_iter().filter_map(displaced).collect::<Vec<_>>()
        });
        let mut drawing = self.drawing.borrow_mut();
        poses.into_iter().flatten().for_each(|(node, pose)| drawing.show(node, pose));
    }

    /// Leaves the session, if there is one. The scene stays at its last confirmed tick.
    pub fn end(&self, result: Result<()>) {
        self.drawing.borrow_mut().put_back();
        let left = self.direct(|session, news| session.leave(news));
        (_, _) = (self.plan.take(), self.session.take());
        self.stage().inspect(|stage| stage.release(u64::MAX));
        self.relay.borrow().iter().for_each(|relay| relay.close());
        if self.status.get().is_some() {
            self.set_status(Status::Finished);
        }
        if let Err(error) = result.and(left) {
            self.fail(error);
        }
    }

    pub fn fail(&self, error: String) {
        if self.node.is_instance_valid() && self.node.has_connections("failed") {
            self.queue("failed", vec![error.to_variant()]);
        } else {
            godot_error!("Samestep: {error}");
        }
    }

    pub fn verify(&self, replay: Replay) -> Result<Verdict> {
        self.end(Ok(()));
        let stage = self.open_stage()?;
        let mut viewer = Viewer::new(stage, replay)?;
        let verdict = viewer.verify();
        let progress = viewer.progress();
        self.progress.set(progress);
        stage.tick.set(progress.tick);
        stage.exchange(viewer.world_mut());
        stage.follow().and(verdict)
    }

    pub fn record(&self, file: File) -> Result<()> {
        if self.session.borrow().is_none() {
            self.recording.set(Some(file));
            return Ok(());
        }
        self.with_session(|session| session.record(file)).unwrap_or(Ok(()))
    }

    pub fn send_command(&self, command: &Variant) -> Result<()> {
        let sent = self.stage().and_then(|stage| {
            let command = stage.pack(command).map_err(|cause| format!("the command: {cause}"));
            self.with_session(|session| session.send_command(command?))
        });
        sent.unwrap_or_else(|| Err("a command needs a match that has begun".into()))
    }

    fn set_status(&self, status: Status) {
        if self.status.replace(Some(status)) != Some(status) {
            self.queue("status_changed", vec![SamestepMatch::code(Some(status)).to_variant()]);
        }
    }

    fn queue(&self, signal: &'static str, arguments: Vec<Variant>) {
        self.signals.borrow_mut().push_back((signal, arguments));
    }

    pub fn emit_signals(&self) {
        let next = || self.signals.borrow_mut().pop_front().filter(|_| !self.is_closed.get());
        while let Some((signal, arguments)) = next() {
            self.node.clone().emit_signal(signal, &arguments);
        }
    }

    /// The node has left the tree, perhaps in the middle of a frame. Its space is freed when that ends.
    pub fn close(&self) {
        self.is_closed.set(true);
        self.world.clone().remove_meta(TAKEN);
        for (signal, callable) in self.connections.take() {
            self.tree.clone().disconnect(signal, &callable);
        }
    }
}

impl Drop for Director {
    fn drop(&mut self) {
        self.drawing.borrow_mut().put_back();
        or_default(self.with_session(|session| session.leave(&mut News::default())).transpose());
        self.stage().inspect(|stage| stage.close());
        PhysicsServer3D::singleton().space_set_active(self.world.get_space(), true);
    }
}
