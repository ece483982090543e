//! What a player sees and hears across rollbacks.

use std::collections::BTreeMap;

use samestep::Vec3;
use samestep_net::{Mode, Stage};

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
