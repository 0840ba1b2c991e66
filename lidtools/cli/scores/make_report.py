"""Write one self-contained HTML page of metrics with intervals, DET curves, histograms and calibration.

For one condition, --trials is a list and each `[label=]scores` is a system's score file. For several, --trials is a
folder with one list a condition, and each system is a folder whose score files have the same names.

e.g.: make-report --trials=trials baseline=scores.gmm wccn-llr=scores.wccn report.html
"""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lidtools.cli.arguments import InputName, OutputName
from lidtools.cli.scores._plotting import image_of
from lidtools.cli.scores._shared import (
    KeyOptions,
    SpeakerOptions,
    read_speakers,
    require_trials,
    spare_scores,
    split_label,
)
from lidtools.errors import InputError, UsageError, located
from lidtools.io.log import progress, warn
from lidtools.io.results_folder import list_files
from lidtools.io.streams import replace_file
from lidtools.io.text import open_text_output, write_lines
from lidtools.options import option
from lidtools.report.options import ReportOptions

if TYPE_CHECKING:
    from lidtools.io.columns import Source

Conditions = dict[str, tuple["Source", dict[str, "Source"]]]
"""For each condition, its trials and each system's scores."""


@dataclass(frozen=True)
class FileOptions(SpeakerOptions, KeyOptions):
    table: str = option("", "Also write the metrics, tab-separated, one row a system and condition.", metavar="FILE")
    summary: str = option("", "Also write the EERs as an aligned table of systems by conditions.", metavar="FILE")
    plots: str = option(
        "", "Write det_<condition>.png into this folder, and show its other PNG and SVG files.", metavar="FOLDER"
    )


def run(files: FileOptions, options: ReportOptions, scores: list[InputName], report: OutputName) -> None:
    from lidtools.io.scores import read_scores, read_trials
    from lidtools.report import page, results
    from lidtools.report.plots import det_plot

    spare_scores(report, "report")
    systems, conditions = _find_files(require_trials(files), scores)
    utt2spk, confidence = read_speakers(files), options.bootstrap.confidence
    table, sections, plots = {}, {}, {}
    for condition, (trial_list, score_files) in progress(conditions.items(), total=len(conditions)):
        trials = read_trials(trial_list, labelled=True)
        with located(f"condition {condition}"):
            loaded = ((system, read_scores(name)) for system, name in score_files.items())
            found = results.evaluate_condition(trials, loaded, options, utt2spk)
        curves = [(system, result.detection) for system, result in found.items()]
        det = det_plot(curves, condition, [systems.index(system) for system in found])
        table[condition] = {system: result.estimates for system, result in found.items()}
        sections[condition] = page.condition_section(trials, found, image_of(det, "svg"), confidence)
        if files.plots:
            plots[f"det_{condition}.png"] = image_of(det, "png")
    figures = _exchange_plots(files.plots, plots) if files.plots else []
    with open_text_output(report) as stream:
        stream.write(page.page(table, systems, sections, figures, options).encode(errors="replace"))
        if files.table:
            write_lines(files.table, results.tab_separated(table, systems, confidence).splitlines())
        if files.summary:
            write_lines(files.summary, results.summary(table, systems).splitlines())


def _find_files(trials: str, words: list[str]) -> tuple[list[str], Conditions]:
    """Return the systems' names and the conditions that have scores."""
    by_folder = os.path.isdir(trials)
    systems: dict[str, str] = {}
    for label, name in map(split_label, words):
        label = os.path.basename(os.path.abspath(name)) if by_folder and label == name else label
        if label in systems:
            raise UsageError(f"two systems are named '{label}'; tell them apart with label=scores")
        systems[label] = name
    if not by_folder:
        return list(systems), {os.path.basename(trials): (trials, dict(systems))}
    conditions: Conditions = {condition: (path, {}) for condition, path in list_files(trials).items()}
    for system, folder in list(systems.items()):
        matched = {name: path for name, path in list_files(folder).items() if name in conditions}
        for condition, path in matched.items():
            conditions[condition][1][system] = path
        if not matched:
            warn(f"{folder} has no file named like a list in {trials}: the system is left out")
            del systems[system]
    if not systems:
        raise InputError(f"found no score file named like a list in {trials}")
    return list(systems), {condition: files for condition, files in conditions.items() if files[1]}


def _exchange_plots(folder: str, plots: dict[str, bytes]) -> list[str]:
    """Put these plots in the folder, and return its other images as HTML."""
    from lidtools.report.page import IMAGE_TYPES, figure

    os.makedirs(folder, exist_ok=True)
    for name, image in plots.items():
        with replace_file(os.path.join(folder, name)) as stream:
            stream.write(image)
    others = (path for name, path in list_files(folder).items() if name not in plots)
    return [figure(path.read_bytes(), path.suffix[1:], path.stem) for path in others if path.suffix[1:] in IMAGE_TYPES]
