//! What some bodies touch, in one array, whose layout `web/src/babylon/collisions.ts` repeats.

use samestep::Contact;
use wasm_bindgen::prelude::*;

use super::World;
use super::query::sorted;
use crate::Result;
use crate::convert::{ToJs, read};

#[wasm_bindgen]
impl World {
    /// A row for each pair of colliders: their ids, their deepest point, and their whole impulse.
    pub fn touches(&self, bodies: &JsValue) -> Result<Vec<f64>> {
        let bodies = sorted(read(bodies, "bodies")?);
        let mut contacts = self.view()?.contacts();
        contacts.retain(|&Contact { a, b, .. }| {
            [a, b].iter().any(|id| bodies.binary_search(&id.body).is_ok())
        });
        let mut rows = Vec::new();
        for pair in contacts.chunk_by(|one, next| (one.a, one.b) == (next.a, next.b)) {
            let deepest = pair.iter().min_by(|a, b| a.separation.total_cmp(&b.separation));
            let &Contact { a, b, exact_point, normal, separation, .. } =
                deepest.unwrap_or(&pair[0]);
            let impulse = pair.iter().map(|contact| contact.impulse).sum();
            for id in [a, b] {
                rows.extend([id.body.to_js().unchecked_into_f64(), id.index.into()]);
            }
            rows.extend(exact_point.to_array());
            rows.extend([normal.x, normal.y, normal.z, separation, impulse].map(f64::from));
        }
        Ok(rows)
    }
}
