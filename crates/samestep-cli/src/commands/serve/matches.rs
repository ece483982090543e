//! A server's matches over their lives: waiting, playing, and remembered for a while.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use samestep_net::{Error, Host, Outcome, Relay, RoundResult};
use serde_json::{Value, json};

/// Reports of closed matches that are kept.
const REMEMBERED: usize = 4096;
/// How often matches are counted, cancelled and removed.
const SWEEP_INTERVAL: Duration = Duration::from_millis(100);

pub struct Matches {
    pub host: Host,
    pub most: usize,
    pub is_draining: bool,
    pub totals: Totals,
    idle: Duration,
    ledgers: BTreeMap<u32, Ledger>,
    past: VecDeque<(u32, Value)>,
    last_closed: Option<Instant>,
    next_sweep: Instant,
}

/// Since the server began.
#[derive(Default)]
pub struct Totals {
    pub created: u64,
    /// By their last state.
    pub closed: BTreeMap<&'static str, u64>,
    /// Inputs, filled inputs and desyncs.
    pub counts: [u64; 3],
    pub busy: Duration,
}

struct Ledger {
    created: Instant,
    /// The round and its confirmed tick, filled inputs and desyncs, when they were last counted.
    counted: Option<(u32, [u64; 3])>,
}

impl Matches {
    pub fn new(host: Host, most: usize, idle: Duration) -> Self {
        Self {
            host,
            most,
            is_draining: false,
            totals: Totals::default(),
            idle,
            ledgers: BTreeMap::new(),
            past: VecDeque::new(),
            last_closed: None,
            next_sweep: Instant::now(),
        }
    }

    pub fn add(&mut self, relay: Relay) -> Result<u32, Error> {
        let id = self.host.add(relay)?;
        self.ledgers.insert(id, Ledger { created: Instant::now(), counted: None });
        self.totals.created += 1;
        Ok(id)
    }

    /// The last report of a closed match.
    pub fn past(&self, id: u32) -> Option<&Value> {
        self.past.iter().find(|(past, _)| *past == id).map(|(_, report)| report)
    }

    /// Whether it has had matches, and none for the idle time.
    pub fn is_spent(&self) -> bool {
        self.ledgers.is_empty() && self.last_closed.is_some_and(|at| at.elapsed() > self.idle)
    }

    /// Takes no more matches or rematches. One that is waiting for its players may still start.
    pub fn drain(&mut self) {
        self.is_draining = true;
        for &id in self.ledgers.keys() {
            self.host.relay_mut(id).into_iter().for_each(Relay::cancel_rematch);
        }
    }

    pub fn update(&mut self) {
        self.host.update();
        let now = Instant::now();
        if now < self.next_sweep {
            return;
        }
        self.next_sweep = now + SWEEP_INTERVAL;
        self.ledgers.retain(|&id, ledger| {
            let Some(relay) = self.host.relay_mut(id) else { return false };
            ledger.count(relay, &mut self.totals);
            if relay.round() == 0 && !relay.has_started() && now - ledger.created > self.idle {
                relay.finish();
            }
            if !relay.is_closed() {
                return true;
            }
            *self.totals.closed.entry(state(relay)).or_default() += 1;
            self.past.push_back((id, describe(id, relay)));
            self.host.remove(id);
            self.last_closed = Some(now);
            false
        });
        self.past.drain(..self.past.len().saturating_sub(REMEMBERED));
    }
}

impl Ledger {
    fn count(&mut self, relay: &Relay, totals: &mut Totals) {
        if !relay.has_started() {
            return;
        }
        let players = relay.options().players;
        let filled = (0..players).map(|seat| relay.filled_inputs(seat)).sum();
        let counts = [relay.confirmed_tick(), filled, relay.desyncs()];
        // A round's first count is in its countdown, and gives only its first tick.
        let before =
            self.counted.replace((relay.round(), counts)).filter(|it| it.0 == relay.round());
        let before = before.map_or(counts, |(_, counts)| counts);
        let seated = relay.taken_seats().filter(|&seat| seat < players).count() as u64;
        for (index, weight) in [seated, 1, 1].into_iter().enumerate() {
            totals.counts[index] += weight * (counts[index] - before[index]);
        }
    }
}

pub fn state(relay: &Relay) -> &'static str {
    match relay.outcome() {
        None if relay.has_started() => "playing",
        None => "waiting",
        Some(Outcome::Finished) if relay.has_started() || relay.round() > 0 => "finished",
        Some(Outcome::Finished) => "cancelled",
        Some(Outcome::Desync { .. }) => "desync",
        Some(_) => "abandoned",
    }
}

pub fn describe(id: u32, relay: &Relay) -> Value {
    let desync = match relay.outcome() {
        Some(Outcome::Desync { tick, players, .. }) => json!({ "tick": tick, "players": players }),
        _ => Value::Null,
    };
    let filled: Value =
        (0..relay.options().players).map(|seat| relay.filled_inputs(seat)).collect();
    let result = |it: &RoundResult| {
        let (round, checksum) = (u64::from(it.round) + 1, it.checksum.to_string());
        json!({ "round": round, "tick": it.tick, "checksum": checksum, "desyncs": it.desyncs })
    };
    json!({
        "id": id,
        "state": state(relay),
        "round": u64::from(relay.round()) + 1,
        "tick": relay.agreed_tick(),
        "checksum": relay.checksum().map(|it| it.to_string()),
        "seats": relay.taken_seats().collect::<Value>(),
        "filled_inputs": filled,
        "desyncs": relay.desyncs(),
        "desync": desync,
        "rematch_queued": relay.queued_rematch().is_some(),
        "earlier_rounds": relay.earlier_rounds().iter().map(result).collect::<Value>(),
    })
}
