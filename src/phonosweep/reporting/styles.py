"""How each learner looks. It depends on the name alone, so it is the same in every figure and study."""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple


class Style(NamedTuple):
    colour: str
    marker: str
    dashes: str


# Okabe and Ito's colours, with grey for their yellow. Markers keep the lines apart in print.
BUILT_IN = {
    "t5": Style("#D55E00", "s", "-"),
    "sip-fst": Style("#0072B2", "o", "-"),
    "sip-isl": Style("#E69F00", "^", "-"),
    "sip-tsl": Style("#009E73", "D", "-"),
    "copy": Style("#999999", "X", ":"),
    "sosfia": Style("#CC79A7", "v", "--"),
    "fxf": Style("#56B4E9", "P", "--"),
    "rules": Style("#000000", "*", "--"),
}
# From Paul Tol's muted and dark schemes, leaving out those that are close to the colours above.
_OWN_COLOURS = ("#332288", "#882255", "#999933", "#AA4499", "#117733", "#663333", "#225555")
_OWN_MARKERS = "osD^v<>phPX"


def style_of(learner: str, colours: Mapping[str, str]) -> Style:
    """`colours` are the study's own choices."""
    first, second = hashlib.sha256(learner.encode()).digest()[:2]
    own = Style(_OWN_COLOURS[first % len(_OWN_COLOURS)], _OWN_MARKERS[second % len(_OWN_MARKERS)], "-.")
    style = BUILT_IN.get(learner, own)
    return style._replace(colour=colours.get(learner, style.colour))
