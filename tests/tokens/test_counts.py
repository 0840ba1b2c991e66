from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lidtools.errors import InputError, NothingToDoError
from lidtools.tokens import counts as module
from lidtools.tokens.counts import count_lattice, count_string, merge_rows, sum_counts
from lidtools.tokens.lattice import Lattice, concatenate, prune, sorted_lattice
from lidtools.tokens.options import CountOptions


def make_lattice(arcs, start, end):
    sources, targets, tokens, graph, acoustic = zip(*arcs, strict=True)
    columns = np.array(sources), np.array(targets), np.array(tokens, dtype=object), np.array(graph), np.array(acoustic)
    return sorted_lattice(Lattice(*columns), start, end)


def arcs_of(lattice):
    return list(zip(*(column.tolist() for column in vars(lattice).values()), strict=True))


def all_paths(arcs, state, end):
    if state == end:
        yield [], 0.0, 0.0
    for source, target, token, graph, acoustic in arcs:
        if source == state:
            for tokens, more_graph, more_acoustic in all_paths(arcs, target, end):
                yield [token, *tokens], graph + more_graph, acoustic + more_acoustic


def as_dict(counts):
    rows = zip(counts.ngrams, counts.counts, strict=True)
    return {tuple(counts.tokens[i] for i in ngram): count for ngram, count in rows}


@st.composite
def tangles(draw):
    """Arcs on shuffled state numbers, with epsilons, parallel arcs and dead ends; then the start and the end."""
    size = draw(st.integers(2, 7))
    names = draw(st.permutations(range(10, 11 + size)))
    cost, token = st.floats(-5, 20), st.sampled_from(["a", "b", "c", "<eps>"])
    links = [(i, i + 1) for i in range(size - 1)]
    links += draw(st.lists(st.lists(st.integers(0, size), min_size=2, max_size=2, unique=True), max_size=10))
    arcs = [(names[min(link)], names[max(link)], draw(token), draw(cost), draw(cost)) for link in links]
    arcs.append((names[0], names[size - 1], "a", 1.0, 1.0))
    return draw(st.permutations(arcs)), names[0], names[size - 1]


@settings(max_examples=120, derandomize=True, deadline=None)
@given(tangles(), st.integers(1, 5), st.floats(0, 1))
def test_expected_counts_equal_path_enumeration(tangle, order, scale):
    paths = list(all_paths(*tangle))
    weights = np.array([np.exp(-0.7 * graph - scale * acoustic) for _, graph, acoustic in paths])
    expected = Counter()
    for (tokens, _, _), posterior in zip(paths, weights / weights.sum(), strict=True):
        padded = ["<s>"] * (order - 1) + [token for token in tokens if token != "<eps>"]
        for i in range(len(padded) - order + 1):
            expected[tuple(padded[i : i + order])] += posterior
    options = CountOptions(order=order, acoustic_scale=scale, lm_scale=0.7, min_count=0)
    assert as_dict(count_lattice(make_lattice(*tangle), options)) == pytest.approx(dict(expected), rel=1e-9)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(tangles(), st.floats(0, 10))
def test_pruning_keeps_the_paths_within_the_beam(tangle, beam):
    def costs(*lattice):
        return sorted(graph + 0.5 * acoustic for _, graph, acoustic in all_paths(*lattice))

    pruned = prune(make_lattice(*tangle), beam, 0.5)
    before, after = costs(*tangle), costs(arcs_of(pruned), 0, pruned.end)
    wanted = [cost for cost in before if cost <= before[0] + beam]
    assert after[: len(wanted)] == pytest.approx(wanted)


def test_pruning_drops_a_poor_arc():
    lattice = make_lattice([(0, 1, "good", 0, 0), (0, 1, "near", 1, 2), (0, 1, "poor", 1, 5)], 0, 1)
    assert prune(lattice, 3.0, 0.5).tokens.tolist() == ["good", "near"]


def test_a_long_lattice_with_huge_costs_does_not_underflow():
    step = make_lattice([(0, 1, "a", 0, 5000), (0, 1, "b", np.log(3), 5000)], 0, 1)
    counts = count_lattice(concatenate([step] * 2000), CountOptions(order=1, acoustic_scale=1))
    assert as_dict(counts) == pytest.approx({("a",): 1500, ("b",): 500}, rel=1e-5)


def test_string_counts():
    counts = count_string(["<s>", "a", "b", "a", "b", "</s>"], CountOptions(order=2))
    assert as_dict(counts) == {("<s>", "a"): 1, ("a", "b"): 2, ("b", "a"): 1}
    with pytest.raises(NothingToDoError):
        count_string([], CountOptions())


def test_sums_do_not_join_utterances():
    parts = [count_string(text.split(), CountOptions(order=2)) for text in ("a b", "b a b")]
    assert as_dict(sum_counts(parts)) == {("<s>", "a"): 1, ("<s>", "b"): 1, ("a", "b"): 2, ("b", "a"): 1}
    with pytest.raises(InputError, match="found 2 and 3"):
        sum_counts([parts[0], count_string(["a"], CountOptions(order=3))])


def test_rows_too_wide_for_one_integer_still_merge():
    rows = np.random.default_rng(0).integers(0, 2, (500, 8)) * (2**20 - 1)
    merged, weights = merge_rows(rows, np.ones(500))
    expected, counts = np.unique(rows, axis=0, return_counts=True)
    assert np.array_equal(merged, expected) and np.array_equal(weights, counts)


def test_too_dense_a_lattice_is_refused(monkeypatch):
    monkeypatch.setattr(module, "MAX_PARTIAL_PATHS", 1000)
    sausage = make_lattice([(i, i + 1, str(token), 0, 0) for i in range(4) for token in range(10)], 0, 4)
    with pytest.raises(InputError, match="prune it"):
        count_lattice(sausage, CountOptions(order=4))


def confusion_network(slots, skip_cost):
    choices = (("a", 0), ("b", 0), ("<eps>", skip_cost))
    return make_lattice([(i, i + 1, token, cost, 0) for i in range(slots) for token, cost in choices], 0, slots)


def test_the_work_on_a_confusion_network_grows_with_its_length_alone(monkeypatch):
    monkeypatch.setattr(module, "MAX_PARTIAL_PATHS", 300 * 1000)
    counts = as_dict(count_lattice(confusion_network(1000, np.log(9 / 2)), CountOptions(order=2)))
    # A tenth of the slots is skipped, and every token but the first ends one of four bigrams.
    assert counts["a", "b"] == pytest.approx((900 - 1) / 4, rel=1e-9)


def test_the_limit_counts_all_the_paths_held_along_arcs_without_tokens(monkeypatch):
    monkeypatch.setattr(module, "MAX_PARTIAL_PATHS", 1000)
    arcs = [(0, 1, str(token), 0, 0) for token in range(100)] + [(i, i + 1, "<eps>", 0, 0) for i in range(1, 50)]
    with pytest.raises(InputError, match="prune it"):
        count_lattice(make_lattice(arcs, 0, 50), CountOptions(order=2))


@pytest.mark.parametrize("order", [3, 4])
def test_a_diffuse_lattice_keeps_the_mass_that_its_lower_orders_need(order):
    costs = -np.log(np.random.default_rng(0).dirichlet(np.ones(8), 20))
    arcs = [(slot, slot + 1, f"w{slot}-{n}", cost, 0) for slot in range(20) for n, cost in enumerate(costs[slot])]
    counts = count_lattice(make_lattice(arcs, 0, 20), CountOptions(order=order)).counts
    assert 0.95 * 20 <= counts.sum() < 20
