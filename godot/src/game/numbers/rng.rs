use godot::prelude::*;
use samestep_game::{Fixed, Rng};

/// A seeded random number generator, to keep in a match's state.
///
/// A seed gives the same values on every platform, in every release, and as in Rust. It is not fit
/// for secrets. `SamestepRng.new()` has the seed 0.
///
/// ```gdscript
/// var rng := SamestepRng.seeded(7)
/// var roll := rng.range(1, 7)
/// ```
#[derive(GodotClass)]
#[class(init, base = RefCounted)]
pub struct SamestepRng {
    #[init(val = Rng::new(0))]
    pub rng: Rng,
}

#[godot_api]
impl SamestepRng {
    /// The generator for a seed.
    #[func]
    fn seeded(seed: i64) -> Gd<SamestepRng> {
        Gd::from_object(Self { rng: Rng::new(seed.cast_unsigned()) })
    }

    /// An independent generator, which depends on this one's seed and on `number` but not on what
    /// has been drawn. Give each system its own, so that a new draw in one disturbs no other.
    #[func]
    fn stream(&self, number: i64) -> Gd<SamestepRng> {
        Gd::from_object(Self { rng: self.rng.stream(number.cast_unsigned()) })
    }

    /// 32 random bits.
    #[func]
    fn next_u32(&mut self) -> i64 {
        self.rng.next_u32().into()
    }

    /// A uniform 32-bit integer from `from` to just below `end`. An empty range gives `from`.
    #[func]
    fn range(&mut self, from: i32, end: i32) -> i32 {
        self.rng.range(from..end)
    }

    /// A uniform number from `from` to just below `end`, with 24 random bits.
    #[func]
    fn range_float(&mut self, from: f32, end: f32) -> f32 {
        self.rng.range_f32(from..end)
    }

    /// A uniform `SamestepFixed` number from `from` to just below `end`.
    #[func]
    fn range_fixed(&mut self, from: i64, end: i64) -> i64 {
        self.rng.range_fixed(Fixed::from_bits(from)..Fixed::from_bits(end)).to_bits()
    }

    /// True `numerator` times in `denominator`.
    #[func]
    fn chance(&mut self, numerator: u32, denominator: u32) -> bool {
        self.rng.chance(numerator, denominator)
    }

    /// One of the items, or `null` if there are none.
    #[func]
    fn choose(&mut self, items: AnyArray) -> Variant {
        let items: Vec<_> = items.iter_shared().collect();
        self.rng.choose(&items).cloned().unwrap_or_default()
    }

    /// Puts the items in a uniformly random order.
    #[func]
    fn shuffle(&mut self, items: AnyArray) {
        let mut order: Vec<_> = items.iter_shared().collect();
        self.rng.shuffle(&mut order);
        items.to_variant().call("assign", vslice![VarArray::from_iter(order)]);
    }
}
