use partiscore_core::Runner;
use partiscore_core::exec::Progress;
use partiscore_core::exec::simd::Level;
use partiscore_core::keys::Key;
use partiscore_core::memberships::{Memberships, Order, Values, compare_memberships};
use proptest::prelude::*;

use crate::{Stream, assert_close, config, score, table_of_items};

const ITEMS: usize = 150;

fn scores(sides: [Memberships; 2], level: Level) -> [f64; 3] {
    compare_memberships(sides, &Progress::default(), Runner::new(2).with_level(level)).unwrap()
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn hard_memberships_score_as_their_labels_on_either_route(seed: u64, width in 2..200usize) {
        let mut stream = Stream(seed);
        let labels = [(); 2].map(|()| stream.labels(ITEMS, width as u64));
        let table = table_of_items(&labels[0], &labels[1]);
        let one_hot = |at: usize, labels: &[Key]| f64::from(labels[at / width] as usize == at % width);
        let dense = labels.each_ref().map(|x| (0..ITEMS * width).map(|at| one_hot(at, x)).collect::<Vec<_>>());
        let cols = labels.each_ref().map(|x| x.iter().map(|&label| label as u32).collect::<Vec<_>>());
        let starts: Vec<_> = (0..=ITEMS).collect();
        for values in [
            dense.each_ref().map(|x| Values::Wide(x, Order::ByRow)),
            cols.each_ref().map(|x| Values::Sparse(&starts, x, &[1.0; ITEMS])),
        ] {
            let found = scores(values.map(|values| Memberships { values, shape: [ITEMS, width] }), Level::preferred());
            assert_close(found[1], score(&table, "adjusted_rand_score"));
            assert_close(found[2], score(&table, "clustering_accuracy_score"));
        }
    }

    #[test]
    fn no_layout_and_no_instructions_change_a_score(seed: u64, width in 2..40usize) {
        let mut stream = Stream(seed);
        let by_row = [(); 2].map(|()| (0..ITEMS * width).map(|_| stream.below(100) as f64 / 100.0 / width as f64).collect::<Vec<_>>());
        let by_column = by_row.each_ref().map(|x| (0..x.len()).map(|at| x[at % ITEMS * width + at / ITEMS]).collect::<Vec<_>>());
        let of = |sides: &[Vec<f64>; 2], order, level| {
            scores(sides.each_ref().map(|x| Memberships { values: Values::Wide(x, order), shape: [ITEMS, width] }), level)
        };
        for &level in Level::available() {
            assert_eq!(of(&by_column, Order::ByColumn, level), of(&by_row, Order::ByRow, Level::preferred()));
        }
    }
}
