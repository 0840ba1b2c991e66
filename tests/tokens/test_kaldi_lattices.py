"""Expected counts beside Kaldi's lattice tools."""

from collections import Counter

import numpy as np
import pytest


def counts_in(path):
    _, order, *fields = path.read_text().split()
    rows = np.array(fields).reshape(-1, int(order) + 1)
    return {tuple(row[:-1]): float(row[-1]) for row in rows.tolist()}


@pytest.fixture
def lattice(tmp_path):
    """A compact lattice with skips, epsilons and two final states. Every frame of an arc bears its word's number."""
    rng = np.random.default_rng(0)
    lines = ["utt "]
    for source in range(6):
        for target in (source + 1, source + 1, min(source + 2, 6)):
            word = rng.integers(0, 5)
            frames = "_".join([str(word + 1)] * (target - source))
            lines.append(f"{source} {target} {word} {rng.uniform(0, 3):.3f},{rng.uniform(0, 30):.3f},{frames}")
    (tmp_path / "lat").write_text("\n".join([*lines, "6 7 3 0.5,2,", "6 1.5,0.5,", "7", "", ""]))


@pytest.mark.parametrize("compact", ["true", "false"])
def test_trigram_counts_equal_those_of_kaldis_nbest_list(kaldi, tmp_path, lattice, compact):
    kaldi(
        f"count-ngrams --format=kaldi --acoustic-scale=0.08 --lm-scale=0.9 --min-count=0 "
        f"'ark:lattice-copy --write-compact={compact} ark:lat ark,t:- |' ark,t:counts && "
        "lattice-to-nbest --n=5000 ark:lat ark:- | nbest-to-linear ark:- ark:/dev/null ark,t:words ark,t:lm ark,t:ac"
    )
    words, graph, acoustic = (
        [line.split()[1:] for line in (tmp_path / name).read_text().splitlines()] for name in ("words", "lm", "ac")
    )
    assert 100 < len(words) < 5000
    weights = np.exp(-0.9 * np.array(graph, float) - 0.08 * np.array(acoustic, float)).ravel()
    expected = Counter()
    for path, posterior in zip(words, weights / weights.sum(), strict=True):
        padded = ["<s>", "<s>", *path]
        for i in range(len(path)):
            expected[tuple(padded[i : i + 3])] += posterior
    assert counts_in(tmp_path / "counts") == pytest.approx(dict(expected), rel=1e-4)


def test_unigram_counts_equal_kaldis_forward_backward(kaldi, tmp_path):
    rng = np.random.default_rng(1)
    lines = ["utt "]
    for frame in range(40):  # three states a frame: some 10^19 paths
        for source in range(3 * frame - 2, 3 * frame + 1) if frame else [0]:
            for target in range(3 * frame + 1, 3 * frame + 4):
                word = rng.integers(1, 9)
                lines.append(f"{source} {target} {word} {rng.uniform(0, 3):.3f},{rng.uniform(0, 30):.3f},{word}")
    (tmp_path / "lat").write_text("\n".join([*lines, "118", "119", "120", "", ""]))
    kaldi("count-ngrams --format=kaldi --order=1 --acoustic-scale=0.1 ark:lat ark,t:counts")
    fields = kaldi("lattice-to-post --acoustic-scale=0.1 ark:lat ark,t:- | tr -d '[]'").stdout.split()[1:]
    expected = Counter()
    for word, posterior in zip(fields[::2], fields[1::2], strict=True):
        expected[word,] += float(posterior)
    assert counts_in(tmp_path / "counts") == pytest.approx(dict(expected), rel=1e-4)
