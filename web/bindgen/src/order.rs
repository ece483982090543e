//! Orders the functions for gzip, which finds repeats only within the last 32 kB.
//!
//! The order is greedy: the next function is the one that shares most, for its size, with those
//! just before it. What two share is counted in snippets, which are all their runs of a few bytes.

use std::collections::VecDeque;

use walrus::Module;
use wasmparser::{Parser, Payload};

/// How far back a function counts, in bytes. The rest of gzip's reach is for the next one's length.
const WINDOW: usize = 24_000;
/// A snippet in more functions than this is near in any order.
const COMMON: usize = 200;
/// In bytes. Added to each size, so that tiny functions do not always come first.
const HANDICAP: usize = 1200;

/// Names each function by its place, for `wasm-opt` to sort by. `bytes` are the module as it was read.
pub fn name_by_likeness(module: &mut Module, bytes: &[u8]) {
    let code = Parser::new(0).parse_all(bytes).find_map(|payload| match payload {
        Ok(Payload::CodeSectionStart { range, .. }) => Some(&bytes[range]),
        _ => None,
    });
    let (ids, bodies): (Vec<_>, Vec<_>) = module
        .funcs
        .iter_local()
        .filter_map(|(id, function)| Some((id, code?.get(function.original_range.clone()?)?)))
        .unzip();
    for (place, function) in order(&bodies).into_iter().enumerate() {
        module.funcs.get_mut(ids[function]).name = Some(format!("{place:06}"));
    }
}

/// For each snippet that a few functions share, those functions.
fn sharers(bodies: &[&[u8]]) -> Vec<Vec<usize>> {
    let mut uses = Vec::new();
    for (function, body) in bodies.iter().enumerate() {
        uses.extend(body.array_windows().map(|&snippet| (u64::from_le_bytes(snippet), function)));
    }
    uses.sort_unstable();
    uses.dedup();
    uses.chunk_by(|a, b| a.0 == b.0)
        .filter(|group| (2..=COMMON).contains(&group.len()))
        .map(|group| group.iter().map(|&(_, function)| function).collect())
        .collect()
}

fn order(bodies: &[&[u8]]) -> Vec<usize> {
    let sharers = sharers(bodies);
    let mut snippets = vec![Vec::new(); bodies.len()];
    for (snippet, functions) in sharers.iter().enumerate() {
        functions.iter().for_each(|&function| snippets[function].push(snippet));
    }
    // How many functions in the window hold each snippet, and what each function shares with them.
    let (mut copies, mut shared) = (vec![0; sharers.len()], vec![0.0; bodies.len()]);
    let mut count = |function: usize, change: i32, shared: &mut [f64]| {
        for &snippet in &snippets[function] {
            let was_near = copies[snippet] > 0;
            copies[snippet] += change;
            if was_near != (copies[snippet] > 0) {
                // A rare snippet is less likely to get another chance.
                let worth = f64::from(change) / (sharers[snippet].len() as f64).sqrt();
                sharers[snippet].iter().for_each(|&other| shared[other] += worth);
            }
        }
    };

    let (mut waiting, mut placed): (Vec<_>, _) = ((0..bodies.len()).collect(), Vec::new());
    let (mut window, mut window_bytes) = (VecDeque::new(), 0);
    loop {
        let gain = |at: usize| shared[waiting[at]] / (bodies[waiting[at]].len() + HANDICAP) as f64;
        let Some(best) = (0..waiting.len()).max_by(|&a, &b| gain(a).total_cmp(&gain(b))) else {
            return placed;
        };
        let next = waiting.swap_remove(best);
        count(next, 1, &mut shared);
        window_bytes += bodies[next].len();
        while window_bytes > WINDOW
            && let Some(oldest) = window.pop_front()
        {
            count(oldest, -1, &mut shared);
            window_bytes -= bodies[oldest].len();
        }
        window.push_back(next);
        placed.push(next);
    }
}
