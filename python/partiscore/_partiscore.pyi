from collections.abc import Callable, Sequence
from typing import Any, Literal, final

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "ABSENT",
    "ALONE",
    "COVER_MEASURES",
    "ENTITY_MEASURES",
    "EVENTS",
    "MEMBERSHIP_MEASURES",
    "OUTCOMES",
    "PAIR_CHANGES",
    "SAMPLE_MEASURES",
    "VERSION",
    "Column",
    "CountError",
    "Dictionary",
    "EncodedLabels",
    "Measure",
    "Merges",
    "NeedsCellsError",
    "Objects",
    "Panoptic",
    "Sample",
    "Spec",
    "Summaries",
    "Table",
    "Truth",
    "across_groups",
    "cluster_changes",
    "cluster_stability",
    "components",
    "consensus_labels",
    "count",
    "count_integers",
    "count_many",
    "count_matrix",
    "cover_scores",
    "draw_pairs",
    "encode_objects",
    "entity_scores",
    "estimate_change",
    "floats_of",
    "get_num_threads",
    "instruction_levels",
    "instructions",
    "interval_of_labelings",
    "interval_of_table",
    "item_stability",
    "membership_scores",
    "merge",
    "object_outcomes",
    "pairwise",
    "read_arrow",
    "read_fixed_width",
    "read_strings",
    "score_groups",
    "set_num_threads",
    "sorting_order",
    "specs",
    "spread",
    "treatment_codes",
    "use_instructions",
]

ABSENT: int
ALONE: int
COVER_MEASURES: list[str]
ENTITY_MEASURES: list[str]
MEMBERSHIP_MEASURES: list[str]
EVENTS: list[list[str]]
PAIR_CHANGES: list[str]
SAMPLE_MEASURES: list[str]
OUTCOMES: list[list[str]]
VERSION: str

_Report = Callable[[float], object]
_Columns = list[tuple[str, NDArray[np.float64]]]
_Image = tuple[Table, Sequence[NDArray[np.bool_]], NDArray[np.bool_]]
_Named = list[tuple[str, list[float]]]

class CountError(ValueError): ...
class NeedsCellsError(ValueError): ...

@final
class Column:
    @staticmethod
    def from_numbers(array: NDArray[Any], mask: NDArray[np.bool_] | None = None) -> Column: ...
    @staticmethod
    def from_codes(codes: NDArray[Any], gap_key: int | None) -> Column: ...
    @property
    def gap_key(self) -> int | None: ...
    @property
    def swapped_key(self) -> int | None: ...
    def __len__(self) -> int: ...
    def take(self, positions: NDArray[Any]) -> Column: ...
    def to_keys(self) -> NDArray[np.int64]: ...
    def encode(self) -> tuple[NDArray[np.uint32], NDArray[np.int64]]: ...

@final
class Dictionary:
    def texts(self, keys: NDArray[np.int64]) -> tuple[NDArray[np.uint8], NDArray[np.uint64]]: ...
    def strings(self, keys: NDArray[np.int64]) -> NDArray[np.object_]: ...
    def sorting_order(self, keys: NDArray[np.int64]) -> NDArray[np.int64]: ...

@final
class Spec:
    name: str
    family: str
    definition: str
    better: Literal["higher", "lower"] | None
    symmetric: bool
    bounds: tuple[float, float]
    settings: list[str]
    needs_whole_counts: bool
    has_running_update: bool
    needs_majority: bool
    needs_bcubed: bool
    needs_crossings: bool
    needs_cells: bool
    needs_matching: bool

@final
class Measure:
    def __new__(
        cls,
        name: str,
        *,
        average_method: Literal["min", "geometric", "arithmetic", "max", "joint"] = "arithmetic",
        beta: float = 1.0,
        base: float | None = None,
        normalize: bool | Literal["log_n", "log_k"] | None = None,
        symmetric: bool = False,
    ) -> Measure: ...
    @property
    def symmetric(self) -> bool: ...
    @property
    def bounds(self) -> tuple[float, float]: ...

@final
class Table:
    def __new__(
        cls,
        rows: NDArray[np.uint32],
        cols: NDArray[np.uint32],
        counts: NDArray[np.float64],
        singletons: Sequence[NDArray[np.bool_]],
        fractional: bool,
    ) -> Table: ...
    @property
    def total(self) -> float: ...
    @property
    def fractional(self) -> bool: ...
    def shape(self) -> tuple[int, int]: ...
    def has_repeats(self) -> bool: ...
    def equals(self, other: Table, partners: Sequence[NDArray[np.uint32]]) -> bool: ...
    def stored(self) -> int: ...
    def sums(self, axis: int) -> NDArray[np.float64]: ...
    def cells(self) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.float64]]: ...
    def edit(
        self, rows: NDArray[np.uint8], cols: NDArray[np.uint8]
    ) -> tuple[Table, list[NDArray[np.uint32]], float]: ...
    def score(self, measure: Measure) -> float: ...
    def entropies(self, base: float | None) -> list[float]: ...
    def expected_mutual_bounds(self, base: float | None) -> list[float]: ...
    def pair_counts(self) -> list[float]: ...
    def agreements(self) -> NDArray[np.float64]: ...
    def best_matching(self) -> NDArray[np.uint32]: ...
    def line_summaries(
        self, axis: int
    ) -> tuple[
        NDArray[np.uint32], NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]
    ]: ...

@final
class EncodedLabels:
    @staticmethod
    def encode(column: Column) -> tuple[EncodedLabels, NDArray[np.int64]]: ...
    @staticmethod
    def encode_pairs(
        first: Column, second: Column
    ) -> tuple[EncodedLabels, list[NDArray[np.int64]]]: ...
    def codes(self) -> NDArray[np.uint32]: ...
    def sizes(self) -> NDArray[np.uint64]: ...
    def set_treatments(self, treatments: NDArray[np.uint8]) -> None: ...

@final
class Summaries:
    def __new__(
        cls,
        ends: Sequence[int],
        *,
        kind: Sequence[int],
        size: NDArray[np.float64],
        copies: NDArray[np.float64],
        shared: NDArray[np.float64],
        most: NDArray[np.float64],
        squares: NDArray[np.float64],
        best_f: NDArray[np.float64],
        same: NDArray[np.float64],
    ) -> Summaries: ...
    def scores(self, measures: Sequence[Measure]) -> list[NDArray[np.float64]]: ...
    def entity_scores(self, names: Sequence[str]) -> _Named: ...

@final
class Truth:
    def __new__(cls, labeling: EncodedLabels, weights: NDArray[Any] | None) -> Truth: ...
    @property
    def fractional(self) -> bool: ...

@final
class Sample:
    def __new__(
        cls,
        entities: NDArray[np.uint32],
        records: NDArray[Any] | None,
        draws: float | None,
        chances: NDArray[np.float64] | None,
    ) -> Sample: ...
    def estimates(
        self, predictions: Sequence[NDArray[np.uint32]], level: float
    ) -> list[list[float]]: ...

@final
class Merges:
    @staticmethod
    def of_linkage(children: NDArray[np.float64]) -> Merges: ...
    @staticmethod
    def of_pairs(
        items: int, ends: Sequence[NDArray[np.int64]], scores: NDArray[np.float64]
    ) -> tuple[Merges, NDArray[np.float64], NDArray[np.uint32]]: ...
    def sweep(
        self,
        truth: Truth,
        stops: NDArray[np.uint32],
        measures: Sequence[Measure],
        report: _Report,
    ) -> list[NDArray[np.float64]]: ...
    def sweep_sample(
        self, sample: Sample, stops: NDArray[np.uint32]
    ) -> list[NDArray[np.float64]]: ...
    def purity(self, truth: Truth) -> float: ...

@final
class Objects:
    def __new__(cls, thresholds: Sequence[float]) -> Objects: ...
    def add(self, image: _Image) -> None: ...
    def detections(self) -> _Named: ...
    def aggregated_jaccard(self) -> float: ...
    def seg(self) -> float: ...

@final
class Panoptic:
    def __new__(cls) -> Panoptic: ...
    def add(
        self, image: _Image, classes: Sequence[NDArray[np.uint32]], is_crowd: NDArray[np.bool_]
    ) -> None: ...
    def scores(self) -> _Named: ...

def object_outcomes(
    image: _Image, threshold: float
) -> list[tuple[NDArray[np.uint32], NDArray[np.uint8], NDArray[np.int64], NDArray[np.float64]]]: ...
def components(items: int, ends: Sequence[NDArray[np.int64]]) -> NDArray[np.int64]: ...
def entity_scores(
    documents: Sequence[tuple[Table, Sequence[int | None]]], names: Sequence[str]
) -> _Named: ...
def cluster_changes(
    table: Table, places: Sequence[NDArray[np.uint32]]
) -> tuple[
    list[tuple[NDArray[np.uint8], list[NDArray[np.int64]], NDArray[np.uint32], float]],
    list[int],
    float,
]: ...
def draw_pairs(
    clusters: Sequence[NDArray[np.uint32]], randoms: NDArray[np.float64]
) -> tuple[list[NDArray[np.uint32]], NDArray[np.uint8], NDArray[np.float64], float]: ...
def estimate_change(
    changes: NDArray[np.uint8],
    weights: NDArray[np.float64],
    same: NDArray[np.bool_],
    base: float,
    level: float,
) -> _Named: ...
def cover_scores(
    ids: Sequence[NDArray[np.int64]],
    sizes: Sequence[NDArray[np.uint64]],
    n_items: int | None,
    names: Sequence[str],
) -> list[float]: ...
def consensus_labels(
    runs: Sequence[EncodedLabels],
    by_vi: bool,
    limits: tuple[int | None, int, bool],
    report: _Report,
) -> NDArray[np.int64]: ...
def cluster_stability(
    labels: EncodedLabels, runs: Sequence[EncodedLabels], report: _Report
) -> _Columns: ...
def item_stability(
    labels: EncodedLabels, runs: Sequence[EncodedLabels], report: _Report
) -> NDArray[np.float64]: ...
def across_groups(
    scores: NDArray[np.float64],
    predictions: int,
    is_lower_better: bool,
    range: Sequence[float],
    level: float,
) -> _Columns: ...
def membership_scores(truth: Any, pred: Any, report: _Report) -> list[float]: ...
def spread(
    truth: Column,
    pred: Column,
    keys: Sequence[NDArray[np.int64]],
    values: NDArray[np.int64],
    absent: int,
) -> NDArray[np.int64]: ...
def count_many(
    truth: EncodedLabels, predictions: Sequence[Column], weights: NDArray[Any] | None
) -> list[tuple[Table, list[NDArray[np.int64]]]]: ...
def score_groups(
    tables: Sequence[tuple[Table, NDArray[np.uint32]]], groups: int, measures: Sequence[Measure]
) -> list[NDArray[np.float64]]: ...
def interval_of_table(
    table: Table, measure: Measure, level: float, report: _Report
) -> list[float]: ...
def interval_of_labelings(
    labelings: Sequence[EncodedLabels],
    groups: EncodedLabels | None,
    weights: NDArray[Any] | None,
    measure: Measure,
    level: float,
    report: _Report,
) -> list[float]: ...
def count(
    truth: Column,
    pred: Column,
    weights: NDArray[Any] | None = None,
    *,
    keep: bool = True,
) -> tuple[Table, list[NDArray[np.int64]]]: ...
def merge(
    tables: Sequence[Table], keys: Sequence[NDArray[np.int64]], singletons_from: Sequence[int]
) -> tuple[Table, list[NDArray[np.int64]]]: ...
def count_matrix(
    entries: NDArray[Any], shape: Sequence[int]
) -> tuple[Table, list[NDArray[np.uint32]]] | None: ...
def count_integers(truth: object, pred: object) -> Table | None: ...
def encode_objects(items: list[Any] | NDArray[Any]) -> tuple[NDArray[Any], list[Any] | None]: ...
def sorting_order(keys: NDArray[np.uint64]) -> NDArray[np.int64]: ...
def floats_of(keys: NDArray[np.int64]) -> NDArray[np.float64]: ...
def pairwise(
    labelings: Sequence[Sequence[EncodedLabels]],
    entries: Literal["all", "upper", "strictly upper"],
    measure: Measure,
    least_overlap: int,
    scores: NDArray[np.float64],
    progress: Callable[[int], object],
) -> None: ...
def read_arrow(source: object) -> tuple[Column, Dictionary | None, str, str | None] | None: ...
def read_fixed_width(
    data: NDArray[np.uint8], width: int, mask: NDArray[np.bool_] | None
) -> tuple[Column, Dictionary]: ...
def read_strings(sources: Sequence[object]) -> tuple[Column, Dictionary] | None: ...
def specs() -> list[Spec]: ...
def treatment_codes() -> dict[str, int]: ...
def get_num_threads() -> int: ...
def set_num_threads(n: int) -> None: ...
def instructions() -> str: ...
def instruction_levels() -> list[str]: ...
def use_instructions(name: str) -> None: ...
