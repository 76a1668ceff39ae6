//! Covers, entities and objects, where they must agree with the measures of partitions.

use partiscore_core::Runner;
use partiscore_core::cover::{COVER_MEASURES, Covers};
use partiscore_core::fields::{ENTITY_MEASURES, entity_scores};
use partiscore_core::keys::Key;
use partiscore_core::keys::Weights;
use partiscore_core::objects::{Objects, Overlaps};
use partiscore_core::sample::{Design, SAMPLE_MEASURES, Sample, estimates};
use partiscore_core::table::Side;
use proptest::prelude::*;

use crate::{Stream, assert_close, config, score, table_of, table_of_items};

/// The members of each cluster, end to end and `copies` times over, and the size of each.
fn groups_of(labels: &[Key], copies: usize) -> (Vec<Key>, Vec<u64>) {
    let members =
        |label| (0..labels.len() as Key).filter(move |&item| labels[item as usize] == label);
    let all = (0..copies).flat_map(|_| 0..40);
    (
        all.clone().flat_map(members).collect(),
        all.map(|label| members(label).count() as u64).collect(),
    )
}

proptest! {
    #![proptest_config(config(60))]

    // A few copies are counted by subsets, and many by meeting the partners.
    #[test]
    fn copies_of_partitions_score_as_the_partitions(seed: u64, len in 2..400usize, clusters in 2..40u64, copies in 1..12usize) {
        let (mut stream, runner) = (Stream(seed), Runner::new(2));
        let (truth, pred) = (stream.labels(len, clusters), stream.labels(len, clusters));
        let sides = [groups_of(&truth, copies), groups_of(&pred, copies)];
        let covers = Covers::new([&sides[0].0, &sides[1].0], [&sides[0].1, &sides[1].1], None, runner).unwrap();
        let found = covers.scores(&COVER_MEASURES, runner).unwrap();
        let (table, swapped) = (table_of_items(&truth, &pred), table_of_items(&pred, &truth));
        assert_close(found[2], score(&table, "adjusted_rand_score"));
        assert_close(found[3], (score(&table, "larsen_aone_score") + score(&swapped, "larsen_aone_score")) / 2.0);
        assert_close(found[6], score(&table, "bcubed_f_score"));
    }

    #[test]
    fn entities_of_any_size_score_as_their_table(seed: u64, scale in 0..44u32) {
        let (mut stream, runner) = (Stream(seed), Runner::new(2));
        let cells: Vec<_> = (0..40).map(|cell| (cell % 8, stream.below(9) as Key, 1 + stream.below(2 << scale))).collect();
        let table = table_of(&cells);
        let rows = entity_scores(&[(&table, [None; 2])], &ENTITY_MEASURES, runner).unwrap();
        assert_close(rows[1].1[2], score(&table, "bcubed_f_score"));
        let lacking = entity_scores(&[(&table, [Some(0), Some(1)])], &ENTITY_MEASURES, runner).unwrap();
        assert!(lacking.iter().flat_map(|row| row.1).all(|score| (0.0..=1.0).contains(&score)));
        let cells = table.cells(runner).unwrap();
        let sample = Sample::new(cells.lines[0].clone(), Some(Weights::Plain(&cells.counts)), Design::Uniform, runner).unwrap();
        for (name, found) in SAMPLE_MEASURES.iter().zip(estimates(&sample, &[&cells.lines[1]], 0.95, runner).unwrap()) {
            assert_close(found.estimate, score(&table, &format!("{name}_score")));
        }
    }

    #[test]
    fn objects_match_themselves_at_every_threshold(seed: u64, clusters in 1..50u64) {
        let truth = Stream(seed).labels(300, clusters);
        let table = table_of_items(&truth, &truth.iter().map(|id| 7 - id).collect::<Vec<_>>());
        let (mut objects, marks) = (Objects::new(&[0.1, 1.0]).unwrap(), vec![false; table.sums(Side::True).len()]);
        let runner = Runner::new(2);
        objects.add(&Overlaps::new(&table, [&marks, &marks], &marks, runner).unwrap(), runner).unwrap();
        let columns = objects.detections();
        assert_eq!(columns[0], ("tp", vec![marks.len() as f64; 2]));
        assert_eq!(columns[9], ("panoptic_quality", vec![1.0; 2]));
        assert_eq!([objects.aggregated_jaccard(), objects.seg()], [1.0; 2]);
    }
}
