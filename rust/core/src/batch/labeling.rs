//! A column that is read once, to be counted many times.

use crate::count::encode;
use crate::exec::ranges;
use crate::keys::{BLOCK, Key, Keys, Numbers, Reader};
use crate::table::Fate;
use crate::{Result, Runner, memory};

/// A labeling, encoded in the narrowest integers that hold its clusters.
pub struct Labeling {
    pub(crate) codes: Box<dyn Keys>,
    len: usize,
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
        Ok((Self { codes, len: interned.keys.len(), fates: Vec::new() }, interned.keys))
    }

    /// Sets what becomes of the items of each code.
    pub fn set_fates(&mut self, fates: Vec<Fate>) {
        self.fates = if fates.iter().all(|&fate| fate == Fate::Keep) { Vec::new() } else { fates };
    }

    /// The number of codes.
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The code of each item.
    pub(crate) fn to_codes(&self, runner: Runner) -> Result<Vec<u32>> {
        let mut codes = memory::with_capacity(self.codes.len())?;
        let mut reader = Reader::new(&*self.codes, runner.level());
        for block in ranges(0..self.codes.len(), BLOCK) {
            runner.check_at(block.end - 1)?;
            codes.extend(reader.read(block).iter().map(|&code| code as u32));
        }
        Ok(codes)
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
