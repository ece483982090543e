//! Reading a scene, and the files that it names, from disk.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::MAX_BYTES;

pub(crate) fn read_scene(path: &Path) -> io::Result<Vec<u8>> {
    if fs::metadata(path)?.len() > MAX_BYTES as u64 {
        let message =
            format!("the file is larger than {MAX_BYTES} bytes; export it without textures");
        return Err(io::Error::other(message));
    }
    read_regular(path, MAX_BYTES)
}

/// Reads at most `limit` bytes of the file that `name` leads to from the folder of `scene`.
pub(crate) fn read_beside(scene: &Path, name: &str, limit: usize) -> io::Result<Vec<u8>> {
    let folder = scene.parent().filter(|folder| folder != &Path::new(""));
    let mut path: PathBuf = fs::canonicalize(folder.unwrap_or(Path::new(".")))?;
    for part in name.split('/').filter(|part| !matches!(*part, "" | ".")) {
        // A path that climbs to the root is an absolute path in disguise. So is a drive in mid-path.
        let is_absolute = if part == ".." {
            !path.pop() || path.parent().is_none()
        } else {
            path.push(part);
            cfg!(windows) && part.contains(':')
        };
        if is_absolute {
            return Err(io::Error::other(
                "the uri leads through the root of the file system, like an absolute path; \
                 keep the file near the scene",
            ));
        }
    }
    read_regular(&path, limit)
}

/// Looks before it opens, because opening a pipe or a device can block, or do something.
fn read_regular(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is a folder, device or pipe; it must be a regular file"));
    }
    let length = metadata.len().min(limit as u64);
    let mut bytes = Vec::with_capacity(length as usize);
    File::open(path)?.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}
