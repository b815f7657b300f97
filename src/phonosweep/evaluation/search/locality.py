"""Whether rules are k-ISL, judged without learning them.

In a k-ISL map, what one more segment does to the end of the output depends only on the last k segments of the
input. That is tested on seeded random words much longer than the pool's, and on the rules' exceptions.
"""

import random
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from phonosweep.errors import InputError
from phonosweep.learners.subregular.induction import shared_prefix
from phonosweep.phonology.grammar import Grammar
from phonosweep.words import Word

PROBES = 300
LARGEST_SUGGESTED_K = 6


def check_local(grammar: Grammar, alphabet: Sequence[str], k: int, source: Path) -> None:
    apply = cache(grammar.apply)
    probes = _probes(grammar, alphabet, length=2 * max(k, LARGEST_SUGGESTED_K) + 4)
    if (word := _counterexample(apply, probes, k)) is None:
        return
    larger = (
        more for more in range(k + 1, LARGEST_SUGGESTED_K + 1) if _counterexample(apply, probes, more) is None
    )
    advice = f"try k = {enough}" if (enough := next(larger, None)) else "the process may be long-distance"
    raise InputError(
        f"the rules are not {k}-ISL: '{' '.join(word)}' gives '{' '.join(apply(word))}', which does not "
        f"follow from what they do to words of up to {k} segments; {advice}",
        source,
    )


def _probes(grammar: Grammar, alphabet: Sequence[str], length: int) -> list[Word]:
    """Words and their prefixes, shortest first. Half use few segments, so that narrow contexts occur."""
    generator = random.Random(0)
    words = [
        tuple(generator.choices(generator.choices(alphabet, k=3) if number % 2 else alphabet, k=length))
        for number in range(PROBES)
    ]
    segment_of = {grammar.resolver.key(segment): segment for segment in alphabet}
    for keys in grammar.exceptions:
        if all(key in segment_of for key in keys):
            words += [(*map(segment_of.__getitem__, keys), segment) for segment in alphabet]
    return sorted(dict.fromkeys(word[:end] for word in words for end in range(1, len(word) + 1)), key=len)


def _counterexample(apply: Callable[[Word], Word], probes: Sequence[Word], k: int) -> Word | None:
    @cache
    def last_step(word: Word) -> tuple[Word, Word]:
        """What the last segment takes off the output, and what it adds."""
        before, after = apply(word[:-1]), apply(word)
        shared = len(shared_prefix(before, after))
        return before[shared:], after[shared:]

    return next((word for word in probes if last_step(word) != last_step(word[-k:])), None)
