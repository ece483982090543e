//! Rays, casts and overlaps.

use super::*;

#[test]
fn queries_name_entities_and_heed_their_filter() {
    let (mut app, floor) = app_with_floor();
    let body = app.spawn((RigidBody::Static, at(0.0, 2.0, 0.0), CollisionLayers::new(0b10, 0)));
    let child = app.spawn((ChildOf(body), Collider::sphere(0.5), at(0.0, 1.0, 0.0)));
    let sensor = app.spawn((Sensor, Collider::sphere(0.5), at(0.0, 6.0, 0.0)));
    app.update();
    let check = move |query: SpatialQuery| -> Result {
        let (top, all) = (Vec3::Y * 10.0, SpatialQueryFilter::default);
        let first = |filter| query.cast_ray(top, Dir3::NEG_Y, 20.0, &filter).unwrap().unwrap();
        let hit = first(all());
        assert_eq!((hit.entity, hit.body, hit.distance, hit.normal), (child, body, 6.5, Vec3::Y));
        assert_eq!(first(all().with_sensors()).entity, sensor);
        assert_eq!(first(all().with_mask(0b01)).entity, floor);
        assert_eq!(first(all().with_excluded_entities([body])).entity, floor);
        let hits = query.cast_ray_all(top, Vec3::NEG_Y, 20.0, &all())?;
        assert_eq!(Vec::from_iter(hits.iter().map(|it| it.entity)), [child, floor]);

        let pair =
            Collider::compound([Vec3::ZERO, Vec3::NEG_Y].map(|it| (it, Collider::sphere(0.5))));
        let hit = query.cast_shape(&pair, top, Vec3::NEG_Y, 20.0, &all())?.unwrap();
        assert!(hit.entity == child && (hit.distance - 5.0).abs() < 1e-3);
        assert_eq!(query.cast_shape_all(&pair, top, Vec3::NEG_Y, 20.0, &all())?.len(), 2);
        assert_eq!(query.overlap_shape(&pair, Vec3::Y * 3.5, &all())?, [child]);
        assert_eq!(query.overlap_point(Vec3::Y * 3.2, &all())?, [child]);

        assert!(query.cast_ray(top, Vec3::ZERO, 1.0, &all()).is_err());
        assert!(query.overlap_shape(&Collider::sphere(-1.0), top, &all()).is_err());
        Ok(())
    };
    app.world_mut().run_system_once::<_, Result, _>(check).unwrap().unwrap();
}
