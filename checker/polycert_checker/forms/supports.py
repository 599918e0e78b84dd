"""A set that holds every value of a law."""

from polycert_checker.errors import Unsupported
from polycert_checker.forms import laws
from polycert_checker.forms.evident import Evident
from polycert_checker.forms.scopes import Scope, Variable
from polycert_checker.messages import brief
from polycert_grammar.tree import INFINITY, Bind, Name, Node, Op, children, draws, op, walk

_TERM = "#term"  # no variable has this name


def support(law: Node, scope: Scope = ()) -> Node:
    """Exact for a named law or a table. For the others it is the hull that is evident."""
    match law:
        case Op(head, parameters) if head in laws.LAWS:
            return laws.LAWS[head].support(*parameters)
        case Op("table", entries):
            head = ".." if all(map(Evident(scope).is_integer, entries[::2])) else "[]"
            return op("union", *(op(head, value, value) for value in entries[::2]))
        case Op("iid_sum", (n, term)):
            inner = Evident((*scope, Variable(_TERM, support(term, scope))))
            return inner.hull(op("*", op("floor", n), Name(_TERM)))
        case Bind("law"):
            drawn, body = draws(law)
            variables = (Variable(name, support(each, scope)) for name, each in drawn.items())
            return Evident((*scope, *variables)).hull(body)
    raise Unsupported(f"expected the law of a number, not {brief(law)}")


def has_finitely_many_values(law: Node) -> bool:
    """A bounded support does not show this: 1/(1 + j) has one for a Poisson draw j."""
    return not any(INFINITY in children(support(part)) for part in walk(law) if laws.find(part))
