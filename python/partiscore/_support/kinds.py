"""What kind of thing a value is. No library is imported: until it is loaded, it has no values."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, TypeGuard

Guard = Callable[[object], TypeGuard[Any]]
"""Past one, a value has the attributes of its library, whose types need not be installed."""

_REMEMBERED_TYPES = 64


def _instance_of(**classes: str) -> Guard:
    """Each keyword is a module, with `__` for a dot, and its value names some of its classes."""
    wanted = [(module.replace("__", "."), names.split()) for module, names in classes.items()]

    known: dict[type, bool] = {}

    def is_instance(value: object) -> TypeGuard[Any]:
        if (answer := known.get(type(value))) is None:
            if len(known) >= _REMEMBERED_TYPES:
                known.clear()
            answer = known[type(value)] = any(
                isinstance(value, getattr(sys.modules.get(module), name, ()))
                for module, names in wanted
                for name in names
            )
        return answer

    return is_instance


is_anndata = _instance_of(anndata="AnnData")
is_frame = _instance_of(pandas="DataFrame", polars="DataFrame", pyarrow="Table RecordBatch")
is_igraph = _instance_of(igraph="Graph")
is_masked_array = _instance_of(numpy__ma="MaskedArray")
is_sparse = _instance_of(scipy__sparse="spmatrix sparray")
is_stored_array = _instance_of(h5py="Dataset", zarr="Array")
is_xarray = _instance_of(xarray="DataArray Variable")

is_pandas_frame = _instance_of(pandas="DataFrame")
is_series = _instance_of(pandas="Series")
is_pandas_column = _instance_of(pandas="Series Index", pandas__api__extensions="ExtensionArray")
is_multi_index = _instance_of(pandas="MultiIndex")
is_categorical = _instance_of(pandas="Categorical")
is_pandas_time = _instance_of(pandas="Timestamp Timedelta")
is_arrow_backed = _instance_of(pandas__arrays="ArrowExtensionArray")
is_numpy_backed = _instance_of(pandas__arrays="NumpyExtensionArray")
is_nullable_array = _instance_of(pandas__arrays="IntegerArray FloatingArray BooleanArray")
is_datetime_array = _instance_of(pandas__arrays="DatetimeArray")
is_pandas_sparse = _instance_of(pandas__arrays="SparseArray")
is_category_type = _instance_of(pandas="CategoricalDtype", polars="Enum")

is_polars_series = _instance_of(polars="Series")
is_polars_enum_type = _instance_of(polars="Enum")
is_polars_object_type = _instance_of(polars="Object")
is_pyarrow_column = _instance_of(pyarrow="Array ChunkedArray")
is_pyarrow_dictionary_type = _instance_of(pyarrow="DictionaryType")
is_pyarrow_scalar = _instance_of(pyarrow="Scalar")
is_pyarrow_table = _instance_of(pyarrow="Table RecordBatch")

is_torch_tensor = _instance_of(torch="Tensor")
is_cupy_array = _instance_of(cupy="ndarray")
is_jax_array = _instance_of(jax="Array")

is_dask_array = _instance_of(dask__array="Array")
is_dask_series = _instance_of(dask__dataframe="Series Index")
is_dask_frame = _instance_of(dask__dataframe="DataFrame")
is_dask_column = _instance_of(dask__array="Array", dask__dataframe="Series Index")

is_duckdb_relation = _instance_of(duckdb="DuckDBPyRelation")
is_polars_lazy_frame = _instance_of(polars="LazyFrame")
is_ibis_table = _instance_of(ibis="Table")
is_spark_frame = _instance_of(
    pyspark__sql="DataFrame", pyspark__sql__connect__dataframe="DataFrame"
)
is_narwhals_frame = _instance_of(narwhals="DataFrame LazyFrame")
is_engine_column = _instance_of(
    duckdb="Expression",
    polars="Expr",
    ibis="Expr Deferred",
    pyspark__sql="Column",
    pyspark__sql__connect__column="Column",
    narwhals="Expr",
)
