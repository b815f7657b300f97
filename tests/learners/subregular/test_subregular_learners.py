import random
import re
from itertools import product

import pytest

from phonosweep.errors import InputError
from phonosweep.learners.subregular.fxf import FactoredLearner
from phonosweep.learners.subregular.settings import NO_SEGMENT
from phonosweep.learners.subregular.sosfia import Sosfia
from phonosweep.phonology.chart import Chart
from phonosweep.words import Pair

FEATURES = ("voice", "son", "cons", "lab", "high")
VALUES = {"t": "--+-0", "d": "+-+-0", "p": "--++0", "b": "+-++0", "n": "+++-0", "a": "++---", "i": "++--+"}


def chart_of(values):
    return Chart(FEATURES, {segment: tuple(row) for segment, row in values.items()})


CHART = chart_of(VALUES)


def devoice(word):
    return word[:-1] + word[-1].translate(str.maketrans("db", "tp"))


def epenthesize(word):
    return re.sub("(?<=[tdn])(?=[tdn]$)", "i", word)


def harmonize(word):
    return re.sub("i.*", lambda match: match[0].replace("a", "i"), word)


def pool(process, alphabet, longest):
    words = ("".join(word) for size in range(1, longest + 1) for word in product(alphabet, repeat=size))
    return [Pair(tuple(word), tuple(process(word))) for word in words]


def fitted(learner, pairs, chart=CHART):
    learner.fit(pairs, chart, 0)
    return learner


def predict(learner, *words):
    return ["".join(word) for word in learner.predict([tuple(word) for word in words])]


@pytest.mark.parametrize("direction", ["l2r", "r2l", "auto"])
@pytest.mark.parametrize(("process", "k"), [(devoice, 2), (epenthesize, 3)])
@pytest.mark.parametrize("factored", [False, True])
def test_the_pool_teaches_the_process_on_longer_words(factored, process, k, direction):
    learner = FactoredLearner(direction=direction) if factored else Sosfia(k=k, direction=direction)
    fitted(learner, pool(process, "tdna", 2 * k - 1))
    generator = random.Random(0)
    words = ["".join(generator.choices("tdna", k=9)) for _ in range(200)]
    assert predict(learner, *words) == [process(word) for word in words]


@pytest.mark.parametrize("learner", [Sosfia, FactoredLearner])
def test_an_input_with_two_outputs_is_refused_by_name(learner):
    pairs = [Pair(("a", "d"), ("a", "t")), Pair(("a",), ("a",)), Pair(("a", "d"), ("a", "d"))]
    with pytest.raises(InputError, match="'a d' has two outputs, 'a t' and 'a d'"):
        learner().fit(pairs, CHART, 0)


@pytest.mark.parametrize("learner", [Sosfia, FactoredLearner])
@pytest.mark.parametrize("chart", [CHART, None])
def test_unseen_segments_are_copied(learner, chart):
    assert predict(fitted(learner(), pool(devoice, "tdna", 3), chart), "aXaʃad", "X", "") == [
        "aXaʃat",
        "X",
        "",
    ]
    assert predict(fitted(learner(), [], chart), "ad") == ["ad"]


def test_features_generalise_to_an_unseen_segment_and_segments_do_not():
    pairs = pool(devoice, "tdna", 3)
    assert predict(fitted(FactoredLearner(), pairs), "ab") == ["ap"]
    assert predict(fitted(FactoredLearner(), pairs, None), "ab") == ["ap"]
    assert predict(fitted(Sosfia(), pairs), "ab") == ["ab"]


def test_a_bundle_that_no_segment_has_is_marked():
    without_p = chart_of({segment: row for segment, row in VALUES.items() if segment != "p"})
    assert fitted(FactoredLearner(), pool(devoice, "tdna", 3), without_p).predict([("a", "b")]) == [
        ("a", NO_SEGMENT)
    ]


def test_an_unchanged_segment_stays_itself_beside_its_twin():
    twins = chart_of(VALUES | {"e": VALUES["a"]})
    assert predict(fitted(FactoredLearner(), pool(devoice, "tdnae", 3), twins), "aeead") == ["aeeat"]
    assert predict(fitted(FactoredLearner(), pool(epenthesize, "tdna", 5), twins), "eaetn") == ["eaetin"]


def test_fxf_finds_the_smallest_set_and_k_and_follows_the_heuristic():
    learner = fitted(FactoredLearner(), pool(devoice, "tdna", 3))
    assert "[voice] from voice+son, 2-ISL, r2l" in learner.describe()
    assert "get 84 of 84 training pairs right" in learner.describe()
    [machine] = learner.machines().values()
    assert machine.apply(("[+voice -son]", "[+voice +son]", "[+voice -son]")) == ("-", "+", "+")
    raising = fitted(FactoredLearner(), pool(lambda word: word.replace("na", "ni"), "tna", 3))
    assert [name[-3:] for name in raising.machines()] == ["l2r"]


def test_where_nothing_fits_fxf_says_so_and_predicts_with_its_best_fit():
    pairs = pool(harmonize, "tai", 5)
    learner = fitted(FactoredLearner(max_k=2), pairs)
    assert "Nothing fits within max_k = 2, max_features = 4 and max_larger_sets = 8" in learner.describe()
    wrong = sum(
        word != pair.output
        for word, pair in zip(learner.predict([p.input for p in pairs]), pairs, strict=True)
    )
    assert 0 < wrong < sum(pair.input != pair.output for pair in pairs)
    assert f"misses {wrong} of {len(pairs)} pairs" in learner.describe()


def test_sosfia_shows_and_exports_what_it_learned():
    learner = fitted(Sosfia(direction="r2l"), pool(devoice, "tdna", 3))
    assert learner.describe().splitlines()[1:] == ["  (⋊) d : t"]
    assert learner.machines()["segments-r2l"].apply(tuple("dad")) == tuple("tad")
