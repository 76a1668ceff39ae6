"""How well do two clusterings agree? Exact measures, at the speed of reading the labels."""

import importlib as _importlib
import typing as _typing

from partiscore import _partiscore
from partiscore._analysis.pairwise import consensus_index, pairwise_scores
from partiscore._analysis.report import Report, compare
from partiscore._analysis.selection import Selection, select_n_clusters
from partiscore._measures.drop_in import (
    adjusted_mutual_info_score,
    adjusted_rand_score,
    completeness_score,
    expected_mutual_information,
    fowlkes_mallows_score,
    homogeneity_completeness_v_measure,
    homogeneity_score,
    mutual_info_score,
    normalized_mutual_info_score,
    rand_score,
    v_measure_score,
)
from partiscore._measures.information import (
    Bounds,
    Entropies,
    adjusted_information_distance,
    cluster_entropy,
    dom_q0,
    dom_q2_score,
    entropies,
    entropy,
    expected_mutual_information_bounds,
    information_distance,
    normalized_information_distance,
    normalized_variation_of_information,
    variation_of_information,
)
from partiscore._measures.matching import (
    bcubed_f_score,
    bcubed_precision_score,
    bcubed_recall_score,
    best_matching,
    clustering_accuracy_score,
    inverse_purity_score,
    larsen_aone_score,
    misclassification_index,
    purity_score,
    set_f_score,
    van_dongen_distance,
)
from partiscore._measures.matrices import contingency_matrix, pair_confusion_matrix
from partiscore._measures.pairs import (
    PairCounts,
    hubert_gamma_score,
    mirkin_distance,
    pair_counts,
    pair_f_score,
    pair_jaccard_score,
    pair_precision_score,
    pair_recall_score,
)
from partiscore._sklearn.patch import patch_sklearn, unpatch_sklearn
from partiscore._support import released as _released
from partiscore._support import threadpoolctl as _threadpoolctl
from partiscore._support import threads as _threads
from partiscore._support.threads import get_num_threads, set_num_threads
from partiscore._support.versions import show_versions
from partiscore._table.contingency import CellCounts, Contingency

__all__ = [
    "Bounds",
    "CellCounts",
    "Contingency",
    "Entropies",
    "PairCounts",
    "Report",
    "Selection",
    "adjusted_information_distance",
    "adjusted_mutual_info_score",
    "adjusted_rand_score",
    "bcubed_f_score",
    "bcubed_precision_score",
    "bcubed_recall_score",
    "best_matching",
    "cluster_entropy",
    "clustering_accuracy_score",
    "compare",
    "completeness_score",
    "consensus_index",
    "contingency_matrix",
    "dom_q0",
    "dom_q2_score",
    "entropies",
    "entropy",
    "expected_mutual_information",
    "expected_mutual_information_bounds",
    "fowlkes_mallows_score",
    "get_num_threads",
    "homogeneity_completeness_v_measure",
    "homogeneity_score",
    "hubert_gamma_score",
    "information_distance",
    "inverse_purity_score",
    "larsen_aone_score",
    "mirkin_distance",
    "misclassification_index",
    "mutual_info_score",
    "normalized_information_distance",
    "normalized_mutual_info_score",
    "normalized_variation_of_information",
    "pair_confusion_matrix",
    "pair_counts",
    "pair_f_score",
    "pair_jaccard_score",
    "pair_precision_score",
    "pair_recall_score",
    "pairwise_scores",
    "patch_sklearn",
    "purity_score",
    "rand_score",
    "select_n_clusters",
    "set_f_score",
    "set_num_threads",
    "show_versions",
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
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
