//! Allocation that fails with an error. Whatever grows with the input is allocated here,
//! because Rust's ordinary allocation aborts the process.

use bytemuck::Zeroable;

use crate::{Error, Result};

/// A vector of zeros. Its pages are first touched by the thread that writes them.
pub fn zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map(on_huge_pages).map_err(|()| Error::OutOfMemory)
}

/// An empty vector with room for `capacity` values.
pub fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(capacity)?;
    Ok(on_huge_pages(values))
}

/// Asks for huge pages, as NumPy does: a large buffer then costs far fewer faults and TLB misses.
fn on_huge_pages<T>(values: Vec<T>) -> Vec<T> {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 1 << 21;
        let start = values.as_ptr().cast::<u8>();
        let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
        let len = (values.capacity() * size_of::<T>()).saturating_sub(skipped);
        if len >= HUGE_PAGE {
            let first_page = start.wrapping_add(skipped).cast_mut().cast();
            // SAFETY: the pages lie inside the vector, and this advice leaves their contents alone.
            unsafe { libc::madvise(first_page, len - len % HUGE_PAGE, libc::MADV_HUGEPAGE) };
        }
    }
    values
}

/// Whether this many bytes could be had just now. No page of them is touched.
pub(crate) fn has_room(bytes: usize) -> bool {
    let mut probe = Vec::<u8>::new();
    let reserved = probe.try_reserve_exact(bytes);
    std::hint::black_box(probe);
    reserved.is_ok()
}

/// Collects an iterator of known length.
pub fn collect<T>(values: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut collected = with_capacity(values.len())?;
    collected.extend(values);
    Ok(collected)
}

/// Where each of some consecutive pieces ends.
pub(crate) fn running_sums(lengths: impl ExactSizeIterator<Item = usize>) -> Result<Vec<usize>> {
    let mut end = 0;
    collect(lengths.map(|len| {
        end += len;
        end
    }))
}

/// Appends one value.
#[inline]
pub fn push<T>(values: &mut Vec<T>, value: T) -> Result<()> {
    values.try_reserve(1)?;
    values.push(value);
    Ok(())
}

/// Cuts `values` into consecutive pieces of the given lengths, for threads to fill.
pub(crate) fn pieces<T>(
    mut values: &mut [T],
    lengths: impl ExactSizeIterator<Item = usize>,
) -> impl ExactSizeIterator<Item = &mut [T]> {
    lengths.map(move |len| {
        let (piece, rest) = std::mem::take(&mut values).split_at_mut(len);
        values = rest;
        piece
    })
}

/// Several lists, end to end.
pub(crate) fn joined<T>(parts: Vec<Vec<T>>) -> Result<Vec<T>> {
    let mut all = with_capacity(parts.iter().map(Vec::len).sum())?;
    parts.into_iter().for_each(|part| all.extend(part));
    Ok(all)
}
