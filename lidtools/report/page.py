"""The HTML report: one file, without scripts or links to the outside. Every name from a user is escaped."""

import base64
import math
from collections.abc import Iterable, Mapping, Sequence
from html import escape

import numpy as np

from lidtools.arrays import Array
from lidtools.report import panels
from lidtools.report.options import ReportOptions
from lidtools.report.results import COLUMNS, Column, Result, Table
from lidtools.report.stylesheet import STYLESHEET
from lidtools.scores.evaluation import Estimate
from lidtools.scores.tables import Trials

IMAGE_TYPES = {"png": "image/png", "svg": "image/svg+xml"}
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_DOT = (
    '<svg class="definitions" aria-hidden="true"><marker id="dot" viewBox="-1 -1 2 2" markerWidth="3.5" '
    'markerHeight="3.5"><circle r="1"/></marker></svg>'
)


def figure(image: bytes, file_format: str, caption: str) -> str:
    """Embed an image."""
    source = f"data:{IMAGE_TYPES[file_format]};base64,{base64.b64encode(image).decode()}"
    return f'<figure><img src="{source}" alt="{escape(caption)}"><figcaption>{escape(caption)}</figcaption></figure>'


def _table(headings: Iterable[str], rows: Iterable[tuple[str, Iterable[str]]], kind: str = "metrics") -> str:
    """Lay out headings that are HTML already, and rows of a name and finished cells."""
    head = "".join(f'<th scope="col">{heading}</th>' for heading in headings)
    body = "".join(f'<tr><th scope="row">{escape(name)}</th>{"".join(cells)}</tr>\n' for name, cells in rows)
    return (
        f'<div class="scroll"><table class="{kind}"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'
    )


def _cell(estimate: Estimate, column: Column, confidence: float, is_best: bool = False) -> str:
    low, high = estimate.interval(confidence)
    value = f"<b>{column.spell(estimate.value)}</b>" if is_best else column.spell(estimate.value)
    return f"<td>{value}{'' if math.isnan(low) else f'<small>{column.spell(low)} to {column.spell(high)}</small>'}</td>"


def _cells(estimates: Mapping[str, Estimate], column: Column, confidence: float) -> dict[str, str]:
    """One metric's cell for each system, with the best in bold."""
    best = (max if column.higher_is_better else min)(estimate.value for estimate in estimates.values())
    return {
        system: _cell(estimate, column, confidence, estimate.value == best and len(estimates) > 1)
        for system, estimate in estimates.items()
    }


def _metrics_table(results: Mapping[str, Result], confidence: float) -> str:
    columns = {}
    for name in next(iter(results.values())).estimates:
        estimates = {system: result.estimates[name] for system, result in results.items()}
        columns[COLUMNS[name].heading] = _cells(estimates, COLUMNS[name], confidence)
        if name == "eer" and len(results) > 1:
            best = min(estimates.values(), key=lambda estimate: estimate.value)
            columns["above the best"] = {
                system: "<td></td>" if estimate is best else _cell(estimate - best, COLUMNS[name], confidence)
                for system, estimate in estimates.items()
            }
    rows = ((system, [cells[system] for cells in columns.values()]) for system in results)
    return _table(["System", *columns], rows)


def _confusion_table(counts: Array, languages: Sequence[str]) -> str:
    order, rows = np.argsort(languages), []
    for truth in order[counts.sum(axis=1)[order] > 0]:
        cells = []
        for guess in order:
            share, kind = counts[truth, guess] / counts[truth].sum(), "hit" if guess == truth else "miss"
            text = f"{100 * share:.0f}" if share else ""
            cells.append(f'<td class="{kind}" style="--share:{math.sqrt(share):.2f}">{text}</td>')
        rows.append((languages[truth], [*cells, f"<td>{counts[truth].sum():.0f}</td>"]))
    table = _table(["", *(escape(languages[guess]) for guess in order), "tests"], rows, "confusion")
    return (
        f"<p>Confusion: the percentage of each language's tests (rows) on which a language scores highest.</p>{table}"
    )


def _details(system: str, result: Result, languages: Sequence[str], is_open: bool) -> str:
    charts = "".join(draw(result.detection) for draw in (panels.histograms, panels.reliability, panels.bayes_errors))
    table = "" if result.confusion is None else _confusion_table(result.confusion, languages)
    return (
        f"<details{' open' * is_open}><summary>{escape(system)}</summary>"
        f'<div class="panels">{charts}</div>{table}</details>\n'
    )


def condition_section(trials: Trials, results: Mapping[str, Result], det_svg: bytes, confidence: float) -> str:
    """Describe one condition. The details of its best system are open."""
    best = min(results, key=lambda system: results[system].estimates["eer"].value)
    pooled = results[best].detection.is_target
    left_out = (len(trials) - len(pooled)) // len(trials.models)
    return (
        f"<p>{len(trials.models):,} models and {len(trials.tests) - left_out:,} tests make {pooled.sum():,} target and "
        f"{np.sum(~pooled):,} nontarget trials."
        + f" Another {left_out:,} tests are out of set, and count only in the open-set Cavg." * bool(left_out)
        + f"</p>{_metrics_table(results, confidence)}{figure(det_svg, 'svg', 'DET curves')}"
        + "<h3>Scores and calibration of each system</h3>"
        + "".join(_details(system, result, trials.models, system == best) for system, result in results.items())
    )


def _method(options: ReportOptions) -> str:
    costs, cavg = options.costs, options.cavg
    if options.languages:
        cost = (
            f"Cavg is NIST's average cost of accepting scores above {cavg.threshold:g}, with an out-of-set prior of "
            f"{cavg.p_out_of_set:g} in the open set; min Cavg takes the best single threshold. Cavg and Cllr"
        )
    else:
        cost = (
            f"DCF is {'normalised' if costs.normalize else 'unnormalised'}, with a target prior of {costs.p_target:g}, "
            f"a miss cost of {costs.c_miss:g} and a false alarm cost of {costs.c_fa:g}. RelChg is the actual DCF's "
            "excess over the minimum. NCE is the share of that prior's uncertainty that the scores remove. "
            "The actual DCF, RelChg, Cllr and NCE"
        )
    return (
        f"<p>EER is pooled over all trials. Small figures are {100 * options.bootstrap.confidence:g} % intervals from "
        f"{options.bootstrap.replicates:,} bootstrap draws of the speakers. All systems get the same draws, so an "
        "EER whose interval above the best excludes 0 is worse by more than chance.</p>"
        f"<p>{cost} take the scores as "
        "log-likelihood ratios, as do the two calibration charts. They are poor for an uncalibrated system, however "
        "well it ranks the trials; EER and the minimum costs do not depend on calibration.</p>"
    )


def page(
    table: Table, systems: Sequence[str], sections: Mapping[str, str], figures: Sequence[str], options: ReportOptions
) -> str:
    """Join the conditions' sections and any further figures into a document, under a table of all the EERs."""
    columns = [
        _cells({system: row["eer"] for system, row in results.items()}, COLUMNS["eer"], options.bootstrap.confidence)
        for results in table.values()
    ]
    overview = _table(
        ["System", *(f'<a href="#part{number}">{escape(name)}</a>' for number, name in enumerate(table))],
        ((system, [cells.get(system, "<td></td>") for cells in columns]) for system in systems),
    )
    parts = [*sections.items(), *([("Further figures", "".join(figures))] if figures else [])]
    body = "".join(
        f'<section id="part{number}"><h2>{escape(name)}</h2>{content}</section>\n'
        for number, (name, content) in enumerate(parts)
    )
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{escape(options.title)}</title><style>{STYLESHEET}</style></head>\n"
        f"<body>{_DOT}<h1>{escape(options.title)}</h1>"
        + f"<h2>Equal error rates, %</h2>{overview}" * (len(table) > 1)
        + f'<div class="method">{_method(options)}</div>\n{body}</body></html>\n'
    )
