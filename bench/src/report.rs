//! Prints each row as soon as it is measured, as a table or as JSON.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use crate::measure::{Measure, Timing};

/// One comparison of the engines.
pub struct Row {
    pub scene: &'static str,
    pub measure: Measure,
    pub threads: usize,
    pub timings: Vec<(&'static str, Timing)>,
}

impl Row {
    fn timing(&self, engine: &str) -> Option<&Timing> {
        self.timings.iter().find(|(name, _)| *name == engine).map(|(_, timing)| timing)
    }

    /// Samestep's time over the fastest peer's.
    fn ratio(&self) -> Option<f64> {
        let peers = self.timings.iter().filter(|(name, _)| *name != "samestep");
        let fastest = peers.map(|(_, timing)| timing.ms).min_by(f64::total_cmp)?;
        Some(self.timing("samestep")?.ms / fastest)
    }

    fn target(&self) -> Option<f64> {
        match (self.measure, self.threads, self.scene) {
            (Measure::Checkpoint, ..) => Some(0.20),
            (Measure::Rollback, ..) => Some(0.45),
            (_, 1, "pyramids" | "pyramid") => Some(0.70),
            (_, 1, "chains") => Some(0.75),
            (_, 1, _) => Some(0.80),
            (_, 2, "arena") => Some(0.90),
            (_, 2, _) => Some(0.85),
            _ => None,
        }
    }

    fn json(&self) -> Value {
        let by_engine = |value: fn(&Timing) -> Option<Value>| -> Map<_, _> {
            self.timings
                .iter()
                .filter_map(|(name, t)| Some((name.to_string(), value(t)?)))
                .collect()
        };
        let ms = by_engine(|timing| Some(timing.ms.into()));
        let mut row = json!({"scene": self.scene, "measure": self.measure.name(), "threads": self.threads, "ms": ms});
        if let Some(what) = self.quality_name() {
            let values = by_engine(|timing| Some(timing.quality?.value.into()));
            row["quality"] = json!({"what": what, "values": values});
        }
        row
    }

    fn quality_name(&self) -> Option<&'static str> {
        self.timings.iter().find_map(|(_, timing)| Some(timing.quality?.what))
    }
}

/// One line of the growth and memory checks.
pub struct Figure {
    what: String,
    value: f64,
    unit: &'static str,
    limit: Option<f64>,
    detail: String,
}

impl Figure {
    pub fn amount(what: &str, value: f64, unit: &'static str, limit: Option<f64>) -> Self {
        Self { what: what.to_owned(), value, unit, limit, detail: String::new() }
    }

    pub fn ratio(what: &str, [large, small]: [f64; 2], unit: &str, limit: f64) -> Self {
        let detail = format!("{large:.3} / {small:.3} {unit}");
        Self { detail, ..Self::amount(what, large / small, "times", Some(limit)) }
    }
}

pub struct Report {
    json: bool,
    engines: Vec<&'static str>,
}

impl Report {
    pub fn new(json: bool, engines: Vec<&'static str>) -> Self {
        Self { json, engines }
    }

    pub fn comparison_heading(&self, runs: u32) -> io::Result<()> {
        let engines: String = self.engines.iter().map(|name| format!("{name:>10}")).collect();
        self.heading(&format!(
            "Milliseconds, best of {runs}. The ratio is Samestep over the fastest peer.\n\n\
             scene     measure     threads{engines}   ratio  target       quality, in the same order"
        ))
    }

    pub fn comparison(&self, row: &Row) -> io::Result<()> {
        if self.json {
            return print(&row.json().to_string());
        }
        let timings = || self.engines.iter().map(|engine| row.timing(engine));
        let times: String = timings().map(|timing| cell(timing.map(|t| t.ms), 10, 3)).collect();
        let ratio = cell(row.ratio(), 8, 2);
        let verdict = verdict(row.ratio(), row.target());
        let values =
            timings().map(|timing| cell(timing.and_then(|t| Some(t.quality?.value.into())), 9, 2));
        let quality =
            row.quality_name().map(|what| format!("{what:<15}{}", values.collect::<String>()));
        let Row { scene, measure, threads, .. } = row;
        let (measure, quality) = (measure.name(), quality.unwrap_or_default());
        print(&format!("{scene:<10}{measure:<12}{threads:>7}{times}{ratio}{verdict}  {quality}"))
    }

    pub fn growth_heading(&self) -> io::Result<()> {
        self.heading(&format!(
            "\n{:<56}{:>8}{:>14}",
            "Samestep's growth and memory", "value", "limit"
        ))
    }

    pub fn growth(&self, Figure { what, value, unit, limit, detail }: &Figure) -> io::Result<()> {
        print(&if self.json {
            json!({"check": what, "value": value, "unit": unit, "limit": limit, "detail": detail})
                .to_string()
        } else {
            format!("{what:<56}{value:8.2} {unit:<5}{}  {detail}", verdict(Some(*value), *limit))
        })
    }

    fn heading(&self, text: &str) -> io::Result<()> {
        if self.json { Ok(()) } else { print(text) }
    }
}

fn cell(value: Option<f64>, width: usize, decimals: usize) -> String {
    value.map_or_else(|| format!("{:>width$}", "-"), |value| format!("{value:width$.decimals$}"))
}

fn verdict(value: Option<f64>, limit: Option<f64>) -> String {
    let word =
        value.zip(limit).map_or("", |(value, limit)| if value <= limit { "ok" } else { "MISS" });
    format!("{} {word:<4}", cell(limit, 8, 2))
}

fn print(line: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{}", line.trim_end())
}
