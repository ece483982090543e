//! Rays, casts and overlaps.

use samestep::{
    BodyDef, BodyId, BodyKind, Collider, ColliderId, Filter, Hit, Pose, Quat, QueryFilter,
    Settings, Shape, Vec3, World,
};

const SOLID: QueryFilter = QueryFilter::SOLID;

fn world() -> World {
    World::new(Settings::default()).unwrap()
}

fn cube() -> Shape {
    Shape::cuboid([0.5; 3]).unwrap()
}

fn put(world: &mut World, def: BodyDef, x: f32, collider: impl Into<Collider>) -> BodyId {
    world.add_body(def.position([x, 0.0, 0.0]).collider(collider)).unwrap()
}

/// The bodies along the X axis, in order.
fn seen<'a>(world: &World, filter: impl Into<QueryFilter<'a>>) -> Vec<BodyId> {
    let hits = world.cast_ray_all([-9.0, 0.0, 0.0], Vec3::X, f32::INFINITY, filter).unwrap();
    hits.iter().map(|hit| hit.collider.body).collect()
}

#[track_caller]
fn assert_hit(hit: Option<Hit>, distance: f32, point: [f32; 3], normal: [f32; 3]) {
    let hit = hit.unwrap();
    let errors = [
        hit.distance - distance,
        (hit.point - point.into()).length(),
        (hit.normal - normal.into()).length(),
    ];
    assert!(errors.iter().all(|error| error.abs() < 1e-4), "{hit:?}");
}

#[test]
fn a_hit_gives_distance_point_and_normal_through_body_and_collider_poses() {
    let mut world = world();
    let turned =
        Pose::new([5.0, 0.0, 0.0], Quat::from_axis_angle(Vec3::Z, std::f32::consts::FRAC_PI_2));
    let ball = Collider::new(Shape::sphere(0.5).unwrap()).pose([2.0, 0.0, 0.0]);
    let body =
        world.add_body(BodyDef::dynamic().pose(turned).collider(cube()).collider(ball)).unwrap();

    let hit = world.cast_ray([0.0, 2.3, 0.0], [7.0, 0.0, 0.0], 10.0, SOLID).unwrap();
    assert_hit(hit, 4.6, [4.6, 2.3, 0.0], [-0.8, 0.6, 0.0]);
    assert_eq!(hit.unwrap().collider, ColliderId { body, index: 1 });
    assert_eq!(world.cast_ray([0.0, 2.3, 0.0], Vec3::X, 4.59, SOLID), Ok(None));

    let hit = world.cast_shape(&Shape::sphere(0.5).unwrap(), [0.0, 2.6, 0.0], Vec3::X, 10.0, SOLID);
    assert_hit(hit.unwrap(), 4.2, [4.6, 2.3, 0.0], [-0.8, 0.6, 0.0]);
    let inside = world.cast_ray([5.0, 0.1, 0.0], [0.0, 0.0, 1e-30], 0.0, SOLID).unwrap();
    assert_hit(inside, 0.0, [5.0, 0.1, 0.0], [0.0, 0.0, -1.0]);
}

#[test]
fn a_mesh_is_hit_from_both_sides_and_names_its_triangle() {
    let mut world = world();
    let corners = [[-1.0, 0.0, -1.0], [-1.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, -1.0]];
    let mesh = Shape::mesh(&corners.map(Vec3::from), &[[0, 1, 2], [0, 2, 3]]).unwrap();
    put(&mut world, BodyDef::fixed(), 0.0, mesh);
    let pea = Shape::sphere(0.1).unwrap();
    for side in [1.0, -1.0] {
        let (start, direction) = ([0.5, 2.0 * side, -0.5], [0.0, -side, 0.0]);
        let ray = world.cast_ray(start, direction, 9.0, SOLID).unwrap();
        let cast = world.cast_shape(&pea, start, direction, 9.0, SOLID).unwrap();
        for (hit, distance) in [(ray, 2.0), (cast, 1.9)] {
            assert_hit(hit, distance, [0.5, 0.0, -0.5], [0.0, side, 0.0]);
            assert_eq!(hit.unwrap().triangle, Some(1));
        }
    }
    assert_eq!(world.overlap_shape(&pea, [0.5, 0.09, 0.0], SOLID).unwrap().len(), 1);
    assert_eq!(world.overlap_shape(&pea, [0.5, 0.11, 0.0], SOLID).unwrap(), []);
}

#[test]
fn ties_go_to_the_lowest_id_whatever_the_order_of_insertion() {
    for order in [[0, 1, 2, 3], [3, 2, 1, 0], [2, 0, 3, 1]] {
        let mut world = world();
        for index in order {
            let kind = [BodyKind::Dynamic, BodyKind::Fixed][index as usize % 2];
            put(&mut world, BodyDef::new(kind).index(index), 3.0, cube());
        }
        let ids: Vec<BodyId> = world.bodies().map(|body| body.id()).collect();
        assert_eq!(seen(&world, SOLID), ids);
        let ray = world.cast_ray(Vec3::ZERO, Vec3::X, 9.0, SOLID).unwrap();
        let cast = world.cast_shape(&cube(), Vec3::ZERO, Vec3::X, 9.0, SOLID).unwrap();
        assert_eq!([ray, cast].map(|hit| hit.unwrap().collider.body), [ids[0]; 2]);
        let inside = world.overlap_point([3.0, 0.0, 0.0], SOLID).unwrap();
        assert_eq!(inside.iter().map(|id| id.body).collect::<Vec<_>>(), ids);
    }
}

#[test]
fn filters_choose_by_sensor_kind_group_body_and_predicate() {
    let mut world = world();
    let collider = || Collider::new(cube());
    let wall = put(&mut world, BodyDef::fixed(), 0.0, collider().filter(Filter::new(1, 3)));
    let zone = put(&mut world, BodyDef::fixed(), 2.0, collider().sensor(true));
    let lift = put(&mut world, BodyDef::kinematic(), 4.0, collider().filter(Filter::new(2, 0)));
    let barrel = put(&mut world, BodyDef::dynamic(), 6.0, collider().user_data(7));
    assert_eq!(seen(&world, SOLID), [wall, lift, barrel]);
    assert_eq!(seen(&world, QueryFilter::ALL), [wall, zone, lift, barrel]);
    assert_eq!(seen(&world, QueryFilter::SENSORS), [zone]);
    assert_eq!(seen(&world, SOLID.kinds(&[BodyKind::Fixed, BodyKind::Dynamic])), [wall, barrel]);
    assert_eq!(seen(&world, Filter::new(1, 1)), [wall, barrel]);
    assert_eq!(seen(&world, Filter::new(4, 3)), [barrel]);
    assert_eq!(seen(&world, SOLID.ignore(wall)), [lift, barrel]);
    assert_eq!(seen(&world, SOLID.only(&|_, collider| collider.user_data == 7)), [barrel]);
}

#[test]
fn queries_follow_every_edit_and_restore_without_a_step() {
    let mut world = world();
    let first = put(&mut world, BodyDef::fixed(), 0.0, cube());
    let second = put(&mut world, BodyDef::dynamic(), 2.0, cube());
    let before = world.checkpoint();
    world.body_mut(first).unwrap().set_position([4.0, 0.0, 0.0]).unwrap();
    assert_eq!(seen(&world, SOLID), [second, first]);
    world.remove_body(second).unwrap();
    let third = put(&mut world, BodyDef::kinematic(), 6.0, cube());
    assert_eq!(seen(&world, SOLID), [first, third]);
    let raised = Collider::new(cube()).pose([0.0, 1.0, 0.0]);
    world.body_mut(first).unwrap().set_collider(0, raised).unwrap();
    assert_eq!(seen(&world, SOLID), [third]);
    world.restore(before).unwrap();
    assert_eq!(seen(&world, SOLID), [first, second]);
}

/// Casts and overlaps from all around, and checks that the closest hit is the first of all hits.
fn survey(world: &World) -> (Vec<Hit>, Vec<ColliderId>) {
    let (mut hits, mut overlaps) = (Vec::new(), Vec::new());
    let probe = Shape::cone(0.3, 0.5).unwrap();
    for index in 0..40_u8 {
        let rotation = Quat::from_axis_angle([0.1, 1.0, 0.2], f32::from(index));
        let (from, towards) =
            (rotation * Vec3::new(6.0, 3.0, 0.0), rotation * Vec3::new(-2.0, -1.0, 0.2));
        let pose = Pose::new(from, rotation);
        let rays = world.cast_ray_all(from, towards, 30.0, SOLID).unwrap();
        let casts = world.cast_shape_all(&probe, pose, towards, 30.0, SOLID).unwrap();
        assert_eq!(world.cast_ray(from, towards, 30.0, SOLID).unwrap(), rays.first().copied());
        assert_eq!(
            world.cast_shape(&probe, pose, towards, 30.0, SOLID).unwrap(),
            casts.first().copied()
        );
        hits.extend(rays.into_iter().chain(casts));
        overlaps.extend(world.overlap_shape(&probe, from * 0.2, SOLID).unwrap());
    }
    (hits, overlaps)
}

#[test]
fn answers_are_the_same_bits_after_a_restore_and_in_a_loaded_world() {
    let mut world = world();
    put(&mut world, BodyDef::fixed(), 0.0, Shape::plane());
    let shapes = [cube(), Shape::capsule(0.3, 0.4).unwrap(), Shape::cylinder(0.4, 0.6).unwrap()];
    for (index, shape) in (0..36_u8).zip(shapes.into_iter().cycle()) {
        let place = Vec3::from([index % 3, index / 9, index / 3 % 3].map(f32::from));
        let position = place * 1.2 + Vec3::new(0.2 * place.y - 1.2, 0.6, -1.2);
        world.add_body(BodyDef::dynamic().position(position).collider(shape)).unwrap();
    }
    for _ in 0..4 {
        let (checkpoint, expected) = (world.checkpoint(), survey(&world));
        assert!(expected.0.len() > 100 && expected.1.len() > 10);
        assert_eq!(survey(&World::load(&world.save()).unwrap()), expected);
        (0..50).for_each(|_| world.step());
        assert_ne!(survey(&world), expected);
        world.restore(checkpoint).unwrap();
        assert_eq!(survey(&world), expected);
        (0..15).for_each(|_| world.step());
    }
}

#[test]
fn a_box_slides_over_flush_boxes_and_stops_at_a_wall() {
    let mut world = world();
    for x in 0..8_u8 {
        put(&mut world, BodyDef::fixed(), x.into(), cube());
    }
    let wall = world.add_body(BodyDef::fixed().position([7.0, 1.0, 0.0]).collider(cube())).unwrap();
    let hit = world.cast_shape(&cube(), [0.0, 1.0, 0.0], Vec3::X, 20.0, SOLID).unwrap().unwrap();
    assert_eq!((hit.collider.body, hit.distance, hit.normal), (wall, 6.0, -Vec3::X));
    assert_eq!(world.cast_shape(&cube(), [6.0, 1.0, 0.0], -Vec3::X, 20.0, SOLID), Ok(None));
    assert_eq!(world.overlap_shape(&cube(), [6.0, 1.0, 0.0], SOLID).unwrap(), []);
}

#[test]
fn bad_queries_are_refused_by_name() {
    let world = world();
    let nan = Vec3::splat(f32::NAN);
    let unturnable = Pose::new(Vec3::ZERO, [0.0; 4]);
    for (error, start) in [
        (world.cast_ray(nan, Vec3::X, 1.0, SOLID).err(), "ray origin is (NaN"),
        (world.cast_ray(Vec3::X, Vec3::ZERO, 1.0, SOLID).err(), "cast direction is (0.0"),
        (world.cast_ray(Vec3::X, [1.0, f32::NAN, 0.0], 1.0, SOLID).err(), "cast direction is"),
        (world.cast_ray_all(Vec3::X, [f32::INFINITY; 3], 1.0, SOLID).err(), "cast direction is"),
        (world.cast_ray(Vec3::X, Vec3::X, -1.0, SOLID).err(), "cast distance is -1"),
        (
            world.cast_shape(&cube(), Vec3::X, Vec3::X, f32::NAN, SOLID).err(),
            "cast distance is NaN",
        ),
        (world.cast_shape_all(&cube(), unturnable, Vec3::X, 1.0, SOLID).err(), "query rotation is"),
        (world.overlap_shape(&Shape::plane(), Vec3::X, SOLID).err(), "query shape is a plane"),
        (world.overlap_shape(&cube(), nan, SOLID).err(), "query position is"),
        (world.overlap_point(nan, SOLID).err(), "query point is"),
    ] {
        assert!(error.unwrap().to_string().starts_with(start), "{start}");
    }
}

#[test]
fn nearby_gives_gaps_and_depths_nearest_first() {
    let mut world = world();
    put(&mut world, BodyDef::fixed(), 3.0, cube());
    put(&mut world, BodyDef::fixed(), -0.75, cube());
    let corners = [[-5.0, -1.0, -5.0], [0.0, -1.0, 5.0], [5.0, -1.0, -5.0]].map(Vec3::from);
    put(&mut world, BodyDef::fixed(), 0.0, Shape::mesh(&corners, &[[0, 1, 2]]).unwrap());
    let ball = Shape::sphere(0.5).unwrap();
    let within = |reach| world.nearby(&ball, Vec3::ZERO, reach, SOLID).unwrap();
    assert_eq!([0.0, 1.0, f32::INFINITY].map(|reach| within(reach).len()), [1, 2, 3]);
    let hits = within(2.5);
    assert_hit(Some(hits[0]), -0.25, [-0.25, 0.0, 0.0], [1.0, 0.0, 0.0]);
    assert_hit(Some(hits[1]), 0.5, [0.0, -1.0, 0.0], [0.0, 1.0, 0.0]);
    assert_hit(Some(hits[2]), 2.0, [2.5, 0.0, 0.0], [-1.0, 0.0, 0.0]);
    assert_eq!((hits[0].triangle, hits[1].triangle), (None, Some(0)));
    assert!(world.nearby(&ball, Vec3::ZERO, f32::NAN, SOLID).is_err());
}
