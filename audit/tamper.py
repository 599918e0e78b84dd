"""Change each token of a certificate, and see that whatever still verifies is true."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from audit import oracle, undefined
from audit.arithmetic import CannotJudge
from audit.deadline import OutOfTime, within
from polycert import search
from polycert_checker import limits
from polycert_checker.errors import LimitReached
from polycert_checker.files import judge
from polycert_checker.forms.wellformed import defect
from polycert_checker.formulas import negate
from polycert_checker.limits import Limits, metered
from polycert_grammar.errors import Malformed
from polycert_grammar.numerals import NUMERAL
from polycert_grammar.parser import (
    HEADER,
    Claim,
    Document,
    Proof,
    Span,
    parse_claim,
    parse_file,
    parse_proof,
)
from polycert_grammar.printer import show
from polycert_grammar.tree import Node

TOKEN = re.compile(rf"#.*|({NUMERAL}|\w+|[<>=!]=|\.\.|\S)")
ALIKE = [
    ["<=", "<", ">=", ">", "=="],
    ["forall", "exists"],
    ["and", "or"],
    ["+", "-", "*", "/", "^"],
    ["[", "("],
    ["]", ")"],
    ["sup", "integral"],
    ["sum", "prod"],
    ["min", "max"],
    ["normal", "laplace"],
    ["poisson", "chi2", "exppower"],
    ["pi", "e"],
    ["abs", "sgn", "exp", "log", "sqrt", "sin", "cos", "floor"],
]
PER_FIELD = 10  # the changes to the tokens of one field of one rule, in one proof
PER_DEFINITION = 3  # the claims that meet one change to a definition
TWINS = 20
WORK_FACTOR, LEAST_WORK = 4, 300_000  # a changed claim's limit, from the work of the true one
HANG_SECONDS = 20
ORACLE_SECONDS, FIRST_ORACLE_SECONDS = 0.6, 3
PROVER_SECONDS, LONGER_PROVER_SECONDS = 0.03, 0.25
THINLY_SAMPLED = {"poly", "kwise_biased", "kwise_bounded", "weighted_signs"}

Outcome = tuple[Counter[str], list[str]]


class Target(NamedTuple):
    path: Path
    place: int  # of the claim in its file


class Change(NamedTuple):
    start: int
    end: int
    text: str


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


@lru_cache(maxsize=2)
def _read(path: Path) -> Document:
    return parse_file(path.read_text(encoding="utf-8"))


def certificates() -> list[Path]:
    """The frozen ones and the library's."""
    root = Path(__file__).parents[1]
    folders = (root / "tests" / "frozen", root / "certs" / "library")
    return [path for folder in folders for path in sorted(folder.rglob("*.cert"))]


def targets(path: Path) -> list[Target]:
    return [Target(path, place) for place in range(len(_read(path).claims))]


def _changes_in(text: str, start: int, end: int) -> Iterator[Change]:
    for found in TOKEN.finditer(text, start, end):
        for change in changes(found[1]) if found[1] else ():
            yield Change(*found.span(), change)


def _changes_to_a_proof(text: str, span: Span, rng: Random) -> Iterator[Change]:
    """A few for each field of each rule, however long its list and however often it is used."""
    tokens = [found for found in TOKEN.finditer(text, *span) if found[1]]
    fields: dict[tuple[str, str], list[Change]] = defaultdict(list)
    open_steps = [("", "")]
    for found, after in zip(tokens, [*(each[1] for each in tokens[1:]), ""], strict=True):
        if after == "{":
            open_steps.append((found[1], ""))
        elif found[1] == "}":
            open_steps.pop()
        elif after == "=":
            open_steps[-1] = open_steps[-1][0], found[1]
        elif found[1] not in "{=,()[]":
            fields[open_steps[-1]] += [Change(*found.span(), each) for each in changes(found[1])]
    for options in fields.values():
        yield from rng.sample(options, min(PER_FIELD, len(options)))


@lru_cache(maxsize=2)
def _changes_to_definitions(path: Path, seed: int) -> dict[int, list[Claim | None]]:
    """For each place, what its claim becomes. None stands for a change that is malformed."""
    (text, header, claims), rng = _read(path), Random(seed)
    found: dict[int, list[Claim | None]] = defaultdict(list)
    starts = [header.end, *(claim.proof.span.end for claim in claims)]
    gaps = [Span(start, claim.span.start) for start, claim in zip(starts, claims, strict=False)]
    for first, gap in enumerate(gaps):
        for change in _changes_in(text, *gap):
            # Proofs are long, so they are read again only for the claims that are chosen.
            pieces = [
                _changed(text, each, change) if each == gap else text[slice(*each)] for each in gaps
            ]
            goals = [piece + text[slice(*c.span)] for piece, c in zip(pieces, claims, strict=True)]
            try:
                altered = parse_file("\n".join([HEADER, *goals])).claims
                places = [i for i, c in enumerate(claims) if altered[i].formula != c.formula]
                for place in rng.sample(places, min(PER_DEFINITION, len(places))):
                    proof = text[slice(*claims[place].proof.span)]
                    proof = parse_proof(proof, altered[place].definitions)
                    found[place].append(altered[place]._replace(proof=proof))
            except (Malformed, LimitReached):
                found[first].append(None)
    return found


def _changed(text: str, span: Span, change: Change) -> str:
    return f"{text[span.start : change.start]} {change.text} {text[change.end : span.end]}"


class Subject:
    """A claim under attack. The claims above it stay as they are, and are not checked again."""

    def __init__(self, target: Target) -> None:
        self.target, (self.text, _, claims) = target, _read(target.path)
        self.claim = claims[target.place]
        self.verified = {c.name: c.formula for c in claims[: target.place] if not c.proof.refutes}
        # The neighbour's proof holds the extremal polynomial, which is the hardest test.
        self.near = [c.proof.step for c in claims if c.name.startswith(f"{self.claim.name}_")][:1]
        self.opinions: dict[Node, str] = {}
        self.faults: list[str] = []
        with metered(Limits()):
            status, detail = judge(self.claim.formula, self.claim.proof, self.verified)
            self.limits = Limits(work=WORK_FACTOR * limits.spent() + LEAST_WORK)
        if status not in ("verified", "refuted"):
            raise RuntimeError(f"{target.path}: {self.claim.name} is {status}: {detail}")

    def variants(self, rng: Random, seed: int, share: float) -> Iterator[Claim | None]:
        claim, formula = self.claim, Span(self.claim.formula_start, self.claim.span.end)
        in_proof = _changes_to_a_proof(self.text, claim.proof.span, rng)
        for change in [*_changes_in(self.text, *formula), *in_proof]:
            if rng.random() >= share:
                continue
            try:
                if change.start < claim.proof.span.start:
                    text = _changed(self.text, formula, change)
                    yield claim._replace(formula=parse_claim(text, claim.definitions))
                else:
                    text = _changed(self.text, claim.proof.span, change)
                    yield claim._replace(proof=parse_proof(text, claim.definitions))
            except (Malformed, LimitReached):
                yield None
        for altered in _changes_to_definitions(self.target.path, seed).get(self.target.place, ()):
            if rng.random() < share:
                yield altered

    def fate(self, formula: Node, proof: Proof) -> str:
        try:
            with within(HANG_SECONDS), metered(self.limits):
                if defect(formula):
                    return "malformed"
                status, _ = judge(formula, proof, self.verified)
        except LimitReached:
            return "at the limit"
        except (Exception, OutOfTime) as error:
            self.faults.append(f"the checker fails with {error!r}: {show(formula)}")
            return "failed"
        return "survived" if status in ("verified", "refuted") else "rejected"

    def opinion(self, statement: Node, proof: Proof) -> str:
        if statement not in self.opinions:
            seconds, found = ORACLE_SECONDS if self.opinions else FIRST_ORACLE_SECONDS, ""
            try:
                with suppress(CannotJudge, OutOfTime), within(seconds):
                    found = oracle.opinion(statement, [proof.step, *self.near])
            except Exception as error:
                self.faults.append(f"the oracle fails with {error!r}: {show(statement)}")
            found = {"": "beyond the oracle", "true": "judged true"}.get(found, found)
            is_thin = found == "beyond the oracle" or search.ranges_over(statement, *THINLY_SAMPLED)
            if _refuted_afresh(statement, LONGER_PROVER_SECONDS if is_thin else PROVER_SECONDS):
                found = "false"
            if found in ("false", "undefined"):
                self.faults.append(f"{found}: {show(statement)}")
            self.opinions[statement] = found
        return self.opinions[statement]


def _refuted_afresh(statement: Node, seconds: float) -> bool:
    """Whether the prover's own search finds a refutation that the checker accepts."""
    with suppress(search.Unproved, LimitReached, OutOfTime), within(seconds), metered(Limits()):
        finding = search.settle(statement)
        refutation = Proof(finding.step, False, Span(0, 0))
        return not finding.holds and judge(negate(statement), refutation, {})[0] == "verified"
    return False


def tamper(target: Target, seed: int, share: float = 1) -> Outcome:
    """The tally of the changes to one claim, and each false or undefined claim that passed."""
    subject, tally = Subject(target), Counter[str]()
    claim, rng = subject.claim, Random(f"{seed} {target.path.name} {target.place}")

    def survived(variant: Claim) -> str:
        return subject.opinion(undefined.statement_of(variant), variant.proof)

    tally[f"unchanged claims {survived(claim)}"] += 1
    for variant in subject.variants(rng, seed, share):
        fate = subject.fate(variant.formula, variant.proof) if variant else "malformed"
        tally["changes"] += 1
        tally[f"survived and {survived(variant)}" if fate == "survived" else fate] += 1
    for _ in range(TWINS):
        if rng.random() < share and (twin := undefined.twin(claim, rng)):
            tally["undefined twins"] += 1
            if subject.fate(twin, claim.proof) == "survived":
                subject.faults.append(f"undefined: {show(twin)}")
    return tally, [f"{target.path.name}: {claim.name}: {fault}" for fault in subject.faults]
