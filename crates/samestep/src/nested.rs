//! Nested iterators in little code.
//!
//! Each loop over a `flat_map` gets a copy of all its levels, which is quickest. WebAssembly is a download, so there they
//! share one copy of the step to the next item.

#[cfg(not(target_family = "wasm"))]
#[inline(always)]
pub(crate) fn shared<I: Iterator>(items: I) -> I {
    items
}

#[cfg(target_family = "wasm")]
#[inline(always)]
pub(crate) fn shared<I: Iterator>(mut items: I) -> impl Iterator<Item = I::Item> {
    std::iter::from_fn(
        #[inline(never)]
        move || items.next(),
    )
}
