use partiscore_core::Runner;
use partiscore_core::batch::EncodedLabels;
use partiscore_core::consensus::{Limits, Objective, consensus};
use partiscore_core::exec::Progress;
use partiscore_core::keys::{Key, Numbers};
use proptest::prelude::*;

use crate::{Stream, config, score, table_of_items};

fn runs_of(seed: u64, items: usize) -> Vec<Vec<Key>> {
    let mut stream = Stream(seed);
    let base = stream.labels(items, 4);
    let count = 1 + stream.below(5);
    let mut noisy =
        |&label: &Key| if stream.below(3) == 0 { stream.below(6) as Key } else { label };
    (0..count).map(|_| base.iter().map(&mut noisy).collect()).collect()
}

fn found(runs: &[Vec<Key>], objective: Objective, limits: Limits, threads: usize) -> Vec<Key> {
    let runner = Runner::new(threads);
    let encoded: Vec<_> =
        runs.iter().map(|x| EncodedLabels::new(&Numbers(&x[..]), runner).unwrap().0).collect();
    consensus(&encoded.iter().collect::<Vec<_>>(), objective, limits, &Progress::default(), runner)
        .unwrap()
}

fn loss(labels: &[Key], runs: &[Vec<Key>], objective: Objective) -> f64 {
    let of_run = |run: &Vec<Key>| match objective {
        Objective::Ari => -score(&table_of_items(labels, run), "adjusted_rand_score"),
        Objective::Vi => score(&table_of_items(labels, run), "variation_of_information"),
    };
    runs.iter().map(of_run).sum()
}

fn is_within(labels: &[Key], limits: Limits) -> bool {
    let mut sorted = labels.to_vec();
    sorted.sort_unstable();
    let clusters = sorted.chunk_by(|a, b| a == b);
    limits.clusters.is_none_or(|wanted| wanted as usize == clusters.clone().count())
        && clusters.map(<[_]>::len).all(|size| size >= limits.min_size as usize)
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn no_allowed_move_improves_a_consensus(seed: u64, by_vi: bool, clusters in 0..4u32, min_size in 1..4u32) {
        let (runs, objective) = (runs_of(seed, 12), if by_vi { Objective::Vi } else { Objective::Ari });
        let limits = Limits { clusters: (clusters > 0).then_some(clusters), min_size, ..Limits::NONE };
        let labels = found(&runs, objective, limits, 1);
        assert!(is_within(&labels, limits));
        let least = loss(&labels, &runs, objective) - 1e-11;
        for (item, to) in (0..12).flat_map(|item| (0..13).map(move |to| (item, to))) {
            let mut moved = labels.clone();
            moved[item] = to;
            assert!(!is_within(&moved, limits) || loss(&moved, &runs, objective) >= least);
        }
        assert!(limits != Limits::NONE || runs.iter().all(|run| loss(run, &runs, objective) >= least));
    }
}

#[test]
fn threads_do_not_change_a_consensus() {
    let runs = runs_of(3, 20_000);
    assert_eq!(
        found(&runs, Objective::Ari, Limits::NONE, 1),
        found(&runs, Objective::Ari, Limits::NONE, 4)
    );
}
