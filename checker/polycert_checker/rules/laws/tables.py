"""The table of each discrete law, remembered."""

from polycert_checker import limits
from polycert_checker.errors import Unsupported
from polycert_checker.forms import laws
from polycert_checker.messages import brief
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.laws import finite, named
from polycert_checker.rules.laws.finite import Table
from polycert_grammar.tree import Bind, Node, Op, children, draws

TABLE_GUARD_BITS = 16


def tables_of(drawn: dict[str, Node]) -> dict[str, Table]:
    return {name: table_of(law) for name, law in drawn.items()}


def table_of(law: Node) -> Table:
    return limits.recall(_table, law, balls.bits())


def _table(law: Node, bits: int) -> Table:
    laws.require_meaningful(law)
    match law:
        case Op("table", entries):
            values, masses = map(named.rational, entries[::2]), map(constants.value, entries[1::2])
            return finite.tabulated(zip(values, masses, strict=True))
        case Op(head, parameters) if laws.is_flat(law):
            first, last = map(constants.floor, children(laws.LAWS[head].support(*parameters)))
            finite.reserve(size := int(last - first) + 1)
            return Table(dict.fromkeys(range(first, last + 1), 1), 1, size)
        case Op("iid_sum", (n, term)):
            count = constants.whole_number(n, "n", 0)
            with balls.precision(bits + count.bit_length()):
                return finite.repeated(table_of(term), count)
        case Bind("law"):
            drawn, body = draws(law)
            return finite.law_of(body, tables_of(drawn))
        case Op(head, parameters) if laws.is_discrete(law):
            variance = laws.LAWS[head].variance(*parameters)
            finite.reserve(2 * (bits * constants.floor(variance)).isqrt(), bits)
            with balls.precision(bits + named.guard_bits(law)):
                return finite.tabulated(list(named.likely_values(law, bits)))
    raise Unsupported(f"expected a finite law, not {brief(law)}")
