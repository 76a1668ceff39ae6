"""One result of each kind. `tests/data` holds these as a release pickled them."""

import partiscore as ps


def stored_results():
    true, fine = ["a", "a", "a", "b", "b", "c", "c", None], [0, 0, 1, 1, 1, 2, -1, -1]
    runs, options = {"coarse": [0, 0, 0, 0, 0, 1, 1, 0], "fine": fine}, {"missing": "drop"}
    return {
        "Report": ps.compare(true, fine, {"mine": "vi", "ari": "ari"}, noise_pred=-1, **options),
        "runs": ps.compare_many(true, {"fine": true, "other": fine}, ["vi"], **options),
        "groups": ps.compare_many(true, runs, by=[0, 1] * 4, **options),
        "cuts": ps.compare_cuts([0, 0, 1], [[0, 1, 1, 2], [2, 3, 2, 3]]),
        "thresholds": ps.compare_thresholds([0, 0, 1], [0, 1], [1, 2], [0.9, 0.2]),
        "entities": ps.compare_entities(true, fine, missing="absent", noise_pred=[]),
        "objects": ps.match_instances([0, 1, 1, 1, 2], [0, 7, 7, 0, 0]),
        "covers": ps.compare_covers([{0, 1, 2}, {2, 3}], [{0, 1}, {2, 3}]),
        "Interval": ps.confidence_interval(true, fine, **options),
    }
