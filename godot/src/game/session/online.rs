//! A peer of a relay.

use std::fs::File;
use std::ops::Range;
use std::rc::Rc;

use samestep::{BodyId, ExactPose, World};
use samestep_net::{Client, Error, Invite, Peer, Status};

use super::{Frame, News, Progress, Session};
use crate::game::relay::HostedRelay;
use crate::game::rules::{self, Game};
use crate::game::stage::Stage;
use crate::game::{Result, report, text};

pub struct Online {
    client: Client<Game>,
    stage: Rc<Stage>,
    own_seats: Range<usize>,
    /// A host's, whose start is the one that the others must have.
    relay: Option<Rc<HostedRelay>>,
}

impl Online {
    pub fn connect(
        stage: &Rc<Stage>,
        invite: &Invite,
        seat_data: Vec<u8>,
        relay: Option<Rc<HostedRelay>>,
    ) -> Result<Self> {
        let mut peer = Peer::without_start(rules::blank(stage)?, seat_data).map_err(text)?;
        // This lets a body that a rollback spawns again glide like any other.
        peer.track_bodies();
        let own_seats = invite.seat()..invite.seat() + usize::from(!invite.is_spectator());
        let client = Client::connect(invite, peer).map_err(text)?;
        Ok(Self { client, stage: stage.clone(), own_seats, relay })
    }

    fn gather<T>(&mut self, result: std::result::Result<T, Error>, news: &mut News) -> Result<T> {
        let peer = self.client.peer_mut();
        news.events.extend(peer.events().iter().map(|it| (it.stage, it.id, it.event.clone())));
        news.desyncs.extend(peer.take_desyncs().iter().map(report::desync));
        result.map_err(|error| match error {
            Error::Desync(desync) => {
                let report = report::desync(&desync);
                news.desyncs.push(report.clone());
                report.at("message").to_string()
            }
            error => error.to_string(),
        })
    }
}

impl Session for Online {
    fn world_mut(&mut self) -> &mut World {
        self.client.peer_mut().world_mut()
    }

    fn own_seats(&self) -> Range<usize> {
        self.own_seats.clone()
    }

    fn update(&mut self, mut frame: Frame, news: &mut News) -> Result<Status> {
        if let Some(setup) = self.client.peer().wanted_start() {
            let mut start = rules::start(&self.stage, setup)?;
            if let Some(hosted) = self.relay.as_ref().filter(|_| setup.round == 0) {
                hosted.with(|relay| relay.decide_start(&mut start)).map_err(text)?;
            }
            self.client.peer_mut().give_start(start).map_err(text)?;
        }
        let status = self.client.update(|_| frame.inputs.pop().unwrap_or_default());
        self.gather(status, news)
    }

    fn progress(&mut self) -> Progress {
        let peer = self.client.peer();
        Progress {
            tick: peer.simulation().tick(),
            confirmed_tick: peer.confirmed_tick(),
            agreed_tick: peer.agreed_tick(),
            final_tick: peer.confirmed_tick(),
            checksum: Some(peer.checksum()),
            stats: peer.stats(),
        }
    }

    fn pose(&self, body: BodyId) -> Option<ExactPose> {
        self.client.peer().exact_pose(body)
    }

    fn send_command(&mut self, command: Vec<u8>) -> Result<()> {
        self.client.peer_mut().send_command_bytes(command).map_err(text)
    }

    fn record(&mut self, file: File) -> Result<()> {
        self.client.peer_mut().record(file).map_err(text)
    }

    fn leave(&mut self, news: &mut News) -> Result<()> {
        let left = self.client.leave();
        self.gather(left, news)
    }
}
