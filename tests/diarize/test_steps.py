from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import binary_closing

from lidtools.diarize.blocks import Blocks
from lidtools.diarize.cluster import bipartitions, detect_changes
from lidtools.diarize.options import DiarizeOptions
from lidtools.diarize.purify import common_sides
from lidtools.diarize.resegment import HELD_OUT_BLOCKS, WEIGHT_PRIOR_FRAMES, held_out_likelihoods, resegment, viterbi
from lidtools.diarize.runs import close_gaps, window_sums
from lidtools.diarize.sides import best_sides, side_trials
from lidtools.errors import InputError
from lidtools.scores.tables import Scores, Trials


@given(st.lists(st.booleans(), min_size=1, max_size=30), st.integers(0, 4))
def test_closing_gaps_is_morphological_closing(mask, longest):
    expected = binary_closing(np.pad(mask, 6), np.ones(longest + 1))[6:-6]
    assert np.array_equal(close_gaps(np.array(mask), longest), expected)


@given(st.lists(st.integers(-9, 9), min_size=1, max_size=12), st.integers(0, 14), st.integers(-1, 14))
def test_window_sums(values, before, after):
    expected = [sum(values[max(t - before, 0) : t + after + 1]) for t in range(len(values))]
    assert window_sums(np.array(values), before, after).tolist() == expected


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(0, 9)), min_size=1, max_size=8))
def test_viterbi_finds_the_best_of_all_paths(steps):
    llr, penalties = np.array(steps, float).T

    def score(path):
        return llr[path].sum() - penalties[1:][np.diff(path)].sum()

    assert score(viterbi(llr, penalties)) == max(score(np.array(p)) for p in product([False, True], repeat=len(llr)))


def planted_blocks(truth, seed=0):
    rng = np.random.default_rng(seed)
    counts = 10 * rng.dirichlet([5, 5], len(truth))
    offsets = np.where(truth[:, None, None], 0.4, -0.4) * np.ones((2, 12))
    first_order = counts[:, :, None] * offsets + np.sqrt(counts)[:, :, None] * rng.normal(size=offsets.shape)
    return Blocks(10 * np.arange(len(truth)), np.zeros(len(truth), int), counts, first_order)


TRUTH = np.repeat([False, True, False, True], [30, 25, 20, 35])


def test_planted_changes_are_detected_and_clustered():
    blocks = planted_blocks(TRUTH)
    changes = detect_changes(blocks, 10)
    assert {0, 30, 55, 75} <= set(changes)
    assert len(set(bipartitions(blocks, changes, 1)[0] ^ TRUTH)) == 1


def test_resegmentation_returns_a_misplaced_turn():
    start = np.roll(TRUTH, 4)
    start[58:70] = True
    assert np.array_equal(resegment(planted_blocks(TRUTH), start, DiarizeOptions())[1], TRUTH)


@pytest.mark.parametrize("block", [0, 33, 109])
def test_a_block_is_scored_by_a_model_trained_without_its_neighbourhood(block):
    blocks = planted_blocks(TRUTH)
    training = TRUTH & (abs(np.arange(len(TRUTH)) - block) > HELD_OUT_BLOCKS)
    counts = blocks.counts[training].sum(axis=0)
    means = blocks.first_order[training].sum(axis=0) / (counts + 16)[:, None]
    weights = (counts + WEIGHT_PRIOR_FRAMES) / (counts + WEIGHT_PRIOR_FRAMES).sum()
    n, average = blocks.counts[block], blocks.first_order[block] / blocks.counts[block][:, None]
    expected = n @ (np.log(weights) + 0.5 * (average**2 - (average - means) ** 2).sum(axis=1))
    assert held_out_likelihoods(blocks, TRUTH, 16)[block] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(20))
def test_purification_equals_trying_every_choice(seed):
    rng = np.random.default_rng(seed)
    speaker = 0.6 * rng.normal(size=30)
    calls = [rng.normal(size=(sides, 30)) for sides in rng.choice([1, 2, 2, 2, 3], rng.integers(2, 7))]
    for sides in calls:
        sides[rng.integers(len(sides))] += speaker

    def coherence(choice):
        return np.linalg.norm(sum(call[i] / np.linalg.norm(call[i]) for call, i in zip(calls, choice, strict=True)))

    assert tuple(common_sides(calls)) == max(product(*(range(len(sides)) for sides in calls)), key=coherence)


def test_a_call_keeps_its_better_side_and_other_tests_their_score():
    call2side = {"x": ["x-1", "x-2"], "y": ["y-1"], "unused": ["u-1"]}
    trials = Trials.grid(["a", "b"], ["x", "plain", "y"]).subset(np.array([0, 1, 3, 5]))
    sides = side_trials(trials, call2side)
    assert list(map(sides.name, range(len(sides)))) == ["a x-1", "a x-2", "a plain", "b x-1", "b x-2", "b y-1"]
    best = best_sides(Scores(sides, np.array([-3.0, -1, 5, 2, 0, -7])), call2side)
    assert len(best.trials) == 4
    assert best.lookup(trials).tolist() == [-1, 5, 2, -7]


def test_a_side_belongs_to_one_call():
    with pytest.raises(InputError, match="found s in both x and y"):
        side_trials(Trials.grid(["a"], ["x", "y"]), {"x": ["s"], "y": ["s"]})
