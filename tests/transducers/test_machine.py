import json

from phonosweep.transducers.machine import Arc, Transducer

MACHINE = Transducer([{"t͡ʃ": Arc(("a", "b"), 1)}, {}], {1: ("z",)}, ("s",), ("λ", "t͡ʃ"))


def test_a_word_is_accepted_only_along_arcs_to_a_final_state():
    assert MACHINE.apply(("t͡ʃ",)) == ("s", "a", "b", "z")
    assert MACHINE.apply(()) is None
    assert MACHINE.apply(("x",)) is None


def test_a_machine_survives_json():
    assert Transducer.from_plain(json.loads(json.dumps(MACHINE.to_plain()))) == MACHINE
