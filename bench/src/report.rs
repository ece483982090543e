//! Prints each row as soon as it is measured, as a table or as JSON.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use crate::case::Case;
use crate::measure::{Measure, Timing};

/// One comparison of the engines.
pub struct Row {
    pub case: Case,
    pub measure: Measure,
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
        let [mean, worst] = self.case.targets;
        match (self.measure, self.case.threads) {
            (Measure::Checkpoint, _) => Some(0.20),
            (Measure::Rollback, _) => Some(0.10),
            (Measure::Rollback7, _) => Some(if self.case.name == "crowd" { 0.08 } else { 0.15 }),
            (Measure::Worst, threads) => worst.filter(|_| threads == 1),
            (_, 1) => mean,
            (_, 2) => mean.map(|target| 1.25 * target),
            _ => None,
        }
    }

    fn json(&self) -> Value {
        let by_engine = |value: &dyn Fn(&Timing) -> Value| -> Map<_, _> {
            self.timings.iter().map(|(name, timing)| (name.to_string(), value(timing))).collect()
        };
        let (Case { name, threads, .. }, ms) = (&self.case, by_engine(&|timing| timing.ms.into()));
        let mut row =
            json!({"scene": name, "measure": self.measure.name(), "threads": threads, "ms": ms});
        let mut figures = self.quality_names().map(|(index, what)| {
            json!({"what": what, "values": by_engine(&|timing| timing.quality[index].value.into())})
        });
        if let Some(first) = figures.next() {
            row["quality"] = first;
            row["more_quality"] = figures.collect();
        }
        row
    }

    fn quality_names(&self) -> impl Iterator<Item = (usize, &'static str)> {
        self.timings.iter().take(1).flat_map(|(_, it)| &it.quality).map(|it| it.what).enumerate()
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
             scene       measure     threads{engines}   ratio  target       quality, in the same order"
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
        let figure = |(index, what): (usize, &str)| {
            let value =
                |it: Option<&Timing>| cell(it.map(|it| it.quality[index].value.into()), 8, 2);
            format!("  {what}:{}", timings().map(value).collect::<String>())
        };
        let is_repeated = row.measure == Measure::Worst;
        let quality: String = row.quality_names().filter(|_| !is_repeated).map(figure).collect();
        let (Case { name, threads, .. }, measure) = (&row.case, row.measure.name());
        print(&format!("{name:<12}{measure:<12}{threads:>7}{times}{ratio}{verdict}{quality}"))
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
