"""Conditions of the 2006 NIST Speaker Recognition Evaluation as the directories that run_sid.sh takes."""

from collections.abc import Mapping, Sequence

from lidtools.errors import InputError
from lidtools.io.datadir import DataDir
from lidtools.io.datadir_sources import file_location
from lidtools.io.log import warn
from lidtools.io.nist_discs import Discs
from lidtools.io.nist_sre import SIDES, AnswerKey, Side, Trial, is_summed, read_index, read_models, split_condition


def _audio_lists(speakers: Mapping[Side, str], discs: Discs) -> dict[str, dict[str, str]]:
    return {
        "wav.scp": {side.segment: file_location(discs.audio(side.segment)) for side in speakers},
        "segments": {
            side.key: f"{side.segment} 0 -1 {SIDES.index(side.channel) if side.channel else ''}" for side in speakers
        },
        "utt2spk": {side.key: speaker for side, speaker in speakers.items()},
        "summed": {side.key: "" for side in speakers if not side.channel},
    }


def _read_condition(condition: str, discs: Discs) -> tuple[dict[str, list[Side]], list[Trial]]:
    """Return the models that a condition's trials use, and the trials."""
    train, test = split_condition(condition)
    trials = read_index(index := discs.find(f"{condition}.ndx"), is_summed(test))
    models: dict[str, list[Side]] = {}
    for sex, folder in [("f", "female"), ("m", "male")]:
        if wanted := {trial.model for trial in trials if trial.sex == sex}:
            listed = read_models(path := discs.find(f"{folder}/{train}.trn"), is_summed(train))
            if missing := wanted - listed.keys():
                raise InputError(f"{index} names the model {min(missing)}, which {path} lacks")
            models |= {model: listed[model] for model in sorted(wanted)}
    return models, trials


def _labelled_lists(condition: str, trials: list[Trial], key: AnswerKey) -> dict[str, dict[str, str]]:
    labels = {trial: label for trial in trials if (label := key.label(trial))}
    if len(labels) < len(trials):
        left = len(trials) - len(labels)
        warn(f"{condition}: {left} of {len(trials)} trials are withdrawn or not in the keys, and count in no result")
    pools = {"all": labels, "eng": {trial: label for trial, label in labels.items() if key.is_english(trial)}}
    lists = {}
    for name, pool in pools.items():
        if len(set(pool.values())) == 2:
            lists[f"{name}_{condition}"] = {f"{trial.model} {trial.test.key}": label for trial, label in pool.items()}
        elif name == "all":
            raise InputError(f"{condition}: by these keys it lacks targets or non-targets; are they those of 2006?")
        else:
            warn(f"{condition}: its English trials lack targets or non-targets, and get no result")
    return lists


def prepare(conditions: Sequence[str], discs: Discs, key: AnswerKey | None) -> dict[str, DataDir]:
    """Return the folders `enroll`, `test`, `trials` and `index`, which has a clean copy of each .ndx list."""
    enrolled: dict[Side, str] = {}
    tested: dict[Side, str] = {}
    model_lists, trial_lists, indices = {}, {}, {}
    for condition in conditions:
        models, trials = _read_condition(condition, discs)
        model_lists[f"enroll_{condition}.spk2utt"] = {m: " ".join(side.key for side in models[m]) for m in models}
        enrolled |= {side: model for model in models for side in models[model]}
        for side in {trial.test for trial in trials}:
            speakers = key.tests.get(side, {}) if key else {}
            tested[side] = next(iter(speakers)) if len(speakers) == 1 else side.key
        trial_lists[f"index_{condition}"] = {f"{trial.model} {trial.test.key}": "" for trial in trials}
        indices[f"index_{condition}"] = {f"{t.model} {t.sex} {t.test.segment} {t.listed_channel}": "" for t in trials}
        if key:
            trial_lists |= _labelled_lists(condition, trials, key)
    return {
        "enroll": DataDir(_audio_lists(enrolled, discs) | model_lists),
        "test": DataDir(_audio_lists(tested, discs)),
        "trials": DataDir(trial_lists),
        "index": DataDir(indices),
    }
