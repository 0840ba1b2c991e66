"""The speaker experiment script, end to end on generated voices."""

import csv

import numpy as np
import soundfile
from scipy.signal import lfilter

RATE = 8000
VOWELS = np.array([[300, 2200, 2900], [700, 1200, 2500], [350, 800, 2300], [500, 1700, 2600]])


def speak(formants, rng):
    """Three seconds of whispered vowels, each with its own loudness."""
    pieces = []
    for vowel in rng.integers(0, len(formants), 24):
        poles = 0.96 * np.exp(2j * np.pi * formants[vowel] * rng.normal(1, 0.01, 3) / RATE)
        piece = lfilter([1], np.poly([*poles, *poles.conj()]).real, rng.normal(size=RATE // 8))
        pieces.append(piece / piece.std() * rng.uniform(0.02, 0.15))
    return np.concatenate(pieces)


def write_sets(folder):
    rng = np.random.default_rng(0)
    voices = VOWELS * rng.uniform(0.85, 1.15, (24, 4, 3))
    sets = {"background": (range(12), 4), "cohort": (range(12, 18), 1), "enroll": (range(18, 24), 3)}
    for name, (speakers, count) in (sets | {"test": (range(18, 24), 2)}).items():
        (folder / name).mkdir()
        # The sets share their keys, as separately made data directories may.
        keys = {f"u{n}": speaker for n, speaker in enumerate(np.repeat(speakers, count))}
        for key, speaker in keys.items():
            is_silent = (name, key) == ("test", "u11")
            soundfile.write(folder / name / f"{key}.wav", speak(voices[speaker], rng) * (not is_silent), RATE)
        (folder / name / "wav.scp").write_text("".join(f"{key} {name}/{key}.wav\n" for key in keys))
        (folder / name / "utt2spk").write_text("".join(f"{key} s{speaker}\n" for key, speaker in keys.items()))
    (folder / "enroll/enroll_short.spk2utt").write_text("".join(f"s{18 + n} u{3 * n}\r\n" for n in range(6)))
    (folder / "lists").mkdir()
    trials = [
        f"s{model} {key} {'target' if model == s else 'nontarget'}\n" for model in speakers for key, s in keys.items()
    ]
    for name in ("trials_short", "trials_long"):
        (folder / "lists" / name).write_text("".join(trials))
    (folder / "lists/blind").write_text("".join(trial.rpartition(" ")[0] + "\n" for trial in trials))


def test_every_default_system_finds_the_speakers(shell, root, tmp_path):
    write_sets(tmp_path)
    command = (
        f"{root}/utils/run_sid.sh --background background --cohort cohort --enroll enroll --test test --trials lists "
        "--work 'my work' --nj 1 --num-gauss 8 --nap-rank 4 --lfa-rank 2 --ranks '' --variants false"
    )
    assert "u11" in shell(command).stderr
    work = tmp_path / "my work"
    with (work / "results.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert len(rows) == 9 * 2
    assert {row["system"]: row["eer"] for row in rows if float(row["eer"]) > 25} == {}
    short, long = (
        (work / "scores/svm-gsv" / name).read_text().splitlines() for name in ("trials_short", "trials_long")
    )
    assert len(short) == len(long) == 72
    assert (work / "scores/svm-gsv/blind").read_text().splitlines() == long
    assert short[11].split() == ["s18", "u11", "0"]
    assert short[0] != long[0]

    # Each copy of a background segment counts as a session of the same speaker.
    speakers = dict(line.split() for line in (work / "data/varied.spk").read_text().splitlines())
    assert len(speakers) == 3 * 48
    assert speakers["microphone/u5"] == speakers["handset/u5"] == speakers["u5"] == "s1"
    scores = (work / "scores/svm-gsv/blind").read_text()
    shell(f"{command} --systems svm-gsv --copies false")
    assert (work / "vectors/svm-gsv.varied.ark").read_bytes() == (work / "vectors/svm-gsv.background.ark").read_bytes()
    assert (work / "scores/svm-gsv/blind").read_text() != scores


def test_half_labelled_trials_and_a_folder_in_use_are_refused(shell, root, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/wav.scp").write_text("a a.wav\n")
    (tmp_path / "data/utt2spk").write_text("a s\n")
    (tmp_path / "trials").write_text("s a\nt a target\n")
    sets = "--background data --cohort data --enroll data --test data"
    assert "target|nontarget" in shell(f"{root}/utils/run_sid.sh {sets} --trials trials --work w", status=1).stderr
    assert "overwritten" in shell(f"{root}/utils/run_sid.sh {sets} --trials trials --work .", status=1).stderr
    assert sorted(path.name for path in (tmp_path / "data").iterdir()) == ["utt2spk", "wav.scp"]


def test_no_file_of_the_user_is_lost_in_a_work_folder(shell, root, tmp_path):
    shell("mkdir data && echo a a.wav >data/wav.scp && echo a s >data/utt2spk && echo s a target | tee dev >eval")
    run = f"{root}/utils/run_sid.sh --background data --cohort data --enroll data --test data --stop-stage 0"
    for name in ("settings", "audio"):
        assert "overwritten" in shell(f"mkdir -p {name}-w/{name}; {run} --trials dev --work {name}-w", status=1).stderr
    shell(f"{run} --trials dev --work w && mkdir w/scores/x && touch w/scores/x/dev && cp eval w/trials/mine")
    assert "keep the input" in shell(f"{run} --trials w/trials/mine --work w", status=1).stderr
    shell(f"{run} --trials eval --work w")
    assert shell("cd w && ls scores/x/* trials/*").stdout.split() == ["scores/x/dev", "trials/eval", "trials/mine"]
