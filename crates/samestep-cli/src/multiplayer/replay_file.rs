//! Where a peer records.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::output_file::{OutputFile, create_in_place, is_stream};

/// A file that is created by the first write, so that a peer which never gets into its match
/// leaves an older replay as it was.
pub struct ReplayFile {
    path: PathBuf,
    file: Option<File>,
}

impl ReplayFile {
    /// After the first round, `match.replay` becomes `match-2.replay` and so on.
    pub fn for_round(path: &Path, round: u32) -> Result<Self> {
        if round == 0 {
            return Self::new(path);
        }
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{}", u64::from(round) + 1));
        Self::new(
            &path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default()),
        )
    }

    fn new(path: &Path) -> Result<Self> {
        let json = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
        ensure!(!json, "--record {}: record a .replay, then use `replay convert`", path.display());
        // Trying a pipe would tell its reader that the replay is over.
        if !is_stream(path) {
            OutputFile::create(path)?;
        }
        Ok(Self { path: path.to_owned(), file: None })
    }
}

impl Write for ReplayFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let file = self.file.take().map_or_else(|| create_in_place(&self.path), Ok);
        file.and_then(|file| self.file.insert(file).write(bytes)).map_err(|error| {
            io::Error::new(error.kind(), format!("{}: {error}", self.path.display()))
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
