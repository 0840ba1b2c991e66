"""Pair every model with every test, as target or nontarget, from the classes of their utterances.

The models are the classes of the training list, and the tests are the utterances of the test list, unless --spk2utt
and --seg2utt group them. A test of a class that has no model is a nontarget for all.

e.g.: make-trials data/train/utt2lang data/test/utt2lang trials
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lidtools.cli.arguments import KeyMap, OutputName
from lidtools.errors import InputError
from lidtools.io.log import log, warn
from lidtools.io.text import read_lists, read_map, write_lines
from lidtools.options import Options, option

Groups = Mapping[str, list[str]]


@dataclass(frozen=True)
class PairingOptions(Options):
    spk2utt: str = option("", "The models, each with its training utterances.", metavar="FILE")
    seg2utt: str = option("", "The tests, each with its utterances.", metavar="FILE")
    closed_set: bool = option(False, "Leave out the tests of classes that have no model.")
    same: str = option("", "Pair only what shares a value in this list, such as utt2gender.", metavar="FILE")
    different: str = option("", "Never pair what shares a value in this list, such as utt2session.", metavar="FILE")


def _values(groups: Groups, labels: Mapping[str, str], source: str) -> dict[str, set[str]]:
    try:
        return {name: {labels[member] for member in members} for name, members in groups.items()}
    except KeyError as error:
        raise InputError(f"{source} lacks the utterance {error.args[0]}") from None


def _classes(groups: Groups, labels: Mapping[str, str], source: str) -> dict[str, str]:
    classes = _values(groups, labels, source)
    for name, found in classes.items():
        if len(found) > 1:
            raise InputError(f"expected one class in {name}, found {', '.join(sorted(found))}")
    return {name: found.pop() for name, found in sorted(classes.items())}


def run(options: PairingOptions, train_utt2class: KeyMap, test_utt2class: KeyMap, trials: OutputName) -> None:
    from lidtools.io.datadir import group_by_value

    models = read_lists(options.spk2utt) if options.spk2utt else group_by_value(train_utt2class.items())
    tests = read_lists(options.seg2utt) if options.seg2utt else {key: [key] for key in test_utt2class}
    model_class = _classes(models, train_utt2class, "the training list")
    test_class = _classes(tests, test_utt2class, "the test list")
    known, tested = set(model_class.values()), set(test_class.values())
    if known - tested and tested - known:
        untested, unknown = (" ".join(sorted(labels)[:20]) for labels in (known - tested, tested - known))
        warn(f"no test is of class {untested}, and no model is of class {unknown}: is a label mistyped?")
    if options.closed_set:
        test_class = {test: label for test, label in test_class.items() if label in known}
    rules = []
    for name, apart in ((options.same, False), (options.different, True)):
        if name:
            labels = read_map(name)
            rules.append((_values(models, labels, name), _values(tests, labels, name), apart))
    counts = {"target": 0, "nontarget": 0}

    def lines() -> Iterator[str]:
        for model, label in model_class.items():
            allowed = list(test_class)
            for of_model, of_test, apart in rules:
                allowed = [test for test in allowed if of_model[model].isdisjoint(of_test[test]) == apart]
            for test in allowed:
                kind = "target" if test_class[test] == label else "nontarget"
                counts[kind] += 1
                yield f"{model} {test} {kind}"
        if not any(counts.values()):
            raise InputError("no model can be paired with a test")

    write_lines(trials, lines())
    (log if all(counts.values()) else warn)(
        f"Wrote {counts['target']} target and {counts['nontarget']} nontarget trials."
    )
