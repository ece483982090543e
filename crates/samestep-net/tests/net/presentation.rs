//! What a player sees and hears across rollbacks.

use std::collections::BTreeMap;

use samestep::Vec3;
use samestep_net::{BodyChange, Mode, Peer, Stage};

use crate::pucks::{Order, build, start};
use crate::table::{Table, line, options};

#[test]
fn each_event_is_predicted_once_and_then_confirmed_or_cancelled() {
    let mut options = options(3, Mode::Rollback, 900);
    options.window = 16;
    let mut table = Table::new(options, line(100, 20, 0.05), 1);
    table.hold = 13;
    let tape = table.record(0);
    let mut open = BTreeMap::new();
    let (mut next_id, mut confirmed, mut cancelled, mut early) = (0, Vec::new(), 0, 0);
    table.watch(|seat, peer| {
        for notice in peer.events().iter().filter(|_| seat == 0) {
            if notice.stage == Stage::Predicted {
                assert_eq!(notice.id, next_id);
                next_id += 1;
                early += u32::from(notice.tick > peer.confirmed_tick());
                open.insert(notice.id, notice.event);
                continue;
            }
            assert_eq!(open.remove(&notice.id), Some(notice.event));
            match notice.stage {
                Stage::Confirmed => confirmed.push((notice.tick, notice.event)),
                _ => cancelled += 1,
            }
        }
    });
    let mut happened = Vec::new();
    tape.run_offline(|game| happened.extend(game.events().iter().map(|&it| (game.tick(), it))));
    assert_eq!(confirmed, happened);
    assert!(open.is_empty() && cancelled > 0 && early > 0, "{open:?}, {cancelled}, {early}");
}

#[test]
fn drawn_poses_glide_over_corrections_and_settle() {
    let mut table = Table::new(options(2, Mode::Rollback, 400), line(60, 0, 0.0), 2);
    table.run_to(30);
    // The largest change of velocity from one frame to the next, drawn and simulated.
    let mut trails: [Vec<Vec3>; 2] = Default::default();
    table.watch(|seat, peer| {
        let puck = peer.simulation().game().puck(1).unwrap();
        if seat == 0 && peer.simulation().tick() < 390 {
            let drawn = peer.pose(puck).unwrap().position;
            let body = peer.simulation().world().body(puck).unwrap();
            assert!((drawn - body.position()).length() < 0.3);
            trails[0].push(drawn);
            trails[1].push(body.position());
        }
    });
    let [drawn, simulated] = trails.map(|trail| {
        let kinks = trail.windows(3).map(|it| (it[2] - it[1] * 2.0 + it[0]).length());
        kinks.map(|kink| kink * kink).sum::<f32>().sqrt()
    });
    assert!(table.peer(0).stats().rollbacks > 10);
    assert!(drawn < simulated / 2.0, "drawn {drawn}, simulated {simulated}");

    let peer = table.peer(0);
    let puck = peer.simulation().game().puck(1).unwrap();
    let body = peer.simulation().world().body(puck).unwrap();
    assert!((peer.pose(puck).unwrap().position - body.position()).length() < 1e-6);
}

#[test]
fn a_spawned_body_keeps_its_key_and_is_never_drawn_in_anothers_place() {
    let mut table = Table::empty(options(4, Mode::Rollback, 900), 3);
    (0..3).for_each(|seat| table.bring(seat, Vec::new(), line(80, 20, 0.05)));
    let untracked = Peer::from_setup(start(0), Vec::new(), build).unwrap();
    table.game.join(3, untracked, line(80, 20, 0.05)).unwrap();
    table.hold = 3;
    let (mut shown, mut renumbered, mut ends) = (BTreeMap::new(), 0, Vec::new());
    let mut watch = |seat, peer: &Peer<_>| {
        let world = peer.simulation().world();
        for spark in world.bodies().filter(|body| body.name() == "spark") {
            assert_eq!(peer.pose(spark.id()).unwrap().position.x, 3.0 * spark.user_data() as f32);
        }
        if seat != 0 {
            return;
        }
        let maker =
            |id| world.body(id).map(|body| (body.name().to_owned(), body.user_data())).unwrap();
        for &(key, change) in peer.body_changes() {
            if change == BodyChange::Appeared {
                let id = peer.body_id(key).unwrap();
                assert!(shown.insert(key, (id, maker(id))).is_none());
            } else {
                assert!(shown.remove(&key).is_some() && peer.body_id(key).is_none());
                ends.push(change);
            }
        }
        assert_eq!(shown.len(), world.bodies().count());
        for (&key, (id, made_by)) in &mut shown {
            let now = peer.body_id(key).unwrap();
            renumbered += u32::from(std::mem::replace(id, now) != now);
            assert_eq!(maker(now), *made_by);
        }
    };
    for tick in (100..900).step_by(100) {
        while table.game.relay().confirmed_tick() < tick {
            table.step(&mut watch);
        }
        // A spark that was predicted for one of these ticks never was.
        table.send(1, Order::Pause(20)).unwrap();
    }
    table.watch(&mut watch);
    table.agreed(0..4);
    let count = |change| ends.iter().filter(|&&it| it == change).count();
    let counts = [renumbered as usize, count(BodyChange::Gone), count(BodyChange::NeverWas)];
    assert!(counts.iter().all(|&count| count > 1), "{counts:?}");
}
