//! Times Samestep against Box3D, Rapier and Jolt. docs/performance.md describes the method.

mod case;
mod engines;
mod growth;
mod measure;
mod memory;
mod quality;
mod report;
mod scenes;

use std::io;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, value_parser};

use case::Case;
use measure::Measure;
use report::{Report, Row};

/// Times Samestep against Box3D, Rapier and Jolt. Lists take commas.
#[derive(Parser)]
struct Args {
    /// [default: all, and then the growth and memory checks]
    #[arg(long, value_delimiter = ',', value_parser = PossibleValuesParser::new(Case::NAMES))]
    scenes: Vec<String>,
    /// [default: all, and then the growth and memory checks]
    #[arg(long, value_delimiter = ',')]
    measures: Vec<Measure>,
    /// [default: all]
    #[arg(long, value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(engines::ALL.iter().map(|engine| engine.name)))]
    engines: Vec<String>,
    /// Thread counts for the step rows
    #[arg(long, value_delimiter = ',', default_value = "1,2", value_parser = value_parser!(u8).range(1..=32))]
    threads: Vec<u8>,
    /// Samestep's SIMD width. ARM and WebAssembly have 4 [default: the widest]
    #[arg(long, value_parser = PossibleValuesParser::new(["1", "4", "8"]).try_map(|it| it.parse::<usize>()))]
    lanes: Option<usize>,
    /// Runs of each engine, of which the best counts
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u32).range(1..))]
    runs: u32,
    /// Run only the growth and memory checks: all of them, or those named
    #[arg(long, num_args = 0.., value_delimiter = ',', conflicts_with_all = ["scenes", "measures"])]
    growth: Option<Vec<growth::Check>>,
    /// Print one line of JSON a row
    #[arg(long)]
    json: bool,
}

fn main() -> ExitCode {
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build; add --release for times that mean anything");
    }
    match run(&Args::parse()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(args: &Args) -> io::Result<()> {
    let engines = engines::ALL.iter().filter(|engine| chosen(&args.engines, engine.name));
    let engines: Vec<_> = engines.collect();
    let report = Report::new(args.json, engines.iter().map(|engine| engine.name).collect());
    if let Some(checks) = &args.growth {
        return growth::run(checks, args.runs, &report);
    }
    let rows = rows(args);
    if rows.is_empty() {
        return Err(io::Error::other(
            "nothing to time; only arena and crowd have rollback rows, and only queries has casts",
        ));
    }
    report.comparison_heading(args.runs)?;
    for (name, measure, threads) in rows {
        let case = Case { threads, lanes: args.lanes, ..Case::named(name) };
        let best = measure::best_of(args.runs, &engines, |engine| (engine.time)(measure, &case));
        let timings = engines.iter().zip(best).filter_map(|(engine, t)| Some((engine.name, t?)));
        let mut row = Row { case, measure, timings: timings.collect() };
        if chosen(&args.measures, &measure) {
            report.comparison(&row)?;
        }
        // The worst step is read from the same runs as the mean.
        if measure == Measure::Step && chosen(&args.measures, &Measure::Worst) {
            row.measure = Measure::Worst;
            row.timings.iter_mut().for_each(|(_, timing)| timing.ms = timing.worst);
            report.comparison(&row)?;
        }
    }
    // The JSON of a plain run has one shape of row, for the scripts that read it.
    let plain = args.scenes.is_empty() && args.measures.is_empty() && !args.json;
    if plain && chosen(&args.engines, "samestep") {
        growth::run(&[], args.runs, &report)?;
    }
    Ok(())
}

fn rows(args: &Args) -> Vec<(&'static str, Measure, usize)> {
    let scenes = || Case::NAMES.into_iter().filter(|&name| name != "queries");
    let steps = |&threads: &u8| scenes().map(move |name| (name, Measure::Step, threads.into()));
    let others = [
        ("queries", Measure::Rays),
        ("queries", Measure::Capsules),
        ("queries", Measure::Boxes),
        ("arena", Measure::Checkpoint),
        ("arena", Measure::Rollback),
        ("arena", Measure::Rollback7),
        ("crowd", Measure::Rollback7),
    ];
    let wanted = |&(name, measure, _): &(&str, Measure, usize)| {
        let gives_worst = measure == Measure::Step && args.measures.contains(&Measure::Worst);
        chosen(&args.scenes, name) && (chosen(&args.measures, &measure) || gives_worst)
    };
    let others = others.map(|(name, measure)| (name, measure, 1));
    args.threads.iter().flat_map(steps).chain(others).filter(wanted).collect()
}

/// An empty choice means everything.
fn chosen<T: PartialEq<U>, U: ?Sized>(choice: &[T], item: &U) -> bool {
    choice.is_empty() || choice.iter().any(|entry| entry == item)
}
