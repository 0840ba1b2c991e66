"""Write the detection LLRs of a train-lid model on a table of audio, for compute-eer, compute-cavg and make-report.

e.g.: score-lid --seg2utt=data/test/seg2utt my-model data/test scores
"""

from dataclasses import dataclass

from lidtools.cli.arguments import TextOutput
from lidtools.cli.audio import AudioName, AudioOptions, utterances
from lidtools.cli.loop import process
from lidtools.io.log import ledger
from lidtools.options import option
from lidtools.systems.options import OpenSetOptions


@dataclass(frozen=True)
class ScoreLidOptions(OpenSetOptions):
    seg2utt: str = option("", "Pool the utterances of each `test utterance...` line into one test.", metavar="FILE")


def run(options: ScoreLidOptions, source: AudioOptions, model: str, wav: AudioName, scores: TextOutput) -> None:
    from collections import defaultdict

    from lidtools.arrays import Array
    from lidtools.gmm.stats import sum_stats
    from lidtools.io.scores import write_score_lines
    from lidtools.io.text import read_lists
    from lidtools.systems.language import LanguageModel

    system = LanguageModel.load(model)
    system.check(options)
    awaited = {test: set(keys) for test, keys in (read_lists(options.seg2utt) if options.seg2utt else {}).items()}
    tests_of = defaultdict(list)
    for test, keys in awaited.items():
        for key in keys:
            tests_of[key].append(test)
    sums: dict[str, list[Array]] = {}

    def finish(test: str) -> None:
        llrs = system.llrs(sums.pop(test), options)
        write_score_lines(scores, system.languages, [test] * len(llrs), llrs)

    wanted = (entry for entry in utterances(wav, source) if not options.seg2utt or entry[0] in tests_of)
    for key, stats in process(wanted, lambda utterance: system.statistics(utterance.track(), utterance.key), True):
        for test in tests_of.get(key, [key]):
            sums[test] = list(map(sum_stats, zip(sums[test], stats, strict=True))) if test in sums else stats
            awaited.setdefault(test, set()).discard(key)
            if not awaited[test]:
                del awaited[test]
                finish(test)
    for test, keys in awaited.items():
        ledger.skip(f"test {test} lacks {', '.join(sorted(keys))}")
        if test in sums:
            finish(test)
