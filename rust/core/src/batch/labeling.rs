//! A column that is read once, to be counted many times.

use crate::count::{Counted, count_codes, encode};
use crate::exec::{TASK_STEPS, ranges};
use crate::keys::{BLOCK, Extent, Key, Keys, Numbers, Reader};
use crate::table::{Edited, Treatment};
use crate::{Result, Runner, memory};

/// In place of a code, for items that are each a cluster of their own.
pub const ALONE: u32 = u32::MAX;
/// In place of a code, for items that a labeling says nothing of.
pub const ABSENT: u32 = u32::MAX - 1;

/// A labeling, encoded in the narrowest integers that hold its clusters.
pub struct EncodedLabels {
    pub(crate) codes: Box<dyn Keys>,
    len: usize,
    /// What becomes of the items of each code. Empty if all are kept.
    treatments: Vec<Treatment>,
}

impl EncodedLabels {
    /// Encodes a column, and returns the key of each code too.
    pub fn new(column: &dyn Keys, runner: Runner) -> Result<(Self, Vec<Key>)> {
        if let Some(encoded) = Self::of_narrow_range(column, runner)? {
            return Ok(encoded);
        }
        let interned = encode(column, runner)?;
        let ids = interned.ids.iter();
        let codes: Box<dyn Keys> = match interned.keys.len() {
            ..=0x80 => Box::new(Numbers(memory::collect(ids.map(|&id| id as i8))?)),
            0x81..=0x1_0000 => Box::new(Numbers(memory::collect(ids.map(|&id| id as u16))?)),
            _ => Box::new(Numbers(interned.ids)),
        };
        Ok((Self { codes, len: interned.keys.len(), treatments: Vec::new() }, interned.keys))
    }

    /// Keys that fill a narrow range need no hashing: each one's offset is its code.
    fn of_narrow_range(column: &dyn Keys, runner: Runner) -> Result<Option<(Self, Vec<Key>)>> {
        const WIDEST: usize = 0x80;
        let (items, level) = (column.len(), runner.level());
        if items == 0
            || Extent::of_blocks(column, ranges(0..items, BLOCK).take(1), level).span() > WIDEST
        {
            return Ok(None);
        }
        let extent = Extent::of(column, runner)?;
        if extent.span() > WIDEST {
            return Ok(None);
        }
        let (mut codes, last): (Vec<i8>, _) = (memory::zeroed(items)?, (extent.span() - 1) as u8);
        runner.for_steps(items / 4).map(
            codes.chunks_mut(TASK_STEPS).enumerate(),
            |(task, codes)| {
                let mut reader = Reader::new(column, level);
                for (start, codes) in
                    (task * TASK_STEPS..).step_by(BLOCK).zip(codes.chunks_mut(BLOCK))
                {
                    let pairs = reader.read(start..start + codes.len()).iter().zip(codes);
                    // Bounded, since another thread may write to the labels.
                    let offset = |key: Key| (key.wrapping_sub(extent.min) as u8).min(last) as i8;
                    level.run(
                        #[inline(always)]
                        || pairs.for_each(|(&key, code)| *code = offset(key)),
                    );
                }
                Ok(())
            },
        )?;
        let (mut is_met, len) = ([false; WIDEST], extent.span());
        for (step, block) in codes.chunks(BLOCK).enumerate() {
            runner.check_at(step)?;
            block.iter().for_each(|&code| is_met[code as usize % WIDEST] = true);
            if !is_met[..len].contains(&false) {
                break;
            }
        }
        let keys: Vec<_> = (0..len).filter(|&x| is_met[x]).map(|x| extent.min + x as Key).collect();
        if keys.len() < len {
            let ranks: [i8; WIDEST] =
                std::array::from_fn(|x| is_met[..x].iter().filter(|&&met| met).count() as i8);
            codes.iter_mut().for_each(|code| *code = ranks[*code as usize % WIDEST]);
        }
        Ok(Some((
            Self { codes: Box::new(Numbers(codes)), len: keys.len(), treatments: Vec::new() },
            keys,
        )))
    }

    /// Sets what becomes of the items of each code.
    pub fn set_treatments(&mut self, treatments: Vec<Treatment>) {
        self.treatments = if treatments.iter().all(|&treatment| treatment == Treatment::Keep) {
            Vec::new()
        } else {
            treatments
        };
    }

    /// The number of codes.
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The code of each item.
    pub fn to_codes(&self, runner: Runner) -> Result<Vec<u32>> {
        let mut codes = memory::with_capacity(self.codes.len())?;
        let mut reader = Reader::new(&*self.codes, runner.level());
        for block in ranges(0..self.codes.len(), BLOCK) {
            runner.check_at(block.end - 1)?;
            codes.extend(reader.read(block).iter().map(|&code| code as u32));
        }
        Ok(codes)
    }

    /// The items of each code.
    pub fn sizes(&self, runner: Runner) -> Result<Vec<u64>> {
        let mut sizes = memory::zeroed(self.len)?;
        let mut reader = Reader::new(&*self.codes, runner.level());
        for block in ranges(0..self.codes.len(), BLOCK) {
            runner.check_at(block.end - 1)?;
            reader.read(block).iter().for_each(|&code| sizes[code as usize] += 1);
        }
        Ok(sizes)
    }

    /// The table against another labeling, under the treatments of both, with the code of each line.
    pub(super) fn against(&self, other: &Self, runner: Runner) -> Result<Counted> {
        let Counted { table, keys } =
            count_codes([&*self.codes, &*other.codes], [self.len, other.len], runner)?;
        if !self.has_exceptions() && !other.has_exceptions() {
            return Ok(Counted { table, keys });
        }
        let treatments = [self.treatments(&keys[0])?, other.treatments(&keys[1])?];
        let Edited { table, origins, .. } = table.edit([&treatments[0], &treatments[1]], runner)?;
        let kept = |side: usize| {
            memory::collect(origins[side].iter().map(|&line| keys[side][line as usize]))
        };
        Ok(Counted { table, keys: [kept(0)?, kept(1)?] })
    }

    pub(crate) fn has_exceptions(&self) -> bool {
        !self.treatments.is_empty()
    }

    #[inline]
    pub(crate) fn treatment(&self, code: Key) -> Treatment {
        self.treatments.get(code as usize).copied().unwrap_or(Treatment::Keep)
    }

    pub(super) fn treatments(&self, codes: &[Key]) -> Result<Vec<Treatment>> {
        memory::collect(codes.iter().map(|&code| self.treatment(code)))
    }
}
