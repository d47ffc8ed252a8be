"""Writes the Parquet files in this folder. It needs pyarrow."""

import uuid
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

HERE = Path(__file__).parent

cases = pa.Table.from_pylist([
    {"id": "007", "turns": [{"role": "user", "text": 'Say "é"\n'}, {"role": "bot", "text": None}],
     "source": {"page": 3, "tags": ["a", "b"]}, "grid": [[1, 2], []], "weight": 0.5, "safe": True},
    {"id": "t2", "turns": [], "source": None, "grid": [], "weight": float("nan"), "safe": False},
    {"id": "t3", "turns": [{"role": "user", "text": ""}],
     "source": {"page": -1, "tags": []}, "grid": [[3]], "weight": -2.0, "safe": True},
]).append_column("__index_level_0__", pa.array([0, 4, 9]))

for compression in ["none", "snappy", "gzip", "zstd", "lz4", "brotli"]:
    pq.write_table(
        cases, HERE / f"{compression}.parquet", compression=compression, row_group_size=2, store_schema=False,
        write_statistics=False, data_page_version="2.0" if compression == "zstd" else "1.0",
    )

moment = datetime(2024, 3, 1, 13, 30, 5)
pq.write_table(pa.table({
    "id": pa.array([uuid.UUID(int=2**127 + 10).bytes], pa.uuid()),
    "price": pa.array([Decimal("-0.10")], pa.decimal128(5, 2)),
    "count": pa.array([2**64 - 1], pa.uint64()),
    "single": pa.array([0.1], pa.float32()),
    "day": [date(2024, 3, 1)],
    "local": pa.array([[moment]], pa.list_(pa.timestamp("ns"))),
    "utc": pa.array([moment], pa.timestamp("us", "UTC")),
    "level": pa.array(["easy"]).dictionary_encode(),
    "scores": pa.array([[(1, "one")]], pa.map_(pa.int32(), pa.string())),
    "image": [b"\x89P"],
    "nothing": [None],
}), HERE / "types.parquet", store_schema=False)
