"""Arrays, data frames and AnnData objects as the frames that the engine reads."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _native


@dataclass(frozen=True)
class Input:
    """A table as the engine takes it, and what else is known of its samples."""

    table: _native.Frame | str
    # The names of its columns, unless it is a file or they have none.
    names: list[str] | None = None
    # One row a sample, from left to right.
    about_samples: pd.DataFrame | None = None

    @property
    def is_unnamed(self) -> bool:
        return self.names is None and not isinstance(self.table, str)


def table_input(table: Any, layer: str | None) -> Input:  # noqa: ANN401
    """Take any kind of table. AnnData is known by its parts, so that it need not be installed."""
    if all(hasattr(table, part) for part in ("X", "layers", "obs", "var")):
        return _from_anndata(table, layer)
    if layer is not None:
        raise TypeError("`layer` is for an AnnData object")
    if isinstance(table, str | os.PathLike):
        return Input(os.fspath(table))
    if isinstance(table, pd.Series):
        table = table.to_frame().T
    if isinstance(table, pd.DataFrame):
        return Input(from_pandas(table), _names(table.columns))
    numbers = np.atleast_2d(_numbers(table))
    if numbers.ndim != 2:
        raise ValueError(f"a table has two dimensions, not {numbers.ndim}")
    return Input(_native.Frame(_stand_in_names(numbers.shape[1]), numbers, []))


def from_pandas(frame: pd.DataFrame) -> _native.Frame:
    """The frame's index, if it has one of its own, and then its columns."""
    names = _names(frame.columns) or _stand_in_names(frame.shape[1])
    is_number = [dtype.kind in "fiu" for dtype in frame.dtypes]
    # What is left of the row numbers after filtering is no id, where there is another.
    is_numbering = frame.index.dtype.kind in "iu" and frame.index.name is None
    has_index = not is_numbering or (all(is_number) and not _is_default(frame.index))
    texts = []
    for level, name in enumerate(frame.index.names if has_index else []):
        unnamed = "time" if frame.index.dtype.kind in "mM" else ""
        cells = cells_of(frame.index.get_level_values(level))
        texts.append((level, unnamed if name is None else str(name), cells))
    levels = len(texts)
    texts += _texts(frame, names, [at for at, own in enumerate(is_number) if not own], levels)
    numbers = frame if all(is_number) else frame.loc[:, is_number]
    values = _numbers(numbers.to_numpy(np.float64, na_value=np.nan))
    return _native.Frame([n for n, own in zip(names, is_number, strict=True) if own], values, texts)


def _from_anndata(data: Any, layer: str | None) -> Input:  # noqa: ANN401
    values = data.X if layer is None else data.layers[layer]
    if values is None:
        raise ValueError("the AnnData object has no X; name one of its layers with `layer`")
    # A sparse matrix on disk loads first.
    values = values.to_memory() if hasattr(values, "to_memory") else values
    names = [str(name) for name in data.obs_names]
    words = [at for at, dtype in enumerate(data.var.dtypes) if dtype.kind not in "bfiu"]
    texts = [(0, "id", cells_of(data.var_names))]
    texts += _texts(data.var, [str(name) for name in data.var.columns], words, None)
    # AnnData numbers the samples that have no names.
    is_named = names != [str(number) for number in range(len(names))]
    frame = _native.Frame(
        names if is_named else _stand_in_names(len(names)), _numbers(values).T, texts
    )
    about_samples = data.obs.reset_index(drop=True) if data.obs.shape[1] else None
    return Input(frame, names if is_named else None, about_samples)


def _numbers(values: Any) -> NDArray[np.float64]:  # noqa: ANN401
    """The values themselves if they are an array of float64, in whatever layout; else a copy."""
    values = np.asanyarray(values.toarray() if hasattr(values, "toarray") else values)
    if values.dtype.kind not in "bfiuO":
        raise TypeError(f"a table holds numbers, not {values.dtype}")
    filled = np.ma.filled(values.astype(np.float64, copy=False), np.nan)
    return np.require(np.asarray(filled), None, "A")


def _texts(
    frame: pd.DataFrame, names: list[str], columns: list[int], offset: int | None
) -> list[tuple[int, str, list[str]]]:
    """Columns of text with their places: after `offset` others, or else side by side from 1."""
    return [
        (count if offset is None else offset + at, names[at], cells_of(frame.iloc[:, at]))
        for count, at in enumerate(columns, start=1)
    ]


def cells_of(column: pd.Series[Any] | pd.Index[Any]) -> list[str]:
    """Each cell as a file would hold it."""
    if column.dtype.kind == "m":
        return [f"{hours}h" for hours in column.to_numpy() / np.timedelta64(1, "h")]
    cells = column.to_numpy(object, na_value="")
    return [cell if type(cell) is str else str(cell) for cell in cells]


def _is_default(index: pd.Index[Any]) -> bool:
    return index.name is None and index.equals(pd.RangeIndex(len(index)))


def _names(columns: pd.Index[Any]) -> list[str] | None:
    """None for pandas' own numbering, which would pass for hourly times."""
    if isinstance(columns, pd.RangeIndex) and _is_default(columns):
        return None
    if columns.dtype.kind == "m":
        return cells_of(columns)
    return ["_".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in columns]


def _stand_in_names(count: int) -> list[str]:
    return [f"column{number}" for number in range(1, count + 1)]
