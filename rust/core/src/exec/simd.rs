//! Vector instructions, chosen at run time.
//!
//! Each kernel is written once, as plain loops, and `Level::run` compiles it for every level.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A set of vector instructions that this processor has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Level(Instructions);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Instructions {
    /// What every processor of the target has: SSE2 on x86-64, NEON on Arm.
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

/// How many of the available levels may be used.
static ALLOWED: AtomicUsize = AtomicUsize::new(usize::MAX);

impl Level {
    const PORTABLE: Self = Self(Instructions::Portable);

    /// The levels that this processor has, narrowest first.
    pub fn available() -> &'static [Self] {
        #[cfg(target_arch = "x86_64")]
        {
            use std::is_x86_feature_detected as has;
            if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("popcnt") {
                let all = &[Self::PORTABLE, Self(Instructions::Avx2), Self(Instructions::Avx512)];
                let wide =
                    has!("avx512f") && has!("avx512bw") && has!("avx512dq") && has!("avx512vl");
                return if wide { all } else { &all[..2] };
            }
        }
        &[Self::PORTABLE]
    }

    /// The widest level, unless another has been preferred.
    pub fn preferred() -> Self {
        let available = Self::available();
        available[ALLOWED.load(Relaxed).min(available.len()) - 1]
    }

    /// Makes this the level that later calls use.
    pub fn prefer(self) {
        let narrower = Self::available().iter().take_while(|&&level| level != self);
        ALLOWED.store(narrower.count() + 1, Relaxed);
    }

    /// The usual name of the instructions.
    pub fn name(self) -> &'static str {
        match self.0 {
            Instructions::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => "avx512",
        }
    }

    /// Runs `kernel`, which must be marked `#[inline(always)]`, with this level's instructions.
    #[inline(always)]
    pub fn run<R>(self, kernel: impl FnOnce() -> R) -> R {
        match self.0 {
            Instructions::Portable => kernel(),
            // SAFETY: only `available` makes this level, after it has detected these features.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => unsafe { with_avx2(kernel) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => unsafe { with_avx512(kernel) },
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn with_avx2<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt,avx512f,avx512bw,avx512dq,avx512vl")]
fn with_avx512<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}

/// A buffer whose vectors never straddle two cache lines.
#[repr(align(64))]
pub(crate) struct Aligned<T>(pub T);

/// Hints that `values[index]` is needed soon. The index may lie past the end.
#[inline(always)]
pub(crate) fn prefetch<T>(values: &[T], index: usize) {
    let address = values.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it never faults on any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the same holds for this instruction on Arm, and it changes no register or flag.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}

/// Bit `i` of the result is `test(i)`, for `i` below `len`, which is at most 64.
#[inline(always)]
pub(crate) fn bit_mask(len: usize, test: impl Fn(usize) -> bool) -> u64 {
    (0..len).fold(0, |mask, i| mask | u64::from(test(i)) << i)
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        position
    })
}

/// The mask of 64 flags, each of which is 0 or 1.
#[inline(always)]
pub(crate) fn mask_of_flags(flags: &[u8; 64]) -> u64 {
    /// Moves the low bit of each byte into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let words = flags.as_chunks().0.iter().map(|&eight| u64::from_le_bytes(eight));
    words.enumerate().fold(0, |mask, (i, word)| mask | (word.wrapping_mul(GATHER) >> 56) << (8 * i))
}
