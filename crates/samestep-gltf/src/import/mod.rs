//! Turns the physics extensions of a file into a world and a script.

mod body;
mod collider;
mod convex;
mod deform;
mod filter;
mod implicit;
mod intent;
mod joint;
mod material;
mod omi;
mod plan;
mod script;
mod spelling;
mod static_meshes;
mod surface;
mod thin;

use samestep::{Settings, World};

use crate::error::{Result, Warnings, bail};
use crate::file::document::Document;
use crate::file::extensions::{HOW_TO_EXPORT, INSTANCING, OMI_BODY, RIGID_BODIES};
use crate::file::references;
use crate::{Error, ImportOptions, Script, Source};
use plan::Plan;

pub(crate) fn import(
    source: &mut Source,
    settings: Settings,
    options: &ImportOptions,
) -> Result<(World, Script, Vec<String>)> {
    let mut world = World::new(settings).map_err(Error::new)?;
    let mut warnings = Warnings::default();
    omi::translate(&mut source.json, &mut warnings)?;
    let mut document = Document::read(source)?;
    if options.static_meshes {
        static_meshes::mark(&mut document, &mut warnings)?;
    }

    // All that is quick to check comes before the building of shapes, which can be slow.
    spelling::check(&document, &mut warnings)?;
    require_physics(&document, options, &mut warnings)?;
    let plan = Plan::new(&document)?;
    let specs = collider::read_all(&document, &mut warnings)?;
    let connections = joint::read_all(&document, &mut warnings)?;
    references::check(&document, specs.iter().filter_map(|spec| Some((spec.mesh()?, spec.node))))?;
    intent::check(&document, &plan, &mut warnings)?;

    let bodies = body::add_all(&document, &plan, &specs, &mut world, &mut warnings)?;
    for connection in connections {
        joint::add(&document, &plan, &bodies, connection, &mut world, &mut warnings)?;
    }
    let script = script::write(&document, &plan, &bodies, &world, &mut warnings);
    Ok((world, script, warnings.finish()))
}

fn require_physics(
    document: &Document<'_>,
    options: &ImportOptions,
    warnings: &mut Warnings,
) -> Result<()> {
    let nodes = || document.hierarchy.nodes.iter().filter(|node| node.has_physics());
    let Some(first) = nodes().next() else {
        if options.static_meshes {
            bail!("the file has no physics, and its scene has no mesh with faces to make solid");
        }
        let instanced = document.scene().find(|node| node.json.extension(INSTANCING).exists());
        let remedy = match instanced {
            Some(node) => format!("{node}: {}", intent::LOST_TO_INSTANCING),
            None => format!("To export physics: {HOW_TO_EXPORT}"),
        };
        bail!(
            "the file has no physics: no node uses {RIGID_BODIES} or {OMI_BODY}. To make every \
             mesh a fixed collider, use --static-meshes, or the import option static_meshes \
             (staticMeshes in JavaScript). {remedy}"
        );
    };
    if !nodes().any(|node| node.in_scene) {
        bail!(
            "the scene has no physics: {first} has some, but is not in the file's default scene; \
             add it to that scene, or export the scene that it is in"
        );
    }
    if let Some(outside) = nodes().find(|node| !node.in_scene) {
        let count = nodes().filter(|node| !node.in_scene).count();
        let message = format_args!(
            "it is not in the scene, so its physics is left out ({count} such nodes); add it \
             to the scene to simulate it"
        );
        warnings.add(outside, message);
    }
    Ok(())
}
