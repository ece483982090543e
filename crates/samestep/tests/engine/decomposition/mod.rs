//! Concave dynamic bodies.

mod models;

use samestep::{
    BodyDef, BodyId, Decomposition, DecompositionOptions, QueryFilter, Settings, Shape, Vec3, World,
};

use self::models::Model;
use crate::chaos::Random;
use crate::workbench::{close, run};

fn body(pieces: &Decomposition) -> BodyDef {
    pieces.pieces.iter().cloned().fold(BodyDef::dynamic(), BodyDef::collider)
}

fn volume(pieces: &Decomposition) -> f32 {
    pieces.pieces.iter().map(Shape::volume).sum()
}

fn on_ground<const N: usize>(defs: [BodyDef; N]) -> (World, [BodyId; N]) {
    let mut world = World::new(Settings::default()).unwrap();
    world.add_body(BodyDef::fixed().collider(Shape::plane())).unwrap();
    let ids = defs.map(|def| world.add_body(def).unwrap());
    (world, ids)
}

#[test]
fn a_cup_holds_a_ball_at_any_scale_and_even_as_one_sheet() {
    let cups =
        [(Model::cup(0.05, 32), 0.05), (Model::cup(0.01, 48), 0.01), (Model::paper_cup(), 0.01)];
    for (cup, floor) in cups {
        for scale in [0.1, 1.0, 10.0] {
            let cup = body(&cup.clone().map(|point| point * scale).decompose());
            let ball = BodyDef::dynamic().collider(Shape::sphere(0.3 * scale).unwrap());
            let ball = ball.position(Vec3::new(0.02, 1.4, 0.01) * scale);
            let (mut world, [_, ball]) = on_ground([cup.position([0.0, 0.005 * scale, 0.0]), ball]);
            run(&mut world, 240);
            close(world.body(ball).unwrap().position().y / scale, 0.3 + floor, 0.015);
        }
    }
}

#[test]
fn a_ring_slides_down_a_peg() {
    for (thickness, peg) in [(0.1, 0.36), (0.03, 0.44), (0.35, 0.11)] {
        let ring = body(&Model::ring(thickness, 48).decompose()).position([0.01, 2.5, 0.0]);
        let peg =
            BodyDef::fixed().position([0.0, 1.0, 0.0]).collider(Shape::cylinder(peg, 2.0).unwrap());
        let (mut world, [ring, _]) = on_ground([ring, peg]);
        run(&mut world, 180);
        close(world.body(ring).unwrap().position().y, thickness, 0.01);
    }
}

#[test]
fn a_table_stands_on_its_legs_and_a_ball_rolls_between_them() {
    for overlap in [0.0, 0.03] {
        let pieces = Model::table(overlap).decompose();
        assert_eq!(pieces.pieces.len(), 5);
        close(volume(&pieces), Model::table(0.0).volume(), 1e-3);
        let ball = BodyDef::dynamic().position([-2.0, 0.33, 0.0]).linear_velocity([3.0, 0.0, 0.0]);
        let ball = ball.collider(Shape::sphere(0.33).unwrap());
        let (mut world, [table, ball]) = on_ground([body(&pieces), ball]);
        run(&mut world, 120);
        assert!(world.body(ball).unwrap().position().x > 2.0);
        let table = world.body(table).unwrap();
        assert!(table.is_asleep() && table.position().length() < 2e-3);
    }
}

#[test]
fn a_convex_mesh_gives_its_own_hull() {
    let mut random = Random(0);
    for case in 0..40 {
        let model = Model::of(Ok(random.shape(0.05, 2.0))).spoiled(&mut random, 1.0);
        let (pieces, hull) = (model.decompose(), Shape::hull(&model.vertices).unwrap());
        assert_eq!((pieces.pieces.len(), pieces.has_shells), (1, false), "case {case}");
        close(volume(&pieces) / hull.volume(), 1.0, 0.01);
    }
}

#[test]
fn pieces_have_the_volume_of_a_mesh_however_it_was_exported() {
    let bottle = [(0.0, 0.0), (0.3, 0.0), (0.3, 0.7), (0.1, 0.8), (0.1, 1.0)];
    let lining = [(0.04, 1.0), (0.04, 0.76), (0.22, 0.66), (0.22, 0.08), (0.0, 0.08)];
    let ball = |x: f32| Model::of(Shape::sphere(0.3)).map(|point| point + Vec3::X * x);
    let models = [
        ("cup", Model::cup(0.05, 32), 0.02),
        ("thin cup", Model::cup(0.01, 48), 0.13),
        ("ring", Model::ring(0.12, 48), 0.04),
        ("bowl", Model::bowl(40), 0.3),
        ("bottle", Model::lathe(&[bottle, lining].concat(), 24), 0.15),
        ("table", Model::table(0.0), 0.02),
        ("balls", ball(0.0).and(ball(1.0)).and(ball(-0.7)), 0.06),
    ];
    for (name, model, tolerance) in models {
        for (seed, scale) in [(0, 0.01), (1, 1.0), (2, 100.0)] {
            let pieces = model.spoiled(&mut Random(seed), scale).decompose();
            let share = volume(&pieces) / (model.volume() * scale * scale * scale);
            assert!(
                (share - 1.0).abs() < tolerance && !pieces.has_shells,
                "{name} at {scale}: {share}"
            );
            let own = pieces.volume / (model.volume() * scale * scale * scale);
            close(own, samestep::scalar::min(share, 1.0), 0.02);
        }
    }
}

#[test]
fn walls_between_blocks_and_faces_drawn_twice_change_nothing() {
    let steps =
        [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 1.0, 0.0], [2.0, 0.0, 1.0]];
    let mirrored = |model: &Model| Model {
        triangles: model.triangles.iter().map(|&[a, b, c]| [a, c, b]).collect(),
        ..model.clone()
    };
    let (steps, table) = (Model::cubes(&steps), Model::table(0.0));
    let cases = [
        (mirrored(&steps), 3, 5.0),
        (steps, 3, 5.0),
        (table.clone().and(table.clone()), 5, table.volume()),
        (mirrored(&table).and(table.clone()), 5, table.volume()),
    ];
    for (model, count, expected) in cases {
        let pieces = model.decompose();
        assert_eq!((pieces.pieces.len(), pieces.has_shells), (count, false));
        close(volume(&pieces) / expected, 1.0, 0.01);
    }
}

#[test]
fn pieces_cover_a_solid_once() {
    let (world, _) = on_ground([body(&Model::cup(0.15, 32).decompose()).position([0.0, 1.0, 0.0])]);
    let (mut random, mut counts) = (Random(0), [0; 3]);
    for _ in 0..5_000 {
        let point = random.vector().scale(Vec3::new(0.4, 0.49, 0.4)) + Vec3::Y * 0.5;
        let radius = Vec3 { y: 0.0, ..point }.length();
        let found = world.overlap_point(point + Vec3::Y, QueryFilter::SOLID).unwrap().len();
        if radius < 0.39 && (radius > 0.26 || point.y < 0.14) {
            counts[found.min(2)] += 1;
        } else if radius > 0.41 || (radius < 0.23 && point.y > 0.17) {
            assert_eq!(found, 0, "{point}");
        }
    }
    assert!(counts[1] > 100 * (counts[0] + counts[2]), "{counts:?}");
}

#[test]
fn a_small_hole_is_closed_and_a_wide_one_makes_a_shell() {
    let mut ring = Model::ring(0.15, 32);
    let whole = ring.volume();
    ring.triangles = ring
        .triangles
        .into_iter()
        .enumerate()
        .filter(|(at, _)| at % 97 > 0)
        .map(|it| it.1)
        .collect();
    let pieces = ring.decompose();
    assert!(!pieces.has_shells);
    close(volume(&pieces) / whole, 1.0, 0.08);

    let mut tray = Model::block([0.5; 3], [0.0; 3]);
    tray.triangles.truncate(10);
    let sheet = Model { triangles: tray.triangles[..2].to_vec(), ..tray.clone() };
    for (model, faces) in [(tray, 5), (sheet, 1)] {
        let options = DecompositionOptions::default().shell_thickness(0.02);
        let pieces = Shape::decompose_with(&model.vertices, &model.triangles, options).unwrap();
        assert_eq!((pieces.pieces.len(), pieces.has_shells), (faces, true));
        close(volume(&pieces), 0.02 * faces as f32, 0.005);
    }
}

#[test]
fn more_pieces_or_less_tolerance_fit_more_closely() {
    let Model { vertices, triangles } = Model::bowl(32);
    let with = |options| Shape::decompose_with(&vertices, &triangles, options).unwrap();
    let options = DecompositionOptions::default();
    let fits = [1, 4, 16, 64].map(|most| (most, with(options.max_pieces(most))));
    assert!(fits.iter().all(|(most, fit)| fit.pieces.len() == *most));
    assert!(fits.is_sorted_by(|a, b| volume(&a.1) > volume(&b.1)));
    assert!(with(options.tolerance(0.15)).pieces.len() < 12);
}

#[test]
fn a_mesh_of_100_000_triangles_is_followed_as_closely_as_a_coarse_one() {
    let ring = Model::ring(0.12, 320);
    assert!(ring.triangles.len() > 100_000);
    close(volume(&ring.decompose()) / ring.volume(), 1.0, 0.03);
}

/// The sum was recorded on x86-64 Linux. It must be the same on every platform.
#[test]
fn the_pieces_are_the_same_everywhere() {
    let model = Model::ring(0.1, 24).and(Model::table(0.01)).and(Model::paper_cup());
    let pieces = model.spoiled(&mut Random(1), 1.0).decompose().pieces;
    let numbers = pieces.iter().flat_map(|piece| piece.triangles().0).flat_map(Vec3::to_array);
    let sum = numbers.fold(0_u64, |sum, it| sum.wrapping_mul(31).wrapping_add(it.to_bits().into()));
    assert_eq!(sum, 14_073_043_394_765_932_138);
}

#[test]
fn any_heap_of_triangles_gives_hulls() {
    for seed in 0..30 {
        let mut random = Random(seed);
        let stretch = Vec3::from([(); 3].map(|()| random.log_range(1e-7, 100.0)));
        let center = random.vector() * random.log_range(0.01, 1e4);
        let mut model = Model::default();
        model.vertices.extend((0..30).map(|_| center + random.vector().scale(stretch)));
        let count = 1 + random.below(40);
        model.triangles.extend((0..count).map(|_| [(); 3].map(|()| random.below(30) as u32)));
        let options = DecompositionOptions::default().max_pieces(6);
        match Shape::decompose_with(&model.vertices, &model.triangles, options) {
            Ok(fit) => assert!(fit.pieces.len() <= 6 && volume(&fit) > 0.0 && fit.volume > 0.0),
            Err(error) => {
                assert!(error.to_string().contains("with an area"), "seed {seed}: {error}")
            }
        }
    }
}

#[test]
fn bad_input_is_refused_with_the_cause() {
    let options = DecompositionOptions::default();
    let refused = |vertices: &[Vec3], triangles: &[[u32; 3]], options, words: &str| {
        let message = Shape::decompose_with(vertices, triangles, options).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    };
    let (corners, one) = ([Vec3::X, Vec3::Y, Vec3::Z], [[0, 1, 2]]);
    refused(&corners, &[], options, "triangle count is 0");
    refused(&corners, &vec![[0, 1, 2]; (1 << 20) + 1], options, "to 1048576");
    refused(&corners, &[[0, 1, 3]], options, "3 in triangle 0");
    refused(&[Vec3::X; 3], &one, options, "with an area");
    refused(&[Vec3::X, Vec3::Y, Vec3::splat(f32::NAN)], &one, options, "at index 2");
    refused(&corners, &one, options.max_pieces(0), "limit on pieces is 0");
    refused(&corners, &one, options.max_pieces(257), "from 1 to 256");
    refused(&corners, &one, options.tolerance(f32::NAN), "tolerance is NaN");
    refused(&corners, &one, options.shell_thickness(0.0), "shell thickness is 0");
}
