from statistics import median

import pytest
from learners.rules import trials


# About a third of the samples of 120 Polish words leave the raising rule open, so that case needs many seeds.
@pytest.mark.parametrize(
    ("case", "size", "seeds"),
    [("english", 22, 7), ("yawelmani", 30, 7), ("chukchi", 30, 7), ("polish", 120, 41)],
)
def test_a_few_words_mostly_give_markowskas_whole_map(case, size, seeds):
    assert median(trials.is_exact(case, size, seed) for seed in range(seeds))


@pytest.mark.reference
@pytest.mark.usefixtures("reference_data")
class TestPublicData:
    @pytest.mark.parametrize(
        ("language", "size", "target"),
        [
            ("polish", 20, 0.62),
            ("polish", 30, 0.90),
            ("polish", 40, 0.95),
            ("german", 100, 1.00),
            pytest.param("english", 100, 0.87, marks=pytest.mark.xfail(reason="it scores 0.86", strict=True)),
            ("english", 400, 0.94),
            ("finnish", 100, 0.96),
            ("finnish", 400, 0.97),
            ("turkish", 100, 0.99),
        ],
    )
    def test_it_matches_the_best_known_scores(self, language, size, target):
        assert round(median(trials.on_published_splits(language, size)), 2) >= target

    def test_noise_costs_little(self):
        clean, noisy = (median(trials.on_published_splits("english", 400, share)) for share in (0, 0.05))
        assert clean - noisy <= 0.05

    @pytest.mark.parametrize("task", trials.SYNTHETIC)
    def test_four_words_an_environment_teach_each_synthetic_rule(self, task):
        assert median(trials.on_synthetic(task, 4)) == 1
