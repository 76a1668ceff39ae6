//! Reads a one-dimensional NumPy array where it lies, with any stride, alignment or byte order.

use std::marker::PhantomData;
use std::ops::Deref;

use bytemuck::{Pod, Zeroable};
use numpy::PyUntypedArray;
use numpy::prelude::*;
use partiscore_core::exec::simd::Level;
use partiscore_core::keys::{Key, Keys, Number, Numbers};
use pyo3::prelude::*;

/// NumPy's boolean, which is true for any byte but zero.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Flag(u8);

impl Number for Flag {
    #[inline(always)]
    fn key(self) -> Key {
        (self.0 != 0).into()
    }
}

/// The keys of an array of booleans, integers, floats or times, or `None` for any other array.
pub fn keys_of(array: &Bound<PyUntypedArray>) -> Option<Box<dyn Keys>> {
    let dtype = array.dtype();
    match (dtype.kind(), dtype.itemsize()) {
        (b'b', 1) => read::<Flag>(array),
        (b'i', 1) => read::<i8>(array),
        (b'i', 2) => read::<i16>(array),
        (b'i', 4) => read::<i32>(array),
        (b'i' | b'm' | b'M', 8) => read::<i64>(array),
        (b'u', 1) => read::<u8>(array),
        (b'u', 2) => read::<u16>(array),
        (b'u', 4) => read::<u32>(array),
        (b'u', 8) => read::<u64>(array),
        (b'f', 4) => read::<f32>(array),
        (b'f', 8) => read::<f64>(array),
        _ => None,
    }
}

fn read<T: Number>(array: &Bound<PyUntypedArray>) -> Option<Box<dyn Keys>> {
    let items = Strided::<T>::of(array)?;
    let plain = items.stride == size_of::<T>() as isize && items.data.cast::<T>().is_aligned();
    Some(if plain && !items.swapped && items.len > 0 {
        Box::new(Numbers(Contiguous(items)))
    } else {
        Box::new(items)
    })
}

/// The items of an array, which this keeps alive.
pub struct Strided<T> {
    _owner: Py<PyUntypedArray>,
    data: *const u8,
    len: usize,
    stride: isize,
    swapped: bool,
    item: PhantomData<T>,
}

// SAFETY: the memory belongs to the array, not to a thread, and is only ever read through this.
unsafe impl<T> Send for Strided<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Strided<T> {}

impl<T: Pod> Strided<T> {
    /// `None` unless the array has one dimension, and items of the size of `T`.
    pub fn of(array: &Bound<PyUntypedArray>) -> Option<Self> {
        let (&[len], &[stride]) = (array.shape(), array.strides()) else { return None };
        let dtype = array.dtype();
        (dtype.itemsize() == size_of::<T>()).then(|| Self {
            _owner: array.clone().unbind(),
            // SAFETY: the pointer is that of a live NumPy array.
            data: unsafe { (*array.as_array_ptr()).fields.data }.cast_const().cast(),
            len,
            stride,
            swapped: dtype.is_native_byteorder() == Some(false),
            item: PhantomData,
        })
    }

    /// An item, in the array's byte order.
    #[inline(always)]
    pub fn get(&self, index: usize) -> T {
        assert!(index < self.len);
        // SAFETY: NumPy keeps `len` items of this size at this stride, and any bits are a `T`.
        unsafe { self.data.offset(index as isize * self.stride).cast::<T>().read_unaligned() }
    }
}

impl<T: Number> Keys for Strided<T> {
    fn len(&self) -> usize {
        self.len
    }

    fn fill(&self, start: usize, keys: &mut [Key], _: Level) {
        let key_at = |index| {
            let mut item = self.get(index);
            if self.swapped {
                bytemuck::bytes_of_mut(&mut item).reverse();
            }
            item.key()
        };
        if self.stride == 0 && !keys.is_empty() {
            return keys.fill(key_at(start));
        }
        keys.iter_mut().zip(start..).for_each(|(key, index)| *key = key_at(index));
    }
}

/// Items that are aligned, side by side, in the machine's byte order, and at least one.
struct Contiguous<T>(Strided<T>);

impl<T: Pod> Deref for Contiguous<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: `read` checked the layout. Python code may write to the array meanwhile, as it
        // may under any NumPy function: any bits are a `T`, and the core checks every index.
        unsafe { std::slice::from_raw_parts(self.0.data.cast(), self.0.len) }
    }
}
