//! Properties of the core, against naive code.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` turn these quick, seeded runs into a long search.

mod assignment;
mod chance;
mod counting;
mod formulas;
mod interrupts;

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
}

fn table_of(cells: &[(Key, Key, u64)]) -> Table {
    let rows = Numbers(cells.iter().map(|cell| cell.0).collect::<Vec<_>>());
    let cols = Numbers(cells.iter().map(|cell| cell.1).collect::<Vec<_>>());
    let counts: Vec<_> = cells.iter().map(|cell| cell.2 as f64).collect();
    count(&rows, &cols, Some(Weights::Plain(&counts)), Runner::new(1)).unwrap().table
}

fn score(table: &Table, name: &str) -> f64 {
    let measure = Measure::named(name, Options::default()).unwrap();
    measure.score(&TableStats::new(table, &Memo::default(), Runner::new(2))).unwrap().as_f64()
}
