"""Writes the files in this folder, with pyarrow 24 and pandas 3."""

import uuid
from collections.abc import Mapping
from datetime import date, datetime, time
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq


def write(name: str, columns: Mapping[str, object], **options: object) -> None:
    pq.write_table(
        pa.table(columns),
        name + ".parquet",
        store_schema=False,
        write_statistics=False,
        **options,
    )


# These have no time zone, as the column "local" has none.
moments = [
    datetime.fromisoformat("2024-02-29 12:30:01.5"),
    datetime.fromisoformat("1969-12-31 23:59:59.25"),
    None,
]
types = {
    "i64": pa.array([2**53 + 1, -(2**63), None]),
    "i8": pa.array([1, -2, None], pa.int8()),
    "u32": pa.array([2**32 - 1, 0, None], pa.uint32()),
    "u64": pa.array([2**64 - 1, 0, None], pa.uint64()),
    "f16": pa.array(
        np.array([1.5, -2, 0], np.float16), mask=np.array([False, False, True])
    ),
    "f32": pa.array([0.1, 2.0**30, None], pa.float32()),
    "f64": pa.array([1e-300, 12345678.0, None]),
    "bool": pa.array([True, False, None]),
    "text": pa.array(["Zoë", "a,b", None]),
    "category": pa.array(["x", "y", None]).dictionary_encode(),
    "date": pa.array([date(2024, 2, 29), date(1969, 12, 31), None]),
    "time": pa.array([time(1, 2, 3), time(0, 0, 0, 5000), None], pa.time32("ms")),
    "local": pa.array(moments, pa.timestamp("ns")),
    "utc": pa.array(moments, pa.timestamp("ms", "UTC")),
    "decimal": pa.array(
        [Decimal("1.250"), Decimal("-0.001"), None], pa.decimal128(9, 3)
    ),
    "uuid": pa.array(
        [uuid.UUID(int=1).bytes, uuid.UUID(int=2**127).bytes, None], pa.uuid()
    ),
    "null": pa.nulls(3),
}
write("types", types)
write(
    "spark",
    {name: types[name] for name in ("local", "decimal")},
    use_deprecated_int96_timestamps=True,
    store_decimal_as_integer=True,
)

codecs = ["none", "snappy", "gzip", "brotli", "lz4", "zstd"]
numbers = {codec: [f"n{k}" for k in range(250)] for codec in codecs}
write(
    "codecs",
    numbers,
    compression={codec: codec for codec in codecs},
    row_group_size=210,
    data_page_size=64,
    write_batch_size=70,
    use_dictionary=False,
)

embedding = pa.array([None, [0.5, 1], [2, None]], pa.list_(pa.float32()))
write(
    "lists",
    {"x": embedding, "id": [7, 8, 9]},
    row_group_size=1,
    data_page_version="2.0",
)
write("ragged", {"x": [[1, 2], [3]]})
write("struct", {"id": [1], "x": [{"a": 1}]})
write("words", {"x": [["a"]]})
write("deep", {"x": [[[1]]]})
write("empty", {"source": pa.array([], pa.int64())})

edges = pd.DataFrame({"source": [0, 1, 2], "target": [1, 2, 0], "weight": [0.5, 2, 4]})
edges.to_parquet("edges.parquet")
edges[["weight"]].set_axis(["a", "b", "c"]).to_parquet("index.parquet")
edges[["weight"]].set_axis(pd.RangeIndex(30, 0, -10, name="id")).to_parquet(
    "range.parquet"
)
write(
    "packed",
    {"x": ["x" * 1020] * 2048},
    compression="zstd",
    use_dictionary=False,
    write_batch_size=2048,
    data_page_size=4 << 20,
)
