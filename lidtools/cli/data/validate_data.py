"""Name every fault of a data directory, and perhaps repair it.

It checks each list's lines, that the lists agree, that all audio decodes, and that segments lie in their recordings.
Before a list is changed, it is copied to a new .backup-* folder in the data directory.

e.g.: validate-data --repair data/train
"""

from dataclasses import dataclass

from lidtools.errors import InputError
from lidtools.io.log import log, say, warn
from lidtools.options import Options, option


@dataclass(frozen=True)
class ValidateOptions(Options):
    check_audio: bool = option(True, "Decode every recording, which runs the commands of wav.scp.")
    repair: bool = option(
        False, "Sort and clean the lists, drop repeated lines and rebuild spk2utt. No utterance is lost."
    )
    drop_broken: bool = option(False, "Repair, and also drop each utterance that has another fault.")


def run(options: ValidateOptions, data_dir: str) -> None:
    from lidtools.io.datadir import DataDir
    from lidtools.io.datadir_check import check_data_dir, rewrite

    found = check_data_dir(data_dir, options.check_audio)
    blocking = found.fatal if options.drop_broken else found.lossy + found.fatal
    mend = (options.repair or options.drop_broken) and not blocking
    faults = found.harmless + found.lossy + found.fatal
    for fault in faults:
        warn(fault) if mend else say("ERROR", fault)
    if mend:
        backup = rewrite(data_dir, DataDir(found.lists).subset(found.sound) if found.lossy else DataDir(found.lists))
        if backup:
            log(f"Repaired {data_dir}; the old lists are in {backup}.")
    elif faults:
        remedy = "mend them" if found.fatal else "mend them, or use --drop-broken" if found.lossy else "use --repair"
        raise InputError(f"{data_dir} has {len(faults)} fault(s), and is unchanged; {remedy}")
    log(f"{data_dir} has {len(found.sound)} sound utterances.")
