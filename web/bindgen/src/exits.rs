//! Makes each check fail where it stands.
//!
//! The compiler branches out of blocks to a failure at the end of the function, so each check has a
//! depth of its own. An `if` that fails on the spot is the same few bytes everywhere.

use std::collections::BTreeSet;

use walrus::ir::{IfElse, Instr, InstrSeq, InstrSeqId, Visitor, dfs_in_order};
use walrus::{FunctionId, LocalFunction};

struct Blocks {
    handler: FunctionId,
    all: Vec<InstrSeqId>,
    /// Those whose end leads straight to the handler.
    failing: BTreeSet<InstrSeqId>,
}

impl Visitor<'_> for Blocks {
    fn start_instr_seq(&mut self, block: &InstrSeq) {
        self.all.push(block.id());
        let mut fails = false;
        for (instr, _) in block.instrs.iter().rev() {
            match instr {
                Instr::Call(call) => fails = call.func == self.handler,
                // These only work out arguments, which the handler does not take.
                Instr::Const(_) | Instr::LocalGet(_) | Instr::Binop(_) | Instr::Load(_) => {}
                Instr::Block(inner) if fails => {
                    self.failing.insert(inner.seq);
                    fails = false;
                }
                _ => fails = false,
            }
        }
    }
}

/// Leaves the old failures unused, for `wasm-opt` to remove. `handler` must not return.
pub fn fail_in_place(function: &mut LocalFunction, handler: FunctionId) {
    let mut blocks = Blocks { handler, all: Vec::new(), failing: BTreeSet::new() };
    dfs_in_order(&mut blocks, function, function.entry_block());
    for block in blocks.all {
        for at in 0..function.block(block).instrs.len() {
            if let Instr::BrIf(branch) = &function.block(block).instrs[at].0
                && blocks.failing.contains(&branch.block)
            {
                let builder = function.builder_mut();
                let consequent = builder.dangling_instr_seq(None).call(handler).unreachable().id();
                let alternative = builder.dangling_instr_seq(None).id();
                function.block_mut(block).instrs[at].0 = IfElse { consequent, alternative }.into();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use walrus::ir::Instr;
    use walrus::{FunctionBuilder, InstrSeqBuilder, Module};

    use super::{FunctionId, fail_in_place};

    /// Whether a branch out of a block becomes an `if`, given what `follows` the block. That is told the handler and
    /// another function.
    fn is_rewritten(follows: impl Fn(&mut InstrSeqBuilder, [FunctionId; 2])) -> bool {
        let mut module = Module::default();
        let nothing = module.types.add(&[], &[]);
        let functions = ["handler", "other"].map(|it| module.add_import_func("", it, nothing).0);
        let (mut builder, mut inner) = (FunctionBuilder::new(&mut module.types, &[], &[]), None);
        builder.func_body().block(None, |block| {
            let id = *inner.insert(block.id());
            block.i32_const(1).br_if(id).return_();
        });
        follows(&mut builder.func_body(), functions);
        let id = builder.finish(Vec::new(), &mut module.funcs);
        let function = module.funcs.get_mut(id).kind.unwrap_local_mut();
        fail_in_place(function, functions[0]);
        matches!(function.block(inner.unwrap()).instrs[1].0, Instr::IfElse(_))
    }

    #[test]
    fn only_a_branch_that_leads_straight_to_the_handler_fails_in_place() {
        assert!(is_rewritten(
            |body, [handler, _]| _ = body.i32_const(7).call(handler).unreachable()
        ));
        assert!(!is_rewritten(|body, [_, other]| _ = body.call(other).unreachable()));
        assert!(!is_rewritten(
            |body, [handler, other]| _ = body.call(other).call(handler).unreachable()
        ));
        assert!(!is_rewritten(|body, [handler, _]| _ = body.return_().call(handler).unreachable()));
    }
}
