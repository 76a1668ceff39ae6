//! Properties of the core, against naive code.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` turn these quick, seeded runs into a long search.

mod assignment;
mod chance;
mod consensus;
mod counting;
mod formulas;
mod interrupts;
mod many_tables;
mod memberships;
mod other_fields;

use partiscore_core::Runner;
use partiscore_core::count::count;
use partiscore_core::keys::{Key, Numbers, Weights};
use partiscore_core::measures::{Measure, Options};
use partiscore_core::stats::{Memo, TableStats};
use partiscore_core::table::Table;
use proptest::test_runner::{Config, RngSeed};

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}

/// A reproducible stream of numbers, for inputs too long to draw item by item.
struct Stream(u64);

impl Stream {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 24) % limit
    }

    fn labels(&mut self, len: usize, clusters: u64) -> Vec<Key> {
        (0..len).map(|_| self.below(clusters) as Key).collect()
    }
}

fn measure(name: &str) -> Measure {
    Measure::named(name, Options::default()).unwrap()
}

/// The table of two lists of labels.
fn table_of_items(truth: &[Key], pred: &[Key]) -> Table {
    count(&Numbers(truth), &Numbers(pred), None, Runner::new(1)).unwrap().table
}

fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-11 * expected.abs().max(1.0), "{found} {expected}");
}

fn table_of(cells: &[(Key, Key, u64)]) -> Table {
    let rows = Numbers(cells.iter().map(|cell| cell.0).collect::<Vec<_>>());
    let cols = Numbers(cells.iter().map(|cell| cell.1).collect::<Vec<_>>());
    let counts: Vec<_> = cells.iter().map(|cell| cell.2 as f64).collect();
    count(&rows, &cols, Some(Weights::Plain(&counts)), Runner::new(1)).unwrap().table
}

fn score(table: &Table, name: &str) -> f64 {
    measure(name).score(&TableStats::new(table, &Memo::default(), Runner::new(2))).unwrap().as_f64()
}
