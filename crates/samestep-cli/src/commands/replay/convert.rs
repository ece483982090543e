//! `samestep replay convert`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use samestep_game::Playback;
use samestep_gltf::Recording;

use super::file;
use crate::console;
use crate::exit::Outcome;
use crate::output_file::{OutputFile, check_distinct};

#[derive(clap::Args)]
pub struct Args {
    /// A .replay file, or its JSON form
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// A .replay, .json or .glb file to write
    #[arg(value_name = "OUT")]
    output: PathBuf,
}

enum Form {
    Binary,
    Json,
    Animation,
}

pub fn execute(Args { input, output }: Args) -> Result<Outcome> {
    let form = form_of(&output)?;
    check_distinct(&[("IN", Some(&input)), ("OUT", Some(&output))])?;
    let replay = file::read(&input)?;
    file::warn_if_inexact(&input, &replay);
    let mut out = OutputFile::create(&output)?;
    let bytes = match form {
        Form::Binary => replay.to_bytes()?,
        Form::Json => replay.to_json().into_bytes(),
        Form::Animation => {
            animate(file::open(&input, replay)?).with_context(|| file::name(&input))?
        }
    };
    out.write(&bytes)?;
    out.commit()?;
    Ok(Outcome::Success)
}

fn form_of(path: &Path) -> Result<Form> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    Ok(match extension.to_str() {
        Some("replay") => Form::Binary,
        Some("json") => Form::Json,
        Some("glb") => Form::Animation,
        _ => bail!(
            "cannot tell what to write to {}; end it in .replay, .json or .glb",
            path.display()
        ),
    })
}

fn animate(mut playback: Playback) -> Result<Vec<u8>> {
    let last = playback.replay().last_tick();
    let progress = console::progress(last);
    let mut recording = Recording::new(playback.world());
    let mut watching = playback.is_exact();
    for tick in playback.tick() + 1..=last {
        let steps = playback.world().tick();
        playback.seek(tick)?;
        // The animation follows the world's time, so it leaves still ticks out.
        if playback.world().tick() > steps {
            recording.capture(playback.world())?;
        }
        progress.set_position(tick);
        if watching && Some(playback.checksum()) != playback.replay().checksum(tick) {
            let warning = format!("the motion leaves the recording at tick {tick}");
            progress.suspend(|| console::warn(warning));
            watching = false;
        }
    }
    Ok(recording.to_glb()?)
}
