"""Each word system, with the settings of its recipe, on talk with planted habits and on talk without them."""

import numpy as np
import pytest

from lidtools.scores.metrics import eer

WORDS = 60
SPEAKERS = 10
ZIPF = 1 / np.arange(2, WORDS + 2) / np.sum(1 / np.arange(2, WORDS + 2))


def talk(rng, habits, length):
    """Words and their durations. A speaker has pet pairs of words, and draws out some words more than others."""
    followers, drawl = habits
    words = [0]
    for draw, chance in zip(rng.choice(WORDS, length, p=ZIPF).tolist(), rng.random(length), strict=True):
        words.append(followers[words[-1]] if words[-1] in followers and chance < 0.6 else draw)
    return words, 0.2 * np.exp(drawl[words] + 0.3 * rng.standard_normal(len(words)))


def write_talk(folder, name, rng, habits, length):
    """Write NAME.ctm, and NAME.lat in which a wrong word competes with each right one."""
    ctm, lattices = [], []
    for speaker, own in habits.items():
        words, durations = talk(rng, own, length)
        rivals, margins = rng.choice(WORDS, len(words), p=ZIPF), rng.normal(15, 10, len(words))
        lattices.append(f"{speaker} ")
        for i, (word, end) in enumerate(zip(words, durations.cumsum(), strict=True)):
            ctm.append(f"{speaker} 1 {max(end - durations[i], 0):.3f} {durations[i]:.3f} w{word}")
            lattices += [f"{i} {i + 1} w{word} 0,0,", f"{i} {i + 1} w{rivals[i]} 0,{margins[i]:.1f},"]
        lattices.append(f"{len(words)}\n")
    (folder / f"{name}.ctm").write_text("\n".join(ctm) + "\n")
    (folder / f"{name}.lat").write_text("\n".join(lattices) + "\n")


@pytest.fixture(params=[True, False], ids=["habits", "none"])
def planted(request, tmp_path):
    rng = np.random.default_rng(0)

    def draw_habits():
        if not request.param:
            return {}, np.zeros(WORDS)
        pairs = zip(rng.choice(10, 4).tolist(), rng.choice(WORDS, 4).tolist(), strict=True)
        return dict(pairs), 0.2 * rng.standard_normal(WORDS)

    speakers = {f"s{number}": draw_habits() for number in range(SPEAKERS)}
    write_talk(tmp_path, "background", rng, {f"b{number}": draw_habits() for number in range(30)}, 300)
    write_talk(tmp_path, "enroll", rng, speakers, 600)
    write_talk(tmp_path, "test", rng, {f"{s}-{n}": habits for s, habits in speakers.items() for n in range(3)}, 200)
    return request.param


SETS = ("background", "enroll", "test")
LATTICES = [f"count-ngrams --format=kaldi --order=2 ark:{s}.lat ark:{s}.counts" for s in SETS]
SVM = ["est-svm ark:background.vec ark:enroll.vec svms", "score-svm svms ark:test.vec scores"]
TFLOG = "--weighting=tflog --power=0.5 --length-norm"
SYSTEMS = {
    "svm-word": [
        *LATTICES,
        "est-ngram ark:background.counts model",
        *(f"ngrams-to-vectors {TFLOG} model ark:{s}.counts ark:{s}.vec" for s in SETS),
        *SVM,
    ],
    "ngram-word": [
        *LATTICES,
        "est-ngram ark:background.counts model",
        "score-ngram --relevance=1000 model ark:enroll.counts ark:test.counts scores",
    ],
    "bt-word": [
        *(f"count-ngrams --format=ctm {s}.ctm ark:{s}.counts" for s in SETS),
        "est-tree ark:background.counts tree",
        "adapt-tree --relevance=1000 tree ark:enroll.counts ark:models",
        "score-tree tree ark:models ark:test.counts scores",
    ],
    "svm-word-dur": [*(f"compute-word-durations background.ctm {s}.ctm ark:{s}.vec" for s in SETS), *SVM],
}


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_word_system_learns_habits_and_nothing_else(tool, tmp_path, planted, system):
    for command in SYSTEMS[system]:
        tool(*command.split())
    rows = [line.split() for line in (tmp_path / "scores").read_text().splitlines()]
    assert len(rows) == 3 * SPEAKERS**2
    is_target = np.array([test.startswith(f"{model}-") for model, test, _ in rows])
    error = eer(np.array([float(score) for _, _, score in rows]), is_target)
    assert error < 0.1 if planted else error > 0.35
