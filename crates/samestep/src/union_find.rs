//! Union–find, over a list that holds each element's parent.

/// The root of an element's tree. It halves the path there.
#[inline]
pub(crate) fn root(parents: &mut [u32], index: u32) -> usize {
    let mut index = index as usize;
    while parents[index] as usize != index {
        parents[index] = parents[parents[index] as usize];
        index = parents[index] as usize;
    }
    index
}
