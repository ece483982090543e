//! Asks for memory ahead of its use, without waiting for it. Stable Rust can only do so on x86-64.

/// Where it is false, looking ahead is not worth its own loads.
pub(crate) const HAS_PREFETCH: bool = cfg!(target_arch = "x86_64");

const LINE: usize = 64;

/// Has the cache fetch a value, but for a last line that it only reaches into by not being aligned.
#[inline(always)]
pub(crate) fn prefetch<T: ?Sized>(value: &T) {
    prefetch_bytes(std::ptr::from_ref(value).cast(), size_of_val(value));
}

/// The same for the first `bytes` of an item, without a branch. An index out of range does no harm.
#[inline(always)]
pub(crate) fn prefetch_item<T>(items: &[T], index: u32, bytes: usize) {
    prefetch_bytes(items.as_ptr().wrapping_add(items.len().min(index as usize)).cast(), bytes);
}

#[inline(always)]
fn prefetch_bytes(start: *const i8, bytes: usize) {
    for index in 0..bytes.div_ceil(LINE) {
        line(start.wrapping_add(index * LINE));
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn line(address: *const i8) {
    use fearless_simd::{Level, kernel};
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

    kernel!(
        #[inline(always)]
        fn fetch(_sse2: Sse2, address: *const i8) {
            _mm_prefetch::<_MM_HINT_T0>(address);
        }
    );
    if let Some(sse2) = Level::baseline().as_sse2() {
        fetch(sse2, address);
    }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn line(_: *const i8) {}
