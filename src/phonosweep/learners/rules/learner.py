"""The rule learner. It predicts by compiling the grammar that it prints."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from phonosweep.learners.rules.alignment import align
from phonosweep.learners.rules.classes import Classes
from phonosweep.learners.rules.contexts import Contexts
from phonosweep.learners.rules.evidence import Evidence, feature_distances
from phonosweep.learners.rules.induction import Induction
from phonosweep.learners.rules.inventory import Inventory
from phonosweep.learners.rules.printing import Printer
from phonosweep.learners.rules.prior import Prior
from phonosweep.learners.rules.settings import RulesSettings
from phonosweep.phonology.chart import Chart
from phonosweep.phonology.grammar import Grammar, compile_grammar
from phonosweep.phonology.notation import exception_line, parse_rules
from phonosweep.words import Pair, Word


class RuleLearner:
    def __init__(self, **settings: object) -> None:
        self._settings = RulesSettings.model_validate(settings)
        self._chart: Chart | None = None
        self._alphabet: set[str] = set()
        self._lines: list[str] = []
        self._grammar = self._compiled()

    def fit(self, pairs: Sequence[Pair], chart: Chart | None, seed: int) -> None:
        """The search draws no random numbers, and the order of the pairs only breaks ties between outputs."""
        self._chart = chart
        self._alphabet = {segment for pair in pairs for word in pair for segment in word}
        self._lines = self._rules(sorted(set(pairs)), Inventory(self._alphabet, chart))
        self._grammar = self._compiled()
        if exceptions := list(self._exceptions(pairs)):
            self._lines += exceptions
            self._grammar = self._compiled()

    def predict(self, inputs: Sequence[Word]) -> list[Word]:
        return [self._grammar.apply(word) for word in inputs]

    def describe(self) -> str:
        """A rule file, for `phonosweep apply`."""
        return "\n".join(self._lines or ["// No rules: every word stays as it is."]) + "\n"

    def _compiled(self) -> Grammar:
        return compile_grammar(
            parse_rules(self.describe(), "the learned grammar"), self._alphabet, self._chart
        )

    def _rules(self, pairs: list[Pair], inventory: Inventory) -> list[str]:
        if all(word == output for word, output in pairs):
            return []
        number = inventory.number.__getitem__
        numbered = [(tuple(map(number, word)), tuple(map(number, output))) for word, output in pairs]
        prior = Prior(Classes(inventory))
        contexts = Contexts(prior, max(len(word) for pair in pairs for word in pair))
        costs = _substitution_costs(inventory)
        late, early = (align(numbered, costs, late) for late in (True, False))
        results = []
        for edits in (late, early) if late != early else (late,):
            evidence = Evidence(numbered, edits, inventory)
            induction = Induction(evidence, prior, contexts, self._settings.max_rules)
            results.append((induction.run(), induction.prices, evidence))
        prices = np.max([prices for _, prices, _ in results], axis=0)
        analysis, _, evidence = min(results, key=lambda result: result[0].bits(prices))
        return list(map(Printer(prior, evidence.strings).rule, analysis.rules))

    def _exceptions(self, pairs: Sequence[Pair]) -> Iterator[str]:
        """An input with several outputs gets the rules' output if that is one of them, and else its commonest."""
        outputs: dict[Word, list[Pair]] = defaultdict(list)
        key = self._grammar.resolver.key
        for pair in pairs:
            outputs[tuple(map(key, pair.input))].append(pair)
        for attested in outputs.values():
            if all(self._grammar.apply(word) != output for word, output in attested):
                yield exception_line(*Counter(attested).most_common(1)[0][0])


def _substitution_costs(inventory: Inventory) -> list[list[float]]:
    """For alignment, where an insertion or a deletion costs 1. Similar segments pair off most cheaply."""
    distances = feature_distances(inventory)
    costs = np.nan_to_num(0.7 + distances / np.nan_to_num(distances).max(initial=1), nan=1.0)
    np.fill_diagonal(costs, 0)
    return costs.tolist()
