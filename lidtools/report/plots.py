"""DET curves, costs against the threshold, and a metric against a number."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from scipy.special import ndtri

from lidtools.arrays import Array
from lidtools.report.figures import MARKERS, house_style, line_style, printable, side_legend
from lidtools.report.options import SeriesOptions
from lidtools.scores.metrics import Detection, cost_weights, held_out_rel_chg
from lidtools.scores.options import CostOptions

Curves = Sequence[tuple[str, Detection]]

DET_TICKS = np.array([0.01, 0.1, 0.5, 1, 2, 5, 10, 20, 40, 60, 80, 90, 95])
PANELS_IN_A_ROW = 3


def probit(rates: Array | float) -> Array:
    """The normal deviate of a rate; 0 and 1 fall far outside any plot."""
    return ndtri(np.clip(rates, 1e-9, 1 - 1e-9))


def det_curve(detection: Detection) -> Array:
    """Return the points (Pfa, Pmiss) in probits, no closer than a plot can show.

    Tied scores make a straight piece of ROC, which is a curve on these axes, so each piece is sampled along its length.
    """
    miss, false_alarm = detection.error_rates
    along = miss + 1 - false_alarm
    samples = np.union1d(along, np.interp(np.linspace(0, 1, 400) ** 3, [0, 1], [0, 2]))
    points = probit(np.column_stack([np.interp(samples, along, false_alarm), np.interp(samples, along, miss)]))
    moved = np.diff(np.round(points * 100), axis=0).any(axis=1)
    return points[np.append(True, moved)]


def _det_ticks(curves: Curves) -> Array:
    """The ticks, in %, that frame the curves' equal error rates and that the number of trials can resolve."""
    rates = [100 * float(detection.eer()) for _, detection in curves]
    resolution = 100 / max(np.count_nonzero(~detection.is_target) for _, detection in curves)
    low = min(max(0.01 if min(rates) < 0.5 else 0.1 if min(rates) < 10 else 1, resolution), 1)
    high = 40 if max(rates) < 12 else 60 if max(rates) < 25 else 80 if max(rates) < 65 else 95
    return DET_TICKS[np.searchsorted(DET_TICKS, low, side="right") - 1 : np.searchsorted(DET_TICKS, high) + 1]


def det_plot(curves: Curves, title: str = "", styles: Sequence[int] | None = None) -> Figure:
    """Draw DET curves. `styles` numbers each curve's colour and dashes, to keep them from plot to plot."""
    with house_style():
        figure = Figure(figsize=(6.6, 6.6))
        axes, ticks = figure.add_subplot(), _det_ticks(curves)
        places = probit(ticks / 100)
        axes.plot(places, places, color="#bbbbbb", linewidth=0.8)
        entries = []
        for (label, detection), number in zip(curves, styles or range(len(curves)), strict=True):
            (line,) = axes.plot(*det_curve(detection).T, **line_style(number))
            entries.append((100 * float(detection.eer()), line, label))
        entries.sort(key=lambda entry: entry[0])
        side_legend(axes, [(line, f"{label}  ({eer:.2f})") for eer, line, label in entries], "System (EER, %)")
        axes.set_xticks(places, [f"{tick:g}" for tick in ticks])
        axes.set_yticks(places, [f"{tick:g}" for tick in ticks])
        axes.set(xlim=places[[0, -1]], ylim=places[[0, -1]], aspect="equal", title=printable(title))
        axes.set(xlabel="False alarm probability (%)", ylabel="Miss probability (%)")
    return figure


def threshold_plot(panels: Sequence[tuple[str, Curves]], costs: CostOptions, title: str = "") -> Figure:
    """Draw each system's cost against the threshold: one curve for each subset of trials, with a dot at its best."""
    weights = cost_weights(costs)
    columns, rows = min(len(panels), PANELS_IN_A_ROW), -(-len(panels) // PANELS_IN_A_ROW)
    with house_style():
        figure = Figure(figsize=(4 * columns, 3.3 * rows), layout="constrained")
        for position, (system, curves) in enumerate(panels, 1):
            axes, entries = figure.add_subplot(rows, columns, position), []
            scores = np.concatenate([detection.scores for _, detection in curves])
            labels = np.concatenate([detection.is_target for _, detection in curves])
            best = [float(detection.min_dcf_threshold(costs)) for _, detection in curves]
            span = [np.quantile(scores[~labels], 0.8), np.quantile(scores[labels], 0.8), *best]
            thresholds = np.union1d(np.linspace(min(span), max(span), 400), best)
            for number, (subset, detection) in enumerate(curves):
                (line,) = axes.plot(thresholds, np.dot(weights, detection.errors_at(thresholds)), **line_style(number))
                axes.plot(best[number], detection.min_dcf(costs), "o", color=line.get_color())
                entries.append((line, subset))
            if len(curves) > 1:
                system += f": RelChg {100 * held_out_rel_chg([detection for _, detection in curves], costs):.1f} %"
            axes.set(title=printable(system), xlabel="Threshold", ylabel="Detection cost", ylim=(0, min(weights)))
            if position == columns and len(curves) > 1:
                side_legend(axes, entries)
        if title:
            figure.suptitle(printable(title))
    return figure


def series_plot(series: Mapping[str, Array], options: SeriesOptions, title: str = "") -> Figure:
    """Draw each series' rows (x, y) or (x, y, low, high)."""
    everything = np.concatenate(list(series.values()))
    with house_style():
        figure = Figure(figsize=(6.6, 4.6))
        axes, entries = figure.add_subplot(), []
        for number, (label, rows) in enumerate(series.items()):
            x, y, *bounds = rows[np.argsort(rows[:, 0], kind="stable")].T
            style = line_style(number)
            if options.points:
                style["linestyle"] = "none"
            size = 8 if options.points else 5
            (line,) = axes.plot(x, y, marker=MARKERS[number % len(MARKERS)], markersize=size, **style)
            if bounds:
                axes.vlines(x, *bounds, color=style["color"], linewidth=1, alpha=0.5)
            entries.append((line, label))
        places = np.unique(everything[:, 0])
        if options.log_x and places[-1] > 0:
            if places[0] > 0:
                axes.set_xscale("log")
            else:
                axes.set_xscale("symlog", linthresh=places[places > 0][0], linscale=0.3)
            axes.xaxis.set_major_formatter("{x:g}")
            axes.xaxis.set_minor_locator(NullLocator())
            axes.set_xticks(_log_ticks(places))
        if everything[:, 1:].min() >= 0:
            axes.set_ylim(bottom=0)
        side_legend(axes, entries)
        axes.set(xlabel=printable(options.x_label), ylabel=printable(options.y_label), title=printable(title))
    return figure


def _log_ticks(places: Array) -> Array:
    """The sorted places themselves where they are well apart, as ranks are; otherwise round numbers about them."""
    logs = np.log10(places[places > 0])
    if len(logs) == 1 or (np.diff(logs).min() > np.ptp(logs) / 14 and (places == places.round()).all()):
        return places
    steps = [1, 2, 5] if np.ptp(logs) < 3 else [1]
    ticks = np.outer(10.0 ** np.arange(np.floor(logs[0]), np.ceil(logs[-1]) + 1), steps).ravel()
    first, last = np.searchsorted(np.log10(ticks), logs[[0, -1]] + [1e-9, -1e-9])
    return np.append(places[places == 0], ticks[max(first - 1, 0) : last + 1])
