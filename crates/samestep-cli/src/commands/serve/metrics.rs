//! The server's figures, in Prometheus's text format.

use super::matches::{Matches, state};

/// A sample's labels, and its value.
type Sample = (String, f64);

pub fn render(matches: &Matches) -> String {
    let one = |value: f64| vec![(String::new(), value)];
    let by_state = |states: &[&str], count: &dyn Fn(&str) -> u64| -> Vec<Sample> {
        states.iter().map(|it| (format!("{{state=\"{it}\"}}"), count(it) as f64)).collect()
    };
    let (host, totals) = (&matches.host, &matches.totals);
    let open = by_state(&["waiting", "playing"], &|wanted| {
        host.relays().filter(|(_, relay)| state(relay) == wanted).count() as u64
    });
    let closed = by_state(&["finished", "cancelled", "abandoned", "desync"], &|wanted| {
        totals.closed.get(wanted).copied().unwrap_or(0)
    });
    let [inputs, filled, desyncs] = totals.counts.map(|count| one(count as f64));
    let memory = resident_bytes().map_or(Vec::new(), one);
    let metrics = [
        ("samestep_matches", "Open matches.", open),
        ("samestep_matches_created_total", "Matches created.", one(totals.created as f64)),
        ("samestep_matches_closed_total", "Matches closed.", closed),
        ("samestep_connections", "Connected seats.", one(host.connections() as f64)),
        ("samestep_inputs_total", "Confirmed ticks times their players.", inputs),
        ("samestep_filled_inputs_total", "Inputs that missed their deadline.", filled),
        ("samestep_desyncs_total", "Ticks at which players differed.", desyncs),
        ("samestep_busy_seconds_total", "Time not spent asleep.", one(totals.busy.as_secs_f64())),
        ("process_resident_memory_bytes", "Resident memory.", memory),
    ];
    let mut text = String::new();
    for (name, help, samples) in metrics {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        text += &format!("# HELP {name} {help}\n# TYPE {name} {kind}\n");
        text.extend(samples.iter().map(|(labels, value)| format!("{name}{labels} {value}\n")));
    }
    text
}

/// Only Linux says.
fn resident_bytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0)
}
