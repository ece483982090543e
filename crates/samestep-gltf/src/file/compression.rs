//! Finds the data that needs Draco or meshopt to be decoded. It is refused only if physics reads it.

use super::json::Json;
use crate::Error;

pub(crate) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub(crate) const COMPRESSION: [&str; 3] = ["KHR_draco_mesh_compression", MESHOPT[0], MESHOPT[1]];

pub(super) fn refusal(name: &str) -> Error {
    Error::new(format_args!(
        "its data is compressed with {name}, which is not supported for colliders or animations; \
         export the file with compression off"
    ))
}

fn of(object: Json<'_>) -> Option<&'static str> {
    COMPRESSION.into_iter().find(|name| object.extension(name).exists())
}

/// For a buffer that holds no data, and only stands for what meshopt decodes: the extension.
pub(crate) fn of_buffer(buffer: Json<'_>) -> Option<&'static str> {
    of(buffer).filter(|_| !buffer.get("uri").exists())
}

/// The same for a view into such a buffer.
pub(crate) fn of_view(root: Json<'_>, view: Json<'_>) -> Option<&'static str> {
    of_buffer(root.get("buffers").at(view.get("buffer").count().ok()??))
}

/// By accessor, as far as the last that has no plain data: its extension. Bad indices are left for other checks.
pub(super) fn of_accessors(root: Json<'_>) -> Vec<Option<&'static str>> {
    let accessors = root.get("accessors");
    let mut found = Vec::new();
    for accessor in items(accessors) {
        let sparse = accessor.get("sparse");
        let name =
            [accessor, sparse.get("indices"), sparse.get("values")].iter().find_map(|owner| {
                of_view(root, root.get("bufferViews").at(owner.get("bufferView").count().ok()??))
            });
        found.push(name);
    }
    for primitive in items(root.get("meshes")).flat_map(|mesh| items(mesh.get("primitives"))) {
        let Some(name) = of(primitive) else { continue };
        let attributes = primitive.get("attributes");
        let uses = attributes.keys().into_iter().map(|key| attributes.get(key));
        let indices =
            uses.chain([primitive.get("indices")]).filter_map(|json| json.count().ok()?);
        let unbacked = indices.filter(|&index| !accessors.at(index).get("bufferView").exists());
        for index in unbacked.filter(|&index| index < accessors.len()) {
            found[index] = Some(name);
        }
    }
    found.truncate(found.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
    found
}

fn items(list: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    (0..list.len()).map(move |index| list.at(index))
}
