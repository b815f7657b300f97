import shutil
from xml.etree import ElementTree

import pynini
import pytest

from phonosweep.transducers.drawing import changing_arcs, diagram, picture, why_no_picture
from phonosweep.transducers.export import to_pynini
from phonosweep.transducers.machine import Arc, Transducer
from phonosweep.transducers.patterns import replacement_transducer

AWKWARD = ["\\N", '"', "<b>", "&lt;", "[t͡ʃ]", "\\"]


def test_figure_5():
    assert list(changing_arcs(replacement_transducer({"ad": "aD"}))) == [("a", "d", "D", "λ")]
    regressive = diagram(replacement_transducer({"da": "Da"})).source
    assert all(label in regressive for label in ("d:∅", "a:D a", "?:d ?", "#:d"))


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_segments_stay_text_in_a_picture():
    machine = Transducer([{each: Arc(("x", each, "y"), 0) for each in AWKWARD}], {0: ()}, state_names=["<i>"])
    texts = {text.strip() for text in ElementTree.fromstring(picture(machine, "svg")).itertext()}
    assert {"<i>", *(f"{each}:x {each} y" for each in AWKWARD)} <= texts


def test_equivalent_states_are_drawn_as_one(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda program: program)
    copying = Transducer(
        [{str(to): Arc((str(to),), to) for to in range(20)}] * 20, dict.fromkeys(range(20), ())
    )
    assert why_no_picture(copying) is None
    assert diagram(copying).source.count("->") == 2
    assert r"0\n1\n…" in diagram(copying).source
    distinct = Transducer(copying.arcs, {state: (str(state),) for state in range(20)})
    assert "too large" in why_no_picture(distinct)


def test_export_keeps_segments_whole_and_writes_both_ends():
    machine = Transducer(
        [{"[t͡ʃ]": Arc(("a", "<b>", "c"), 1)}, {}], {1: ("y", "z")}, initial_output=("s", "t")
    )
    fst = to_pynini(machine)
    [(read, written, _)] = pynini.Fst.paths(fst, fst.input_symbols(), fst.output_symbols()).items()
    assert (read, written) == ("[t͡ʃ]", "s t a <b> c y z")
