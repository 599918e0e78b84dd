"""A goal file cut into one passage for each claim, so that proofs go in and no text is lost."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from polycert_grammar.parser import HEADER, Document

REST_OF_LINE = re.compile(r"[ \t]*(?:#.*)?$", re.MULTILINE)


class Passage(NamedTuple):
    """A claim's share of the goal file. Joined in order, the passages are the whole file."""

    before: str  # comments and definitions, then `claim NAME:`
    formula: str
    gap: str  # up to the typed proof, or to where a proof belongs
    proof: str
    after: str

    def with_proof(self, proof: str, more: str = "") -> str:
        """The passage with `proof` in place of any typed one, which stays as a comment."""
        typed = "" if proof == self.proof else commented(self.proof)
        line_break = "\n" if proof and not self.proof else ""
        return (
            self.before + self.formula + self.gap + line_break + typed + proof + more + self.after
        )


def commented(text: str) -> str:
    return "".join(f"# {line}\n" for line in text.splitlines())


def passages(document: Document) -> Iterator[Passage]:
    text, position, lead = document.text, 0, f"{HEADER}\n\n"
    if document.header is not None and document.header.start == 0:
        lead = ""
    for claim in document.claims:
        before = text[position : claim.formula_start]
        if lead and document.header is not None:  # comments came before it
            before = before[: document.header.start] + before[document.header.end :]
        proof_start, proof_end = claim.proof.span if claim.proof else (claim.span.end,) * 2
        rest = REST_OF_LINE.match(text, proof_end)
        position = rest.end() if rest else proof_end
        if claim.proof is None:
            proof_start = proof_end = position
        after = text[proof_end:position] + ("" if rest else "\n")
        if claim is document.claims[-1]:
            after = (after + text[position:]).rstrip("\n") + "\n"
        formula, gap = (
            text[claim.formula_start : claim.span.end],
            text[claim.span.end : proof_start],
        )
        yield Passage(lead + before, formula, gap, text[proof_start:proof_end], after)
        lead = ""
