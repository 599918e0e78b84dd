"""The parts of a claim's card, as HTML. Each is made in a worker."""

import re
from functools import lru_cache
from html import escape
from itertools import pairwise

from polycert.claim_spans import passages
from polycert.explaining import words
from polycert.explaining.prose import Math, Text
from polycert.explaining.reasons import reasons
from polycert.explaining.slack import slack
from polycert.explaining.subjects import File, Subject
from polycert.explaining.writing import LONGEST_STATEMENT
from polycert.latex import latex
from polycert.reporting.mathml import mathml
from polycert_grammar.errors import printable, shorten
from polycert_grammar.tree import Bind, Node, Op

LONGEST_COMMENT = 1500
STOPS = (".", ",", ";", ":")


def text(given: str) -> str:
    """Anyone's text, as HTML that shows it and does nothing else."""
    return escape(printable(given))


def sentence(parts: Text) -> str:
    shown, stop = [], ""
    for part, following in pairwise([*filter(None, parts), ""]):
        if isinstance(part, str):
            shown.append(text(part.removeprefix(stop)))
        stop = ""
        if isinstance(part, Math):
            stop = following[0] if isinstance(following, str) and following[:1] in STOPS else ""
            shown.append(mathml(part.tex, stop=stop))
    return "".join(shown)


@lru_cache(maxsize=1)
def _comments(file: File) -> dict[str, str]:
    pairs = zip(file.document.claims, passages(file.document), strict=True)
    return {claim.name: passage.before for claim, passage in pairs}


def _quoted(source: str) -> str:
    lines = re.findall(r"^[ \t]*#+(.*)", source, re.MULTILINE)
    said = text(shorten(" ".join(" ".join(lines).split()), LONGEST_COMMENT))
    return said and f'<p class="comment"><span>Author’s comment</span> <bdi>{said}</bdi></p>'


def _before(subject: Subject) -> tuple[str, str]:
    """What stands above the claim: the file's introduction, and the claim's own lines."""
    before = _comments(subject.file)[subject.claim.name]
    if subject.claim is not subject.file.document.claims[0]:
        return "", before
    introduction, _, own = before.rpartition("\n\n")
    return introduction, own


def introduction(subject: Subject) -> str:
    return _quoted(_before(subject)[0])


def _typeset(formula: Node) -> str:
    """A leading `not` goes without brackets, inside which no line could break."""
    match formula:
        case Op("not", (Bind() as inner,)):
            return r"\text{not }" + latex(inner)
    return latex(formula)


def statement(subject: Subject) -> str:
    if len(subject.verdict.statement) > LONGEST_STATEMENT:
        return ""
    lead = "" if subject.accepted else "Not proved: "
    if subject.verdict.status == "refuted":
        lead = "This is false. What is proved: "
    return (
        f'<div class="formula">{mathml(_typeset(subject.claim.formula), display=True)}</div>'
        f"<p><b>{lead}</b>{sentence(words.in_words(subject.established))}</p>"
        + _quoted(_before(subject)[1])
    )


def room(subject: Subject) -> str:
    """The headline, and on the next line the sentences."""
    headline, lines = slack(subject)
    items = "".join(f"<li>{sentence(line)}</li>" for line in lines)
    return f"{text(headline)}\n" + (items and f'<ul class="slack">{items}</ul>')


def explanation(subject: Subject) -> str:
    told, rest = reasons(subject.trace)
    items = "".join(f"<li><code>{rule}</code> {sentence(said)}</li>" for rule, said in told)
    return f"<ol>{items}</ol>" + (rest and f"<p>{text(rest)}</p>")


def figure(subject: Subject) -> str:
    from polycert.reporting.drawing import draw
    from polycert.reporting.figures import chart_of

    if (chart := chart_of(subject)) is None:
        return ""
    drawn = draw(chart, ascii((subject.verdict.file, subject.claim.name)))
    return f"{drawn}\n<figcaption>{sentence(chart.caption)}</figcaption>"
