//! Every formula, in a build that checks for overflow and asserts what `ExactSum` assumes.

use partiscore_core::Runner;
use partiscore_core::count::count;
use partiscore_core::keys::{Key, Numbers, Weights};
use partiscore_core::measures::{FAMILIES, Measure, Options};
use partiscore_core::stats::{Memo, TableStats};
use partiscore_core::table::{Side, Treatment};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::config;

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn scores_of_extreme_tables_stay_in_range(
        cells in vec((0..4 as Key, 0..4 as Key, select(&[1.0, 1.0, 2.0, 7.0, 4e9, 1e15])), 0..9),
        scale in select(&[1.0, 1.0, 1.0, 0.3, 1e-200]),
        noise in select(&[Treatment::Keep, Treatment::Singletons]),
    ) {
        let rows = Numbers(cells.iter().map(|cell| cell.0).collect::<Vec<_>>());
        let cols = Numbers(cells.iter().map(|cell| cell.1).collect::<Vec<_>>());
        let weights: Vec<_> = cells.iter().map(|cell| cell.2 * scale).collect();
        let (runner, memo) = (Runner::new(1), Memo::default());
        let table = count(&rows, &cols, Some(Weights::Plain(&weights)), runner).unwrap().table;
        let [rows, cols] = Side::BOTH.map(|side| {
            let treatment = |line| if line == 1 && scale == 1.0 { noise } else { Treatment::Keep };
            (0..table.sums(side).len()).map(treatment).collect::<Vec<_>>()
        });
        let table = table.edit([&rows, &cols], runner).unwrap().table;
        for spec in FAMILIES.iter().flat_map(|family| family.1) {
            let measure = Measure::named(spec.name, Options::default()).unwrap();
            match measure.score(&TableStats::new(&table, &memo, runner)).map(|value| value.as_f64()) {
                Ok(score) => assert!((spec.range[0]..=spec.range[1]).contains(&score), "{} {score}", spec.name),
                Err(error) => assert!(table.is_fractional(), "{} {error}", spec.name),
            }
        }
    }
}
