"""The types of the options. Their meanings and defaults are the commands' own."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypedDict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray


class AnnData(Protocol):
    """The parts by which an `anndata.AnnData` is known."""

    @property
    def obs(self) -> object: ...
    @property
    def var(self) -> object: ...


File: TypeAlias = str | os.PathLike[str]
Sheet: TypeAlias = File | pd.DataFrame
Table: TypeAlias = Sheet | AnnData | ArrayLike
Detector: TypeAlias = Callable[[NDArray[np.float64], NDArray[np.float64]], ArrayLike]
"""From a block of rows and their times to one score a row."""
Range: TypeAlias = float | str | Sequence[float]
"""One value, or the two ends of a range."""
Words: TypeAlias = str | Sequence[str]
AboutSamples: TypeAlias = str | Iterable[Any] | Mapping[str, Iterable[Any]]
"""The names of columns of the sheet, one entry a sample, or names with such entries."""


class _Common(TypedDict, total=False):
    seed: int | None
    threads: int | None
    output: File | None
    format: Literal["tsv", "csv", "json", "jsonl", "xlsx"] | None
    times: str | Iterable[Any] | None
    period: Range | None


class _Input(TypedDict, total=False):
    samples: Sheet | None
    group: AboutSamples | None
    modifier: AboutSamples | None
    subject: AboutSamples | None
    covariate: AboutSamples | None
    restarts: Literal["days", "replicates"] | None
    dates: Literal["day-first", "month-first", "year-first"] | None
    values: Literal["plain", "intensities", "cycle-thresholds"] | None
    id_column: str | None
    sample_column: str | None
    time_column: str | None
    value_column: str | None
    worksheet: str | None
    encoding: str | None
    decimal: Literal["point", "comma"] | None
    missing: float | str | Sequence[float | str] | None


class _Preparation(TypedDict, total=False):
    transform: str | None
    max_missing: float | None
    ratio_to_mean: bool
    impute: int | None
    standardise: bool
    quantile_normalise: bool
    no_factors: bool
    fdr_level: float | None
    report: File | None


class _Analysis(_Preparation, total=False):
    method: str | Detector | Sequence[str | Detector] | Mapping[str, Detector] | None
    harmonics: int | None
    maximum_likelihood: bool | None
    period_count: int | None
    models: Sheet | None
    min_correlation: float | None
    min_fold_change: float | None
    max_p_nominal: float | None
    min_level: float | None
    background: str | None
    min_amplitude: float | None
    fdr: Literal["weighted", "bh", "empirical"] | None
    draws: int | None


class _Simulation(TypedDict, total=False):
    replicates: int | None
    rows: int | None
    rhythmic: float | None
    shape: Words | None
    amplitude: Range | Sequence[Range] | None
    null: str | None
    noise: Literal["gaussian", "heavy-tailed", "log-normal", "counts"] | None
    sd: float | None
    ar1: Range | None
    df: float | None
    mean_count: Range | None
    dispersion: float | None
    shared: float | None
    white: float | None
    trend: float | None
    drift: float | None
    gaps: float | None


class DetectOptions(_Common, _Input, _Analysis, total=False):
    pool: bool
    fitted: File | None
    record: File | None


class CompareOptions(_Common, _Input, _Preparation, total=False):
    reference: str | float | None
    amplitude_margin: float | None
    peak_time_margin: float | None


class PeriodOptions(_Common, _Input, total=False):
    pool: bool
    from_: float | None
    to: float | None
    no_test: bool
    series: Sheet | None
    by: str | None
    reference: str | None
    report: File | None
    group_results: File | None


class SimulateOptions(_Common, _Simulation, total=False):
    recording: Literal["luminescence", "activity"] | None
    damping: Range | None
    wander: float | None
    truth: File | None


class PowerOptions(_Common, _Simulation, _Analysis, total=False):
    planned_only: bool
    true_period: Range | None
    pilot: Table | None
    pilot_samples: Sheet | None
    pilot_group: Words | None
