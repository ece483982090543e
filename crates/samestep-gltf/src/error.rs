//! Errors and warnings, which say where in the file their cause is.

use std::fmt::{self, Display};

/// Why a file was refused, or an export failed. The message leads from the file to the cause, as
/// in `level.glb: node 7 "Pin": shape 0: sphere radius is -0.5; it must be positive`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

macro_rules! bail {
    ($($message:tt)*) => { return Err($crate::Error::new(format_args!($($message)*))) };
}
pub(crate) use bail;

/// Puts the place where an error arose in front of its message.
pub(crate) trait Within<T> {
    fn within(self, place: impl Display) -> Result<T>;
}

impl<T, E: Display> Within<T> for std::result::Result<T, E> {
    fn within(self, place: impl Display) -> Result<T> {
        self.map_err(|cause| Error(format!("{place}: {cause}")))
    }
}

/// Text from a file as a message shows it: quoted, short, and with control characters escaped.
pub(crate) fn quoted(text: &str) -> String {
    const MAX_CHARACTERS: usize = 120;
    let mut shown = String::from('"');
    for (count, character) in text.chars().enumerate() {
        if count == MAX_CHARACTERS {
            shown.push_str("...");
            break;
        } else if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown + "\""
}

/// What the import changed or left out.
#[derive(Default)]
pub(crate) struct Warnings {
    messages: Vec<String>,
    unshown: usize,
}

impl Warnings {
    /// More than this would bury the program's own output.
    const MAX_SHOWN: usize = 50;

    pub fn add(&mut self, place: impl Display, message: impl Display) {
        if self.messages.len() < Self::MAX_SHOWN {
            self.messages.push(format!("{place}: {message}"));
        } else {
            self.unshown += 1;
        }
    }

    pub fn finish(mut self) -> Vec<String> {
        if self.unshown > 0 {
            self.messages.push(format!("and {} more warnings", self.unshown));
        }
        self.messages
    }
}
