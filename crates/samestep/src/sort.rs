//! Sorting in little code.
//!
//! The standard sorts are compiled anew for each type and comparison, at about 8 kB a copy, and the
//! WebAssembly build has a limit on its size. The stable sorts here share one copy, and allocate. Those
//! for the step do not, and in WebAssembly are Shell's.

use std::cmp::Ordering;

pub(crate) fn sort_by<T: Copy>(items: &mut Vec<T>, compare: impl Fn(&T, &T) -> Ordering) {
    if items.len() > 1 {
        let order = ranked(items.len(), &|a, b| compare(&items[a], &items[b]));
        *items = order.into_iter().map(|index| items[index]).collect();
    }
}

pub(crate) fn sort_by_key<T: Copy, K: Ord>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

#[inline(never)]
fn ranked(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| compare(a, b));
    order
}

/// In place. Items that compare equal must be the same, so that the method cannot show.
#[inline]
pub(crate) fn order_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    if cfg!(target_arch = "wasm32") {
        shell_sort(items, compare);
    } else {
        items.sort_unstable_by(compare);
    }
}

#[inline]
pub(crate) fn put_in_order<T: Ord>(items: &mut [T]) {
    order_by(items, T::cmp);
}

#[inline]
pub(crate) fn order_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    order_by(items, |a, b| key(a).cmp(&key(b)));
}

#[inline]
fn shell_sort<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    shell_passes(items.len(), &mut |early, late| {
        let is_wrong = compare(&items[late], &items[early]).is_lt();
        if is_wrong {
            items.swap(early, late);
        }
        is_wrong
    });
}

/// Insertion sorts over ever smaller gaps, each about four ninths of the last. `order` swaps two items if they are
/// the wrong way round, and tells whether it did.
#[inline(never)]
fn shell_passes(count: usize, order: &mut dyn FnMut(usize, usize) -> bool) {
    let mut gap = count;
    while gap > 1 {
        gap = if gap < 12 { 1 } else { (gap / 9 * 4) | 1 };
        for mut at in gap..count {
            while at >= gap && order(at - gap, at) {
                at -= gap;
            }
        }
    }
}

#[test]
fn shell_sort_agrees_with_the_standard_one() {
    for length in (0..40).chain([1000, 4097]) {
        let mut items: Vec<u32> =
            (0..length).map(|n: u32| n.wrapping_mul(2_654_435_761) >> 22).collect();
        let mut expected = items.clone();
        expected.sort_unstable();
        shell_sort(&mut items, u32::cmp);
        assert_eq!(items, expected);
    }
}
