use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use partiscore_core::count::{Counted, Method, count, count_by_any_method, encode, encode_texts};
use partiscore_core::exec::simd::Level;
use partiscore_core::keys::{
    Chunked, FixedWidth, Key, Keys, Number, Numbers, Weights, float_of, read_all, unused_key,
};
use partiscore_core::table::{Blocks, Side};
use partiscore_core::{Error, Runner};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;

use crate::{Stream, config};

type Cells = BTreeMap<(Key, Key), f64>;

/// A family of columns that reaches every method, and the changes between them.
#[derive(Debug, Clone)]
struct Shape {
    seed: u64,
    clusters: u64,
    first: Key,
    step: Key,
    longest_run: u64,
    dominant_percent: u64,
    outlier: Option<Key>,
}

fn shapes() -> impl Strategy<Value = Shape> {
    (
        any::<u64>(),
        prop_oneof![1..4u64, 1..60u64, 1..1500u64, 1..30_000u64, 1..1_000_000u64],
        select(&[0, -1, -700, 1 << 40, Key::MIN, Key::MAX - 40]),
        select(&[1, 1, 1, 1, 3, 1 << 32, 0x5851_F42D_4C95_7F2D]),
        select(&[1, 1, 5, 3000]),
        select(&[0, 0, 70, 100]),
        select(&[None, None, Some(-9), Some(400), Some(1 << 31), Some(Key::MAX), Some(Key::MIN)]),
    )
        .prop_map(|(seed, clusters, first, step, longest_run, dominant_percent, outlier)| {
            Shape { seed, clusters, first, step, longest_run, dominant_percent, outlier }
        })
}

impl Shape {
    fn column(&self, len: usize) -> Vec<Key> {
        let mut stream = Stream(self.seed);
        let mut keys = Vec::new();
        while keys.len() < len {
            let dominant = stream.below(100) < self.dominant_percent;
            let cluster = if dominant { 0 } else { stream.below(self.clusters) as Key };
            let key = self.first.wrapping_add(cluster.wrapping_mul(self.step));
            keys.extend(std::iter::repeat_n(key, 1 + stream.below(self.longest_run) as usize));
        }
        keys.truncate(len);
        if let Some(outlier) = self.outlier.filter(|_| len > 0) {
            keys[stream.below(len as u64) as usize] = outlier;
        }
        keys
    }
}

fn sizes_of(counts: impl Iterator<Item = f64>) -> Vec<Blocks> {
    let mut copies = BTreeMap::new();
    counts.for_each(|count| *copies.entry(count.to_bits()).or_insert(0.0) += 1.0);
    copies.into_iter().map(|(bits, copies)| Blocks { size: f64::from_bits(bits), copies }).collect()
}

fn assert_counts(counted: &Counted, expected: &Cells, runner: Runner) {
    let Counted { table, keys } = counted;
    let profile = table.profile(runner).unwrap();
    assert_eq!(profile.filled, expected.len() as f64);
    assert!(table.is_fractional() || profile.cells == sizes_of(expected.values().copied()));
    let listed = table.cells(runner).unwrap().iter();
    let mut found: Vec<_> =
        listed.map(|([r, c], n)| ((keys[0][r as usize], keys[1][c as usize]), n)).collect();
    found.sort_by_key(|cell| cell.0);
    assert!(found.into_iter().eq(expected.iter().map(|(&pair, &count)| (pair, count))));
    for side in Side::BOTH {
        let mut sums = BTreeMap::new();
        for (&(row, col), count) in expected {
            *sums.entry([row, col][side as usize]).or_insert(0.0) += count;
        }
        let keys = &keys[side as usize];
        assert_eq!(keys.len(), sums.len());
        assert!(keys.iter().zip(table.sums(side)).all(|(key, sum)| sums[key] == *sum));
    }
}

fn naive(truth: &[Key], pred: &[Key], weight: impl Fn(usize) -> f64) -> Cells {
    let mut cells = Cells::new();
    for item in (0..truth.len()).filter(|&item| weight(item) > 0.0) {
        *cells.entry((truth[item], pred[item])).or_default() += weight(item);
    }
    cells
}

fn runners() -> impl Iterator<Item = Runner<'static>> {
    let levels = Level::available().iter();
    levels.flat_map(|&level| [1, 3].map(|threads| Runner::new(threads).with_level(level)))
}

fn lengths() -> impl Strategy<Value = usize> {
    prop_oneof![4 => 0..300usize, 4 => 0..20_000usize, 1 => 130_000..300_000usize]
}

/// A column that another thread seems to rewrite between any two reads.
struct Restless(AtomicU64, usize, u32);

impl Keys for Restless {
    fn len(&self) -> usize {
        self.1
    }

    fn fill(&self, _: usize, keys: &mut [Key], _: Level) {
        let reads = self.0.fetch_add(1, Relaxed);
        let mut stream = Stream(reads);
        keys.fill_with(|| stream.below(2 + (reads >> self.2)) as Key);
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn weights_add_up(len in lengths(), first in shapes(), second in shapes(), unit in select(&[1.0, 0.25])) {
        let (truth, pred) = (Numbers(first.column(len)), Numbers(second.column(len)));
        let weights: Vec<_> = (0..len).map(|item| (item * 7 % 5) as f64 * unit).collect();
        let narrow = Numbers(weights.iter().map(|&weight| weight as f32).collect::<Vec<_>>());
        let whole = Numbers(weights.iter().map(|&weight| weight as u8).collect::<Vec<_>>());
        let forms = [Weights::Plain(&weights), if unit == 1.0 { Weights::Integers(&whole) } else { Weights::Floats(&narrow) }];
        let expected = naive(&truth.0, &pred.0, |item| weights[item]);
        for (runner, form) in runners().zip(forms.into_iter().cycle()) {
            let counted = count(&truth, &pred, Some(form), runner).unwrap();
            assert_counts(&counted, &expected, runner);
            assert_eq!(counted.table.is_fractional(), weights.iter().any(|weight| weight.fract() != 0.0));
        }
    }

    #[test]
    fn narrow_and_chunked_columns_read_as_their_values(len in 0..3000usize, shape in shapes(), chunk in 1..700usize) {
        let narrow: Vec<i16> = shape.column(len).iter().map(|&key| key as i16).collect();
        let chunks = narrow.chunks(chunk).flat_map(|chunk| [chunk.to_vec(), vec![]]);
        let column = Chunked::new(chunks.map(|chunk| Box::new(Numbers(chunk)) as _).collect()).unwrap();
        let keys: Vec<Key> = narrow.iter().map(|&key| key.into()).collect();
        let floats = Numbers(narrow.iter().map(|&key| f32::from(key)).collect::<Vec<_>>());
        for runner in runners() {
            assert_counts(&count(&column, &floats, None, runner).unwrap(), &naive(&keys, &keys, |_| 1.0), runner);
        }
    }

    #[test]
    fn bytes_count_as_their_values(len in lengths(), first in shapes(), second in shapes()) {
        let bytes = [first, second].map(|shape| shape.column(len).iter().map(|&key| key as i8).collect::<Vec<_>>());
        let keys = bytes.each_ref().map(|column| column.iter().map(|&byte| Key::from(byte)).collect::<Vec<_>>());
        let (expected, [truth, pred]) = (naive(&keys[0], &keys[1], |_| 1.0), bytes.map(Numbers));
        for runner in runners() {
            assert_counts(&count(&truth, &pred, None, runner).unwrap(), &expected, runner);
        }
    }

    #[test]
    fn codes_lead_back_to_their_keys(len in lengths(), shape in shapes()) {
        let column = Numbers(shape.column(len));
        let interned = encode(&column, Runner::new(3)).unwrap();
        assert!(interned.ids.iter().map(|&id| interned.keys[id as usize]).eq(column.0.iter().copied()));
        assert_eq!(interned.keys.len(), naive(&column.0, &column.0, |_| 1.0).len());
        assert!(!column.0.contains(&unused_key(&column, Runner::new(3)).unwrap()));
    }

    #[test]
    fn codes_lead_back_to_their_strings(len in lengths(), shape in shapes(), width in 1..40usize) {
        let text = |key: Key| key.to_le_bytes().into_iter().chain([0; 32]).cycle().skip(key as usize % 40).take(width);
        let bytes: Vec<u8> = shape.column(len).into_iter().flat_map(text).collect();
        let (codes, dictionary) = encode_texts(&FixedWidth { bytes: &bytes, width }, Runner::new(3)).unwrap();
        let mut code_of = BTreeMap::new();
        for (&code, text) in codes.iter().zip(bytes.chunks(width)) {
            assert_eq!(dictionary.text(code as usize), text);
            assert_eq!(*code_of.entry(text).or_insert(code), code);
        }
    }

    #[test]
    fn a_float_is_recovered_from_its_key(float in prop_oneof![any::<f64>(), any::<i64>().prop_map(|i| (i >> 31) as f64)]) {
        assert_eq!(float_of(float.key()), float);
    }

    #[test]
    fn a_column_that_keeps_changing_still_gives_a_table(len in lengths(), slowness in 0..8u32) {
        let column = Restless(AtomicU64::new(0), len, slowness);
        let runner = Runner::new(3);
        let table = count(&column, &column, None, runner).unwrap().table;
        assert_eq!(table.cells(runner).unwrap().counts.iter().sum::<f64>(), len as f64);
    }
}

#[test]
fn every_method_on_every_level_counts_as_naive_code_does() {
    let uses = RefCell::new(BTreeMap::new());
    let check = |(len, (first, second)): (usize, (Shape, Shape))| {
        let (truth, pred) = (Numbers(first.column(len)), Numbers(second.column(len)));
        let expected = naive(&truth.0, &pred.0, |_| 1.0);
        for runner in runners() {
            let (counted, method) = count_by_any_method(&truth, &pred, None, runner).unwrap();
            assert_counts(&counted, &expected, runner);
            *uses.borrow_mut().entry(method).or_insert(0) += 1;
        }
        Ok(())
    };
    let cases = proptest::test_runner::contextualize_config(config(250));
    // Close keys, too many for a grid, are rare among the other shapes.
    let close = || shapes().prop_map(|x| Shape { clusters: 4000, step: 1, longest_run: 1, ..x });
    let pairs = prop_oneof![4 => (shapes(), shapes()), 1 => (close(), close())];
    TestRunner::new(cases).run(&(lengths(), pairs), check).unwrap();
    let used: Vec<_> = uses.into_inner().into_keys().collect();
    assert_eq!(used, [Method::Grid, Method::Banded, Method::Packed, Method::Condensed]);
}

#[test]
fn a_grid_larger_than_the_cache_counts_as_naive_code_does() {
    let mut stream = Stream(1);
    let rows: Vec<Key> = (0..2_600_000).map(|_| stream.below(3000) as Key).collect();
    let cols = rows.iter().map(|row| (7 * row + stream.below(4) as Key) % 3000).collect::<Vec<_>>();
    let expected = naive(&rows, &cols, |_| 1.0);
    let (truth, pred) = (Numbers(rows), Numbers(cols));
    for runner in runners() {
        assert_counts(&count(&truth, &pred, None, runner).unwrap(), &expected, runner);
    }
}

#[test]
fn rows_that_mostly_keep_to_one_column_count_as_naive_code_does() {
    let mut stream = Stream(1);
    let rows: Vec<Key> = (0..200_000).map(|_| stream.below(4000) as Key).collect();
    let col = |row: &Key| if stream.below(10) < 8 { row / 2 } else { stream.below(4000) as Key };
    let cols: Vec<Key> = rows.iter().map(col).collect();
    let expected = naive(&rows, &cols, |_| 1.0);
    let (truth, pred) = (Numbers(rows), Numbers(cols));
    for runner in runners() {
        let (counted, method) = count_by_any_method(&truth, &pred, None, runner).unwrap();
        assert_eq!(method, Method::Banded);
        assert_counts(&counted, &expected, runner);
    }
}

#[test]
fn keys_at_the_edges_of_32_bits_count_as_naive_code_does() {
    let spans = [(1 << 32) - 2, (1 << 32) - 1, 1 << 32, (1 << 32) + 1];
    let firsts = [Key::MIN, -1 << 31, 0, Key::MAX - (1 << 32) - 1];
    for (span, first) in spans.into_iter().flat_map(|span| firsts.map(|first| (span, first))) {
        // The extremes lie where the sample meets them, and then where it does not.
        for (len, at) in [(100, 0), (9000, 0), (9000, 100)] {
            let mut stream = Stream(1);
            let mut edged: Vec<Key> =
                (0..len).map(|_| first + span / 2 - 2500 + stream.below(5001) as Key).collect();
            edged[at..at + 2].copy_from_slice(&[first, first + span]);
            let columns = [Numbers(edged), Numbers((0..len).map(|item| item % 4000).collect())];
            for (runner, side) in runners().zip([0, 1].into_iter().cycle()) {
                let (truth, pred) = (&columns[side], &columns[1 - side]);
                let expected = naive(&truth.0, &pred.0, |_| 1.0);
                assert_counts(&count(truth, pred, None, runner).unwrap(), &expected, runner);
            }
        }
    }
}

#[test]
fn a_key_that_wraps_around_into_the_packed_range_keeps_its_value() {
    let mut keys: Vec<Key> = (0..9000).map(|item| Key::MAX - item).collect();
    keys[100] = Key::MIN;
    let (column, runner) = (Numbers(keys), Runner::new(1));
    let expected = naive(&column.0, &column.0, |_| 1.0);
    assert_counts(&count(&column, &column, None, runner).unwrap(), &expected, runner);
}

#[test]
fn zeros_share_a_key_and_so_do_nans() {
    let column = Numbers(vec![0.0, -0.0, f64::NAN, -f64::NAN, 5e-324, f64::INFINITY]);
    for runner in runners() {
        let keys = read_all(&column, runner).unwrap();
        assert_eq!((keys[0], keys[2]), (keys[1], keys[3]));
        assert_eq!((float_of(keys[4]), float_of(keys[5])), (5e-324, f64::INFINITY));
    }
}

#[test]
fn bad_weights_are_refused() {
    let column = Numbers(vec![0, 1]);
    let error = |weights: &[f64]| {
        count(&column, &column, Some(Weights::Plain(weights)), Runner::new(1)).err()
    };
    assert_eq!(error(&[1.0, -1.0]), Some(Error::BadWeight(-1.0)));
    assert_eq!(error(&[2f64.powi(53), 1.0]), Some(Error::TotalTooLarge));
    assert_eq!(error(&[1.0]), Some(Error::LengthMismatch(2, 1)));
    assert_eq!(error(&[2f64.powi(53) - 1.0, 1.0]), None);
}
