"""The fastest NumPy versions of five methods that we could write, for complete tables.

Each takes the hours and a table, and returns the columns that rhythm gives. They work in blocks
that fit the cache, and put all that they can into one matrix product.
"""

from collections.abc import Callable
from math import comb, tau

import numpy as np
from numpy.typing import NDArray
from scipy import special

Array = NDArray[np.float64]
Columns = dict[str, Array]


def in_blocks(table: Array, rows: int, work: Callable[[Array], Columns]) -> Columns:
    parts = [work(table[first : first + rows]) for first in range(0, len(table), rows)]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def squares(rows: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def centred(block: Array) -> tuple[Array, Array]:
    mean = block @ np.full(block.shape[1], 1 / block.shape[1])
    return block - mean[:, None], mean


def fisher(hours: Array, table: Array) -> Columns:
    n = len(hours)
    m = (n - 1) // 2
    length = n * (hours[1] - hours[0])
    angles = tau * np.outer(hours, np.arange(1, m + 1)) / length
    basis = np.vstack([np.cos(angles).T, np.sin(angles).T, np.full(n, 1 / n)])

    def block(rows: Array) -> Columns:
        sums = basis @ rows.T
        power = sums[:m] ** 2 + sums[m:-1] ** 2
        best, each = power.argmax(0), np.arange(len(rows))
        top = power[best, each]
        g = top / power.sum(0)
        p = np.zeros(len(rows))
        for j in range(1, min(m, int(1 / g.min())) + 1):
            base, term = np.maximum(1 - j * g, 0), np.float64((-1) ** (j - 1) * comb(m, j))
            for bit in reversed(f"{m - 1:b}"):
                term, base = term * base if bit == "1" else term, base * base
            p += term
        turns = np.arctan2(sums[m + best, each], sums[best, each]) / tau
        period = length / (best + 1)
        return {
            "statistic": g,
            "p_nominal": np.minimum(p, 1),
            "period": period,
            "peak_time": (turns - np.floor(turns)) * period,
            "amplitude": 2 * np.sqrt(top) / n,
            "baseline": sums[-1],
        }

    return in_blocks(table, 4096, block)


def haystack_models(hours: Array) -> Array:
    after = (hours - np.arange(24)[:, None]) % 24
    shapes = [(1 + np.cos(tau * after / 24)) / 2, np.maximum(0, np.cos(tau * after / 24))]
    rises = [12, 4, 8, 4, 4, 4, 8, 16, 4, 20, 4, 8, 4]
    tops = [0, 0, 0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 16]
    falls = [12, 4, 8, 4, 4, 4, 16, 8, 20, 4, 8, 4, 4]
    for rise, top, fall in zip(rises, tops, falls, strict=True):
        sides = np.maximum(1 - (after - top / 2) / fall, 1 - (24 - after - top / 2) / rise)
        shapes.append(np.clip(sides, 0, 1))
    return np.vstack(shapes)


def haystack(hours: Array, table: Array) -> Columns:
    """For two whole days, which it folds onto one."""
    n = len(hours)
    models, means = centred(haystack_models(hours))
    lengths = np.sqrt(squares(models))
    basis = np.ascontiguousarray((models / lengths[:, None]).T[: n // 2])

    def block(rows: Array) -> Columns:
        rows, mean = centred(rows)
        products = (rows[:, : n // 2] + rows[:, n // 2 :]) @ basis
        best = products.argmax(1)
        top = products[np.arange(len(rows)), best]
        return {"best": best.astype(float), "top": top, "squares": squares(rows), "mean": mean}

    found = in_blocks(table, 256, block)
    best = found["best"].astype(int)
    r, slope = found["top"] / np.sqrt(found["squares"]), found["top"] / lengths[best]
    return {
        "statistic": r,
        "p_nominal": 2 * special.stdtr(n - 2, -r * np.sqrt((n - 2) / (1 - r * r))),
        "peak_time": best % 24.0,
        "amplitude": slope / 2,
        "baseline": found["mean"] + slope * (0.5 - means[best]),
    }


def cosopt(hours: Array, table: Array) -> Columns:
    n, periods = len(hours), np.linspace(20, 28, 81)
    line = np.linalg.qr(np.column_stack([np.ones(n), hours]))[0]
    angles = tau * hours / periods[:, None]
    cos, sin = centred(np.cos(angles))[0], centred(np.sin(angles))[0]
    cc, cs, ss = squares(cos), (cos * sin).sum(1), squares(sin)
    towards = [ss[:, None] * cos - cs[:, None] * sin, cc[:, None] * sin - cs[:, None] * cos]
    basis, rough_basis = np.vstack([cos, sin]).T, np.vstack(towards).T.astype(np.float32)
    steps = tau * np.arange(-51, 52)[:, None] / 100
    along_cos, along_sin = np.cos(steps), np.sin(steps)
    sizes = np.sqrt(cc * along_cos**2 + 2 * cs * along_cos * along_sin + ss * along_sin**2)
    by_cos, by_sin = (along_cos / sizes).ravel(), (along_sin / sizes).ravel()

    def block(rows: Array) -> Columns:
        detrended = rows - rows @ line @ line.T
        sums, rough = detrended @ basis, detrended.astype(np.float32) @ rough_basis
        step = np.arctan2(rough[:, 81:], rough[:, :81]) * np.float32(100 / tau) + np.float32(51)
        at = step.astype(np.intp) * 81 + np.arange(81)
        first = sums[:, :81] * by_cos.take(at) + sums[:, 81:] * by_sin.take(at)
        second = sums[:, :81] * by_cos[81:].take(at) + sums[:, 81:] * by_sin[81:].take(at)
        profile = np.maximum(first, second)
        middle = profile[:, 1:-1]
        peaks = middle * ((middle > profile[:, :-2]) & (middle > profile[:, 2:]))
        best, each = peaks.argmax(1) + 1, np.arange(len(rows))
        top = peaks[each, best - 1]
        chosen = at[each, best] + 81 * (second[each, best] > first[each, best])
        z = np.where(top > 0, top * np.sqrt((n - 1) / squares(detrended)), np.nan)
        return {
            "statistic": z,
            "p_nominal": -np.expm1(n * np.log1p(-special.ndtr(-z))),
            "period": periods[best],
            "peak_time": (chosen // 81 - 51) % 100 * periods[best] / 100,
            "amplitude": top / sizes.take(chosen),
            "baseline": rows.mean(1),
        }

    return in_blocks(table, 256, block)


def cosinor(hours: Array, table: Array) -> Columns:
    """The best of 81 periods, with delta-method intervals for independent noise."""
    n, periods = len(hours), np.linspace(20, 28, 81)
    angles = tau * hours / periods[:, None]
    waves = np.stack([np.cos(angles), np.sin(angles)], axis=2)
    means = waves.mean(1)
    q, r = np.linalg.qr(waves - means[:, None])
    basis, unmix = np.hstack([q[:, :, 0].T, q[:, :, 1].T]), np.linalg.inv(r)
    columns = np.concatenate([waves, waves * hours[:, None]], axis=2)
    columns -= columns.mean(1, keepdims=True)
    grams = columns.transpose(0, 2, 1) @ columns
    inverse = np.linalg.inv(grams[:, :2, :2])
    give = inverse @ grams[:, :2, 2:]
    rest = grams[:, 2:, 2:] - grams[:, 2:, :2] @ give

    def block(rows: Array) -> Columns:
        rows, mean = centred(rows)
        sums = rows @ basis
        best, each = (sums[:, :81] ** 2 + sums[:, 81:] ** 2).argmax(1), np.arange(len(rows))
        u, v = sums[each, best], sums[each, best + 81]
        return {"best": best.astype(float), "u": u, "v": v, "all": squares(rows), "mean": mean}

    found = in_blocks(table, 512, block)
    best, u, v = found["best"].astype(int), found["u"], found["v"]

    def form(matrix: Array, left: tuple[Array, Array], right: tuple[Array, Array]) -> Array:
        terms = (matrix[:, i, j].take(best) * left[i] * right[j] for i in (0, 1) for j in (0, 1))
        return sum(terms, np.zeros(1))

    a, b = unmix[:, 0, 0].take(best) * u + unmix[:, 0, 1].take(best) * v, unmix[best, 1, 1] * v
    left, amplitude = found["all"] - u * u - v * v, np.sqrt(a * a + b * b)
    turned, information = (b, -a), form(rest, (b, -a), (b, -a))
    scale = special.stdtrit(n - 4, 0.975) * np.sqrt(left / (n - 4))

    def margin(gradient: tuple[Array, Array], lever: Array | float) -> Array:
        through_period = (lever - form(give, gradient, turned)) ** 2 / information
        return np.asarray(scale * np.sqrt(form(inverse, gradient, gradient) + through_period))

    turns = np.arctan2(b, a) / tau
    peak_time = (turns - np.floor(turns)) * periods[best]
    return {
        "statistic": (u * u + v * v) / left * (n - 3) / 2,
        "p_nominal": (left / found["all"]) ** ((n - 3) / 2),
        "period": periods[best],
        "peak_time": peak_time,
        "amplitude": amplitude,
        "baseline": found["mean"] - a * means[best, 0] - b * means[best, 1],
        "amplitude_margin": margin((a / amplitude, b / amplitude), 0.0),
        "angle_margin": margin((-b / amplitude**2, a / amplitude**2), -peak_time),
    }


def fourier(hours: Array, table: Array) -> Columns:
    """The Fourier score, and its empirical FDR from 100 AR(1) draws a row."""
    n, draws = len(hours), 100
    waves = centred(np.array([np.cos(tau * hours / 24), np.sin(tau * hours / 24)]))[0]
    basis = np.vstack([waves, np.full(n, n**-0.5)])

    def score(by_sample: NDArray[np.floating]) -> Array:
        cos, sin, mean = basis.astype(by_sample.dtype) @ by_sample
        spread = np.einsum("ij,ij->j", by_sample, by_sample) - mean * mean
        return np.asarray(np.sqrt((cos * cos + sin * sin) * (n - 1) / spread))

    rows = centred(table)[0]
    rows /= np.sqrt(squares(rows) / (n - 1))[:, None]
    observed = score(rows.T)
    coefficients = np.einsum("ij,ij->i", rows[:, 1:], rows[:, :-1]) / (n - 1)
    starts = rows[:, 0] / np.sqrt((1 - coefficients**2) * (n - 1) / (n - 2))
    generator, null = np.random.Generator(np.random.SFC64(1)), []
    for first in range(0, len(rows), 40):
        coefficient = coefficients[first : first + 40].astype(np.float32).repeat(draws)
        series = generator.standard_normal((n, len(coefficient)), dtype=np.float32)
        series[0] = starts[first : first + 40].repeat(draws)
        for sample in range(1, n):
            series[sample] += coefficient * series[sample - 1]
        null.append(score(series))
    pooled, order = np.sort(np.concatenate(null)), np.argsort(observed)
    above = len(pooled) - np.searchsorted(pooled, observed[order].astype(np.float32))
    q = np.empty(len(rows))
    q[order] = np.minimum.accumulate(np.minimum(1, above / draws / np.arange(len(rows), 0, -1)))
    return {"statistic": observed, "q": q}
