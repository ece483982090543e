//! Prints a checksum for every tick of every case, for scripts/cross-platform to compare.
//!
//! Given no input, it runs each case straight through, and prints its save from half way. Given
//! that output from another platform, it prints its own save there, but goes on from the other's.
//! Both must print the same, apart from the first line, which names the instruction set.

mod cases;
#[cfg(target_family = "wasm")]
mod host;

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use samestep::{Settings, World};

use self::cases::Result;

fn probe(reference: &str) -> Result<String> {
    let mut out = format!("{}\n", World::new(Settings::default())?.simd());
    for name in cases::names() {
        let (mut run, ticks) = cases::start(name)?;
        for tick in 0..=ticks {
            if tick == ticks / 2 {
                let label = format!("{name} save ");
                writeln!(out, "{label}{}", BASE64_STANDARD.encode(run.save()))?;
                if !reference.is_empty() {
                    let save = reference.lines().find_map(|line| line.strip_prefix(&label));
                    run.load(&BASE64_STANDARD.decode(save.ok_or("the input lacks a save")?)?)?;
                }
            }
            writeln!(out, "{name} {tick} {}", run.checksum())?;
            run.step()?;
        }
    }
    Ok(out)
}

#[cfg(not(target_family = "wasm"))]
fn main() -> Result<()> {
    use std::io::{IsTerminal, read_to_string, stdin};
    let reference = if stdin().is_terminal() { String::new() } else { read_to_string(stdin())? };
    print!("{}", probe(&reference)?);
    Ok(())
}

#[cfg(target_family = "wasm")]
fn main() -> Result<()> {
    std::panic::set_hook(Box::new(|panic| host::print(&panic.to_string())));
    let output = probe(&host::input());
    host::print(&output.as_ref().map_or_else(ToString::to_string, Clone::clone));
    output.map(drop)
}
