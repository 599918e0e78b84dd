"""Instances of the verified claims above a goal, and of standard facts, as facts for `combine`."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import islice, permutations
from typing import NamedTuple

from flint import fmpq

from polycert import search
from polycert.provers.variables import algebraic, matching, points, products, strategy
from polycert.provers.variables.algebraic import Support
from polycert.provers.variables.matching import (
    fingerprint,
    is_opaque,
    kindred,
    outermost,
    parts,
    summands,
)
from polycert.provers.variables.problem import Problem
from polycert.provers.variables.structure import as_read, proved
from polycert.provers.variables.systems import sum_of
from polycert.search import Field, Finding, has_head, step
from polycert_checker import limits
from polycert_checker.errors import Rejected
from polycert_checker.forms import definedness, scopes
from polycert_checker.forms.evident import Evident, conjuncts
from polycert_checker.forms.products import product
from polycert_checker.forms.sets import membership
from polycert_checker.formulas import MIRRORED, normal_form
from polycert_checker.rules.variables.combining import gap_of, is_comparison, read
from polycert_grammar.parser import parse_claim
from polycert_grammar.tree import (
    Name,
    Node,
    Op,
    Step,
    children,
    free_names,
    minus,
    node,
    op,
)

ROUNDS = 4  # the longest chain of lemmas
BATCHES = (3, 7)  # of instances that are added in one round
MOST_TRIED = 20
FEW_LEMMAS = 3
MOST_WORK = 1_500_000  # after which no more instances are added
NEAR = 2  # a side claim that lies deeper gets one round, and no products
MOST_REMAINDERS = 3
MOST_ARGUMENTS = 4  # of one function, for the standard facts
TANGENT = "forall t in R: exp(t) >= 1 + t"
LOG_TANGENT = "forall t > 0: log(t) <= t - 1"
RISING = {
    "exp": "forall u in R, v in R where u <= v: exp(u) <= exp(v)",
    "log": "forall u > 0, v > 0 where u <= v: log(u) <= log(v)",
    "sqrt": "forall u >= 0, v >= 0 where u <= v: sqrt(u) <= sqrt(v)",
    **{
        head: f"forall u in R, v in [u, inf): {head}(u) <= {head}(v)"
        for head in ("atan", "erf", "floor", "ceil")
    },
}
BOUNDS = {
    "sin": ("forall t >= 0: sin(t) <= t", "forall t in R: abs(sin(t)) <= abs(t)"),
    "cos": ("forall t in R: cos(t) >= 1 - t^2/2",),
    "atan": ("forall t >= 0: atan(t) <= t",),
}


class Lemma(NamedTuple):
    """One comparison of a claim that is cited by its name, or else is proved in place."""

    whole: Problem
    comparison: Op
    name: str | None = None


class Instance(NamedTuple):
    lemma: Lemma
    at: Sequence[Node]

    def of(self, tree: Node) -> Node:
        names = self.lemma.whole.names
        unknowns = [matching.UNKNOWN + name for name in names]
        return matching.placed(
            matching.marked(tree, names), dict(zip(unknowns, self.at, strict=True))
        )

    @property
    def gap(self) -> Node:
        return self.of(gap_of(self.lemma.comparison)[0])


def _lemmas(claim: Node, name: str | None = None) -> list[Lemma]:
    whole = Problem.of(normal_form(claim))
    usable = [part for part in conjuncts(whole.body) if is_comparison(part) and part.head != "!="]
    return [Lemma(whole, part, name) for part in usable]


def _earlier(problem: Problem) -> list[Lemma]:
    if not problem.scope or not is_comparison(problem.body):
        return []
    return [each for name, claim in search.earlier().items() for each in _lemmas(claim, name)]


def from_alike(problem: Problem) -> Finding | None:
    """The lemmas that have no function that the goal lacks.

    If there are many, only their instances without new atoms are summed. A side claim gets only
    those of its own shape.
    """
    if not (lemmas := _earlier(problem)):
        return None
    known = _known(problem)
    heads, targets = _functions(*known), _targets(known)
    lemmas = [lemma for lemma in lemmas if _functions(*lemma.comparison.args) <= heads]
    if strategy.depth() > 1:
        lemmas = [each for each in lemmas if _shape(gap_of(each.comparison)[0]) == _shape(known[0])]
    sides = [side for lemma in lemmas for side in lemma.comparison.args]
    if not lemmas or not _functions(known[0]) <= _functions(*sides):
        return None
    with strategy.citing():
        if len(lemmas) <= FEW_LEMMAS and strategy.depth() <= 1:
            return _from_lemmas(problem, lemmas)
        ranked = _ranked(problem, lemmas, known, set())
        alike = [each for each in ranked[:MOST_TRIED] if _keys(each.gap) <= targets.keys()]
        if not _keys(known[0]) <= {key for each in alike for key in _keys(each.gap)}:
            return None
        usable = filter(None, (_support(problem, instance) for instance in alike))
        if not (supports := list(islice(usable, BATCHES[0]))):
            return None
        supports = algebraic.simplifying(problem) + supports
        return proved(algebraic.by_identity(problem, algebraic.SUMMING, supports))


def _functions(*gaps: Node) -> set[str]:
    inside = (part for gap in gaps for atom in _atoms(gap) for part in parts(atom))
    return {matching.head_of(part) for part in inside if is_opaque(part) and free_names(part)}


def _keys(gap: Node) -> set[int]:
    return {fingerprint(kindred(atom)) for atom in _atoms(gap)}


def _shape(gap: Node) -> tuple[set[str], int]:
    return _functions(gap), len(_keys(gap))


def _known(problem: Problem) -> list[Node]:
    """The gap of the goal, and then those of the hypotheses."""
    return [gap_of(each)[0] for each in (problem.body, *problem.hypotheses) if is_comparison(each)]


def from_earlier(problem: Problem) -> Finding | None:
    if not (lemmas := _earlier(problem)):
        return None
    with strategy.citing():
        return _from_lemmas(problem, lemmas)


def _from_lemmas(problem: Problem, lemmas: Sequence[Lemma]) -> Finding | None:
    """Add their instances, round by round, until the goal follows from them."""
    known, is_near = _known(problem), strategy.depth() <= NEAR
    supports, tried = list[Support](), set[int]()
    signs = cache(partial(algebraic.simplifying, problem))
    deadline = limits.spent() + MOST_WORK // max(strategy.depth(), 1) ** 2
    for _ in range(ROUNDS if is_near else 1):
        if limits.spent() > deadline:
            break
        ranked = _ranked(problem, lemmas, known, tried)[:MOST_TRIED]
        usable = filter(None, (_support(problem, instance) for instance in ranked))
        before = len(supports)
        for count in BATCHES:
            if (not supports or limits.spent() < deadline) and (
                batch := list(islice(usable, count))
            ):
                supports += batch
                if found := algebraic.by_identity(problem, algebraic.SUMMING, signs() + supports):
                    return Finding(True, found)
        if len(supports) == before:
            break
        known += [gap_of(support.formula)[0] for support in supports[before:]]
        if not before and is_near:  # the likeliest ones, in products
            likely = signs() + supports[: BATCHES[0]]
            if found := algebraic.by_identity(problem, [products.paired], likely):
                return Finding(True, found)
    if not supports or not is_near:
        return None
    return proved(_with_remainder(problem, supports))


def _targets(known: Sequence[Node]) -> dict[int, Node]:
    """All parts, and what a few logs or exponentials of the goal are when they are joined."""
    found = [part for gap in known for part in parts(gap)]
    atoms = [kindred(atom) for atom in outermost(known[0])]
    for head, joins in (("log", "*/"), ("exp", "+")):
        inner = [children(atom)[0] for atom in atoms if has_head(atom, head)]
        for u, v in permutations(inner, 2) if len(inner) <= 2 else ():
            found += [op(head, op(join, u, v)) for join in joins]
    return {fingerprint(kindred(part)): part for part in reversed(found)}


def _ranked(
    problem: Problem, lemmas: Sequence[Lemma], known: Sequence[Node], tried: set[int]
) -> list[Instance]:
    """New instances that share something with what is known, those that bring least else first."""
    targets = _targets(known)
    heads = {matching.head_of(target) for target in targets.values()}
    terms = {fingerprint(term) for gap in known for _, term in summands(gap)}
    # Any sum or product fits a polynomial, so such a lemma is for the claim that was asked.
    is_asked = strategy.depth() <= 1
    is_first_polynomial = not tried and not any(map(free_names, outermost(known[0])))
    spare, ranked = list[Node](map(Name, problem.names)), []
    for lemma in lemmas:
        pattern = gap_of(lemma.comparison)[0]
        wanted = {matching.head_of(atom) for atom in _atoms(pattern)}
        if wanted.isdisjoint(heads) and (wanted or not is_asked):
            continue
        for at in matching.assignments(lemma.whole.names, pattern, [*targets.values()], spare):
            gap = (instance := Instance(lemma, at)).gap
            if fingerprint(gap) in tried or fingerprint(gap) == 0:
                continue
            atoms = _keys(gap) if wanted else set()
            own = {fingerprint(term) for _, term in summands(gap) if children(term)}
            shared, common = len(atoms & targets.keys()), len(own & terms)
            is_plain = is_first_polynomial and all(each in spare for each in at)
            if shared or (not wanted and (is_plain or 2 * common >= max(len(own), 1))):
                tried.add(fingerprint(gap))
                ranked.append(((len(atoms) - 2 * shared - common, len(own - terms)), instance))
    return [instance for _, instance in sorted(ranked, key=lambda each: each[0])]


def _atoms(gap: Node) -> list[Node]:
    """Those with variables, if the gap has any."""
    return [atom for atom in outermost(gap) if free_names(atom) or not free_names(gap)]


def _support(problem: Problem, instance: Instance) -> Support | None:
    """The instance as a fact, unless it is undefined or a condition of the lemma fails."""
    try:
        at = [_simplified(problem, term) for term in instance.at]
        instance = instance._replace(at=at)
        conditions = []
        for (_, domain, where), term in zip(instance.lemma.whole.scope, at, strict=True):
            conditions += [*membership(term, instance.of(domain)), *map(instance.of, where)]
        defined = scopes.close(problem.scope, op("==", op("+", 0, *at, instance.gap), 0))
        claims = [each.claim() for each in definedness.conditions(defined)]
        evident = Evident(problem.scope)
        claims += [
            scopes.close(problem.scope, each) for each in conditions if not evident.holds(each)
        ]
        doubts = [claim for claim in claims if algebraic.quick(claim) is None]
        if any(points.counterexample(claim, points.QUICK) is not None for claim in doubts):
            return None
    except Rejected:
        return None
    head, sides = (
        instance.lemma.comparison.head,
        [*map(instance.of, instance.lemma.comparison.args)],
    )
    fact = op(MIRRORED[head], *sides[::-1]) if head in ("<", "<=") else op(head, *sides)
    return Support(fact, partial(_proof, instance, fact, doubts))


def _simplified(problem: Problem, term: Node) -> Node:
    if not children(term):
        return term
    ring = read(problem.scope, [], [term])
    return min(term, ring.tree(ring.value(term)), key=lambda tree: sum(1 for _ in parts(tree)))


def _proof(instance: Instance, fact: Op, doubts: Sequence[Node]) -> Step | None:
    if not all(map(strategy.prove, doubts)):
        return None
    whole, comparison, name = instance.lemma
    fields: dict[str, Field] = {"claim": Name(name)} if name else {"lemma": as_read(whole.claim)}
    if name is None:
        if (proof := strategy.prove(as_read(whole.claim))) is None:
            return None
        fields["by"] = proof
    rest = {} if comparison == whole.body else {"then": step("combine", equals=gap_of(fact)[0])}
    return step("instance", **fields, at=instance.at, **rest)


def _with_remainder(problem: Problem, supports: Sequence[Support]) -> Step | None:
    """Take instances off the gap for as long as each cancels a term, and prove what is left."""
    if problem.gap is None:
        return None
    gaps = [_terms(gap_of(support.formula)[0]) for support in supports]
    tried: list[set[int]] = []
    for first in range(len(supports)):
        rest, used, stages = _terms(problem.gap), list[Support](), []
        for place in (first, *range(len(supports))):
            if supports[place] not in used and (less := _cancelled(rest, gaps[place], used == [])):
                rest, used = less, [*used, supports[place]]
                stages.append((rest, used))
        for rest, used in stages[::-1]:
            if len(tried) >= MOST_REMAINDERS:
                return None
            total = sum_of(product(node(c), term) for c, term in rest.values())
            fact = op(">" if problem.is_strict else ">=", total, 0)
            claim = problem._replace(body=fact).claim
            if set(rest) in tried or points.counterexample(claim, points.QUICK) is not None:
                continue
            tried.append(set(rest))
            remainder = Support(fact, partial(strategy.prove, claim))
            if found := algebraic.by_identity(problem, algebraic.SUMMING, [*used, remainder]):
                return found
    return None


Terms = dict[int, tuple[fmpq, Node]]


def _terms(tree: Node) -> Terms:
    return _collected(summands(tree))


def _collected(pairs: Iterable[tuple[fmpq, Node]]) -> Terms:
    terms: Terms = {}
    for scale, term in pairs:
        earlier, term = terms.get(key := fingerprint(term), (fmpq(0), term))
        terms[key] = earlier + scale, term
    return {key: pair for key, pair in terms.items() if pair[0] != 0}


def _cancelled(goal: Terms, fact: Terms, is_first: bool) -> Terms | None:
    """The goal less the positive multiple of the fact that cancels its largest term."""
    if not fact:
        return None
    keys = sorted(fact, key=lambda key: -sum(1 + 9 * is_opaque(p) for p in parts(fact[key][1])))
    for key in keys if is_first else keys[:1]:
        if key in goal and children(goal[key][1]) and (ratio := goal[key][0] / fact[key][0]) > 0:
            return _collected([*goal.values(), *((-ratio * c, t) for c, t in fact.values())])
    return None


@cache
def _standard(text: str) -> Lemma:
    return _lemmas(parse_claim(text))[0]


def from_standard_facts(problem: Problem) -> Finding | None:
    """Tangents of exp and log, and the order of like atoms."""
    if len(problem.scope) < 2 or not is_comparison(problem.body):
        return None
    instances = [Instance(_standard(text), at) for text, at in _standard_instances(problem)]
    supports = [support for each in instances if (support := _support(problem, each))]
    if not supports:
        return None
    supports = [*algebraic.simplifying(problem), *supports]
    return proved(algebraic.by_identity(problem, (*algebraic.SUMMING, products.paired), supports))


def _standard_instances(problem: Problem) -> Iterator[tuple[str, list[Node]]]:
    arguments: dict[str, dict[int, Node]] = {}
    formulas = [problem.body, *problem.hypotheses]
    for part in (part for formula in formulas for part in parts(formula)):
        if has_head(part, "^") and is_opaque(part):
            base, exponent = children(part)
            arguments.setdefault("log", {})[fingerprint(base)] = base
            part = op("exp", op("*", exponent, op("log", base)))
        if isinstance(part, Op) and len(part.args) == 1 and free_names(part):
            head = "log" if part.head == "log2" else part.head
            arguments.setdefault(head, {})[fingerprint(part.args[0])] = part.args[0]
    for head, found in arguments.items():
        terms = [*found.values()][:MOST_ARGUMENTS]
        terms += {"exp": [node(0)], "log": [node(1)]}.get(head, [])
        yield from ((text, [term]) for text in BOUNDS.get(head, ()) for term in terms)
        for u, v in permutations(terms, 2):
            if head in RISING:
                yield RISING[head], [u, v]
            if head in ("exp", "log"):
                yield (TANGENT, [minus(u, v)]) if head == "exp" else (LOG_TANGENT, [op("/", u, v)])
