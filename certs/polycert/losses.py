"""What a file of claims would lose if another text replaced it."""

import re
from collections.abc import Iterator

from polycert_checker.errors import LimitReached
from polycert_checker.limits import Limits
from polycert_checker.sources import Source
from polycert_grammar.errors import Malformed, shorten
from polycert_grammar.parser import Claim, Document, parse_file
from polycert_grammar.tree import Step, Value

COMMENT = re.compile(r"#[^#\n]*")  # a comment stays one when its line is commented out


def first_loss(old: Source, new: str, limits: Limits, fills_holes: bool) -> str | None:
    """A claim, proof, comment or definition that `new` lacks, in words.

    If `fills_holes`, a claim with a `?` is not lost while a claim has its name.
    """
    if old.problem is None and old.text == new:
        return None
    try:
        if old.problem is None:
            with limits.stack():
                before, after = parse_file(old.text, limits), parse_file(new, limits)
                return next(_losses(before, after, fills_holes), None)
    except (Malformed, LimitReached):
        pass
    return "text that polycert cannot read"


def _losses(old: Document, new: Document, fills_holes: bool) -> Iterator[str]:
    successors = {claim.name: claim for claim in new.claims}
    for claim in old.claims:
        successor, name = successors.get(claim.name), shorten(claim.name)
        if successor is None:
            yield f"the claim {name}"
        elif claim.formula != successor.formula and not (fills_holes and claim.hole is not None):
            yield f"the statement of {name}"
        elif not _keeps_proof(old, claim, new, successor):
            yield f"the {'earlier ' * (successor.proof is not None)}proof of {name}"
    for what, parts in (("comment", _comments), ("definition", _definitions)):
        kept = {_unspaced(part) for part in parts(new)}
        for part in parts(old):
            if _unspaced(part) not in kept:
                yield f"the {what} `{shorten(' '.join(part.split()))}`"


def _keeps_proof(old: Document, claim: Claim, new: Document, successor: Claim) -> bool:
    """As it was, with more fields, or as a comment."""
    if claim.proof is None:
        return True
    if successor.proof is None:
        return False
    text = old.text[slice(*claim.proof.span)]
    if _unspaced(text) == _unspaced(new.text[slice(*successor.proof.span)]):
        return True
    is_same_way = claim.proof.refutes == successor.proof.refutes
    if is_same_way and _extends(successor.proof.step, claim.proof.step):
        return True
    between = new.text[successor.span.end : successor.proof.span.start]
    return _unspaced(text.replace("#", "")) in _unspaced(between.replace("#", ""))


def _extends(new: Value, old: Value) -> bool:
    if isinstance(new, Step) and isinstance(old, Step):
        pairs = ((new.fields.get(key), value) for key, value in old.fields.items())
        return new.rule == old.rule and all(a is not None and _extends(a, b) for a, b in pairs)
    if isinstance(new, list) and isinstance(old, list):
        return len(new) == len(old) and all(map(_extends, new, old))
    return new == old


def _comments(document: Document) -> list[str]:
    return COMMENT.findall(document.text)


def _definitions(document: Document) -> list[str]:
    """Each `let` and `def`: all that stands between the header, the claims and the proofs."""
    spans = [document.header] if document.header else []
    for claim in document.claims:
        spans += [claim.span, claim.proof.span] if claim.proof else [claim.span]
    starts = [0, *(span.end for span in spans)]
    ends = [*(span.start for span in spans), len(document.text)]
    between = "\n".join(document.text[start:end] for start, end in zip(starts, ends, strict=True))
    return re.split(r"\b(?=(?:let|def)\b)", COMMENT.sub("", between))[1:]


def _unspaced(text: str) -> str:
    return "".join(text.split())
