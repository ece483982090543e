//! A match node's exported choices, as the match layer takes them.

use std::fs::File;
use std::net::SocketAddr;

use godot::classes::{FileAccess, ProjectSettings};
use godot::prelude::*;
use samestep_game::Replay;
use samestep_net::Addresses;

use super::{Result, ensure};

#[derive(GodotConvert, Var, Export, Clone, Copy, Default)]
#[godot(via = i64)]
pub enum Mode {
    #[default]
    Rollback,
    Lockstep,
}

impl From<Mode> for samestep_net::Mode {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Rollback => Self::Rollback,
            Mode::Lockstep => Self::Lockstep,
        }
    }
}

#[derive(GodotConvert, Var, Export, Clone, Copy, Default)]
#[godot(via = i64)]
pub enum OnDesync {
    #[default]
    Stop,
    Drop,
    Recover,
}

impl From<OnDesync> for samestep_net::OnDesync {
    fn from(choice: OnDesync) -> Self {
        match choice {
            OnDesync::Stop => Self::Stop,
            OnDesync::Drop => Self::Drop,
            OnDesync::Recover => Self::Recover,
        }
    }
}

/// UDP alone, since a browser cannot run this scene.
pub fn addresses(listen: &str, public: &str) -> Result<Addresses> {
    let mut addresses = Addresses::default();
    let udp = listen.parse::<SocketAddr>();
    addresses.udp = udp.map_err(|_| format!("{listen:?} is no address of the form IP:PORT"))?;
    addresses.public = (!public.is_empty()).then(|| public.into());
    addresses.websocket = None;
    Ok(addresses)
}

pub fn read_replay(path: &GString) -> Result<Replay> {
    ensure!(FileAccess::file_exists(path), "there is no file {path}");
    let bytes = FileAccess::get_file_as_bytes(path);
    let replay =
        Replay::from_bytes(bytes.as_slice()).map_err(|error| format!("{path}: {error}"))?;
    if !replay.is_complete() {
        godot_warn!("Samestep: {path} was cut short, and ends at tick {}", replay.last_tick());
    }
    Ok(replay)
}

pub fn create_file(path: &GString) -> Result<File> {
    let file = File::create(ProjectSettings::singleton().globalize_path(path).to_string());
    file.map_err(|error| format!("cannot create {path}: {error}"))
}
