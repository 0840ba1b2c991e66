"""Make the enrolment and test data directories and the trial lists of the 2006 NIST Speaker Recognition Evaluation.

It reads the discs' .trn and .ndx lists, and writes enroll, test, trials and index below OUTPUT-DIR. A condition has the
list index_CONDITION of every trial. With the two keys it also has the labelled lists all_CONDITION and, for English
alone, eng_CONDITION. Summed calls are listed in each directory's file `summed`, for two_wire.sh.

e.g.: make-sre06-data --conditions=1conv4w-1conv4w LDC2011S09 LDC2011S10 data/sre06
"""

from dataclasses import dataclass

from lidtools.errors import UsageError
from lidtools.io.log import log
from lidtools.options import Options, option

SLIDES_CONDITIONS = ("1conv4w-1conv4w", "3conv4w-1conv4w", "8conv4w-1conv4w", "3conv2w-1conv4w", "3conv2w-1conv2w")


@dataclass(frozen=True)
class SreOptions(Options):
    conditions: tuple[str, ...] = option(SLIDES_CONDITIONS, "The conditions, named as their .ndx lists are.")
    model_key: str = option("", "The key of the models, such as sre06_model_key_v9.txt.", metavar="FILE")
    segment_key: str = option("", "The key of the tests, such as sre06_test_seg_key_v11a.txt.", metavar="FILE")
    model_errors: str = option("", "NIST's list of withdrawn models.", metavar="FILE")
    segment_errors: str = option("", "NIST's list of withdrawn test segments and trials.", metavar="FILE")


def run(options: SreOptions, disc_dir: list[str], output_dir: str) -> None:
    from lidtools.io.nist_discs import Discs, write_folders
    from lidtools.io.nist_sre import read_answer_key
    from lidtools.io.nist_sre_data import prepare

    keys = options.model_key, options.segment_key, options.model_errors, options.segment_errors
    if any(keys) and not all(keys[:2]):
        raise UsageError("labelling the trials takes both --model-key and --segment-key")
    if not options.conditions:
        raise UsageError("--conditions is empty")
    folders = prepare(options.conditions, Discs(disc_dir), read_answer_key(*keys) if any(keys) else None)
    write_folders(output_dir, folders)
    log(", ".join(f"{len(lines)} trials in {name}" for name, lines in folders["trials"].lists.items()))
