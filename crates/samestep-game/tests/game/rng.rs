use std::collections::BTreeMap;

use samestep_game::{Fixed, Rng};

/// Saved games and replays depend on these values. They must never change.
#[test]
fn the_sequence_is_frozen() {
    let mut rng = Rng::new(42);
    let mut cards = [0, 1, 2, 3, 4, 5];
    let drawn = (
        [rng.next_u32(), rng.next_u32(), rng.stream(3).next_u32()],
        [rng.range(1..=6), rng.range(-1000..1000), rng.range(..)],
        rng.range_f32(-1.0..1.0),
        rng.range_fixed(Fixed::ZERO..Fixed::ONE).to_bits(),
        [(); 4].map(|()| rng.chance(1, 2)),
    );
    rng.shuffle(&mut cards);
    let words = [220_416_376, 3_423_444_713, 4_261_859_995];
    let chances = [false, false, true, false];
    assert_eq!(drawn, (words, [4, 361, -1_621_081_271], -0.772_819_4, 3_184_830_778, chances));
    assert_eq!(cards, [5, 2, 3, 0, 1, 4]);
}

#[test]
fn a_stored_generator_goes_on_where_it_was() {
    let mut rng = Rng::new(u64::MAX);
    (0..1000).for_each(|_| _ = rng.range(0..10));
    let mut loaded: Rng = serde_json::from_value(serde_json::json!(rng)).unwrap();
    assert_eq!(loaded.next_u64(), rng.next_u64());
}

/// Each of `kinds` outcomes must come up within five standard deviations of 2,000 times.
fn assert_uniform<T: Ord>(kinds: usize, mut draw: impl FnMut() -> T) {
    let mut counts = BTreeMap::new();
    (0..2000 * kinds).for_each(|_| *counts.entry(draw()).or_insert(0) += 1);
    assert_eq!(counts.len(), kinds);
    assert!(counts.values().all(|count| (1776..=2224).contains(count)), "{:?}", counts.values());
}

#[test]
fn ranges_shuffles_and_streams_are_uniform() {
    let mut rng = Rng::new(7);
    assert_uniform(7, || rng.range(-3..=3));
    assert_uniform(4, || rng.range_f32(2.0..6.0) as i32);
    assert_uniform(2, || rng.range_fixed(Fixed::MIN..Fixed::MAX) < Fixed::ZERO);
    assert_uniform(6, || {
        let mut order = [1, 2, 3];
        rng.shuffle(&mut order);
        order
    });
    let (mut a, mut b) = (rng.stream(0), rng.stream(1));
    assert_uniform(9, || (a.range(0..3), b.range(0..3)));
    let mut seeds = 0..;
    assert_uniform(4, || Rng::new(seeds.next().unwrap()).range(0..4));
}

#[test]
fn an_empty_range_gives_its_start() {
    let mut rng = Rng::new(7);
    let (low, high) = (2, 5);
    assert_eq!(
        [rng.range(high..high), rng.range(high..=low), rng.range(i32::MAX..)],
        [5, 5, i32::MAX]
    );
    assert_eq!([rng.range_f32(1.0..1.0), rng.range_f32(0.0..f32::INFINITY)], [1.0, 0.0]);
    assert_eq!(rng.choose::<u8>(&[]), None);
}
