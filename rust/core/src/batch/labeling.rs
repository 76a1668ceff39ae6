//! A column that is read once, to be counted many times.

use crate::count::encode;
use crate::keys::{Key, Keys, Numbers};
use crate::table::Fate;
use crate::{Result, Runner, memory};

/// A labeling, encoded in the narrowest integers that hold its clusters.
pub struct Labeling {
    pub(crate) codes: Box<dyn Keys>,
    /// What becomes of the items of each code. Empty if all are kept.
    fates: Vec<Fate>,
}

impl Labeling {
    /// Encodes a column, and returns the key of each code too.
    pub fn new(column: &dyn Keys, runner: Runner) -> Result<(Self, Vec<Key>)> {
        let interned = encode(column, runner)?;
        let ids = interned.ids.iter();
        let codes: Box<dyn Keys> = match interned.keys.len() {
            ..=0x100 => Box::new(Numbers(memory::collect(ids.map(|&id| id as u8))?)),
            0x101..=0x1_0000 => Box::new(Numbers(memory::collect(ids.map(|&id| id as u16))?)),
            _ => Box::new(Numbers(interned.ids)),
        };
        Ok((Self { codes, fates: Vec::new() }, interned.keys))
    }

    /// Sets what becomes of the items of each code.
    pub fn set_fates(&mut self, fates: Vec<Fate>) {
        self.fates = if fates.iter().all(|&fate| fate == Fate::Keep) { Vec::new() } else { fates };
    }

    pub(crate) fn has_exceptions(&self) -> bool {
        !self.fates.is_empty()
    }

    #[inline]
    pub(crate) fn fate(&self, code: Key) -> Fate {
        self.fates.get(code as usize).copied().unwrap_or(Fate::Keep)
    }

    pub(super) fn fates(&self, codes: &[Key]) -> Result<Vec<Fate>> {
        memory::collect(codes.iter().map(|&code| self.fate(code)))
    }
}
