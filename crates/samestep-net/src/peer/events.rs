//! Announces each of the game's events once, however often its tick is simulated.
//!
//! A rollback sets aside the announced events of the ticks that it undoes. When resimulating gives
//! an equal event within the tolerance, that is the same event and is not announced again. One that
//! has not come back by the time `tick + tolerance` is confirmed never will, and is cancelled.

use std::collections::VecDeque;

/// How sure it is that an event happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// The first notice of every event, also under lockstep. Play its sound now.
    Predicted,
    /// It did happen. Show what cannot be taken back, such as a win.
    Confirmed,
    /// It came of a wrong guess. Fade out whatever it started.
    Cancelled,
}

/// News about one of the game's events. Each event is predicted once, and later either confirmed
/// or cancelled once.
///
/// If a rollback moves an equal event by up to 0.2 s, it is still the same event. So keep
/// measurements, which any correction changes, out of events or round them coarsely.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Notice<Event> {
    /// The same in both notices of an event. It means nothing to other peers.
    pub id: u64,
    /// The tick that produced the event, as far as is known.
    pub tick: u64,
    /// What the game reported.
    pub event: Event,
    /// Which notice this is.
    pub stage: Stage,
}

pub(super) struct EventTracker<Event> {
    /// Ticks by which an event may move.
    pub tolerance: u64,
    /// Announced events of the current prediction, in order of their ticks.
    live: VecDeque<Notice<Event>>,
    /// Announced events that were rolled back, and have not happened again so far.
    undone: Vec<Notice<Event>>,
    next_id: u64,
    pub notices: Vec<Notice<Event>>,
}

impl<Event: Clone + PartialEq> EventTracker<Event> {
    pub fn new(tolerance: u64) -> Self {
        Self {
            tolerance,
            live: VecDeque::new(),
            undone: Vec::new(),
            next_id: 0,
            notices: Vec::new(),
        }
    }

    pub fn observe(&mut self, tick: u64, event: &Event) {
        let nearest = (self.undone.iter().enumerate())
            .filter(|(_, old)| old.tick.abs_diff(tick) <= self.tolerance && old.event == *event)
            .min_by_key(|(_, old)| old.tick.abs_diff(tick));
        let notice = if let Some((index, _)) = nearest {
            Notice { tick, ..self.undone.remove(index) }
        } else {
            let (id, event) = (self.next_id, event.clone());
            self.next_id += 1;
            let notice = Notice { id, tick, event, stage: Stage::Predicted };
            self.notices.push(notice.clone());
            notice
        };
        self.live.push_back(notice);
    }

    pub fn roll_back_to(&mut self, tick: u64) {
        let kept = self.live.partition_point(|notice| notice.tick <= tick);
        self.undone.extend(self.live.drain(kept..));
    }

    pub fn confirm_through(&mut self, tick: u64) {
        while let Some(notice) = self.live.pop_front_if(|notice| notice.tick <= tick) {
            self.notices.push(Notice { stage: Stage::Confirmed, ..notice });
        }
        let lapsed = self.undone.extract_if(.., |notice| notice.tick + self.tolerance <= tick);
        self.notices.extend(lapsed.map(|notice| Notice { stage: Stage::Cancelled, ..notice }));
    }

    /// At the end of a match nothing can happen again.
    pub fn cancel_undone(&mut self) {
        let undone = self.undone.drain(..);
        self.notices.extend(undone.map(|notice| Notice { stage: Stage::Cancelled, ..notice }));
    }
}
