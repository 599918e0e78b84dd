"""A checked claim as a file of Coq, which states one theorem and prints what that assumes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from textwrap import indent
from typing import NamedTuple

from polycert.coq import constants, degrees, grids, logic, ranges, statements, tails
from polycert.coq.protocol import Kind, NotExported, Session
from polycert.coq.reals import inequalities, integrals
from polycert_checker.errors import Rejected
from polycert_checker.formulas import normal_form
from polycert_checker.limits import Limits, metered
from polycert_checker.sources import Source, load
from polycert_checker.verdicts import Verdict, stopped
from polycert_grammar.errors import shorten
from polycert_grammar.printer import show
from polycert_grammar.tree import Node, Step, op

# The first kind that owns a claim proves it.
KINDS: list[Kind] = [
    logic.JOINED,
    tails.QUANTIFIED,
    tails.DEFINED,
    grids.KIND,
    degrees.KIND,
    ranges.KIND,
    inequalities.KIND,
    integrals.KIND,
    logic.WITNESS,
    constants.KIND,
]
QUOTED_WIDTH = 2000


def comment(text: str) -> str:
    """Any text as one comment. Coq reads nested comments, and strings, even inside a comment."""
    plain = re.sub(r'[^ -~]|"', "?", shorten(text, QUOTED_WIDTH))
    return "(* " + re.sub(r"(?<=\()(?=\*)|(?<=\*)(?=\))", " ", plain) + " *)"


def theorem(
    name: str, claim: Node, step: Step | None, steps: Mapping[str, Step], note: str = ""
) -> str:
    """The file for a claim in normal form. `steps` has the proofs that `step` may cite."""
    stated = statements.guarded(claim)
    proposition, session = statements.proposition(stated), Session(KINDS, steps)
    script = session.prove(stated, step)
    needs = " ".join(session.needs)
    lines = [
        "From Polycert Require Import Definitions.",
        f"From Polycert Require {needs}.",  # loaded, but their names stay out of the statement
        "",
        *([comment(note)] if note else []),
        f"Theorem {statements.identifier(name)} :",
        indent(proposition, "  ") + ".",
        "Proof.",
        indent("\n".join([f"Import {needs}.", *script]), "  "),
        "Qed.",
        "",
        f"Print Assumptions {name}.",
    ]
    return "\n".join(lines) + "\n"


def failed(verdict: Verdict, reason: str) -> Verdict:
    """The status stays the checker's, if that gave none of its own, and decides the exit code."""
    status = "unproved" if verdict.status in ("verified", "refuted") else verdict.status
    return verdict._replace(status=status, label="failed", detail=reason, text="")


class Export(NamedTuple):
    """The work of exporting a checked file. Each theorem travels as the text of a verdict."""

    source: Source
    verdicts: Sequence[Verdict]
    limits: Limits

    def job(self, done: Sequence[Verdict]) -> Iterator[Verdict]:
        if not self.verdicts:  # the file may be malformed
            return
        claims = {claim.name: claim for claim in load(self.source, self.limits).claims}
        steps = {name: claim.proof.step for name, claim in claims.items() if claim.proof}
        for verdict in self.verdicts[len(done) :]:
            if verdict.status not in ("verified", "refuted"):
                yield failed(verdict, f"the checker says {verdict.status}: {verdict.detail}")
                continue
            yield verdict._replace(status="running", label="failed")
            try:
                with metered(self.limits):
                    yield _exported(verdict, claims[verdict.name].formula, steps)
            except Exception as error:
                yield stopped(verdict._replace(label="failed"), error, self.limits)


def _exported(verdict: Verdict, formula: Node, steps: Mapping[str, Step]) -> Verdict:
    refuted = verdict.status == "refuted"
    shown = show(op("not", formula)) if refuted else verdict.statement
    name = f"{'refutation_of' if refuted else 'claim'}_{verdict.name}"
    note = f"{verdict.file}, line {verdict.line}: {shown}"
    try:
        text = theorem(name, normal_form(formula, refuted), steps[verdict.name], steps, note)
    except (NotExported, Rejected) as reason:
        return verdict._replace(status="unproved", label="unsupported", detail=str(reason))
    detail = "the claim is refuted, and this is its negation" if refuted else ""
    return verdict._replace(status="verified", statement=shown, detail=detail, text=text)
