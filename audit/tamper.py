"""Change each token of a certificate, and see that whatever still verifies is true."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from audit import oracle
from audit.numeric import CannotJudge
from polycert import search
from polycert_checker.errors import LimitReached
from polycert_checker.files import judge
from polycert_checker.forms.wellformed import defect
from polycert_checker.formulas import negate
from polycert_checker.limits import Limits, metered
from polycert_grammar.errors import Malformed
from polycert_grammar.numerals import NUMERAL
from polycert_grammar.parser import Claim, Proof, Span, parse_claim, parse_file, parse_proof
from polycert_grammar.printer import show
from polycert_grammar.tree import Node

TOKEN = re.compile(rf"#.*|({NUMERAL}|\w+|[<>=!]=|\.\.|\S)")
LIMITS = Limits(work=20_000_000)
ALIKE = [
    ["<=", "<", ">=", ">", "=="],
    ["forall", "exists"],
    ["and", "or"],
    ["+", "-", "*", "/", "^"],
    ["[", "("],
    ["]", ")"],
    ["sup", "integral"],
    ["min", "max"],
    ["normal", "laplace"],
    ["pi", "e"],
    ["abs", "sgn", "exp", "log", "sqrt", "sin", "cos", "floor"],
]


class Site(NamedTuple):
    """A token of a claim or of its proof; with no claim, of a definition."""

    start: int
    end: int
    claim: Claim | None
    in_proof: bool


def changes(token: str) -> list[str]:
    """What to put in a token's place."""
    if not token[0].isdigit():
        others = [other for alike in ALIKE if token in alike for other in alike if other != token]
        return ["", *others[:4], *["proof not"] * (token == "proof")]
    last = list(re.finditer("[0-9]", re.split("p|(?<=[0-9])[eE][-+]?[0-9]+$", token)[0]))[-1]
    nudged = [
        token[: last.start()] + str((int(last[0]) + s) % 10) + token[last.end() :] for s in (1, -1)
    ]
    return [*nudged, f"(2*{token})", f"({token}/2)", f"(-{token})", "0"]


class Subject:
    """A certificate under attack. `tally` counts what became of the changes."""

    def __init__(self, path: Path) -> None:
        self.path, self.tally = path, Counter[str]()
        self.text, _, self.claims = parse_file(path.read_text(encoding="utf-8"))
        self.opinions: dict[Node, str] = {}

    def sites(self) -> Iterator[Site]:
        for found in TOKEN.finditer(self.text):
            start, end = found.span()
            claim = next((c for c in self.claims if c.span.start <= start < c.proof.span.end), None)
            if found[1] and (claim is None or start >= claim.formula_start):
                yield Site(start, end, claim, claim is not None and start >= claim.proof.span.start)

    def attack(self, site: Site, change: str) -> Iterator[str]:
        """Yield each false claim that the change gets past the checker."""
        try:
            with metered(LIMITS):
                passed = list(self._passed(site, change))
        except (Malformed, LimitReached):
            passed = []
        if not passed:
            self.tally["stopped"] += 1
        for claim, formula, proof in passed:
            if formula not in self.opinions:
                self.opinions[formula] = self._opinion(claim, formula, proof)
            self.tally[self.opinions[formula]] += 1
            if self.opinions[formula] == "false":
                yield f"{self.path.name}: {claim.name}: {show(formula)}"

    def _passed(self, site: Site, change: str) -> Iterator[tuple[Claim, Node, Proof]]:
        def changed(start: int, end: int) -> str:
            return f"{self.text[start : site.start]} {change} {self.text[site.end : end]}"

        if (claim := site.claim) is None:
            claims = parse_file(changed(0, len(self.text))).claims
        elif site.in_proof:
            claims = [
                claim._replace(proof=parse_proof(changed(*claim.proof.span), claim.definitions))
            ]
        else:
            text = changed(claim.formula_start, claim.span.end)
            claims = [claim._replace(formula=parse_claim(text, claim.definitions))]
        verified = {c.name: c.formula for c in self.claims if claim and c.span < claim.span}
        for each in claims:
            if not defect(each.formula):
                status, _ = judge(each.formula, each.proof, verified)
                if status == "verified":
                    verified[each.name] = each.formula
                if status != "rejected":
                    yield (
                        each,
                        negate(each.formula) if each.proof.refutes else each.formula,
                        each.proof,
                    )

    def _opinion(self, claim: Claim, formula: Node, proof: Proof) -> str:
        # The neighbours' proofs hold the extremal polynomial, which is the hardest test.
        near = [c.proof.step for c in self.claims if c.name.startswith(f"{claim.name}_")][:1]
        if _refuted_afresh(formula):
            return "false"
        try:
            return (
                "false"
                if oracle.contradicts(formula, [proof.step, *near])
                else "true by the oracle"
            )
        except CannotJudge:
            return "only not refuted afresh"


def _refuted_afresh(formula: Node) -> bool:
    """Whether the prover's own search finds a refutation that the checker accepts."""
    with suppress(search.Unproved, LimitReached), metered(LIMITS):
        finding = search.settle(formula)
        return (
            not finding.holds
            and judge(negate(formula), Proof(finding.step, False, Span(0, 0)), {})[0] == "verified"
        )
    return False


def tamper(path: Path, seed: int, share: float = 1) -> tuple[Counter[str], list[str]]:
    """Make every change to a statement's tokens and one to each of a proof's, or a share."""
    rng, subject = random.Random(seed), Subject(path)
    false_claims: list[str] = []
    for site in subject.sites():
        options = changes(subject.text[site.start : site.end])
        for change in [rng.choice(options)] if site.in_proof else options:
            if rng.random() < share:
                subject.tally["changes"] += 1
                false_claims += subject.attack(site, change)
    return subject.tally, false_claims
