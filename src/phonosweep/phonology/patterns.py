"""Regular expressions over segments. As deterministic machines, they match in linear time."""

from collections.abc import Sequence

from phonosweep.errors import InputError
from phonosweep.phonology.automata import EDGE, Recognizer, SymbolTable, labelled, recognizer
from phonosweep.phonology.notation import parse_pattern
from phonosweep.phonology.resolution import Resolver
from phonosweep.phonology.terms import ANY, Choice, Edge, NaturalClass, Repeat, walk
from phonosweep.words import Word


class PatternSet:
    """For words over the resolver's alphabet."""

    def __init__(self, patterns: Sequence[str], resolver: Resolver) -> None:
        self._machines = []
        for pattern in patterns:
            try:
                self._machines.append(_compile(pattern, resolver))
            except InputError as fault:
                place = f", column {fault.column}" if fault.column else ""
                raise InputError(f"in the environment '{pattern[:60]}'{place}: {fault.message}") from None

    def first_match(self, word: Word) -> int | None:
        for index, (table, (state, steps, found)) in enumerate(self._machines):
            for segment in word:
                state = steps[state][table[segment]]
            if found[steps[state][EDGE]]:
                return index
        return None


def _compile(pattern: str, resolver: Resolver) -> tuple[dict[str, int], Recognizer]:
    terms = resolver.terms(parse_pattern(pattern))
    for term in walk(terms):
        if isinstance(term, NaturalClass) and term.agreements:
            raise InputError("a pattern takes no Greek variables", column=term.column)
    # Then the rest of the word, so that a match anywhere shows at its end.
    terms += (Repeat(Choice(((ANY,), (Edge(),)))),)
    table = SymbolTable(terms, resolver)
    return dict(table), recognizer(
        (labelled(terms, {test: table.matches(test) for test in table.tests}),), table.size
    )
