from flint import fmpq

from polycert.provers.variables import cones


def test_an_empty_column_is_passed_over_in_a_large_table():
    links = [{i: fmpq(1), i + 1: fmpq(-1)} for i in range(60)]
    assert cones.weights([{}, *links, {60: fmpq(1)}], 0) == dict.fromkeys(range(1, 62), 1)
