//! Sends every failed check that the compiler inserted, such as of an index, to one function.
//!
//! Each of some thousands passes its own operands and source line, which hardly compress. Every
//! check stays, and panics that were written with a message keep it. A run can be repeated
//! natively or in the playground, and both name the line.

use std::collections::BTreeSet;
use std::error::Error;

use walrus::ir::{Call, Const, Instr, InstrSeq, Value, VisitorMut, dfs_pre_order_mut};
use walrus::{ConstExpr, DataKind, FunctionId, Module};

use crate::exits::fail_in_place;

/// What the names of the standard library's functions for those failures hold. None returns, and
/// the last argument of each is the address of a source location.
const FAILURES: [&str; 4] = [
    "::panicking::panic_bounds_check",
    "::panicking::panic_const::",
    "::slice::index::slice_index_fail",
    "::option::unwrap_failed",
];
/// How the name ends of the one for an `assert!` or `unreachable!` without a message.
const BARE_PANIC: &str = "::panicking::panic";
/// The export of `crates/samestep-wasm` that takes their place.
const HANDLER: &str = "failed_check";

struct Redirect {
    failures: BTreeSet<FunctionId>,
    handler: FunctionId,
    locations: Vec<u32>,
}

impl VisitorMut for Redirect {
    fn end_instr_seq_mut(&mut self, block: &mut InstrSeq) {
        for at in 1..block.instrs.len().saturating_sub(1) {
            // What follows must be `unreachable`, which makes it valid to leave the arguments.
            if let [(before, _), (Instr::Call(Call { func }), _), (Instr::Unreachable(_), _)] =
                &mut block.instrs[at - 1..=at + 1]
                && self.failures.contains(func)
            {
                *func = self.handler;
                if let Instr::Const(Const { value: Value::I32(address) }) = before {
                    self.locations.push(address.cast_unsigned());
                }
            }
        }
    }
}

/// Leaves the arguments unused, for `wasm-opt` to remove.
pub fn merge(module: &mut Module) -> Result<(), Box<dyn Error>> {
    let is_failure =
        |name: &str| name.ends_with(BARE_PANIC) || FAILURES.iter().any(|part| name.contains(part));
    let failures = module.funcs.iter().filter(|it| it.name.as_deref().is_some_and(is_failure));
    let mut redirect = Redirect {
        failures: failures.map(|function| function.id()).collect(),
        handler: module.exports.get_func(HANDLER)?,
        locations: Vec::new(),
    };
    for (_, function) in module.funcs.iter_local_mut() {
        let entry = function.entry_block();
        dfs_pre_order_mut(&mut redirect, function, entry);
        fail_in_place(function, redirect.handler);
    }
    for id in module.data.iter().map(|data| data.id()).collect::<Vec<_>>() {
        let data = module.data.get_mut(id);
        if let DataKind::Active { offset: ConstExpr::Value(Value::I32(start)), .. } = data.kind {
            let mut segment = Segment { bytes: &mut data.value, start: start.cast_unsigned() };
            let files = redirect.locations.iter().filter_map(|&it| segment.forget_location(it));
            for file in files.collect::<BTreeSet<_>>() {
                segment.forget_file(file);
            }
        }
    }
    Ok(())
}

/// The address and the length of a file's name.
type File = [u32; 2];

struct Segment<'a> {
    bytes: &'a mut [u8],
    start: u32,
}

impl Segment<'_> {
    fn span(&mut self, address: u32, length: u32) -> Option<&mut [u8]> {
        let first = address.checked_sub(self.start)?;
        self.bytes.get_mut(first as usize..first.checked_add(length)? as usize)
    }

    /// A location is four words: its [`File`], a line and a column. The layout is not promised, so
    /// anything that does not begin with the name of a Rust file is left alone.
    fn forget_location(&mut self, address: u32) -> Option<File> {
        let words = self.span(address, 16)?.as_chunks().0;
        let [name, length] = [words[0], words[1]].map(u32::from_le_bytes);
        if !self.span(name, length)?.ends_with(b".rs") {
            return None;
        }
        // An empty name must still have an address.
        self.span(address, 16)?.copy_from_slice(&1_u128.to_le_bytes());
        Some([name, length])
    }

    /// Blanks a name, unless a location that is kept still has it.
    fn forget_file(&mut self, [name, length]: File) {
        let is_used = self.bytes.array_windows().any(|&word| u32::from_le_bytes(word) == name);
        if !is_used && let Some(text) = self.span(name, length) {
            text.fill(0);
        }
    }
}

#[test]
fn a_file_name_is_blanked_once_no_location_has_it() {
    let location = |line: u32| [1000, 4, line, 1].map(u32::to_le_bytes).concat();
    let mut bytes =
        [b"a.rs".to_vec(), location(10), location(20), b"not a location, this".to_vec()].concat();
    let mut segment = Segment { bytes: &mut bytes, start: 1000 };
    assert_eq!(segment.forget_location(1036), None);
    for (address, name) in [(1004, b"a.rs"), (1020, &[0; 4])] {
        let file = segment.forget_location(address).unwrap();
        segment.forget_file(file);
        assert_eq!(&segment.bytes[..4], name);
    }
    assert_eq!(&bytes[36..], b"not a location, this");
}
