from phonosweep.transducers.canonical import minimise, onward, trim
from phonosweep.transducers.machine import Arc, Transducer


def test_onward_moves_a_certain_output_to_the_start():
    late = Transducer([{"a": Arc((), 1)}, {"a": Arc(("x",), 1)}], {0: ("x",), 1: ("x", "x")})
    assert onward(late) == Transducer([{"a": Arc(("x",), 1)}, {"a": Arc(("x",), 1)}], {0: (), 1: ()}, ("x",))
    assert len(minimise(onward(late)).arcs) == 1


def test_isomorphic_machines_come_out_equal_and_dead_states_go():
    first = Transducer([{"a": Arc((), 1), "b": Arc((), 2)}, {"a": Arc(("x",), 0)}, {}], {1: (), 2: ()})
    second = Transducer(
        [{"c": Arc((), 3), "b": Arc((), 1), "a": Arc((), 2)}, {}, {"a": Arc(("x",), 0)}, {}], {1: (), 2: ()}
    )
    assert minimise(trim(second)) == minimise(first)
