from collections import Counter
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest

from lidtools.errors import InputError, NothingToDoError
from lidtools.tokens.counts import count_string
from lidtools.tokens.durations import duration_vector, estimate_durations
from lidtools.tokens.lattice import TimedToken
from lidtools.tokens.ngram import estimate_ngrams, llr_features, llr_weights, weighted_vector
from lidtools.tokens.options import (
    CountOptions,
    DurationOptions,
    NgramLlrOptions,
    NgramOptions,
    TreeAdaptOptions,
    TreeOptions,
    WeightingOptions,
)
from lidtools.tokens.sparse import SparseRows, stack_sparse
from lidtools.tokens.tree import adapt_tree, grow_tree, score_tree


def count(text, order):
    return count_string(list(text), CountOptions(order=order))


def dense(vector):
    return stack_sparse([vector]).toarray()[0]


def random_text(seed, length, alphabet="abcd"):
    return "".join(np.random.default_rng(seed).choice(list(alphabet), length))


def events(text):
    """(history, token) of orders 1 and 2."""
    return [("", token) for token in text] + list(pairwise(["<s>", *text]))


def test_ngram_llr_equals_the_naive_formula():
    background, target, test = "a" + random_text(0, 400), "a" + random_text(1, 30, "abc"), "a" + random_text(2, 20)

    def probability(text, history, token, prior=0.0, relevance=0.0):
        seen = [t for h, t in events(text) if h == history]
        return (seen.count(token) + relevance * prior) / (len(seen) + relevance)

    ratios = []
    for event in events(test):
        prior = probability(background, *event)
        ratios.append(np.log(probability(target, *event, prior, 5.0) / prior))
    model = estimate_ngrams(count(background, 2), NgramOptions(min_count=1))
    weights = llr_weights(model, count(target, 2), NgramLlrOptions(relevance=5))
    assert SparseRows([weights]).dot(llr_features(model, count(test, 2))) == pytest.approx([np.mean(ratios)])


@pytest.mark.parametrize(("weighting", "squash"), [("tfllr", np.sqrt), ("tflog", lambda x: np.log(x) + 1)])
def test_vectors_give_the_weighted_kernel(weighting, squash):
    texts = ["a" + random_text(seed, length) for seed, length in enumerate((400, 30, 20))]
    background, first, second = ({g: n / len(t) for g, n in Counter(events(t)).items()} for t in texts)
    expected = sum(first.get(g, 0) * second.get(g, 0) * min(4.5, squash(1 / p)) ** 2 for g, p in background.items())
    model = estimate_ngrams(count(texts[0], 2), NgramOptions(min_count=1))
    options = WeightingOptions(weighting=weighting, max_weight=4.5)
    one, other = (dense(weighted_vector(model, count(text, 2), options)) for text in texts[1:])
    assert one @ other == pytest.approx(expected)
    rooted = weighted_vector(model, count(texts[1], 2), replace(options, power=0.5, length_norm=True))
    assert dense(rooted) == pytest.approx(np.sqrt(one / one.sum()))


def test_rare_and_unknown_ngrams_are_left_out():
    model = estimate_ngrams(count("ababc", 2), NgramOptions(min_count=2))
    assert model.counts.tolist() == [2, 2, 2]  # a, b and a b
    assert model.project(count("abzb", 3)).values.tolist() == [1, 2, 1]
    with pytest.raises(NothingToDoError):
        model.project(count("zc", 2))
    with pytest.raises(InputError, match="order 2, found 1"):
        model.project(count("ab", 1))


def planted(seed, length, follow):
    """Every token is a vowel with probability `follow` if the one four places back is, else 1 - `follow`."""
    rng = np.random.default_rng(seed)
    text = list("abeb")
    for chance, pick in zip(rng.random(length), rng.integers(0, 3, length), strict=True):
        text.append(("aei" if (text[-4] in "aei") == (chance < follow) else "bcd")[pick])
    return "".join(text)


def test_the_tree_finds_a_long_range_dependency_that_a_bigram_cannot():
    background = planted(0, 20000, 0.9)
    tree = grow_tree(count(background, 6), TreeOptions())
    assert tree.lags.tolist() == [4, 0, 0]
    assert {token for token, inside in zip(tree.tokens, tree.sets[0], strict=False) if inside} - {"<s>"} in (
        set("aei"),
        set("bcd"),
    )
    test = planted(1, 5000, 0.9)
    entropy = -score_tree(tree, np.log(tree.probabilities[None, tree.leaves]), count(test, 6))[0]
    assert entropy == pytest.approx(np.log(3) - 0.9 * np.log(0.9) - 0.1 * np.log(0.1), abs=0.03)
    pairs, singles = Counter(pairwise(background)), Counter(background)
    bigram_entropy = -np.mean([np.log(pairs[pair] / singles[pair[0]]) for pair in pairwise(test)])
    assert bigram_entropy == pytest.approx(np.log(6), abs=0.02)


def test_an_adapted_tree_tells_apart_sources_that_differ_only_at_long_range():
    tree = grow_tree(count(planted(0, 20000, 0.8), 5), TreeOptions())
    follows = (0.95, 0.65)
    models = [adapt_tree(tree, count(planted(1, 3000, follow), 5), TreeAdaptOptions()) for follow in follows]
    scores = [score_tree(tree, np.array(models), count(planted(2, 500, follow), 5)) for follow in follows]
    assert (np.sign(scores) == [[1, -1], [-1, 1]]).all()
    for model in models:
        assert (np.exp(model) * tree.probabilities[tree.leaves]).sum(axis=1) == pytest.approx(1)


def test_the_first_question_is_the_best_of_all_sets():
    rng = np.random.default_rng(3)
    transitions, text = rng.dirichlet(np.ones(6), 6), [0]
    for draw in rng.random(5000):
        text.append(int(np.searchsorted(transitions[text[-1]].cumsum(), draw)))
    joint = np.zeros((6, 6))
    np.add.at(joint, (text[:-1], text[1:]), 1)

    def likelihood(members):
        sides = joint[members].sum(axis=0), joint[~members].sum(axis=0)
        return sum(side @ np.log((side + 1e-9) / (side.sum() + 1e-9)) for side in sides)

    tree = grow_tree(count(map(str, text), 2), TreeOptions(max_leaves=2))
    found = np.array([tree.sets[0, tree.tokens.index(str(symbol))] for symbol in range(6)], dtype=bool)
    assert likelihood(found) == pytest.approx(max(likelihood(np.array(s)) for s in product([False, True], repeat=6)))


def test_smoothing_recurses_to_the_root():
    tree = grow_tree(count("ab" * 50, 2), TreeOptions(min_leaf_count=10, smoothing=10))
    root = (50 + 10 / 4) / 110  # four symbols: <s>, a, b and all others
    assert tree.probabilities[0, 1] == pytest.approx(root)
    assert sorted(tree.probabilities[1:, 1]) == pytest.approx([10 * root / 60, (50 + 10 * root) / 60])


def test_rare_tokens_share_one_symbol():
    tree = grow_tree(count("aaabbcd", 1), TreeOptions(vocabulary_size=2))
    assert tree.tokens == ("<s>", "a", "b")
    assert dense(tree.leaf_counts(count("acdz", 1))).tolist() == [0, 1, 0, 3]


def test_duration_vectors_are_standardised_and_shrunk():
    def timed(*pairs):
        return [TimedToken(token, 0, np.exp(log)) for token, log in pairs]

    options = DurationOptions(relevance=2)
    model = estimate_durations(timed(("a", -1), ("a", -2), ("a", -3), ("b", 0), ("b", 1), ("once", 0)), options)
    assert duration_vector(model, timed(("a", 0), ("a", -1), ("once", 1)), options) == pytest.approx([1.5 * 2 / 4, 0])
