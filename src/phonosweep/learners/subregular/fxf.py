"""The `fxf` learner: Markowska's factoring by feature, with the features' tapes recombined into segments."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, repeat, zip_longest
from typing import Any

from rapidfuzz.distance import Levenshtein

from phonosweep.learners.subregular.factoring import (
    VALUE_NAMES,
    FeatureSample,
    FeatureSet,
    View,
    translate_all,
)
from phonosweep.learners.subregular.induction import (
    Prefix,
    Row,
    choose_direction,
    count_errors,
    oriented,
    sosfia,
)
from phonosweep.learners.subregular.settings import NO_SEGMENT, Direction, FxfSettings
from phonosweep.learners.subregular.sosfia import encode_function
from phonosweep.phonology import ipa
from phonosweep.phonology.chart import Chart
from phonosweep.transducers.machine import Transducer
from phonosweep.transducers.skeleton import IslMachine
from phonosweep.words import Pair, Word


@dataclass(frozen=True)
class Factor:
    """The machine that writes one feature."""

    features: FeatureSet
    view: View
    direction: Direction
    machine: IslMachine
    errors: int
    """Training pairs whose tape it gets wrong."""

    def write(self, words: Sequence[str], sample: FeatureSample) -> list[str]:
        step = 1 if self.direction == "l2r" else -1
        view = sample.view(self.features)
        inputs = translate_all(words, view.symbols)
        copies = dict(zip(inputs, translate_all(words, view.tapes[0]), strict=True))
        written = {
            word: self.machine.apply(word[::step], copy[::step])[::step] for word, copy in copies.items()
        }
        return [written[word] for word in inputs]


def learn_factor(sample: FeatureSample, target: int, settings: FxfSettings) -> Factor:
    """The machine with the fewest errors, then the fewest features, then the smallest k.

    The simplest of all copies the feature. A set of one or two is tried even if it is no function, since it
    may be the best fit.
    """
    view = sample.view((target,))
    copy = IslMachine(k=1, initial="", unfaithful={})
    errors = count_errors(copy, sample.project(view, tapes=1), view.faithful[0], len(sample.inputs))
    best = Factor((target,), view, "l2r", copy, errors)
    larger_left = settings.max_larger_sets
    for size in range(1, settings.max_features + 1):
        if not best.errors:
            break
        sets = list(sample.sets_of(target, size))
        if size > 2:
            sets.sort(key=lambda features: not set(best.features) <= set(features))
            sets = list(
                islice((features for features in sets if sample.is_function(features, tapes=1)), larger_left)
            )
            larger_left -= len(sets)
        for features in sets:
            best = _try_set(sample, features, best, settings)
    return best


def _try_set(sample: FeatureSample, features: FeatureSet, best: Factor, settings: FxfSettings) -> Factor:
    view = sample.view(features)
    projected = sample.project(view, tapes=1)
    for direction in _directions(projected, view, settings):
        rows = oriented(projected, direction)
        prefixes = Prefix(rows)
        for k in range(1, settings.max_k + 1):
            wins_ties = len(features) == len(best.features) and k < best.machine.k
            if limit := best.errors + wins_ties:
                [machine] = sosfia(prefixes, k, view.faithful[:1])
                if (errors := count_errors(machine, rows, view.faithful[0], limit)) < limit:
                    best = Factor(features, view, direction, machine, errors)
    return best


def _directions(rows: Sequence[Row], view: View, settings: FxfSettings) -> Sequence[Direction]:
    if settings.direction != "auto":
        return [settings.direction]
    copies = translate_all([row[0] for row in rows], str.maketrans(dict(view.faithful[0])))
    first = choose_direction(row for row, copy in zip(rows, copies, strict=True) if row[1] != copy)
    return ["l2r", "r2l"] if first == "l2r" else ["r2l", "l2r"]


class FactoredLearner:
    def __init__(self, **settings: Any) -> None:
        self.settings = FxfSettings(**settings)

    def fit(self, pairs: Sequence[Pair], chart: Chart | None, seed: int) -> None:
        self.codebook, self.rows = encode_function(pairs)
        self.chart = chart
        self.sample = FeatureSample.from_chart(self.rows, self.codebook, chart)
        factors = (
            learn_factor(self.sample, target, self.settings) for target in range(len(self.sample.features))
        )
        self.factors = [
            factor
            for factor in factors
            if factor.errors or factor.machine.initial or factor.machine.unfaithful
        ]
        # Of segments with the same values, prefer the one that the pairs most often bring in.
        gained = Counter("".join(self.sample.outputs))
        gained.subtract("".join(self.sample.inputs))
        self.segment_with = {
            tuple(self.sample.values[character]): self.codebook.symbols[character]
            for character, _ in reversed(gained.most_common())
        }

    def predict(self, inputs: Sequence[Word]) -> list[Word]:
        words = [self.codebook.encode(word) for word in inputs]
        sample, outputs = FeatureSample.from_chart([], self.codebook, self.chart), list(inputs)
        rewritten: dict[int, dict[int, str]] = {}
        for factor in self.factors:
            copies = translate_all(words, sample.view(factor.features).tapes[0])
            for index, (tape, copy) in enumerate(zip(factor.write(words, sample), copies, strict=True)):
                if tape != copy:
                    rewritten.setdefault(index, {})[factor.features[0]] = tape
        for index, tapes in rewritten.items():
            outputs[index] = self._recombine(
                inputs[index], [sample.values[one] for one in words[index]], tapes
            )
        return outputs

    def describe(self) -> str:
        lines, bounds = [], self.settings
        for factor in self.factors:
            target, machine = self.sample.features[factor.features[0]], factor.machine
            name = self.sample.name(factor.features)
            lines.append(f"[{target}] from {name}, {machine.k}-ISL, {factor.direction}")
            if factor.errors:
                fallback = "best fit" if machine.initial or machine.unfaithful else "best fit, a copy,"
                lines.append(
                    f"  Nothing fits within max_k = {bounds.max_k}, max_features = {bounds.max_features} "
                    f"and max_larger_sets = {bounds.max_larger_sets}; "
                    f"this {fallback} misses {factor.errors} of {len(self.rows)} pairs."
                )
            lines += [f"  {line}" for line in machine.describe(factor.view.names, VALUE_NAMES)]
        lines.append(f"{len(self.sample.features) - len(self.factors)} features are copied.")
        predictions = self.predict([self.codebook.decode(row[0]) for row in self.rows])
        right = sum(
            word == self.codebook.decode(row[1]) for word, row in zip(predictions, self.rows, strict=True)
        )
        lines.append(f"Recombined, the features get {right} of {len(self.rows)} training pairs right.")
        if unmatched := sum(NO_SEGMENT in word for word in predictions):
            lines.append(f"In {unmatched} of the errors, a bundle of values is no segment ({NO_SEGMENT}).")
        return "\n".join(lines)

    def machines(self) -> dict[str, Transducer]:
        """One for each feature that is not copied. One whose name ends `-r2l` reads and writes backwards."""
        return {
            f"{self.sample.name(factor.features)}-{factor.direction}": factor.machine.spell_out(
                factor.view.faithful[0], factor.view.names, VALUE_NAMES
            )
            for factor in self.factors
        }

    def _recombine(self, word: Word, bundles: Sequence[Sequence[str]], rewritten: dict[int, str]) -> Word:
        """Read the tapes across. Where one has run out, the bundle is incomplete and is no segment."""
        tapes: list[Sequence[str]] = [*zip(*bundles, strict=True)] or [()] * len(self.sample.features)
        for feature, tape in rewritten.items():
            tapes[feature] = tape
        predicted = list(zip_longest(*tapes, fillvalue=""))
        output: list[str] = []
        for step in Levenshtein.opcodes(bundles, predicted):
            old, new = word[step.src_start : step.src_end], predicted[step.dest_start : step.dest_end]
            output += old if step.tag == "equal" else map(self._segment, new, old or repeat(None))
        return tuple(output)

    def _segment(self, bundle: tuple[str, ...], source: str | None) -> str:
        """One from the training pairs, or else from the chart; with no chart, panphon's plainest."""
        if bundle in self.segment_with:
            return self.segment_with[bundle]
        if self.chart:
            return next(iter(self.chart.segments_with(bundle)), NO_SEGMENT)
        return (source and ipa.changed(source, dict(enumerate(bundle)))) or NO_SEGMENT
