//! How Samestep's time and memory grow with the size of a scene.

use std::io;
use std::num::NonZero;

use clap::ValueEnum;
use samestep_demos::{Arena, Characters, Pile, Pyramids, Scene};

use crate::case::{Case, Source};
use crate::engines::{ROLLBACK_TICKS, Samestep};
use crate::measure::{self, Play, Timing};
use crate::memory::bytes_held;
use crate::report::{Figure, Report};
use crate::scenes;

#[derive(Clone, Copy, ValueEnum)]
pub enum Check {
    /// Bytes a body and a tick of history
    Memory,
    /// `arena` with 100,000 sleeping cubes
    Sleepers,
    /// `pyramids`, `barrels`, `ragdolls` and `characters` at ten times the size
    Tenfold,
    /// What reuse after a rollback costs in memory, and in time where a correction reaches everything
    Reuse,
    /// More threads than cores
    Threads,
    /// A pile of 50,000 bodies, and a mesh of a million triangles
    Large,
}

/// Runs the given checks, or all if none is given.
pub fn run(checks: &[Check], runs: u32, report: &Report) -> io::Result<()> {
    report.growth_heading()?;
    for check in if checks.is_empty() { Check::value_variants() } else { checks } {
        let figures = match check {
            Check::Memory => memory(),
            Check::Sleepers => sleepers(runs),
            Check::Tenfold => tenfold(runs),
            Check::Reuse => reuse(runs),
            Check::Threads => threads(runs),
            Check::Large => large(),
        };
        figures.iter().try_for_each(|figure| report.growth(figure))?;
    }
    Ok(())
}

fn memory() -> Vec<Figure> {
    let pyramids = Case::named("pyramids");
    let per_body = world_bytes(&pyramids) / pyramids.world().bodies().count() as f64;
    let play = Play::<Samestep>::with_history(&Case::named("arena"));
    let per_tick = play.engine.world.history_bytes() as f64 / ROLLBACK_TICKS as f64;
    let pile = Case { ticks: 100..101, ..Case::named("pile") };
    let cleared = bytes_held(|| {
        let mut world = Play::<Samestep>::settled(&pile).engine.world;
        let ids: Vec<_> = world.bodies().map(|body| body.id()).collect();
        ids.into_iter().for_each(|id| world.remove_body(id).expect("the body exists"));
        (0..40).for_each(|_| world.step());
        world
    });
    let megabytes = [cleared / 1e6, world_bytes(&pile) / 1e6];
    vec![
        Figure::ratio("pile, once cleared over before: memory", megabytes, "MB", 0.05),
        Figure::amount("pyramids: memory a body", per_body / 1e3, "kB", Some(3.3)),
        Figure::amount("arena: history a tick", per_tick / 1e3, "kB", Some(150.0)),
    ]
}

fn sleepers(runs: u32) -> Vec<Figure> {
    let mut crowded = Arena::default();
    crowded.stacks = 25_000;
    let cases = [Case::varied("arena", Scene::Arena(crowded)), Case::named("arena")];
    let compare = |name, time: fn(&Case) -> Timing| {
        let best = best_ms(runs, &cases, time);
        let what = format!("arena, 100,000 sleeping cubes over 2,000: {name}");
        Figure::ratio(&what, [best[0], best[1]], "ms", 1.2)
    };
    vec![
        compare("step", measure::step::<Samestep>),
        compare("checkpoint", measure::journal::<Samestep>),
        compare("restore", measure::restore::<Samestep>),
    ]
}

fn tenfold(runs: u32) -> Vec<Figure> {
    let mut many = Pyramids::default();
    (many.columns, many.rows) = (10, 20);
    let mut throng = Characters::default();
    throng.characters *= 10;
    let large = [
        ("pyramids", Source::BuiltIn(Scene::Pyramids(many))),
        ("barrels", Source::Own(scenes::barrels, 10)),
        ("ragdolls", Source::Own(scenes::ragdolls, 10)),
        ("characters", Source::BuiltIn(Scene::Characters(throng))),
    ];
    let pairs =
        large.map(|(name, source)| [Case { source, ..Case::named(name) }, Case::named(name)]);
    let compare = |cases: &[Case; 2]| {
        let best = best_ms(runs, cases, measure::step::<Samestep>);
        let what = format!("{}, ten times the size: step", cases[0].name);
        Figure::ratio(&what, [best[0], best[1]], "ms", 12.0)
    };
    let megabytes = pairs[0].each_ref().map(|case| world_bytes(case) / 1e6);
    let memory = Figure::ratio("pyramids, ten times the size: memory", megabytes, "MB", 11.0);
    pairs.iter().map(compare).chain([memory]).collect()
}

fn reuse(runs: u32) -> Vec<Figure> {
    let compare = |name: &'static str| {
        let mut case = Case::named(name);
        case.ticks.end = case.ticks.start + 60;
        let best =
            measure::best_of(runs, &[true, false], |&on| Some(measure::reusing(&case, on).0));
        let times: Vec<_> = best.into_iter().flatten().map(|timing| timing.ms).collect();
        let what = format!("{name}, with reuse over without: rollback");
        Figure::ratio(&what, [times[0], times[1]], "ms", 1.15)
    };
    let kilobytes =
        [true, false].map(|on| measure::reusing(&Case::named("arena"), on).1 as f64 / 1e3);
    let memory = Figure::ratio("arena, with reuse over without: history", kilobytes, "kB", 2.0);
    vec![compare("pyramid"), compare("pile"), memory]
}

fn threads(runs: u32) -> Vec<Figure> {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let too_many = 4 * cores;
    let doublings = (0..cores.next_power_of_two().ilog2()).map(|power| 1 << power);
    let counts: Vec<_> = [too_many, cores].into_iter().chain(doublings).collect();
    let compare = |name| {
        let case = |&threads| Case { threads, ..Case::named(name) };
        let cases: Vec<_> = counts.iter().map(case).collect();
        let times = best_ms(runs, &cases, measure::step::<Samestep>);
        let best = times.iter().copied().min_by(f64::total_cmp).unwrap_or(f64::NAN);
        let what = format!("{name}, {too_many} threads on {cores} cores over the best: step");
        Figure::ratio(&what, [times[0], best], "ms", 1.5)
    };
    vec![compare("pyramids"), compare("arena")]
}

/// These only have to run, so each runs once.
fn large() -> Vec<Figure> {
    let (mut pile, mut arena) = (Pile::default(), Arena::default());
    (pile.bodies, pile.side) = (50_000, 50);
    arena.half_width = 354;
    let ms = |name, scene| measure::step::<Samestep>(&Case::varied(name, scene)).ms;
    vec![
        Figure::amount("pile of 50,000 bodies: step", ms("pile", Scene::Pile(pile)), "ms", None),
        Figure::amount(
            "arena on a million triangles: step",
            ms("arena", Scene::Arena(arena)),
            "ms",
            None,
        ),
    ]
}

fn best_ms(runs: u32, cases: &[Case], time: fn(&Case) -> Timing) -> Vec<f64> {
    let best = measure::best_of(runs, cases, |case| Some(time(case)));
    best.into_iter().flatten().map(|timing| timing.ms).collect()
}

fn world_bytes(case: &Case) -> f64 {
    bytes_held(|| Play::<Samestep>::settled(case).engine.world)
}
