"""The rule `combine`: an identity, and the signs of its parts."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias, TypeGuard

from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.fields import as_expression, as_list, as_step
from polycert_checker.forms import scopes, sets
from polycert_checker.forms.evident import ANY_SIGN, Evident, Values, conjuncts
from polycert_checker.forms.scopes import Scope
from polycert_checker.formulas import INFINITIES, MIRRORED, SIGNS, quantities
from polycert_checker.kernel import Fields, Scoped, under_variables
from polycert_checker.messages import brief
from polycert_checker.rules.variables.quotients import Crowded
from polycert_checker.rules.variables.ring import NONNEGATIVE, Families, Ring, Signs, product_signs
from polycert_grammar.tree import Name, Node, Op, children, minus, node, op

FACTS = {"above": ">", "at_least": ">=", "equal": "=="}
Gap: TypeAlias = tuple[Node, Signs]


def is_comparison(formula: Node) -> TypeGuard[Op]:
    is_relation = isinstance(formula, Op) and formula.head in SIGNS
    return is_relation and INFINITIES.keys().isdisjoint(children(formula))


def gap_of(relation: Node) -> Gap:
    """The greater side less the other, and the signs of that for which the relation holds."""
    if not is_comparison(relation):
        raise Unsupported("the claim must be one comparison of numbers, under any variables")
    if relation.head in ("<", "<="):
        return gap_of(Op(MIRRORED[relation.head], relation.args[::-1]))
    return minus(*relation.args), frozenset(SIGNS[relation.head])


def assumed(scope: Scope) -> Iterator[Op]:
    """The comparisons of finite numbers that the sets and the hypotheses give."""
    for name, domain, where in scope:
        pieces = sets.pieces(domain)
        bounds = pieces[0].bounds(Name(name)) if len(pieces) == 1 else []
        for part in (*bounds, *(part for each in where for part in conjuncts(each))):
            if is_comparison(part) and not quantities(part):
                yield part


def read(scope: Scope, facts: Sequence[Node], trees: Sequence[Node]) -> Ring:
    """A ring that knows the scope and the facts, and has read the trees. All must be defined."""
    gaps = [gap_of(fact) for fact in (*assumed(scope), *facts)]
    families, room = Families(), 8
    while True:
        ring, families.changed = Ring(scope, room, families), False
        try:
            for variable in scope:
                ring.atom(Name(variable.name))
            _read_into(ring, gaps, trees)
            if len(ring.atoms) > len(scope):  # a sign that came late may simplify an early part
                ring.values.clear()
                _read_into(ring, gaps, trees)
        except Crowded:
            room *= 2
            continue
        if not families.changed:
            return ring


def _read_into(ring: Ring, gaps: Sequence[Gap], trees: Sequence[Node]) -> None:
    for gap, signs in gaps:
        ring.learn(value := ring.value(gap), signs)
        if signs == {1} and ring.evident.is_integer(gap):
            ring.learn(ring.shifted(value, -1), NONNEGATIVE)
    for tree in trees:
        ring.value(tree)


class _Informed(Evident):
    """Evident signs, where each part that the ring has read also has the sign that it knows."""

    def __init__(self, ring: Ring) -> None:
        super().__init__(ring.scope)
        self._ring = ring

    def _by_form(self, tree: Node) -> Values:
        found = super()._by_form(tree)
        if id(tree) in self._ring.values and (value := self._ring.value(tree)).bottom.is_one():
            return found._replace(signs=found.signs & self._ring.learned(value.top))
        return found


def _facts(fields: Fields, scoped: Scoped) -> Iterator[Node]:
    for key, relation in FACTS.items():
        for item in fields.items(key) if fields.has(key) else ():
            if len(entry := as_list(item, f"each of {key}")) != 3:
                raise Rejected(f"each of {key} must be [left, right, step]")
            sides = [as_expression(side, f"a side in {key}", *scoped.names) for side in entry[:2]]
            scoped.owe(fact := op(relation, *sides), as_step(entry[2], f"a proof in {key}"))
            yield fact


@under_variables
def combine(claim: Node, fields: Fields, scoped: Scoped) -> None:
    """If M*gap = S, the gap has a sign that takes a sign of M (`times`) to one of S (`equals`)."""
    gap, _ = gap_of(claim)
    facts = list(_facts(fields, scoped))
    multiplier, total = (
        fields.expression(key, *scoped.names) if fields.has(key) else node(default)
        for key, default in (("times", 1), ("equals", 0))
    )
    parts = op("+", gap, multiplier, total, *(gap_of(fact)[0] for fact in facts))
    scoped.context.require_defined(scopes.close(scoped.scope, op("==", parts, 0)))
    require_follows(scoped.scope, claim, facts, multiplier, total)


def require_follows(
    scope: Scope, claim: Node, facts: Sequence[Node], multiplier: Node, total: Node
) -> None:
    """The identity holds, and no point of the scope at which the claim fails could meet it."""
    gap, allowed = gap_of(claim)
    ring = read(scope, facts, [difference := minus(op("*", gap, multiplier), total)])
    if not (rest := ring.value(difference)).top.is_zero():
        raise Rejected(f"the identity fails: its sides differ by {brief(ring.tree(rest), 200)}")
    ring.learn(ring.value(gap), failing := ANY_SIGN - allowed)
    factors, totals = (_Informed(ring).values(tree).signs for tree in (multiplier, total))
    is_contradictory = not all(signs for _, signs in ring.known.values())
    if product_signs(failing, factors) & totals and not is_contradictory:
        raise Rejected("the signs of `times` and `equals` do not give the sign that is claimed")
