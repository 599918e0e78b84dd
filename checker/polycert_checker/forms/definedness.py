"""The one judgement of whether a claim is defined. It refuses whatever it does not know.

It walks the claim from the inside out. Each operation, set, law and quantity brings conditions,
which may assume those before them. A condition is evident, or is decided as a comparison of
constants, or else is handed back for the certificate to prove.
"""

from itertools import takewhile
from typing import NamedTuple

from polycert_checker import limits
from polycert_checker.errors import Rejected, Undefined, Unsupported
from polycert_checker.forms import laws, sets
from polycert_checker.forms.evident import Evident
from polycert_checker.forms.growth import is_tame
from polycert_checker.forms.products import product
from polycert_checker.forms.scopes import Condition, Variable
from polycert_checker.forms.supports import has_finitely_many_values, support
from polycert_checker.forms.truth import holds_at, holds_at_a_glance, short_value
from polycert_checker.formulas import INFINITIES, QUANTITIES, SIGNS, integrality, quantities
from polycert_checker.messages import brief
from polycert_checker.numbers import exact, functions, patterns
from polycert_grammar.errors import shorten
from polycert_grammar.tree import (
    DRAWS,
    INFINITY,
    JOINS,
    MINUS_INFINITY,
    REALS,
    Bind,
    Name,
    Node,
    Number,
    Op,
    bound_names,
    children,
    contents,
    free_names,
    node,
    op,
    replace,
    walk,
)

QUANTIFIERS = ("forall", "exists")
SPACES = ("poly", "space", "copies")


class Binder(NamedTuple):
    head: str  # a Bind's, but "integral" for a mean under a density, and "P" in an event
    variable: Variable
    may_be_empty: bool = False


Binders = tuple[Binder, ...]
# Whether a formula is evident under some binders. Side claims repeat most of these questions.
Seen = dict[tuple[Node, Binders], bool]


def conditions(
    claim: Node, handed_on: bool = False, evaluated: bool = False, seen: Seen | None = None
) -> list[Condition]:
    """What is left to show of the definedness of a closed claim in normal form.

    The set of its outermost quantifier is always judged. If the body is `handed_on` to side claims,
    that is all. If it is `evaluated`, what remains is what an evaluation could pass over.
    """
    judgement = _Judgement({} if seen is None else seen)
    binders: Binders = ()
    if isinstance(claim, Bind) and claim.head in QUANTIFIERS:
        binders, claim = (judgement.binder(claim, ()),), claim.body
    if not handed_on:
        judgement.evaluated = evaluated
        judgement.formula(claim, binders)
    return judgement.owed


def is_settled(condition: Condition) -> bool:
    """Whether a defined condition is evident, or a true one on constants. A false one raises."""
    formula = condition.formula
    if Evident(condition.scope).holds(formula):
        return True
    if free_names(formula) or (bound_names(formula) and not _is_between_rationals(formula)):
        return False
    if not _holds_of_constants(formula):
        raise Rejected(f"{condition.purpose} needs {brief(formula, 200)}, which is false")
    return True


def scaled_quantity(side: Node) -> tuple[list[Node], Bind] | None:
    """The factors and divisors, not told apart, and the one quantity that they scale."""
    if isinstance(side, Bind):
        return ([], side) if side.head in QUANTITIES else None
    places = [i for i, part in enumerate(children(side)) if quantities(part)]
    if not isinstance(side, Op) or len(places) != 1:
        return None
    [place], parts = places, side.args
    is_scaling = side.head == "*" or (side.head, place) == ("/", 0)
    if not is_scaling or (inner := scaled_quantity(parts[place])) is None:
        return None
    return [product(*parts[:place], *parts[place + 1 :]), *inner[0]], inner[1]


def _head(tree: Node) -> str:
    return tree.head if isinstance(tree, Op | Bind) else ""


def _holds_of_constants(formula: Node) -> bool:
    """One part of an `or` is enough, as a domain's parts are defined but may be undecidable."""
    return any(map(holds_at, children(formula) if _head(formula) == "or" else [formula]))


def _is_between_rationals(formula: Node) -> bool:
    """Whether each side of its relations has an exact value, as a finite sum may."""
    if _head(formula) in ("and", "or"):
        return all(map(_is_between_rationals, children(formula)))
    sides = children(formula)
    return _head(formula) in SIGNS and all(exact.rational(side) is not None for side in sides)


def _evident(binders: Binders) -> Evident:
    almost = [each.variable.name for each in binders if each.head == "integral"]
    return Evident(tuple(each.variable for each in binders), almost)


def _domain_of(name: str, binders: Binders) -> Node:
    for each in binders:
        if each.variable.name == name:
            return each.variable.domain
    raise Unsupported(f"{shorten(name)} is not bound")


def _assuming(binders: Binders, hypothesis: Node) -> Binders:
    """One about a law is left out, since in an event that law's name stands for a number."""
    if contents(hypothesis).heads & {"P", "mean"}:
        return binders
    return (*binders[:-1], binders[-1]._replace(variable=binders[-1].variable.assuming(hypothesis)))


def _reach(formula: Node, binders: Binders) -> Binders:
    """The binders under which a condition must hold.

    A part is undefined even in an empty sum, so only a quantifier over numbers, whose set may be
    empty for some values, stays around a condition that does not use its variable.
    """
    if not (needed := free_names(formula)):
        return ()
    kept: list[Binder] = []
    for each in reversed(binders):
        name, domain, where = each.variable
        if name in needed or where or (each.head in QUANTIFIERS and each.may_be_empty):
            needed = needed.union(free_names(domain), *map(free_names, where))
            kept.append(each)
    return tuple(reversed(kept))


def _is_passed_over(formula: Node, binders: Binders, reach: Binders) -> bool:
    """Whether a rule that evaluates could succeed although this condition fails."""
    if any(each.may_be_empty and each not in reach for each in binders):
        return True
    # One law may miss values of a model's variable, and an enclosure skips rare ones.
    if any(each.head == "P" for each in reach):
        return True
    # A rule on polynomials evaluates none of them, and its side claims allow infinite sides.
    around = binders if bound_names(formula) else reach
    return any(_head(each.variable.domain) == "poly" for each in around)


def _on_line(formula: Node, reach: Binders) -> tuple[Node, Binders] | None:
    """A condition on one coordinate of a quantity's vector, or on its norm, as one on a number."""
    if not reach or reach[-1].head not in QUANTITIES:
        return None
    x = Name(reach[-1].variable.name)
    uses = {part for part in walk(formula) if x in children(part)}
    if len(uses) != 1:
        return None
    match use := uses.pop():
        case Op("norm"):
            values: Node = op("[)", 0, INFINITY)
        case Op("index", (_, index)) if not free_names(index):
            values = REALS
        case _:
            return None
    number = Binder(reach[-1].head, Variable(x.id, values))
    return replace(formula, use, x), (*reach[:-1], number)


class _Judgement:
    def __init__(self, seen: Seen) -> None:
        self.owed: list[Condition] = []
        self.evaluated = False
        self._dimensions: dict[Node, Node] = {}
        self._seen = seen

    def is_evident(self, formula: Node, binders: Binders) -> bool:
        if (known := self._seen.get((formula, binders))) is None:
            known = self._seen[formula, binders] = _evident(binders).holds(formula)
        return known

    def require(self, formula: Node, binders: Binders, part: Node) -> None:
        """`part` is defined only if `formula` holds."""
        if holds_at_a_glance(formula):
            return
        reach = _reach(formula, binders)
        is_constant = not reach and not bound_names(formula)
        if self.evaluated and not is_constant and not _is_passed_over(formula, binders, reach):
            return
        formula, reach = _on_line(formula, reach) or (formula, reach)
        if self.is_evident(formula, reach):
            return
        purpose = brief(part, 120)
        if not is_constant and (reach or not _is_between_rationals(formula)):
            self.owed.append(Condition(tuple(each.variable for each in reach), formula, purpose))
        elif not _holds_of_constants(formula):
            raise Undefined(f"{purpose} is undefined: it needs {brief(formula, 200)}")

    def formula(self, tree: Node, binders: Binders, in_event: bool = False) -> None:
        match tree:
            case Bind(head, _, _, body) if head in QUANTIFIERS:
                self.formula(body, (*binders, self.binder(tree, binders)))
            case Op("implies" | "meets", (hypothesis, body)) if binders:
                self.formula(hypothesis, binders)
                self.formula(body, _assuming(binders, hypothesis))
            case Op("and" | "or" | "not" | "implies" | "meets", parts):
                for part in parts:
                    self.formula(part, binders, in_event)
            case Op("in", (member, domain)):
                self.number(member, binders)
                self.domain(domain, binders)
            case Op(head, sides) if head in SIGNS and in_event:
                # Rules solve an event for its variable, which would cancel an infinite factor.
                for side in (each for each in sides if each not in INFINITIES):
                    self.number(side, binders)
            case Op(head, (left, right)) if head in SIGNS:
                self.side(left, binders)
                self.side(right, binders)
            case _:
                raise Unsupported(f"{brief(tree)} is not a claim")

    def side(self, tree: Node, binders: Binders) -> None:
        """A side may be infinite, or a positive multiple of a quantity that is."""
        scales, quantity = scaled_quantity(tree) or ([], None)
        for scale in scales:
            self.number(scale, binders)
        positive = (
            self.is_evident(each, binders) or (not free_names(each) and holds_at(each))
            for each in (op(">", scale, 0) for scale in scales)
        )
        if quantity is not None and all(positive):
            self.quantity(quantity, binders, finite=False)
        elif quantity and any(map(free_names, scales)) and _has_polynomial(quantity, binders):
            self.quantity(quantity, binders, finite=False)
            for scale in scales:
                self.require(op(">", scale, 0), binders, tree)
        elif tree not in INFINITIES:
            self.number(tree, binders)

    def number(self, tree: Node, binders: Binders) -> None:
        """`tree` is a finite real number."""
        limits.spend(1)
        match tree:
            case Op() if tree.head in functions.TABLE:
                for argument in tree.args:
                    self.number(argument, binders)
                self.operation(tree, binders)
            case Name():
                if _head(_domain_of(tree.id, binders)) in (*SPACES, *laws.MODELS):
                    raise Undefined(f"{shorten(tree.id)} is no number here")
            case Number() | Op("pi" | "e", ()):
                pass
            case Op("%", (value, modulus)):
                self.number(value, binders)
                self.number(modulus, binders)
                if not _evident(binders).is_integer(value):
                    raise Undefined(f"{brief(tree)} needs a value that is an integer")
                self.require(op("and", op(">=", modulus, 1), integrality(modulus)), binders, tree)
            case Op("P", (event,)):
                self.formula(event, _in_event(event, binders), in_event=True)
            case Op("mean", (function,)):
                self.mean(function, binders)
            case Bind("Pr"):
                self.draw(tree, binders)
            case Op("apply" | "derivative" | "index" | "norm"):
                self.application(tree, binders)
            case Bind("sum" | "prod", _, Op("..", (first, last)), body):
                for end in (first, last)[: 1 + (last != INFINITY)]:
                    self.number(end, binders)
                    self.require(integrality(end), binders, tree)
                self.number(body, (*binders, self.binder(tree, binders)))
                if last == INFINITY:  # only the rule `series` shows this, and absolutely
                    self.require(op("<", tree, INFINITY), binders, tree)
            case Bind(head) if head in QUANTITIES:
                self.quantity(tree, binders, finite=True)
            case _:
                raise Undefined(f"{brief(tree)} is not a number")

    def mean(self, function: Node, binders: Binders) -> None:
        """Only kwise_bounded has laws on infinitely many points, where a mean could diverge."""
        evaluated, self.evaluated = self.evaluated, False
        self.number(function, inner := _in_event(function, binders, is_mean=True))
        self.evaluated, evident = evaluated, _evident(inner)
        for name, model, _ in (each.variable for each in binders):
            if _head(model) == "kwise_bounded" and not is_tame(function, name, evident):
                raise Unsupported(f"the mean of {brief(function)} is not shown to be finite")

    def draw(self, tree: Bind, binders: Binders) -> None:
        """An event or a function, all over the supports: an evaluation passes over rare values."""
        evaluated, self.evaluated = self.evaluated, False
        inner = (*binders, self.binder(tree, binders))
        if isinstance(tree.body, Bind) and tree.body.head == tree.head:
            self.draw(tree.body, inner)
        elif tree.head == "Pr":
            self.formula(tree.body, inner, in_event=True)
        else:
            self.number(tree.body, inner)
        self.evaluated = evaluated

    def operation(self, tree: Op, binders: Binders) -> None:
        domain = functions.TABLE[tree.head].domain
        if domain != functions.EVERYWHERE and not _is_plainly_defined(tree):
            self.require(patterns.filled(patterns.formula(domain), tree.args), binders, tree)

    def application(self, tree: Op, binders: Binders) -> None:
        """q(x), q'(x), x[i] or norm(x). A polynomial keeps to one number of variables."""
        if tree.head in ("index", "norm"):
            dimension = _dimension(tree.args[0], binders)
            if dimension is None:
                raise Undefined(f"{brief(tree)} needs a vector")
            for index in tree.args[1:]:
                self.number(index, binders)
                within = op(
                    "and", op(">=", index, 1), op("<=", index, dimension), integrality(index)
                )
                self.require(within, binders, tree)
            return
        polynomial, argument = tree.args
        if tree.head == "derivative" or (dimension := _dimension(argument, binders)) is None:
            self.number(argument, binders)
            dimension = node(1)
        for each in takewhile(lambda each: Name(each.variable.name) != polynomial, binders[::-1]):
            if each.variable.name in free_names(dimension):
                raise Undefined(f"in {brief(tree)}, the dimension varies for one polynomial")
        first = self._dimensions.setdefault(polynomial, dimension)
        if first != dimension:
            self.require(op("==", first, dimension), binders, tree)

    def domain(self, tree: Node, binders: Binders) -> None:
        """A set, a space, a law or a model."""
        if isinstance(tree, Bind) and tree.head == "law":
            self.draw(tree, binders)
        elif _head(tree) == "copies" == _head(children(tree)[0]):
            raise Undefined(f"in {brief(tree)}, the coordinates of a vector must be numbers")
        elif _head(tree) in (*SPACES, *laws.MODELS, *laws.LAWS, *laws.BUILT):
            for index, argument in enumerate(children(tree)):
                if (_head(tree), index) in (("copies", 0), ("iid_sum", 1)):
                    self.domain(argument, binders)
                elif (_head(tree), index, argument) != ("kwise_bounded", 0, INFINITY):
                    self.number(argument, binders)
            for formulas in laws.conditions(tree).values():
                for formula in formulas:
                    self.require(formula, binders, tree)
        else:
            for piece in sets.pieces(tree):
                for end in filter(None, (piece.low, piece.high)):
                    self.number(end, binders)

    def binder(self, tree: Bind, binders: Binders) -> Binder:
        domain = tree.domain
        self.domain(domain, binders)
        self._dimensions.pop(Name(tree.variable), None)
        if tree.head in DRAWS and (tree.head, _head(domain)) != ("E", "copies"):
            values = support(domain, tuple(each.variable for each in binders))
            has_density = tree.head == "E" and not laws.is_discrete(domain)
            return Binder("integral" if has_density else tree.head, Variable(tree.variable, values))
        if _head(domain) in (*SPACES, *laws.MODELS):
            has_density = tree.head == "E" and not laws.is_discrete(children(domain)[0])
            return Binder("integral" if has_density else tree.head, Variable(tree.variable, domain))
        inhabited = [piece.inhabited() for piece in sets.pieces(domain)]
        if tree.head in QUANTITIES:
            for formula in inhabited:
                self.require(formula, binders, tree)
        # An integral over one point evaluates nothing, like an empty sum.
        may_be_empty = tree.head != "sup" and (
            tree.head not in JOINS or not any(self.is_evident(each, binders) for each in inhabited)
        )
        return Binder(tree.head, Variable(tree.variable, domain), may_be_empty)

    def quantity(self, tree: Bind, binders: Binders, finite: bool) -> None:
        """A sup needs its body everywhere, and an integral at all but finitely many points."""
        inner, start = (*binders, self.binder(tree, binders)), len(self.owed)
        if tree.head == "integral" and _head(tree.domain) != "space":
            pieces = sets.pieces(tree.domain)
            if any(piece.integers for piece in pieces):
                raise Undefined("an integral runs over intervals; use sum for a..b")
        self.number(tree.body, inner)
        if self.evaluated and (not binders or (not finite and _has_polynomial(tree, binders))):
            return
        # No claim says "at all but finitely many points", but one on the whole integral implies it.
        is_replaced = inner[-1].head == "integral" and not _has_polynomial(tree, binders)
        doubts = [
            each
            for each in self.owed[start:]
            if is_replaced and any(variable.name == tree.variable for variable in each.scope)
        ]
        if not self.evaluated:
            self.owed[start:] = [each for each in self.owed[start:] if each not in doubts]
        if doubts or not _has_value(tree, inner, finite):
            bound = op("<", tree, INFINITY) if finite else op(">", tree, MINUS_INFINITY)
            self.require(bound, binders, tree)


def _is_plainly_defined(tree: Op) -> bool:
    """The commonest cases: a short value, such a divisor, a natural exponent or a positive base."""
    if tree.head not in ("/", "^"):
        return short_value(tree) is not None
    last = short_value(tree.args[1])
    if tree.head == "/":
        return last is not None and last != 0
    if last is not None and last >= 0 and last.q == 1:
        return True
    return (base := short_value(tree.args[0])) is not None and base > 0


def _has_value(quantity: Bind, inner: Binders, finite: bool) -> bool:
    """Whether a quantity with a defined body evidently has a value, which may have to be finite."""
    evident = _evident(inner)
    if not finite and (quantity.head == "sup" or evident.holds(op(">=", quantity.body, 0))):
        return True
    body, place = evident.values(quantity.body), evident.values(Name(quantity.variable))
    if body.is_bounded() and (quantity.head != "integral" or place.is_bounded()):
        return True
    if inner[-1].head == "E" and place.is_bounded() and has_finitely_many_values(quantity.domain):
        return True
    is_light = place.is_bounded() or laws.find(quantity.domain) is not None
    return is_light and is_tame(quantity.body, quantity.variable, evident)


def _has_polynomial(quantity: Bind, binders: Binders) -> bool:
    """Whether it uses an unknown polynomial. No rule shows that such a quantity has a value."""
    return any(_head(_domain_of(name, binders)) == "poly" for name in free_names(quantity))


def _dimension(tree: Node, binders: Binders) -> Node | None:
    domain = _domain_of(tree.id, binders) if isinstance(tree, Name) else tree
    return children(domain)[-1] if _head(domain) in ("space", "copies") else None


def values_of(model: Node) -> Node:
    """A set that holds every value of a model's variable."""
    n = children(model)[0]
    if _head(model) == "kwise_bounded":
        return op("[)" if n == INFINITY else "[]", 0, n)
    return REALS if _head(model) == "weighted_signs" else op("..", 0, n)


def _in_event(event: Node, binders: Binders, is_mean: bool = False) -> Binders:
    """In P[...] and E[...] a model's variable is a number. Two models have no joint law."""
    models = [each for each in binders if _head(each.variable.domain) in laws.MODELS]
    used = [each for each in models if each.variable.name in free_names(event)]
    if not models or len(used) > 1:
        if is_mean:
            raise Undefined(
                "E[f] needs one model, and no P or E around it; else write E[f, x ~ LAW]"
            )
        raise Undefined("P[...] needs one model, as in forall S ~ kwise(...): P[S >= 1] <= 1")
    drawn = []
    for name, model, _ in (each.variable for each in used):
        support = values_of(model) if is_mean or _head(model) != "kwise_bounded" else REALS
        drawn.append(Binder("P", Variable(name, support)))
    return (*(each for each in binders if each not in used), *drawn)
