//! URIs of buffers and images: embedded data or a relative path, and nothing else.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::Resolver;
use crate::error::{Result, Within, bail, quoted};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(super) fn read(uri: &str, limit: usize, resolve: &mut Resolver<'_>) -> Result<Vec<u8>> {
    if uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
        return read_embedded(uri);
    }
    let decoded = percent_decode_str(uri).decode_utf8_lossy();
    let mut found = resolve(&relative_path(&decoded)?, limit);
    if found.is_err() && decoded != uri {
        // Some exporters write a name with a percent sign in it as it is.
        found = resolve(&relative_path(uri)?, limit).or(found);
    }
    found.within(format_args!("cannot read {}", quoted(&decoded)))
}

fn read_embedded(uri: &str) -> Result<Vec<u8>> {
    let Some((header, data)) = uri.split_once(',') else {
        bail!(
            "the data URI has no comma; it must look like data:application/gltf-buffer;base64,..."
        );
    };
    let mut data: Vec<u8> = percent_decode_str(data).collect();
    if !header.to_ascii_lowercase().ends_with(";base64") {
        return Ok(data);
    }
    data.retain(|byte| !byte.is_ascii_whitespace());
    BASE64.decode(data).within("the data URI is not valid base64")
}

fn relative_path(uri: &str) -> Result<String> {
    let path = uri.replace('\\', "/");
    // A colon before any slash marks a scheme or a drive.
    let has_scheme = path.split('/').next().is_some_and(|first| first.contains(':'));
    if has_scheme || path.is_empty() || path.starts_with('/') || path.contains('\0') {
        bail!(
            "uri is {}; it must be a relative path or a data URI, since network addresses and \
             absolute paths are never read",
            quoted(uri)
        );
    }
    Ok(path)
}
