//! Sweeps, groups, pairs and deletions, against a fresh count of each table.

use std::sync::atomic::AtomicUsize;

use partiscore_core::Runner;
use partiscore_core::batch::pairwise::{Entries, Pairwise};
use partiscore_core::batch::{
    EncodedLabels, Units, count_many, interval, pair_labelings, score_groups,
};
use partiscore_core::exec::Progress;
use partiscore_core::keys::{Key, Numbers};
use partiscore_core::measures::FAMILIES;
use partiscore_core::merges::{Thresholds, Truth, sweep};
use proptest::prelude::*;

use crate::{Stream, assert_close, config, measure, score, table_of_items};

fn encoded(labels: &[Key]) -> EncodedLabels {
    EncodedLabels::new(&Numbers(labels), Runner::new(1)).unwrap().0
}

fn names() -> Vec<&'static str> {
    let specs = FAMILIES.iter().flat_map(|family| family.1);
    specs.map(|spec| spec.name).filter(|name| !name.contains("reduced")).collect()
}

fn only(labels: &[Key], is_kept: impl Fn(usize) -> bool) -> Vec<Key> {
    (0..labels.len()).filter(|&item| is_kept(item)).map(|item| labels[item]).collect()
}

proptest! {
    #![proptest_config(config(30))]

    #[test]
    fn each_threshold_scores_as_its_components(seed: u64, len in 2..60usize, classes in 1..20u64) {
        let (mut stream, runner) = (Stream(seed), Runner::new(2));
        let truth = stream.labels(len, classes);
        let ends = [stream.labels(len, len as u64), stream.labels(len, len as u64)];
        let strengths: Vec<_> = stream.labels(len, 12).iter().map(|&x| x as f64).collect();
        let mut plan = Thresholds::new(len, [&ends[0], &ends[1]], &strengths, runner).unwrap();
        let levels = plan.made.clone();
        plan.made.dedup();
        let measures: Vec<_> = names().into_iter().map(measure).collect();
        let known = Truth::new(&encoded(&truth), None, runner).unwrap();
        let columns = sweep(&known, &plan.merges, &plan.made, &measures, &Progress::default(), runner).unwrap();
        for (&least, made) in plan.scores.iter().zip(levels) {
            let mut pred: Vec<Key> = (0..len as Key).collect();
            for pair in (0..len).filter(|&pair| strengths[pair] >= least) {
                let [kept, gone] = [0, 1].map(|end| pred[ends[end][pair] as usize]);
                pred.iter_mut().filter(|label| **label == gone).for_each(|label| *label = kept);
            }
            let (table, stop) = (table_of_items(&truth, &pred), plan.made.binary_search(&made).unwrap());
            names().iter().zip(&columns).for_each(|(name, column)| assert_close(column[stop], score(&table, name)));
        }
    }

    #[test]
    fn each_group_scores_as_its_own_items(seed: u64, len in 1..200usize, groups in 1..6u64) {
        let (mut stream, runner) = (Stream(seed), Runner::new(2));
        let [truth, pred, by] = [7, 9, groups].map(|clusters| stream.labels(len, clusters));
        let (rows, [group_of, _]) = pair_labelings([&Numbers(&by[..]), &Numbers(&truth[..])], runner).unwrap();
        let counted = count_many(&rows, &[&Numbers(&pred[..])], None, runner).unwrap().remove(0);
        let homes = counted.keys[0].iter().map(|&code| group_of[code as usize] as u32).collect();
        let measures: Vec<_> = names().into_iter().map(measure).collect();
        let scored = score_groups(&[(&counted.table, homes)], groups as usize, &measures, runner).unwrap();
        for (group, found) in scored.iter().enumerate() {
            let [truth, pred] = [&truth, &pred].map(|side| only(side, |item| by[item] == group as Key));
            let table = table_of_items(&truth, &pred);
            names().iter().zip(&found.scores).for_each(|(name, &value)| assert_close(value, score(&table, name)));
        }
    }

    #[test]
    fn each_pair_scores_as_its_own_table(seed: u64, len in 1..300usize, clusters in 1..300u64) {
        let (mut stream, name) = (Stream(seed), "adjusted_mutual_info_score");
        let runs = [3, clusters, clusters].map(|clusters| stream.labels(len, clusters));
        let codes = runs.each_ref().map(|run| encoded(run));
        let (rows, mut scores) = (&codes.each_ref(), [0.0; 9]);
        let matrix = Pairwise { rows, cols: rows, entries: Entries::Upper, measure: measure(name), least_overlap: 1 };
        matrix.run(&mut scores, &AtomicUsize::new(0), Runner::new(2)).unwrap();
        for (entry, &found) in scores.iter().enumerate() {
            assert_close(found, score(&table_of_items(&runs[entry / 3], &runs[entry % 3]), name));
        }
    }

    #[test]
    fn runs_of_few_clusters_score_as_their_tables_to_the_bit(seed: u64, len in 1..2000usize, clusters in 1..10u64) {
        let mut stream = Stream(seed);
        let [first, other] = [clusters; 2].map(|clusters| stream.labels(len, clusters));
        let alike = (0..len).map(|item| if item % 4 == 0 { other[item] } else { first[item] }).collect();
        let runs = [first, other, alike];
        let codes = runs.each_ref().map(|run| encoded(run));
        for name in names() {
            let (rows, mut scores) = (&codes.each_ref(), [0.0; 9]);
            let matrix = Pairwise { rows, cols: rows, entries: Entries::All, measure: measure(name), least_overlap: 1 };
            matrix.run(&mut scores, &AtomicUsize::new(0), Runner::new(2)).unwrap();
            for (entry, &found) in scores.iter().enumerate() {
                prop_assert_eq!(found, score(&table_of_items(&runs[entry / 3], &runs[entry % 3]), name), "{}", name);
            }
        }
    }

    #[test]
    fn the_standard_error_is_that_of_each_item_left_out(seed: u64, len in 5..90usize) {
        let (mut stream, runner) = (Stream(seed), Runner::new(2));
        let (truth, pred) = (stream.labels(len, 4), stream.labels(len, 6));
        let table = table_of_items(&truth, &pred);
        for name in ["adjusted_rand_score", "adjusted_mutual_info_score", "purity_score", "bcubed_f_score", "set_f_score"] {
            let units = Units::of_table(&table, measure(name).spec.needs, runner).unwrap();
            let found = interval(&[&table], &units, measure(name), 0.95, &Progress::default(), runner).unwrap();
            let without = |item| score(&table_of_items(&only(&truth, |i| i != item), &only(&pred, |i| i != item)), name);
            let scores: Vec<f64> = (0..len).map(without).collect();
            let mean = scores.iter().sum::<f64>() / len as f64;
            let squares: f64 = scores.iter().map(|score| (score - mean).powi(2)).sum();
            assert_close(found.standard_error, (squares * (len - 1) as f64 / len as f64).sqrt());
        }
    }
}
