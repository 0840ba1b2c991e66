"""Replace each trial on a summed call by a trial on each of its sides.

Other trials pass through. The labels are dropped, since only one side of a target call is the target. After scoring and
normalisation, best-side turns the sides' scores back into the calls'.

e.g.: side-trials call2side trials side_trials
"""

from lidtools.cli.arguments import InputName, KeyLists, OutputName
from lidtools.io.log import ledger
from lidtools.io.text import write_lines


def run(call2side: KeyLists, trials: InputName, output: OutputName) -> None:
    from lidtools.diarize.sides import side_trials
    from lidtools.io.scores import read_trials

    sides = side_trials(read_trials(trials), call2side)
    write_lines(output, map(sides.name, range(len(sides))))
    ledger.done = len(sides)
