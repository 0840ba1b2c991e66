"""The NIST readers and recipes, on miniature discs in the layouts that the recipes' READMEs give."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from lidtools.errors import InputError
from lidtools.io.datadir import read_segments
from lidtools.io.nist_lre import EVALUATIONS, read_key
from lidtools.io.nist_sre import read_answer_key, read_index, read_models
from lidtools.io.text import read_lists, read_map

LANGUAGES = [*EVALUATIONS["lre03"].targets, "russian"]


def put(path, *lines):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(f"{line}\n" for line in lines))


def sphere(path, *channels):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.transpose(channels) / 32768, 8000, "ULAW", format="NIST")


def rows(path):
    return [line.split() for line in Path(path).read_text().splitlines()]


def results(path):
    with open(path) as table:
        return {(row["system"], row["condition"]): row for row in csv.DictReader(table, delimiter="\t")}


@pytest.fixture
def lre(tool, voice):
    """CallFriend as two-channel calls, and the two discs. A language is a set of vowels."""
    keys03, keys05 = ["; segment language"], ["# segment language"]
    for number, language in enumerate(LANGUAGES):
        if language != "russian":
            label = {"mandarin": "chinese.mandarin.taiwan", "english": "English.south"}.get(language, language)
            sphere(f"callfriend/{label}/1.sph", voice(number, 8, 1), voice(number, 8, 2))
        sphere(f"d03/data/lid03e1/test/3/lid{number}.sph", voice(number, 5, 3))
        keys03.append(f"LID{number} {language.upper()} c{number} B2 3 x F")
        if language in (*EVALUATIONS["lre05"].targets, "german"):
            sphere(f"d05/DATA/LID05E1/TEST/30/LID{number}.SPH", voice(99, 5), voice(number, 5, 4))
            keys05.append(f"lid{number} {language.title()} NA c{number} B 1 30 ohsu F x y")
    put("d03/docs/LID03_KEY.v3", *keys03)
    put("d05/DATA/LID05E1/LID05E_KEY_V2.TXT", *keys05)
    tool("make-data-dir", "callfriend", "train")


def test_lre_data(tool, lre):
    tool("make-lre-data", "--lre03=d03", "--lre05=d05", "--opening=2.5", "train", "out")
    segments, languages = read_segments("out/train/segments"), read_map("out/train/utt2lang")
    assert sorted(cut[1:] for cut in segments.values()) == [(0, 2.5, 0)] * 12 + [(0, 2.5, 1)] * 12
    assert sorted(languages.values()) == sorted(2 * LANGUAGES[:-1])
    assert len(set(read_map("out/train/utt2spk").values())) == 24
    tests = read_segments("out/test/segments")
    assert (tests["lre03-lid0"].channel, tests["lre05-lid0"].channel) == (0, 1)
    assert len(rows("out/test/eval_lre05_30s.targets")) == 7

    put("train/segments", "early hindi-1 0 1 A", "across hindi-1 2 3 B", "late hindi-1 2.6 3 B")
    with open("train/segments", "a") as file:
        file.writelines(f"{name} hindi-1 0 -1 A\n" for name in LANGUAGES)
    put("train/utt2lang", "early hindi", "across hindi", "late hindi", *(f"{name} {name}" for name in LANGUAGES))
    tool("make-lre-data", "--lre03=d03", "--opening=2.5", "train", "out")
    segments = read_segments("out/train/segments")
    assert (segments["early"][1:], segments["across"][1:], "late" in segments) == ((0, 1, 0), (2, 2.5, 1), False)
    assert not list(Path("out/test").glob("*lre05*"))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda: Path("d03/data/lid03e1/test/3/lid4.sph").unlink(), "found no lid4.sph below d03"),
        (lambda: sphere("d03/other/lid4.sph", np.zeros(9)), "found two that differ"),
        (lambda: shutil.rmtree("d03/docs"), "found no lid03_key.v3"),
        (
            lambda: put("d03/docs/LID03_KEY.v3", "lid0 english c A1 20"),
            "line 1: expected channel A or B and a duration",
        ),
        (lambda: put("train/utt2lang", "hindi-1 hindi"), "needs training speech of arabic, english"),
        (lambda: put("out/train/wav.scp", "mine x.wav"), "already holds other files"),
    ],
)
def test_lre_faults(tool, lre, spoil, message):
    spoil()
    assert message in tool("make-lre-data", "--lre03=d03", "train", "out", status=255).stderr
    assert not Path("out/test").exists()


def test_lre_recipe(shell, root, lre):
    options = "--num-gauss 64 --nj 1 --systems baseline --ranks '' --calibrate false"
    shell(f"{root}/egs/lre/run.sh --train train --lre03 d03 --lre05 d05 --work exp {options}")
    assert len(rows("exp/scores/baseline/eval_lre03_3s")) == 12 * 13
    assert len(rows("exp/scores/baseline/eval_lre05_30s")) == 7 * 8
    table = results("exp/results.tsv")
    assert all(float(table["baseline", name]["eer"]) < 10 for name in ("eval_lre03_3s", "eval_lre05_30s"))


KEYS = ["--model-key=models.key", "--segment-key=tests.key", "--segment-errors=errors.txt"]


@pytest.fixture
def sre(tool, voice):
    """Speakers 0 and 1 are female, 2 is male. Model 10 c + s is speaker s in the c-th training condition."""

    def summed(speaker, partner, seed):
        first, second = (speaker, partner)[:: (-1) ** seed]
        return np.concatenate([voice(who, 2.5, seed + turn * 100) for turn in range(2) for who in (first, second)])

    sexes, lists, model_key, test_key = "ffm", {}, [], []
    for speaker, sex in enumerate(sexes):
        for n in range(8):
            sphere(f"LDC2011S09/data/train/data/w{speaker}{n}.sph", *[voice(speaker, 1, n), voice(50, 1)][:: (-1) ** n])
        for n in range(3):
            sphere(f"LDC2011S09/data/train/data/s{speaker}{n}.sph", summed(speaker, 20 + n, n))
        sphere(f"LDC2011S10/data/test/t{speaker}.sph", voice(51, 2), voice(speaker, 2, 9))
        sphere(f"LDC2011S10/data/test/u{speaker}.sph", summed(speaker, 30, 10 + speaker))
        test_key.append(f"t{speaker} 1conv4w c x p{speaker} {sex} b {'ENG' if sex == 'f' else 'THA'}")
        test_key += [f"u{speaker} 1conv2w c x {who} {sex} x{n} ENG" for n, who in enumerate([f"p{speaker}", "p30"], 1)]
        for number, train in enumerate(["1conv4w", "3conv4w", "8conv4w", "3conv2w"], 1):
            calls = range(int(train[0]))
            files = ",".join(
                f"s{speaker}{n}.sph" if "2w" in train else f"w{speaker}{n}.sph:{'AB'[n % 2]}" for n in calls
            )
            model = f"M{number}{speaker}"
            path = f"LDC2011S09/data/train/{'female' if sex == 'f' else 'male'}/{train}.trn"
            lists.setdefault(path, []).append(f"{model} {files}")
            model_key.append(f"{model} {train} p{speaker} {sex} ENG {files}")
            for test, name in [("1conv4w", "t{} b"), ("1conv2w", "u{} a")]:
                path = f"LDC2011S10/data/trials/{train}-{test}.ndx"
                lists.setdefault(path, []).extend(f"{model} {sex} {name.format(other)}" for other in range(3))
    lists |= {"models.key": model_key, "tests.key": test_key, "errors.txt": ["# segment models", "t2 M10"]}
    for path, lines in lists.items():
        put(path, *lines)
    return ["LDC2011S09", "LDC2011S10"]


def test_sre_data(tool, sre):
    assert "1conv4w-1conv4w: 1 of 9 trials are withdrawn" in tool("make-sre06-data", *KEYS, *sre, "out").stderr
    assert read_lists("out/enroll/enroll_3conv4w-1conv4w.spk2utt")["m21"] == ["w10-a", "w11-b", "w12-a"]
    assert read_segments("out/enroll/segments")["w11-b"] == ("w11", 0, -1, 1)
    assert rows("out/test/summed") == [["u0"], ["u1"], ["u2"]]
    assert [row[:2] for row in rows("out/trials/all_3conv2w-1conv2w") if row[2] == "target"] == [
        [f"m4{speaker}", f"u{speaker}"] for speaker in range(3)
    ]
    assert [len(rows(f"out/trials/{kind}_1conv4w-1conv4w")) for kind in ("index", "all", "eng")] == [9, 8, 6]

    tool("make-sre06-data", "--conditions=8conv4w-1conv4w", *sre, "out")
    assert [path.name for path in Path("out/trials").iterdir()] == ["index_8conv4w-1conv4w"]
    assert "found no 1conv4w-1conv4w.ndx" in tool("make-sre06-data", sre[0], "out", status=255).stderr


def test_a_key_with_a_line_for_each_trial_and_errata(tool):
    put("ndx", *(f"m{model} f t{test} a" for model in range(3) for test in range(3)))
    put("models", *(f"m{model} 1conv4w p{model} f eng x.sph:a" for model in range(3)))
    line = "t{0} 1conv4w . . p{0} f a eng . m{1} . . . . . {2}".format
    put("tests", line(0, 0, "target"), line(0, 1, "bad"), line(1, 1, "target"), line(2, 0, "nontarget"))
    put("bad_models", "M2")
    put("bad_tests", "t2 m0000")
    key = read_answer_key("models", "tests", "bad_models", "bad_tests")
    labels = list(map(key.label, read_index("ndx", False)))
    assert labels == ["target", "nontarget", None, None, "target", None, None, None, None]


def test_submission(tool):
    put("ndx", "7 m zz B", "5 f aa A")
    put("scores", "5 aa-a 2.3", "7 zz-b 2.29")
    result = tool("make-sre06-submission", "8conv4w-1conv4w", "ndx", "scores", "-")
    assert result.stdout == "8conv4w n 1conv4w m 7 zz b f 2.29\n8conv4w n 1conv4w f 5 aa a t 2.3\n"
    put("scores", "5 aa-a 2.3")
    assert "7 zz-b" in tool("make-sre06-submission", "8conv4w-1conv4w", "ndx", "scores", "out", status=255).stderr


WORDS = ["m1", "f", "A", "b2", "3", "x.sph", "x.sph:A", ",", ":", "#", "bad", "1conv2w", ".sph", "\n", "é"]


@given(st.lists(st.sampled_from(WORDS), max_size=20), st.booleans())
def test_any_list_is_read_or_refused(tmp_path, words, summed):
    put(name := str(tmp_path / "list"), " ".join(words))
    readers = [lambda: read_models(name, summed), lambda: read_index(name, summed)]
    for read in [*readers, lambda: read_key(name, EVALUATIONS["lre03"]), lambda: read_answer_key(*[name] * 4)]:
        try:
            read()
        except InputError as error:
            assert str(error).startswith(name)


def test_sre06_recipe(shell, tool, root, sre, voice):
    for name, speakers in [("background", range(100, 112)), ("cohort", range(200, 208))]:
        for speaker in speakers:
            sphere(f"{name}_audio/{speaker}/1.sph", voice(speaker, 3))
        tool("make-data-dir", "--columns=spk", f"{name}_audio", name)
    options = "--num-gauss 64 --nj 1 --systems gmm-ubm --variants false --ranks ''"
    shell("mkdir -p exp/scores/svm-gsv && touch exp/.lidtools-work exp/scores/svm-gsv/index_1conv4w-1conv4w")
    shell(
        f"{root}/egs/sre06/run.sh --discs {','.join(sre)} --background background --cohort cohort --work exp "
        f"--conditions 1conv4w-1conv4w,8conv4w-1conv4w,3conv2w-1conv2w {' '.join(KEYS)} {options}"
    )
    assert shell("ls exp/submissions").stdout == "gmm-ubm\n"
    purified = read_lists("exp/sides/enroll/enroll_3conv2w-1conv2w.spk2utt")
    assert purified == {f"m4{s}": [f"s{s}0-1", f"s{s}1-2", f"s{s}2-1"] for s in range(3)}
    for condition in ("1conv4w-1conv4w", "8conv4w-1conv4w", "3conv2w-1conv2w"):
        lines = rows(f"exp/submissions/gmm-ubm/{condition}.txt")
        assert [line[3:7] for line in lines] == [
            [sex, model.lower(), *test] for model, sex, *test in rows(f"LDC2011S10/data/trials/{condition}.ndx")
        ]
        scores = np.reshape([float(line[8]) for line in lines], (3, 3))
        assert scores.argmax(axis=1).tolist() == [0, 1, 2]
        assert {("gmm-ubm", f"{pool}_{condition}") for pool in ("all", "eng")} <= results("exp/results.tsv").keys()
