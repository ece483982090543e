//! What a script asks about a match.

use std::rc::Rc;

use godot::prelude::*;

use super::{SamestepMatch, to_text};
use crate::game::report;
use crate::game::session::Progress;
use crate::game::stage::Stage;

#[godot_api(secondary)]
impl SamestepMatch {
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
    fn stage(&self) -> Option<&Stage> {
        self.director.as_ref().ok()?.stage().map(Rc::as_ref)
    }

    fn progress(&self) -> Progress {
        self.director.as_ref().map(|director| director.progress.get()).unwrap_or_default()
    }
}
