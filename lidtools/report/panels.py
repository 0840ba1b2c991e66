"""The small charts of one system, as inline SVG. A report has hundreds, too many to wait for matplotlib."""

from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator
from scipy.special import expit

from lidtools.arrays import Array
from lidtools.scores.metrics import Detection

LEFT, RIGHT, TOP, BOTTOM = 44, 316, 28, 192
_TICKS = MaxNLocator(6, steps=[1, 2, 5, 10])

Line = tuple[str, str, Array, Array]
"""A legend entry, a CSS class, x and y."""


def _chart(lines: Sequence[Line], x_label: str, y_label: str, x_range: tuple[float, float], y_top: float) -> str:
    """Draw lines on linear axes. All text here is the project's own."""

    def across(x: Array) -> Array:
        return np.interp(x, x_range, (LEFT, RIGHT))

    def up(y: Array) -> Array:
        return np.interp(y, (0, y_top), (BOTTOM, TOP))

    parts = [f'<svg class="panel" viewBox="0 0 330 232" role="img" aria-label="{y_label} against {x_label}">']
    for tick in _ticks(*x_range):
        x = across(tick)
        parts.append(f'<path class="grid" d="M{x:.0f} {TOP}V{BOTTOM}"/><text x="{x:.0f}" y="206">{tick:.6g}</text>')
    for tick in _ticks(0, y_top):
        y = up(tick)
        parts.append(f'<path class="grid" d="M{LEFT} {y:.0f}H{RIGHT}"/>')
        parts.append(f'<text class="end" x="{LEFT - 5}" y="{y + 4:.0f}">{tick:.3g}</text>')
    for number, (name, style, xs, ys) in enumerate(lines):
        points = " ".join(map("%.0f,%.1f".__mod__, zip(across(xs).tolist(), up(ys).tolist(), strict=True)))
        left = LEFT + 92 * number
        parts.append(f'<polyline class="{style}" points="{points}"/><path class="{style}" d="M{left} 12h16"/>')
        parts.append(f'<text class="start" x="{left + 20}" y="16">{name}</text>')
    parts.append(f'<text x="{(LEFT + RIGHT) // 2}" y="225">{x_label}</text>')
    parts.append(f'<text transform="translate(11 {(TOP + BOTTOM) // 2}) rotate(-90)">{y_label}</text></svg>')
    return "".join(parts)


def _ticks(low: float, high: float) -> Array:
    ticks = np.asarray(_TICKS.tick_values(low, high))
    return ticks[(ticks >= low) & (ticks <= high)]


def histograms(detection: Detection) -> str:
    """The share of each class's scores in each bin. The end bins take in the farthest 0.1 %."""
    sides = detection.scores[~detection.is_target], detection.scores[detection.is_target]
    tails = np.array([np.quantile(side, [0.001, 0.999]) for side in sides])
    margin = max(0.02 * np.ptp(tails), 1e-6 * np.abs(tails).max()) or 1.0
    low, high = tails.min() - margin, tails.max() + margin
    edges = np.linspace(low, high, int(np.clip(2 * np.sqrt(min(map(len, sides))), 12, 50)) + 1)
    shares = [100 * np.histogram(side.clip(low, high), edges)[0] / len(side) for side in sides]
    lines = [
        (name, name, edges.repeat(2), np.pad(share.repeat(2), 1))
        for name, share in zip(("nontarget", "target"), shares, strict=True)
    ]
    return _chart(lines, "Score", "Share of the class (%)", (low, high), 1.05 * np.max(shares))


def reliability(detection: Detection) -> str:
    """How often trials are targets, against the probability that their scores claim, with both classes made equal."""
    claimed = expit(detection.scores)
    weights = np.where(detection.is_target, 1 / detection.is_target.sum(), 1 / np.sum(~detection.is_target))
    bins = np.minimum((10 * claimed).astype(int), 9)
    mass, claim, hits = (np.bincount(bins, weights * values) for values in (1, claimed, detection.is_target))
    used, ends = mass > 0, np.array([0.0, 1.0])
    lines = [
        ("observed", "actual dotted", claim[used] / mass[used], hits[used] / mass[used]),
        ("calibrated", "guide", ends, ends),
    ]
    return _chart(lines, "Claimed probability of a target, at even odds", "Share of targets", (0, 1), 1)


def bayes_errors(detection: Detection) -> str:
    """The normalised cost of Bayes decisions at each prior, beside that of the best threshold."""
    log_odds = np.linspace(-6, 6, 61)
    prior = expit(log_odds)
    weights = np.stack([prior, 1 - prior]) / np.minimum(prior, 1 - prior)
    actual = np.sum(weights * detection.errors_at(-log_odds), axis=0)
    rates = np.stack(detection.error_rates)
    least = np.array([(pair @ rates).min() for pair in weights.T])
    lines = [
        ("actual", "actual", log_odds, actual),
        ("minimum", "least", log_odds, least),
        ("no system", "guide", log_odds[[0, -1]], np.ones(2)),
    ]
    return _chart(lines, "Prior log odds of a target", "Normalised cost", (-6, 6), 1.2)
