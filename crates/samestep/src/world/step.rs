//! The step, as the list of its stages.

use super::advance;
use crate::ccd::{self, Group, Hits, LastResort, Paths, Reach, Trial};
use crate::characters::Characters;
use crate::events::{self, Counters, Events};
use crate::islands::calming::Calming;
use crate::islands::sleep::Sleep;
use crate::islands::{Graph, Kind};
use crate::narrow_phase::NarrowPhase;
use crate::reuse::Reuse;
use crate::scene::{BodySet, Interval, Scene};
use crate::sensors::Sensors;
use crate::simd::Isa;
use crate::solver::{Outcomes, Solver};
use crate::sort::put_in_order;
use crate::threads::TaskContext;
use crate::vehicles::Vehicles;

/// The stages, and what they hand to each other. All of it is scratch memory but the last reports.
#[derive(Default)]
pub(super) struct Pipeline {
    /// For the tick, and then for ever finer slices of it.
    levels: Vec<Level>,
    pub stages: Stages,
    characters: Characters,
    vehicles: Vehicles,
    calming: Calming,
    sleep: Sleep,
    /// The awake bodies that are not reused.
    slots: Vec<u32>,
}

/// What must outlast the slices of an interval.
#[derive(Default)]
struct Level {
    set: BodySet,
    graph: Graph,
    solver: Solver,
    paths: Paths,
    group: Group,
}

#[derive(Default)]
pub(super) struct Stages {
    pub isa: Isa,
    narrow_phase: NarrowPhase,
    hits: Hits,
    last_resort: LastResort,
    outcomes: Outcomes,
    sensors: Sensors,
    pub reports: Reports,
}

/// What the steps of a tick add to, and what is taken back with a step that is undone.
#[derive(Default)]
pub(super) struct Reports {
    pub events: Events,
    pub counters: Counters,
    /// Bodies that left the bounds, and that the last resort held.
    lost: Vec<u32>,
    held: Vec<u32>,
    reached: Vec<Reach>,
}

impl Pipeline {
    /// Advances the world by a tick.
    pub fn tick(&mut self, scene: &mut Scene, reuse: &mut Reuse, tasks: &mut TaskContext) {
        events::report_endings(scene, &mut self.stages.reports.events);
        let first = self.stages.reports.events.len();
        let mut log = reuse.log(scene);
        let is_watched = log.is_some();
        log.iter_mut().for_each(|log| log.begin(scene));
        log = log.filter(|log| log.has_room(scene));
        loop {
            let reuses = log.as_mut().is_some_and(|log| log.prepare(scene));
            let start = reuses.then(|| scene.state.checkpoint());
            self.simulate(scene, tasks);
            let stands = log.as_mut().is_none_or(|log| log.review(scene));
            if let Some(start) = start {
                if !stands {
                    scene.rewind(start).expect("the checkpoint is the newest");
                    self.stages.reports.events.truncate(first);
                }
                scene.state.drop_newest_checkpoint();
            }
            if stands {
                break;
            }
        }
        let Reports { events, counters, held, .. } = &mut self.stages.reports;
        log.into_iter().for_each(|log| log.end(scene, (events, first), held, counters));
        scene.state.watch(is_watched);
        counters.simulated_bodies = counters.awake_bodies - counters.reused_bodies;
        events.publish();
    }

    /// Takes all bodies that are not reused through a tick.
    fn simulate(&mut self, scene: &mut Scene, tasks: &mut TaskContext) {
        let Self { levels, stages, characters, vehicles, calming, sleep, slots } = self;
        let settings = *scene.state.settings();
        scene.state.tick = scene.state.tick.wrapping_add(1);
        stages.reports.counters = Counters::default();
        stages.reports.held.clear();
        let awake = scene.bodies.awake.len();
        characters.wake_pushed(scene);
        vehicles.begin(scene, tasks);
        characters.begin(scene);
        levels.resize_with(ccd::depth(settings.tick_rate), Level::default);
        levels[0].set.reset(Interval::tick(&settings));
        let (earlier, woken) = scene.bodies.awake.split_at(awake);
        slots.clear();
        slots.extend(earlier.iter().filter(|&&slot| !scene.broad_phase.reused.contains(slot)));
        levels[0].set.extend(&scene.bodies, slots);
        levels[0].set.extend(&scene.bodies, woken);

        stages.step(levels, scene, tasks);

        let (Level { set, graph, group, .. }, Reports { events, counters, lost, held, reached }) =
            (&levels[0], &mut stages.reports);
        counters.awake_bodies = scene.bodies.awake.len();
        scene.broad_phase.footprints.enter(slots);
        scene.broad_phase.footprints.enter_far(scene.bodies.awake[awake..].iter().copied());
        characters.walk(scene, &mut stages.sensors, events, lost);
        calming.count(scene, set, graph);
        advance::end_tick(scene, events);
        advance::put_to_sleep(scene, sleep.choose(scene, set, graph, &group.members), events);
        advance::take_out(scene, lost, events);
        events::report_endings(scene, events);

        put_in_order(held);
        held.dedup();
        counters.stopped_bodies = held.len();
        (counters.contacts, counters.joints) = (graph.edges[Kind::Contact].len(), graph.joints);
        reached.clear();
    }
}

impl Stages {
    /// Takes the set of the first level through its interval.
    fn step(&mut self, levels: &mut [Level], scene: &mut Scene, tasks: &mut TaskContext) {
        let [Level { set, graph, solver, paths, group }, finer @ ..] = levels else { return };

        scene.predict(set);
        let pairs = self.narrow_phase.update(scene, set, tasks);
        events::report_endings(scene, &mut self.reports.events);
        graph.build(scene, set);
        let solution = solver.solve(scene, set, graph, self.isa, tasks);
        graph.patches.unmerge(scene);

        self.hits.gather(scene, set, solution, paths, tasks);
        if finer.is_empty() {
            self.reports.held.extend(self.last_resort.run(
                scene,
                set,
                solution,
                (&mut self.hits, paths),
                tasks,
            ));
        } else if group.choose(scene, Trial { set, graph, solution }, &self.hits, paths) {
            paths.cover(scene, set, solution);
            self.step_again(finer, scene, Trial { set, graph, solution }, (group, paths), tasks);
            solution.withdraw(&group.members);
        }

        let Reports { events, counters, lost, reached, .. } = &mut self.reports;
        solution.store(&mut scene.state, set, graph, &mut self.outcomes);
        graph.patches.share_out(scene, solution, &mut self.outcomes);
        events::report_touches(scene, &self.outcomes, events);
        self.sensors.update(scene, set, solution, paths, events);
        if !set.interval.is_tick() {
            reached.extend(paths.boxes(scene, solution, set.interval));
        }
        advance::move_bodies(scene, Trial { set, graph, solution }, events, lost);

        counters.pairs += pairs.pairs;
        counters.recycled_pairs += pairs.recycled;
        counters.swept_contacts += pairs.swept;
        counters.impacts += solution.impacts();
    }

    /// Takes a group through the trial's interval in slices, as often as it takes to find all its members.
    fn step_again(
        &mut self,
        finer: &mut [Level],
        scene: &mut Scene,
        trial: Trial,
        (group, paths): (&mut Group, &mut Paths),
        tasks: &mut TaskContext,
    ) {
        let (settings, awake) = (*scene.state.settings(), scene.bodies.awake.len());
        let (start, Reports { events, counters, lost, held, reached }) =
            (scene.state.checkpoint(), &self.reports);
        let (counters, lengths) =
            (*counters, [events.len(), lost.len(), held.len(), reached.len()]);
        loop {
            group.set_apart(scene, trial, paths);
            scene.broad_phase.footprints.enter_far(group.members.iter().copied());
            for part in trial.set.interval.parts(settings, ccd::PARTS) {
                let (set, first) = (&mut finer[0].set, self.reports.reached.len());
                set.reset(part);
                set.extend(&scene.bodies, &group.members);
                set.extend(&scene.bodies, &scene.bodies.awake[awake..]);
                self.step(finer, scene, tasks);
                scene.pose_all_kinematic(&finer[0].set, Interval::tick(&settings));
                if group.collides(scene, trial, paths, &self.reports.reached[first..]) {
                    break;
                }
            }
            scene.pose_all_kinematic(trial.set, trial.set.interval);

            let reports = &mut self.reports;
            group.met.drain(..).for_each(|bodies| scene.broad_phase.footprints.tie(bodies));
            if group.rejoin(scene, trial) {
                return scene.state.drop_newest_checkpoint();
            }
            scene.broad_phase.footprints.enter_far(scene.bodies.awake[awake..].iter().copied());
            scene.rewind(start).expect("the checkpoint is the newest");
            reports.counters = counters;
            reports.events.truncate(lengths[0]);
            reports.lost.truncate(lengths[1]);
            reports.held.truncate(lengths[2]);
            reports.reached.truncate(lengths[3]);
        }
    }
}
