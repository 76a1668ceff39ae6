"""Damaged Arrow buffers give a result or a ValueError. A crash ends the whole run."""

import numpy as np
import pyarrow as pa

import partiscore as ps

WORDS = [b"", b"a", b"twelve bytes", b"thirteen bytes", b"a much longer label than any of those"]
NASTY = [-1, -2, 0, 1, 12, 13, 40, 127, 2**30, 2**31 - 1, -(2**31)]
TYPES = [
    pa.string(),
    pa.large_string(),
    pa.binary(),
    pa.large_binary(),
]
if int(pa.__version__.split(".")[0]) >= 19:  # before, views cannot be made from buffers
    TYPES += [pa.string_view(), pa.binary_view()]


def damage(rng, values):
    for _ in range(rng.integers(0, 3) if values.size else 0):
        value = rng.choice(NASTY) if rng.random() < 0.7 else rng.integers(-(2**63), 2**63)
        values[rng.integers(values.size)] = np.array(value).astype(values.dtype)


def copied(array):
    """The array on buffers of its own, each just as long as it must be, and those buffers."""
    buffers = [each and np.frombuffer(each, "u1").copy() for each in array.buffers()]
    buffers = [
        each if isinstance(each, np.ndarray) or each is None else np.zeros(0, "u1")
        for each in buffers
    ]
    wrapped = [None if each is None else pa.py_buffer(each) for each in buffers]
    return pa.Array.from_buffers(array.type, len(array), wrapped), buffers


def damaged_column(rng):
    """PyArrow checks an array when it is made, so the damage comes last."""
    size = int(rng.choice([1, 2, 9, 70, 1500], p=[0.2, 0.2, 0.4, 0.19, 0.01]))
    nulls = rng.random(size) < rng.choice([0, 0.3])
    kind = TYPES[rng.integers(len(TYPES))]
    strings, buffers = copied(
        pa.array([WORDS[i] for i in rng.integers(0, 5, size)], kind, mask=nulls)
    )
    column, targets = strings, []
    if "view" in str(kind):
        targets.append(buffers[1].view("i4"))
    else:
        offsets = buffers[1].view("i8" if "large" in str(kind) else "i4")
        # The last offset declares the length of the data, which the array may only understate.
        targets.append(offsets[:size])
    if rng.random() < 0.4:
        width = rng.choice(["i1", "u1", "i2", "i4", "u4", "i8", "u8"])
        codes, code_buffers = copied(
            pa.array(
                rng.integers(0, min(size, 127), size).astype(width), mask=rng.random(size) < 0.2
            )
        )
        column = pa.DictionaryArray.from_arrays(codes, strings)
        targets += [code_buffers[1].view(width), code_buffers[0]]
    if rng.random() < 0.3:
        column = pa.chunked_array([column[int(rng.integers(size + 1)) :], column])
    for values in [*targets, buffers[0]]:
        if values is not None:
            damage(rng, values)
    if "view" not in str(kind) and rng.random() < 0.2:
        offsets[size] = rng.integers(-3, offsets[size] + 1)
    return column


def test_damaged_buffers_are_refused_or_scored(thorough):
    refused = 0
    cases = 100_000 if thorough else 2000
    for seed in range(cases):
        column = damaged_column(np.random.default_rng(seed))
        try:
            table = ps.Contingency(column, np.zeros(len(column), int), missing="label")
        except ValueError:
            refused += 1
        else:
            assert table.n_samples == len(column), seed
    print(f"{refused} of {cases} refused")
    assert 0.1 < refused / cases < 0.9
