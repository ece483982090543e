//! Gzip looks back only 32 kB, so the copies of a generic function must be neighbours to compress
//! well. Sorting functions by name makes them so.

use std::convert::Infallible;
use std::error::Error;

use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{CodeSectionReader, CustomSectionReader, FunctionSectionReader};

type Reencoded<T> = Result<T, reencode::Error>;

/// The same module with its functions in the order of their names, and without those names.
pub fn group_similar_functions(wasm: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
    let parsed = walrus::Module::from_buffer(wasm)?;
    let names: Vec<_> = parsed.funcs.iter().map(|function| &function.name).collect();
    let imported = names.len() - parsed.funcs.iter_local().count();
    let mut order: Vec<usize> = (0..names.len()).collect();
    order[imported..].sort_by_key(|&old| names[old]);
    let mut places = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(&old, new)| places[old] = new);

    let locals = order[imported..].iter().map(|old| old - imported).collect();
    let mut module = Module::new();
    Reorder { places, locals }.parse_core_module(&mut module, wasmparser::Parser::new(0), wasm)?;
    Ok(module.finish())
}

struct Reorder {
    /// The new index of each function.
    places: Vec<u32>,
    /// The old positions in the function and code sections, in their new order.
    locals: Vec<usize>,
}

impl Reencode for Reorder {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Reencoded<u32> {
        Ok(self.places[old as usize])
    }

    fn parse_function_section(
        &mut self,
        functions: &mut FunctionSection,
        section: FunctionSectionReader<'_>,
    ) -> Reencoded<()> {
        let types = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        for &old in &self.locals {
            functions.function(types[old]);
        }
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        code: &mut CodeSection,
        section: CodeSectionReader<'_>,
    ) -> Reencoded<()> {
        let bodies = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        let mut order = self.locals.clone().into_iter();
        order.try_for_each(|old| self.parse_function_body(code, bodies[old].clone()))
    }

    fn parse_custom_section(
        &mut self,
        _: &mut Module,
        _: CustomSectionReader<'_>,
    ) -> Reencoded<()> {
        Ok(())
    }
}
