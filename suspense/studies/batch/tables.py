"""From the stored results to the three Parquet tables, in the input's order and in flat memory."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from suspense.output import whole_file
from suspense.studies.batch.carried import as_type, free_names
from suspense.studies.batch.rows import FLAGS, TABLES
from suspense.studies.batch.store import Listed, Store

_GROUP_SCENES = 20_000  # held in memory at once
_FLAGS = (*FLAGS, "noise")
_FIRST = pa.schema(
    [(name, pa.string()) for name in ("id", "title", "error")]
    + [(name, pa.bool_()) for name in _FLAGS]
)
_LAST = pa.schema([("text_sha256", pa.string()), ("signature", pa.string())])
# Columns of few values. Trying a dictionary on each measure would double the time to write.
_REPETITIVE = ["id", "error", "signature", "notes.list.element"]


def write_tables(store: Store, folder: Path, signature: Mapping[str, Any]) -> dict[str, str]:
    """Returns the name in the stories table of each carried column."""
    schemas = {table: store.schema(table) for table in TABLES}
    ours = pa.unify_schemas([_FIRST, schemas["stories"], _LAST])
    names = free_names(store.carried_types, ours.names)
    carried_schema = pa.schema(store.carried_types)
    written = schemas | {
        "stories": pa.schema([*ours, *(f.with_name(names[f.name]) for f in carried_schema)])
    }
    # pandas gives this back as `DataFrame.attrs`.
    metadata = {"PANDAS_ATTRS": json.dumps({"format": 1, "signature": signature})}
    with ExitStack() as stack:
        files = {
            table: stack.enter_context(whole_file(folder / f"{table}.parquet")) for table in TABLES
        }
        writers = {
            table: stack.enter_context(
                parquet.ParquetWriter(
                    files[table], written[table].with_metadata(metadata), use_dictionary=_REPETITIVE
                )
            )
            for table in TABLES
        }
        for listed, carried in _groups(store):
            rows = {table: _gather(store, table, schemas[table], listed) for table in TABLES}
            stories = _stories(rows["stories"], listed, json.dumps(signature))
            carried = _conform(carried, carried_schema, len(listed))
            columns = [stories[name] for name in ours.names] + carried.columns
            rows["stories"] = pa.table(columns, schema=written["stories"])
            for table in TABLES:
                writers[table].write_table(rows[table].combine_chunks())
    return names


def _groups(store: Store) -> Iterator[tuple[list[Listed], pa.Table]]:
    for listed, carried in store.blocks():
        start = scenes = 0
        for end, entry in enumerate(listed, 1):
            scenes += entry.scenes or 0
            if scenes >= _GROUP_SCENES or end == len(listed):
                yield listed[start:end], carried.slice(start, end - start)
                start, scenes = end, 0


def _gather(store: Store, table: str, schema: pa.Schema, listed: list[Listed]) -> pa.Table:
    """The rows of these stories. A part may also hold others, or older texts under these ids."""
    wanted: dict[int, list[str]] = {}
    for entry in listed:
        if entry.part is not None:
            wanted.setdefault(entry.part, []).append(entry.id)
    pieces = [schema.empty_table()]
    for part, ids in wanted.items():
        pieces.append(_select(store.rows(table, part), ids))
    rows = pa.concat_tables(pieces, promote_options="permissive")
    return _select(rows, [entry.id for entry in listed])


def _select(rows: pa.Table, ids: list[str]) -> pa.Table:
    """The rows with these ids, in their order. Mostly they stand so already, and need no copy."""
    ranks = pc.index_in(rows["id"], pa.array(ids))
    order = pc.sort_indices(ranks).to_numpy()[: len(ranks) - ranks.null_count]
    if len(order) and np.array_equal(order, order[0] + np.arange(len(order), dtype=order.dtype)):
        return rows.slice(int(order[0]), len(order))
    return rows.take(order)


def _stories(scored: pa.Table, listed: list[Listed], signature: str) -> dict[str, Any]:
    """The columns with a row for every entry, failed or not."""
    ids, digests, titles, errors, _, _ = zip(*listed, strict=True)
    rows = scored.take(pc.index_in(pa.array(ids), scored["id"].combine_chunks()))
    columns = dict(zip(rows.column_names, rows.columns, strict=True))
    return columns | {
        "id": pa.array(ids),
        "title": pc.coalesce(columns.get("title", pa.array(titles)), pa.array(titles)),
        "error": pa.array(errors, pa.string()),
        **{f: columns.get(f, pa.nulls(len(ids), pa.bool_())).fill_null(False) for f in _FLAGS},
        "text_sha256": pa.array(digests),
        "signature": pa.repeat(signature, len(ids)),
    }


def _conform(table: pa.Table, schema: pa.Schema, rows: int) -> pa.Table:
    present = set(table.column_names)
    columns = [
        as_type(table[f.name], f.type) if f.name in present else pa.nulls(rows, f.type)
        for f in schema
    ]
    return pa.table(columns, schema=schema)
