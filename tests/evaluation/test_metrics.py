import pytest

from phonosweep.evaluation.error_kinds import find_errors
from phonosweep.evaluation.metrics import score
from phonosweep.words import Pair


def pairs(*texts):
    return [Pair(*(tuple(word) for word in text.split())) for text in texts]


TEST = pairs("ad aD", "ada aDa", "da da", "ed ed", "id id", "od od")


def test_informedness_is_the_two_rates_less_one():
    predictions = [tuple(word) for word in ("aD", "ada", "da", "ed", "id", "oD")]
    assert score(TEST, predictions) == (0.25, 0.5, 0.75, 4 / 6)


def test_copying_scores_exactly_zero():
    assert score(TEST, [pair.input for pair in TEST]).informedness == 0


@pytest.mark.parametrize("test", [TEST[:2], TEST[2:]], ids=["all change", "none changes"])
def test_informedness_is_undefined_without_both_kinds_of_word(test):
    scores = score(test, [pair.output for pair in test])
    assert (scores.informedness, scores.accuracy) == (None, 1)


@pytest.mark.parametrize(
    ("pair", "prediction", "kind"),
    [
        ("adad aDaD", "adad", "under-application"),
        ("adad aDaD", "aDad", "under-application"),
        ("dad daD", "DaD", "over-application"),
        ("dad daD", "Dad", "over-application"),
        ("ed ed", "eD", "over-application"),
        ("ed ed", "d", "miscopying"),
        ("ado aDo", "aDu", "miscopying"),
        ("ad aD", "at", "miscopying"),
        ("ad aD", ("a", "<?>"), "no-segment"),
    ],
)
def test_errors_are_sorted_by_kind(pair, prediction, kind):
    assert [error.kind for error in find_errors(TEST, pairs(pair), [tuple(prediction)])] == [kind]
