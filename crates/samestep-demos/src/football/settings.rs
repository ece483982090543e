//! What the host and the players choose before a match, as the text that travels in its setup.

use std::str::FromStr;

use samestep::BodyDef;
use samestep_game::Error;
use serde::{Deserialize, Serialize};

/// The host's choices. As text they are `goals=3,length=60`, where each is optional.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// The goals that win, 1 to 99.
    pub goals: u32,
    /// Metres between the goals, 60 to 200.
    pub length: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { goals: 3, length: 60 }
    }
}

impl Settings {
    pub(super) fn check(self) -> Result<(), Error> {
        for (name, value, least, most) in
            [("goals", self.goals, 1, 99), ("length", self.length, 60, 200)]
        {
            if !(least..=most).contains(&value) {
                return Err(Error::Invalid(format!(
                    "{name} is {value}; it must be from {least} to {most}"
                )));
            }
        }
        Ok(())
    }
}

impl FromStr for Settings {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut settings = Self::default();
        for field in text.split(',').map(str::trim).filter(|field| !field.is_empty()) {
            match field.split_once('=').map(|(name, value)| (name.trim(), value.trim().parse())) {
                Some(("goals", Ok(goals))) => settings.goals = goals,
                Some(("length", Ok(length))) => settings.length = length,
                _ => {
                    return Err(Error::Invalid(format!(
                        "the setting {field:?} is neither goals=N nor length=N"
                    )));
                }
            }
        }
        settings.check().map(|()| settings)
    }
}

/// A player's loadout. As text it is `light` or `heavy`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Car {
    /// 900 kg.
    #[default]
    Light,
    /// 2,000 kg. It wins a shove, and has a lower top speed.
    Heavy,
}

impl Car {
    pub(super) fn def(self) -> BodyDef {
        match self {
            Self::Light => BodyDef::car().mass(900.0).damping(0.1, 0.0),
            Self::Heavy => BodyDef::car().mass(2000.0).damping(0.3, 0.0),
        }
    }
}

impl FromStr for Car {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.trim() {
            "light" | "" => Ok(Self::Light),
            "heavy" => Ok(Self::Heavy),
            _ => Err(Error::Invalid(format!("the car is {text:?}; it must be light or heavy"))),
        }
    }
}
