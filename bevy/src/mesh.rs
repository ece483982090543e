//! Colliders from Bevy's meshes.

use std::collections::BTreeMap;

use bevy_asset::Assets;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_mesh::{Mesh, Mesh3d, PrimitiveTopology};

use crate::Collider;
use crate::error::report;
use crate::state::Ledger;

/// Gives way to a [`Collider`] of the entity's `Mesh3d`, at the first tick at which that is loaded.
///
/// A match cannot wait for that, so load the meshes before you open it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ColliderConstructor {
    /// Its triangles, for a body that is not dynamic.
    TrimeshFromMesh,
    /// Its convex hull.
    #[default]
    ConvexHullFromMesh,
    /// Several hulls that together fill it.
    ConvexDecompositionFromMesh,
}

/// Does the same once for every mesh below this entity that has no collider, such as a glTF scene's.
/// It waits until there are any.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ColliderConstructorHierarchy(pub ColliderConstructor);

impl Collider {
    /// A collider of a mesh that is at hand. Its data must be in the main world.
    pub fn from_mesh(mesh: &Mesh, constructor: ColliderConstructor) -> Self {
        let build = |vertices: Vec<Vec3>| match constructor {
            ColliderConstructor::ConvexHullFromMesh => Ok(Self::convex_hull(vertices)),
            ColliderConstructor::TrimeshFromMesh => {
                triangles(mesh, vertices.len()).map(|it| Self::trimesh(vertices, it))
            }
            ColliderConstructor::ConvexDecompositionFromMesh => {
                triangles(mesh, vertices.len()).map(|it| Self::convex_decomposition(vertices, it))
            }
        };
        (vertices(mesh).and_then(build))
            .unwrap_or_else(|cause| Self::invalid(format!("its mesh gives no collider: {cause}")))
    }
}

fn vertices(mesh: &Mesh) -> Result<Vec<Vec3>, String> {
    let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).map_err(|it| it.to_string())?;
    let positions = positions.as_float3().ok_or("its positions are not three floats each")?;
    Ok(positions.iter().copied().map(Vec3::from).collect())
}

fn triangles(mesh: &Mesh, vertices: usize) -> Result<Vec<[u32; 3]>, String> {
    let indices: Vec<u32> = match mesh.try_indices_option().map_err(|it| it.to_string())? {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..vertices as u32).collect(),
    };
    // Every other triangle of a strip is wound the other way.
    let unwind = |(place, &[a, b, c]): (usize, &[u32; 3])| {
        if place % 2 == 0 { [a, b, c] } else { [b, a, c] }
    };
    match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => Ok(indices.as_chunks().0.to_vec()),
        PrimitiveTopology::TriangleStrip => {
            Ok(indices.array_windows().enumerate().map(unwind).collect())
        }
        other => Err(format!("it is a {other:?}, and has no triangles")),
    }
}

/// Entities that share a mesh share its collider.
pub(crate) fn construct_colliders(world: &mut World) {
    let (mut colliders, mut waiting) = (BTreeMap::new(), Vec::new());
    let hierarchies = world.run_system_cached(spread_hierarchies).unwrap_or_default();
    let system = |all: Query<(Entity, &ColliderConstructor)>| {
        Vec::from_iter(all.iter().map(|(a, &b)| (a, b)))
    };
    let constructors: Vec<_> = world.run_system_cached(system).unwrap_or_default();
    for (entity, constructor) in constructors {
        let id = world.get::<Mesh3d>(entity).map(|mesh| mesh.id());
        let mesh = id.and_then(|id| world.get_resource::<Assets<Mesh>>()?.get(id));
        let Some((id, mesh)) = id.zip(mesh) else {
            waiting.push(entity);
            continue;
        };
        let collider = colliders.entry((id, constructor));
        let collider = collider.or_insert_with(|| Collider::from_mesh(mesh, constructor)).clone();
        world.entity_mut(entity).remove::<ColliderConstructor>().insert(collider);
    }
    if world.resource::<Ledger>().is_in_match() {
        for entity in waiting.into_iter().chain(hierarchies) {
            world
                .entity_mut(entity)
                .remove::<(ColliderConstructor, ColliderConstructorHierarchy)>();
            report(
                world,
                entity,
                "it has no loaded mesh for its collider, and a match cannot wait",
            );
        }
    }
}

type Bare = (With<Mesh3d>, Without<Collider>);

/// Returns the roots that have no meshes below them yet.
fn spread_hierarchies(
    mut commands: Commands,
    roots: Query<(Entity, &ColliderConstructorHierarchy)>,
    children: Query<&Children>,
    bare: Query<(), Bare>,
) -> Vec<Entity> {
    let mut waiting = Vec::new();
    for (root, &ColliderConstructorHierarchy(constructor)) in &roots {
        let mut meshes = children.iter_descendants(root).filter(|&it| bare.contains(it)).peekable();
        if meshes.peek().is_none() {
            waiting.push(root);
            continue;
        }
        meshes.for_each(|entity| _ = commands.entity(entity).insert_if_new(constructor));
        commands.entity(root).remove::<ColliderConstructorHierarchy>();
    }
    waiting
}
