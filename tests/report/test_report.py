import csv
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import norm

from lidtools.io.scores import write_score_lines
from lidtools.report.plots import det_curve
from lidtools.scores.metrics import Detection

HOSTILE = '<img src=x onerror="alert(1)">$x$'
LANGUAGES = ["en", "<script>", "fr"]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def experiment(folder, systems, conditions):
    """Three languages and, in every fourth test, another."""
    models, tests = np.indices((3, 80)).reshape(2, -1)
    keys, labels = ([LANGUAGES[i] for i in models], [f"t{i}" for i in tests]), models == tests % 4
    (folder / "trials").mkdir()
    for condition in conditions:
        lines = (f"{m} {t} {'target' if label else 'nontarget'}\n" for m, t, label in zip(*keys, labels, strict=True))
        (folder / "trials" / condition).write_text("".join(lines))
        for seed, (system, separation) in enumerate(systems.items()):
            (folder / "scores" / system).mkdir(parents=True, exist_ok=True)
            with (folder / "scores" / system / condition).open("wb") as stream:
                write_score_lines(stream, *keys, np.random.default_rng(seed).normal(separation * (labels - 0.5)))


def test_results_script(tmp_path, root, shell, tool):
    experiment(tmp_path, {"good": 3, HOSTILE: 1, "unlisted": 2}, ["10s", "3s", "touch ran |"])
    (tmp_path / "scores/good/3s").unlink()
    printed = shell(f"'{root}/utils/results.sh' --languages --replicates=50 good '{HOSTILE}'").stdout.splitlines()
    assert not Path("ran").exists()
    assert printed[0].split()[2:4] == ["3s", "10s"] and printed[1].split()[:2] == ["good", "-"]

    with open("results.tsv") as table:
        rows = {(row["system"], row["condition"]): row for row in csv.DictReader(table, delimiter="\t")}
    assert len(rows) == 5 and (HOSTILE, "3s") in rows
    row, arguments = rows["good", "10s"], ["--trials=trials/10s", "scores/good/10s"]
    assert float(row["eer"]) == pytest.approx(float(tool("compute-eer", "--closed-set", *arguments).stdout), abs=0.01)
    assert float(row["eer_low"]) < float(row["eer"]) < float(row["eer_high"])
    costs = dict(map(str.split, tool("compute-cavg", *arguments).stdout.splitlines()))
    assert float(row["cavg_open"]) == pytest.approx(float(costs["cavg_open"]), abs=1e-4)
    assert Path("plots/det_3s.png").read_bytes().startswith(b"\x89PNG")

    page = Page(Path("report.html").read_text())
    assert HOSTILE in page.texts and "<script>" in page.texts
    assert "script" not in page.tags
    assert all(link.startswith(("data:image/", "#")) for link in page.links)


@pytest.mark.parametrize("scores", [np.zeros(240), 1e30 * (np.arange(240) % 3 - 1), 1e-300 * np.arange(240)])
def test_degenerate_scores_give_the_same_page_twice(tool, tmp_path, scores):
    experiment(tmp_path, {}, ["list"])
    pairs = [line.rsplit(maxsplit=1)[0] for line in Path("trials/list").read_text().splitlines()]
    Path("flat").write_text("".join(f"{pair} {value}\n" for pair, value in zip(pairs, scores, strict=True)))
    first, second = (tool("make-report", "--trials=trials/list", "--replicates=20", "flat", "-").stdout for _ in "12")
    assert first == second
    assert not [text for text in Page(first).texts if "nan" in text.split()]


def test_gaussian_scores_make_a_straight_det_curve():
    quantiles = norm.ppf((np.arange(20000) + 0.5) / 20000)
    points = det_curve(Detection(np.r_[quantiles + 2, quantiles], np.arange(40000) < 20000))
    shown = points[(np.abs(points) < 2.5).all(axis=1)]
    assert 100 < len(shown) < 1000
    np.testing.assert_allclose(shown.sum(axis=1), -2, atol=0.01)
