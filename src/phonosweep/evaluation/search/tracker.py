"""Whether SOSFIA would return the gold machine, kept up to date as a sample gains or loses rows.

common(p) is the common output of the sample's words that begin with p. SOSFIA reads it only at each state's
access string and one symbol further, so a change elsewhere costs nothing more, and a transition that was
found right is not looked at again until one of its two prefixes changes.
"""

from collections.abc import Iterable

from phonosweep.evaluation.search.problem import Problem, Tapes
from phonosweep.learners.subregular.induction import common_prefix, shared_prefix
from phonosweep.transducers.skeleton import END, target


class Tracker:
    """A sample that starts empty."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.k = problem, problem.k
        self.common: dict[str, Tapes] = {}
        self._changed: set[str] = set()
        self._access, self._state_at = {"": ""}, {"": ""}
        # The windows not known to be right, and the one that was last found wrong.
        self._suspects = set(problem.gold_outputs)
        self._witness: str | None = None

    def add(self, row: int) -> None:
        word = self.problem.rows[row]
        self._meet(word[0] + END, word[1:])

    def remove(self, row: int) -> None:
        common, symbols = self.common, self.problem.defaults
        prefix = self.problem.rows[row][0] + END
        del common[prefix]
        self._changed.add(prefix)
        while prefix:
            prefix = prefix[:-1]
            below = [outputs for symbol in symbols if (outputs := common.get(prefix + symbol))]
            if not below:
                del common[prefix]
            else:
                outputs = below[0] if len(below) == 1 else tuple(map(common_prefix, zip(*below, strict=True)))
                if outputs == common[prefix]:
                    return
                common[prefix] = outputs
            self._changed.add(prefix)

    def succeeds(self) -> bool:
        if self._changed:
            self._take_in_changes()
        if self._witness is not None and not self._is_right(self._witness):
            return False
        while self._suspects:
            self._witness = self._suspects.pop()
            if not self._is_right(self._witness):
                return False
        self._witness = None
        return True

    def _meet(self, prefix: str, outputs: Tapes) -> None:
        """Bring outputs into common(p) for ever shorter p, until one is left as it was."""
        common = self.common
        while True:
            if (before := common.get(prefix)) is not None:
                if all(map(str.startswith, outputs, before)):
                    return
                outputs = tuple(map(shared_prefix, before, outputs))
            common[prefix] = outputs
            self._changed.add(prefix)
            if not prefix:
                return
            prefix = prefix[:-1]

    def _take_in_changes(self) -> None:
        routes_changed = False
        for prefix in self._changed:
            if not prefix:
                self._suspects.add("")
            elif (source := self._state_at.get(prefix[:-1])) is not None:
                self._suspects.add(window := source + prefix[-1])
                routes_changed = routes_changed or self._changes_route(prefix, window)
            if (state := self._state_at.get(prefix)) is not None:
                self._suspect_state(state)
        self._changed.clear()
        if routes_changed:
            self._find_routes()

    def _changes_route(self, prefix: str, window: str) -> bool:
        """Whether an access string is gone, or a state has an earlier one, breadth first."""
        if prefix not in self.common:
            return prefix in self._state_at
        if prefix[-1] == END:
            return False
        access = self._access.get(target(window, self.k))
        return access is None or (len(prefix), prefix) < (len(access), access)

    def _find_routes(self) -> None:
        access, queue = {"": ""}, [("", "")]
        symbols = list(self.problem.defaults)[1:]
        for state, prefix in queue:
            for symbol in symbols:
                if (
                    prefix + symbol in self.common
                    and (reached := target(state + symbol, self.k)) not in access
                ):
                    access[reached] = prefix + symbol
                    queue.append((reached, prefix + symbol))
        for state, _ in access.items() ^ self._access.items():
            self._suspect_state(state)
        self._access, self._state_at = access, {prefix: state for state, prefix in queue}

    def _suspect_state(self, state: str) -> None:
        self._suspects.update(map(state.__add__, self.problem.defaults))

    def _is_right(self, window: str) -> bool:
        gold = self.problem.gold_outputs[window]
        if not window:
            return self.common.get("", self.problem.defaults[END]) == gold
        access = self._access.get(window[:-1])
        if access is None or (after := self.common.get(access + window[-1])) is None:
            return self.problem.defaults[window[-1]] == gold
        return tuple(map(str.__add__, self.common[access], gold)) == after


class GrowingTracker(Tracker):
    """A sample that only gains rows, most of which can be passed over.

    Once every string of k - 1 symbols begins some word, each state is its own access string for good. From
    then on a row matters only to its head, and not at all once the head has its final common output.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._unreached = {window[:-1] for window in problem.gold_outputs if len(window) == self.k}
        self._settled: set[str] = set()

    def extend(self, rows: Iterable[int]) -> None:
        problem, heads, settled = self.problem, self.problem.heads, self._settled
        for row in rows:
            if (head := heads[row]) in settled:
                continue
            if self._unreached:
                self.add(row)
                self._unreached.discard(head[:-1])
            else:
                self._meet(head, problem.rows[row][1:])
                if self.common[head] == problem.final_common[head]:
                    settled.add(head)
