//! Which extensions are read, which can be passed over, and which are refused by name.

use super::compression::COMPRESSION;
use super::json::{Json, sorted};
use crate::error::{Result, Within, bail, quoted};

pub(crate) const RIGID_BODIES: &str = "KHR_physics_rigid_bodies";
pub(crate) const IMPLICIT_SHAPES: &str = "KHR_implicit_shapes";
pub(crate) const OMI_BODY: &str = "OMI_physics_body";
pub(crate) const OMI_SHAPE: &str = "OMI_physics_shape";
/// The physics extensions that are read.
pub(crate) const PHYSICS: [&str; 4] = [RIGID_BODIES, IMPLICIT_SHAPES, OMI_BODY, OMI_SHAPE];
pub(crate) const ANIMATION_POINTER: &str = "KHR_animation_pointer";
pub(crate) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
const QUANTIZATION: &str = "KHR_mesh_quantization";

pub(crate) const HOW_TO_EXPORT: &str = "in Blender, install the add-on from \
    https://github.com/eoineoineoin/glTF_Physics_Blender_Exporter, give objects a Rigid Body in \
    the Physics tab, and export as glTF 2.0 with KHR_physics_rigid_bodies ticked";

/// Beginnings of the names of older drafts and rival physics extensions, in lower case.
const OTHER_PHYSICS: &[&str] = &[
    "msft_rigid",
    "msft_colli",
    "msft_physics",
    "msft_implicit",
    "khr_colli",
    "khr_rigid",
    "khr_physics",
    "omi_physics",
    "omi_colli",
    "omi_vehicle",
    "ext_physics",
    "ext_rigid",
    "ext_colli",
    "ext_implicit",
];

/// Beginnings of the names of extensions for looks, sound or metadata, which move nothing.
const PRESENTATION: &[&str] = &[
    "KHR_materials_",
    "KHR_texture_",
    "KHR_lights_",
    "KHR_xmp",
    "KHR_audio",
    "KHR_techniques_",
    "KHR_node_visibility",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_gaussian_",
    "KHR_environment_",
    "KHR_emitter_",
    "KHR_blend",
    "EXT_materials_",
    "EXT_texture_",
    "EXT_lights_",
    INSTANCING,
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_instance_features",
    "EXT_structural_metadata",
    "MSFT_texture_",
    "MSFT_packing_",
    "MSFT_lod",
    "MSFT_audio_",
    "MSFT_screencoverage",
    "MSFT_sRGBFactors",
    "MSFT_minecraftMesh",
    "ADOBE_materials_",
    "NV_materials_",
    "CESIUM_primitive_outline",
    "FB_geometry_metadata",
    "OMI_audio_",
    "OMI_environment_",
    "MOZ_lightmap",
    "GOOGLE_texture_",
    "GODOT_single_root",
];

pub(super) fn check(root: Json<'_>) -> Result<()> {
    let names = |key| -> Result<Vec<&str>> {
        root.get(key).items()?.map(|name| name.required(Json::text)).collect()
    };
    let required = names("extensionsRequired")?;
    let mut present = [names("extensionsUsed")?, required.clone()].concat();
    present.extend(root.get("extensions").keys());
    for node in root.get("nodes").objects()? {
        present.extend(node.get("extensions").keys());
    }
    refuse_other_physics(present)?;
    for name in required {
        let is_read = [&PHYSICS[..], &COMPRESSION, &[ANIMATION_POINTER, QUANTIZATION]]
            .iter()
            .any(|names| names.contains(&name));
        if !is_read && !PRESENTATION.iter().any(|start| name.starts_with(start)) {
            bail!(
                "the file requires the extension {}, which is not supported and may affect the \
                 simulation; export the file without it",
                quoted(name)
            );
        }
    }
    root.get("extensions").object()?;
    root.extension(RIGID_BODIES).object().within("extensions")?;
    root.extension(IMPLICIT_SHAPES).object().within("extensions")?;
    Ok(())
}

fn refuse_other_physics(names: Vec<&str>) -> Result<()> {
    const MAX_NAMED: usize = 8;
    let mut names = sorted(names);
    names.dedup();
    names.retain(|&name| {
        let lower = name.to_ascii_lowercase();
        !PHYSICS.contains(&name) && OTHER_PHYSICS.iter().any(|start| lower.starts_with(start))
    });
    if !names.is_empty() {
        let names: Vec<_> = names.into_iter().take(MAX_NAMED).map(quoted).collect();
        bail!(
            "physics in the form of {} is not supported, only {RIGID_BODIES} with \
             {IMPLICIT_SHAPES}, or {OMI_BODY} with {OMI_SHAPE}; {HOW_TO_EXPORT}",
            names.join(" and ")
        );
    }
    Ok(())
}
