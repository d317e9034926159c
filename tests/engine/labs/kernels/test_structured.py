import itertools

import numpy as np
import pytest
from kernel_labs import run
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import SVC

from svmlab import SvmLabError
from svmlab.engine.labs.kernels.structure_kinds import ITEM_KINDS
from svmlab.engine.labs.kernels.structures import bag_of_words


def counted_gram(kind, items, **options):
    listing = "\n".join(f"{'AB'[index % 2]}: {item}" for index, item in enumerate(items))
    return run("structured", kind=kind, normalise=False, **{kind: listing}, **options).gram.tolist()


@pytest.mark.parametrize("length", [1, 2, 3])
def test_the_spectrum_kernel_by_brute_force(length):
    random = np.random.default_rng(length)
    words = ["".join(random.choice(list("abc"), size)) for size in (1, 2, 5, 8, 9, 12)]

    def pairs(s, t):
        starts = itertools.product(range(len(s)), range(len(t)))
        return sum(s[i : i + length] == t[j : j + length] and i + length <= len(s) for i, j in starts)

    assert counted_gram("strings", words, length=length) == [[pairs(s, t) for t in words] for s in words]


def test_the_bag_of_words_against_scikit_learn():
    texts = ["Rain, rain: go away!", "A day of RAIN", "Crème brûlée, 2 a day", "..."]
    counts = CountVectorizer(token_pattern=r"\w+").fit_transform(texts).toarray()
    assert counted_gram("texts", texts) == (counts @ counts.T).tolist()
    assert bag_of_words("हिन्दी भाषा").nodes == ["हिन्दी", "भाषा"]


def test_the_subtree_kernel_by_brute_force():
    random = np.random.default_rng(0)

    def grown(depth):
        return (str(random.choice(["a", "b"])), *(grown(depth - 1) for _ in range(random.integers(3) * (depth > 0))))

    def written(tree):
        return f"( {tree[0]} {' '.join(map(written, tree[1:]))})" if tree[1:] else tree[0]

    def below(tree):
        return [tree, *(each for child in tree[1:] for each in below(child))]

    trees = [grown(3) for _ in range(12)]
    expected = [[sum(u == v for u in below(s) for v in below(t)) for t in trees] for s in trees]
    assert counted_gram("trees", map(written, trees)) == expected


@pytest.mark.parametrize("rounds", [0, 1, 2, 3])
def test_the_graph_kernel_by_brute_force(rounds):
    """Two nodes match in a round if they did in the last, and their neighbours can be paired off to match."""
    random, graphs = np.random.default_rng(1), []
    for _ in range(6):
        upper = np.triu(random.random((5, 5)) < 0.35, 1)
        graphs.append((random.choice(["C", "C", "O"], 5), upper | upper.T))

    def match(g, u, h, v, depth):
        if depth == 0:
            return g[0][u] == h[0][v]
        left, right = np.flatnonzero(g[1][u]), np.flatnonzero(h[1][v])
        return (
            len(left) == len(right)
            and match(g, u, h, v, depth - 1)
            and any(
                all(match(g, a, h, b, depth - 1) for a, b in zip(left, order, strict=True))
                for order in itertools.permutations(right)
            )
        )

    def written(labels, joined):
        names = [f"{label}{index}" for index, label in enumerate(labels)]
        return " ".join(names + [f"{names[a]}-{names[b]}" for a, b in np.argwhere(joined)])

    cases = list(itertools.product(range(5), range(5), range(rounds + 1)))
    expected = [[sum(int(match(g, u, h, v, depth)) for u, v, depth in cases) for h in graphs] for g in graphs]
    assert counted_gram("graphs", [written(*graph) for graph in graphs], rounds=rounds) == expected


@pytest.mark.parametrize(
    ("kind", "expected"), [("strings", "Italian"), ("texts", "cooking"), ("trees", "quadratic"), ("graphs", "ether")]
)
def test_each_example_against_scikit_learn(kind, expected):
    result = run("structured", kind=kind)
    with_query = run(
        "structured", kind=kind, **{kind: f"{ITEM_KINDS[kind].listing}\n{expected}: {ITEM_KINDS[kind].query}"}
    )
    assert with_query.gram.diagonal() == pytest.approx(1)
    reference = SVC(kernel="precomputed", C=10, tol=1e-9).fit(result.gram, result.labels)
    assert result.embedding[:, 0] == pytest.approx(reference.decision_function(with_query.gram[:, :-1]), abs=1e-4)
    assert result.prediction == expected and result.gap < 1e-6
    assert sum(result.numbers()["parts"].values()) + result.bias == pytest.approx(result.value)
    assert result.node_contributions.sum() + result.bias == pytest.approx(result.value)


def test_items_with_nothing_in_common_or_nothing_at_all():
    result = run("structured", query="zzzz")
    assert result.value == pytest.approx(result.bias) and "f equals the bias" in result.conclusion()
    for listing in ("A: x\nB: y", "A: same\nB: same"):
        assert np.isfinite(run("structured", strings=listing).embedding).all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"strings": ""}, "two classes, and it has none"),
        ({"strings": "A: x\nB: y\nC: z"}, "it has 3"),
        ({"strings": "A: x\n\nno colon"}, "Line 3"),
        ({"strings": "A: x\n" * 61}, "limit is 60"),
        ({"query": "x" * 201}, "limit is 200"),
        ({"kind": "trees", "query": "(a (b c)"}, "never closed"),
        ({"kind": "trees", "query": "(a b))"}, "follows the end"),
        ({"kind": "trees", "query": "(("}, "starts with a name"),
        ({"kind": "graphs", "query": "C-C"}, "to itself"),
        ({"kind": "graphs", "query": "C1-"}, "no edge"),
        ({"kind": "graphs", "query": "-".join(map(str, range(41)))}, "limit is 40"),
    ],
)
def test_bad_items_are_named(options, cause):
    with pytest.raises(SvmLabError, match=cause):
        run("structured", **options).numbers()
