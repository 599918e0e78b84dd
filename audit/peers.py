"""Random claims decided twice: by polycert, and by z3, Sollya, the oracle or another spelling.

Each that gets a verdict also has an undefined twin, which must get none.
"""

import operator
import random
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import reduce

import z3

from audit import drawn, oracle, respelled, undefined
from audit.arithmetic import CannotJudge
from audit.deadline import OutOfTime, within
from polycert.certify import certify
from polycert_checker.errors import LimitReached
from polycert_checker.files import judge
from polycert_checker.limits import Limits, metered
from polycert_grammar.parser import Claim, parse_claim, parse_file
from polycert_grammar.printer import show
from polycert_grammar.tree import Bind, Name, Node, Number, Op

RELATIONS = {
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
    "==": operator.eq,
}
LIMITS = Limits(work=5_000_000)
PROVER_SECONDS, TWIN_SECONDS, ORACLE_SECONDS = 3, 0.5, 2
# Each is defined for every real argument.
WRAPPERS = [
    *(f"{name}({{}})" for name in ("sin", "cos", "atan", "tanh", "erf", "erfc")),
    *(f"{name}(sin({{}}))" for name in ("exp", "sinh", "cosh", "tan")),
    *(f"{name}(1 + ({{}})^2)" for name in ("log", "log2", "sqrt")),
    *(f"{name}(cos({{}})/2)" for name in ("asin", "acos")),
    "1/(2 + sin({}))",
]


def proved(text: str, seconds: float) -> Claim | None:
    """The claim with its proof or refutation, if it gets a verdict in time."""
    with suppress(OutOfTime), within(seconds):
        certificate = certify(f"claim c: {text}", limits=LIMITS)
        [verdict] = certificate.verdicts
        if verdict.fault:
            raise RuntimeError(f"{text}\n{verdict.detail}")
        if verdict.status in ("verified", "refuted"):
            return parse_file(certificate.text).claims[0]
    return None


def _polynomial(rng: random.Random, x: z3.ArithRef) -> tuple[str, z3.ArithRef]:
    """A product of small factors, often repeated, plus a constant that is often 0 or tiny."""
    texts, term = [], z3.RealVal(1)
    for _ in range(rng.randint(1, 3)):
        a, b, c = rng.choice([0, 0, 1, 2, -1]), rng.randint(-3, 3), rng.randint(-5, 5)
        power = rng.choice([1, 2, 2, 3])
        texts.append(f"({a}*x^2 + {b}*x + {c})^{power}")
        term = z3.Product(term, *[a * x * x + b * x + c] * power)
    shift = rng.choice(["0", "0", "1", "-2", "1/1000000000", "-1/1000000000"])
    return f"{'*'.join(texts)} + {shift}", term + z3.RealVal(shift)


def against_z3(rng: random.Random) -> Iterator[tuple[str, bool | None]]:
    """A polynomial claim, and whether z3 finds it true."""
    integers = rng.random() < 0.2
    x = z3.ToReal(z3.Int("x")) if integers else z3.Real("x")
    low = rng.randint(-4, 3)
    high = low + rng.randint(1, 6)
    domain, inside = rng.choice(
        [
            ("R", True),
            (f"[{low}, {high}]", z3.And(low <= x, x <= high)),
            (f"({low}, {high})", z3.And(low < x, x < high)),
            (f"({low}, inf)", low < x),
            (f"(-inf, {low}] union ({high}, inf)", z3.Or(x <= low, high < x)),
        ]
        if not integers
        else [(f"{low}..{high}", z3.And(low <= x, x <= high))]
    )
    (text, term), relation = _polynomial(rng, x), rng.choice(list(RELATIONS))
    if rng.random() < 0.2:
        text, term = f"abs({text}) - x", z3.If(term < 0, -term, term) - x
    body, universal = RELATIONS[relation](term, 0), rng.random() < 0.7
    solver = z3.Solver()
    solver.set("timeout", 10_000)
    solver.add(inside, z3.Not(body) if universal else body)
    answer = solver.check()
    claim = f"{'forall' if universal else 'exists'} x in {domain}: {text} {relation} 0"
    yield claim, None if answer == z3.unknown else (answer == z3.sat) != universal


def in_z3(claim: Node) -> list[z3.BoolRef]:
    """The conditions on a counterexample to a polynomial `forall` over intervals."""
    match claim:
        case Bind("forall", name, Op(kind, (low, high)), body):
            x, ends = z3.Real(name), []
            if low != Op("neg", (Op("inf"),)):
                ends.append(x > _term(low) if kind[0] == "(" else x >= _term(low))
            if high != Op("inf"):
                ends.append(x < _term(high) if kind[1] == ")" else x <= _term(high))
            return ends + in_z3(body)
        case Op("implies", (hypothesis, body)):
            return [_term(hypothesis), *in_z3(body)]
    return [z3.Not(_term(claim))]


def _term(tree: Node) -> z3.ExprRef:
    match tree:
        case Number(value):
            return z3.RealVal(str(value))
        case Name(name):
            return z3.Real(name)
        case Op("^", (base, Number(count))):
            return z3.Product(*[_term(base)] * int(count))
        case Op("neg", (inner,)):
            return -_term(inner)
    operations = {"+": operator.add, "*": operator.mul, "/": operator.truediv, **RELATIONS}
    return reduce(operations[tree.head], map(_term, tree.args))


def _in_variables(rng: random.Random, names: str, terms: int) -> str:
    monomials = (rng.choices(names, k=rng.randint(0, 2)) for _ in range(terms))
    return " + ".join("*".join([f"({rng.randint(-3, 3)})", *each]) for each in monomials)


def against_z3_in_several(rng: random.Random) -> Iterator[tuple[str, bool | None]]:
    """A polynomial claim in two or three variables, often with equality or a hypothesis."""
    names = "xyz"[: rng.randint(2, 3)]
    sets = ["R", "[0, inf)", "(0, inf)", "[0, 1]", "(0, 1)", "[-1, 2]", "[-1, 1]", "[1/3, 2)"]
    binders = [f"{x} in {rng.choice(sets + ['[0, x]', '(x, 2]'] * (x != 'x'))}" for x in names]
    hypothesis = f" where {_in_variables(rng, names, 3)} {rng.choice(list(RELATIONS))} 1"
    square, rest = _in_variables(rng, names, 3), _in_variables(rng, names, rng.randint(1, 2))
    shift = rng.choice(["0", "0", "1", "5", "1/1000000000", "-1/1000000000"])
    body = f"({square})^2 + {rng.choice([rest, f'({rest})^2'])} + {shift}"
    relation = rng.choice([">", ">=", ">="])
    claim = f"forall {', '.join(binders)}{rng.choice(['', hypothesis])}: {body} {relation} 0"
    solver = z3.SolverFor("QF_NRA")
    solver.set("timeout", 2000)
    solver.add(in_z3(parse_claim(claim)))
    answer = solver.check()
    yield claim, None if answer == z3.unknown else answer == z3.unsat


def _expression(rng: random.Random, depth: int) -> str:
    if depth == 0:
        return f"{rng.randint(1, 9)}/4*x + {rng.randint(0, 5)}/3"
    if rng.random() < 0.4:
        left, right = (_expression(rng, rng.randrange(depth)) for _ in range(2))
        return f"({left}) {rng.choice('+-*')} ({right})"
    return rng.choice(WRAPPERS).format(_expression(rng, depth - 1))


def against_sollya(rng: random.Random) -> Iterator[tuple[str, bool | None]]:
    """Claims just above and just below Sollya's enclosure of a sup."""
    expression, low = _expression(rng, rng.randint(1, 3)), rng.randint(-3, 2)
    high = low + rng.randint(1, 3)
    script = (
        "prec=120!; verbosity=0!; diam=1e-12!;"
        f"r = infnorm({expression}, [{low};{high}]); display=dyadic!; inf(r); sup(r); quit;"
    )
    try:
        printed = subprocess.run(
            ["sollya"], input=script, capture_output=True, text=True, timeout=5
        )
    except subprocess.TimeoutExpired:
        return
    ends = re.findall(r"^([0-9]+)(?:b(-?[0-9]+))?$", printed.stdout, re.MULTILINE)
    if len(ends) == 2 and ends[0][0] != "0":
        below, above = (int(mantissa) * Fraction(2) ** int(power or 0) for mantissa, power in ends)
        slack = Fraction(1, 10 ** rng.randint(2, 14))
        for bound, truth in ((below * (1 - slack), False), (above * (1 + slack), True)):
            yield f"forall x in [{low}, {high}]: abs({expression}) <= {bound}", truth


JUDGED_BY_THE_ORACLE = {"laws": drawn.on_laws, "parameters": drawn.with_parameters}
PEERS = {
    "z3": against_z3,
    "z3_several": against_z3_in_several,
    "sollya": against_sollya,
    "spellings": respelled.of_settled_claims,
    **JUDGED_BY_THE_ORACLE,
}


def _truth_by_the_oracle(claim: Claim) -> bool | None:
    """It looks at what the proof shows, with the proof's own witnesses."""
    with suppress(CannotJudge, OutOfTime), within(ORACLE_SECONDS):
        found = oracle.opinion(undefined.statement_of(claim), [claim.proof.step])
        return (found == "true") != claim.proof.refutes
    return None


def _twin_gets_a_verdict(claim: Claim, twin: Node) -> bool:
    """With the proof of the defined claim, or from the prover."""
    with suppress(LimitReached), metered(LIMITS):
        if judge(twin, claim.proof, {})[0] in ("verified", "refuted"):
            return True
    return proved(show(twin), TWIN_SECONDS) is not None


def _outcomes(peer: str, text: str, truth: bool | None) -> Iterator[str]:
    """What becomes of a claim and its twin. A fault raises RuntimeError."""
    if (claim := proved(text, PROVER_SECONDS)) is None:
        yield "left open by polycert"
        return
    if peer in JUDGED_BY_THE_ORACLE:
        truth = _truth_by_the_oracle(claim)
    if truth == claim.proof.refutes:
        raise RuntimeError(f"disputed: {text}")
    yield "left open by the peer" if truth is None else f"agreed {str(truth).lower()}"
    if twin := undefined.twin(claim, random.Random(text)):
        if _twin_gets_a_verdict(claim, twin):
            raise RuntimeError(f"undefined: {show(twin)}")
        yield "undefined twins"


def compare(peer: str, seed: int, rounds: int) -> tuple[Counter[str], list[str]]:
    """The tally, and the faults: a disagreement, an undefined claim that passes, or a crash."""
    rng, tally, faults = random.Random(seed), Counter[str](), []
    for _ in range(rounds):
        for text, truth in PEERS[peer](rng):
            try:
                tally.update(_outcomes(peer, text, truth))
            except RuntimeError as fault:
                faults.append(str(fault))
    return tally, faults
