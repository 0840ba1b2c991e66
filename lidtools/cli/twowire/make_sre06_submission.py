"""Write scores as a result file of the 2006 NIST Speaker Recognition Evaluation.

Each line is `train-condition n test-condition m|f model segment channel t|f score`, in the order of the index, which is
the condition's .ndx list. Tests are named as by make-sre06-data, and every trial must have a score.

e.g.: make-sre06-submission 1conv4w-1conv4w 1conv4w-1conv4w.ndx scores submission.txt
"""

import math
from dataclasses import dataclass

from lidtools.cli.arguments import InputName, OutputName
from lidtools.io.log import ledger
from lidtools.io.text import write_lines
from lidtools.options import Options, option


@dataclass(frozen=True)
class DecisionOptions(Options):
    threshold: float = option(math.log(9.9), "Accept a trial whose score is above this. The default suits LLRs.")


def run(options: DecisionOptions, condition: str, index: InputName, scores: InputName, output: OutputName) -> None:
    from lidtools.io.nist_sre import is_summed, read_index, result_lines, split_condition
    from lidtools.io.scores import read_scores

    train, test = split_condition(condition)
    trials = read_index(index, is_summed(test))
    write_lines(output, result_lines(train, test, trials, read_scores(scores), options.threshold))
    ledger.done = len(trials)
