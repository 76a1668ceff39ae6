"""How well do two clusterings agree? Exact measures, at the speed of reading the labels.

One score      adjusted_mutual_info_score, adjusted_rand_score, ...; list_measures() has them all
Many scores    compare
The table      Contingency, with the options for gaps, background, noise, ids and weights
Which is best  compare_many, compare_cuts, compare_thresholds
Is it real     confidence_interval
Objects        match_instances, object_matches, panoptic_quality
Entities       compare_entities, estimate_from_sample, labels_from_pairs
Overlapping    compare_covers, compare_memberships
No truth       pairwise_scores, consensus_index, select_n_clusters
Many runs      consensus_labels, cluster_stability, item_stability, compare_settings
What differs   Contingency.overlaps, relabel, item_agreement, partiscore.plot
Two releases   cluster_changes, relabel, sample_changes, estimate_change
Files          the partiscore command
Frames         data= names the columns of a frame, an AnnData or a table in an engine
scikit-learn   the same names as sklearn.metrics; make_scorer; patch_sklearn

Every measure takes two sets of labels, or one Contingency.
"""

import importlib as _importlib
import typing as _typing

from partiscore import _partiscore
from partiscore._fields.covers import compare_covers
from partiscore._fields.entities import compare_entities
from partiscore._fields.memberships import compare_memberships
from partiscore._measures.description import (
    dom_q0,
    dom_q2_score,
    normalized_reduced_mutual_info_score,
    reduced_mutual_info_score,
)
from partiscore._measures.distances import (
    adjusted_information_distance,
    cluster_entropy,
    information_distance,
    normalized_information_distance,
    normalized_variation_of_information,
    variation_of_information,
)
from partiscore._measures.entropies import (
    Bounds,
    Entropies,
    entropies,
    entropy,
    expected_mutual_information_bounds,
)
from partiscore._measures.information import (
    adjusted_mutual_info_score,
    completeness_score,
    expected_mutual_information,
    homogeneity_completeness_v_measure,
    homogeneity_score,
    mutual_info_score,
    normalized_mutual_info_score,
    v_measure_score,
)
from partiscore._measures.items import (
    bcubed_f_score,
    bcubed_precision_score,
    bcubed_recall_score,
    element_centric_score,
)
from partiscore._measures.matching import (
    best_matching,
    clustering_accuracy_score,
    inverse_purity_score,
    larsen_aone_score,
    misclassification_index,
    normalized_clustering_accuracy_score,
    pair_sets_score,
    purity_score,
    set_f_score,
    van_dongen_distance,
)
from partiscore._measures.matrices import contingency_matrix, pair_confusion_matrix
from partiscore._measures.pairs import (
    PairCounts,
    adjusted_fowlkes_mallows_score,
    adjusted_pair_precision_score,
    adjusted_pair_recall_score,
    adjusted_rand_score,
    balanced_adjusted_rand_score,
    fowlkes_mallows_score,
    hubert_gamma_score,
    mirkin_distance,
    pair_counts,
    pair_f_score,
    pair_jaccard_score,
    pair_precision_score,
    pair_recall_score,
    rand_score,
    standardized_rand_score,
)
from partiscore._measures.registry import list_measures
from partiscore._objects.matches import ObjectMatches, object_matches
from partiscore._objects.panoptic import panoptic_quality
from partiscore._objects.scores import aggregated_jaccard_score, match_instances, seg_score
from partiscore._releases.changes import Changes, cluster_changes
from partiscore._releases.judged import estimate_change, sample_changes
from partiscore._results.by_name import Row as _Row  # noqa: F401
from partiscore._results.reports import CoverReport, Report
from partiscore._results.reports import Summary as _Summary  # noqa: F401
from partiscore._results.scoreboard import Scoreboard
from partiscore._runs.consensus import cluster_stability, consensus_labels, item_stability
from partiscore._runs.pairwise import consensus_index, pairwise_scores
from partiscore._runs.selection import Selection, select_n_clusters
from partiscore._runs.settings import compare_settings
from partiscore._scoring.compare import compare
from partiscore._scoring.items import item_agreement, relabel
from partiscore._scoring.many import compare_many
from partiscore._sklearn.patch import patch_sklearn, unpatch_sklearn
from partiscore._sklearn.scorer import make_scorer
from partiscore._support import released as _released
from partiscore._support import spelling as _spelling
from partiscore._support import threadpoolctl as _threadpoolctl
from partiscore._support import threads as _threads
from partiscore._support.threads import get_num_threads, set_num_threads
from partiscore._support.versions import show_versions
from partiscore._sweeps.components import labels_from_pairs
from partiscore._sweeps.cuts import compare_cuts, dendrogram_purity_score
from partiscore._sweeps.thresholds import compare_thresholds
from partiscore._table.contingency import CellCounts, Contingency
from partiscore._uncertainty.interval import Interval, confidence_interval
from partiscore._uncertainty.sample import estimate_from_sample

__all__ = [
    "Bounds",
    "CellCounts",
    "Changes",
    "Contingency",
    "CoverReport",
    "Entropies",
    "Interval",
    "ObjectMatches",
    "PairCounts",
    "Report",
    "Scoreboard",
    "Selection",
    "adjusted_fowlkes_mallows_score",
    "adjusted_information_distance",
    "adjusted_mutual_info_score",
    "adjusted_pair_precision_score",
    "adjusted_pair_recall_score",
    "adjusted_rand_score",
    "aggregated_jaccard_score",
    "balanced_adjusted_rand_score",
    "bcubed_f_score",
    "bcubed_precision_score",
    "bcubed_recall_score",
    "best_matching",
    "cluster_changes",
    "cluster_entropy",
    "cluster_stability",
    "clustering_accuracy_score",
    "compare",
    "compare_covers",
    "compare_cuts",
    "compare_entities",
    "compare_many",
    "compare_memberships",
    "compare_settings",
    "compare_thresholds",
    "completeness_score",
    "confidence_interval",
    "consensus_index",
    "consensus_labels",
    "contingency_matrix",
    "dendrogram_purity_score",
    "dom_q0",
    "dom_q2_score",
    "element_centric_score",
    "entropies",
    "entropy",
    "estimate_change",
    "estimate_from_sample",
    "expected_mutual_information",
    "expected_mutual_information_bounds",
    "fowlkes_mallows_score",
    "get_num_threads",
    "homogeneity_completeness_v_measure",
    "homogeneity_score",
    "hubert_gamma_score",
    "information_distance",
    "inverse_purity_score",
    "item_agreement",
    "item_stability",
    "labels_from_pairs",
    "larsen_aone_score",
    "list_measures",
    "make_scorer",
    "match_instances",
    "mirkin_distance",
    "misclassification_index",
    "mutual_info_score",
    "normalized_clustering_accuracy_score",
    "normalized_information_distance",
    "normalized_mutual_info_score",
    "normalized_reduced_mutual_info_score",
    "normalized_variation_of_information",
    "object_matches",
    "pair_confusion_matrix",
    "pair_counts",
    "pair_f_score",
    "pair_jaccard_score",
    "pair_precision_score",
    "pair_recall_score",
    "pair_sets_score",
    "pairwise_scores",
    "panoptic_quality",
    "patch_sklearn",
    "purity_score",
    "rand_score",
    "reduced_mutual_info_score",
    "relabel",
    "sample_changes",
    "seg_score",
    "select_n_clusters",
    "set_f_score",
    "set_num_threads",
    "show_versions",
    "standardized_rand_score",
    "unpatch_sklearn",
    "v_measure_score",
    "van_dongen_distance",
    "variation_of_information",
]

__version__ = _partiscore.VERSION

# Pickles then name only this module, which leaves the private ones free to move.
for _name in __all__:
    globals()[_name].__module__ = __name__

_released.keep_pickled_paths(globals())
_threads.set_threads_from_environment()
_threadpoolctl.announce_threads()

if _typing.TYPE_CHECKING:
    from partiscore import plot as plot
    from partiscore import study as study
else:

    def __getattr__(name: str) -> object:
        if name in ("plot", "study"):
            return _importlib.import_module(f"{__name__}.{name}")
        hint = "" if name.startswith("_") else _spelling.suggestion(name, __all__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}{hint}")
