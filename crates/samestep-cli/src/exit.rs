//! Exit codes. Scripts rely on them.

use std::io;
use std::process::ExitCode;

use crate::console;

/// Bad usage or bad input. `clap` exits with the same code.
const BAD_INPUT: u8 = 2;

/// How a command ended that could do its work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Success = 0,
    /// A divergence, a desync or a finding.
    CheckFailed = 1,
    /// The replay is from another simulation version.
    Unverifiable = 3,
}

pub fn code(result: anyhow::Result<Outcome>) -> ExitCode {
    match result {
        Ok(outcome) => ExitCode::from(outcome as u8),
        Err(error) if error.chain().any(is_closed_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            console::note(format_args!("error: {error:#}"));
            ExitCode::from(BAD_INPUT)
        }
    }
}

fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe)
}
