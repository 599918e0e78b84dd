"""An explanation as text for a terminal, and as a lemma in LaTeX."""

import re
import textwrap
from pathlib import PurePath

from polycert.explaining import words
from polycert.explaining.abbreviations import abbreviated
from polycert.explaining.prose import Math, Text, as_latex, as_plain, listed
from polycert.explaining.reasons import reasons
from polycert.explaining.slack import slack
from polycert.explaining.subjects import ACCEPTED, Described, Stage, Subject
from polycert.latex import escape, latex
from polycert_checker.command import output
from polycert_grammar.errors import printable, shorten
from polycert_grammar.printer import show
from polycert_grammar.tree import Node, Op

WIDTH = 88
LONGEST_STATEMENT = 2000  # characters; a longer one is not put into words
LONGEST_DISPLAY = 80  # characters of a formula that fit on one line of a paper
PREAMBLE = r"% Needs \usepackage{amsmath,amssymb,amsthm} and \newtheorem{lemma}{Lemma}."
GLUE = "\0"  # stands for a space at which a line must not break


def _wrapped(text: str, first: str = "  ", rest: str = "  ") -> str:
    filled = textwrap.fill(
        text,
        WIDTH,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return filled.replace(GLUE, " ")


def _paragraph(text: Text, first: str = "  ", rest: str = "  ") -> str:
    def glued(part: Math) -> str:
        return part.plain.replace(" ", GLUE) if len(part.plain) < WIDTH // 2 else part.plain

    return _wrapped("".join(p if isinstance(p, str) else glued(p) for p in text), first, rest)


def _in_words(subject: Subject) -> str:
    if len(subject.verdict.statement) > LONGEST_STATEMENT:
        return ""
    refuted = subject.verdict.status == "refuted"
    title = "It is false. What is proved" if refuted else "In words"
    title += "" if subject.accepted else " (not proved)"
    return f"{title}\n{_paragraph(words.in_words(subject.established))}"


def _why(subject: Subject) -> str:
    if not subject.accepted:
        return ""
    told, rest = reasons(subject.trace)
    lines = [
        _paragraph([f"[{rule}] ", *text], f"{place:3}. ", " " * 5) if told[1:] else _paragraph(text)
        for place, (rule, text) in enumerate(told, 1)
    ]
    title = "Why" if told[1:] else f"Why (rule {told[0].rule})"
    return "\n".join([title, *lines, _wrapped(rest)]).rstrip()


def _slack(subject: Subject) -> str:
    lines = slack(subject).lines
    return "\n".join(["Slack", *map(_paragraph, lines)]) if lines else ""


TEXT = (Stage("wording", _in_words), Stage("explanation", _why), Stage("slack", _slack))


def as_text(claim: Described) -> str:
    verdict = claim.verdict
    statement = _wrapped(output.stated(verdict))
    blocks = [f"{shorten(verdict.name)}: {verdict.status}\n{statement}"]
    blocks += [part.text or _lack(name, part.failure) for name, part in claim.parts.items()]
    if verdict.status not in ACCEPTED:
        blocks.append(f"Why it is not proved\n{textwrap.indent(output.explanation(verdict), '  ')}")
    return "\n\n".join(filter(None, blocks))


def _lack(name: str, failure: str) -> str:
    return failure and f"No {name}: {output.one_line(failure)}"


def _ascii(text: str) -> str:
    """Text that every TeX engine reads."""
    return output.one_line(text).encode("ascii", "backslashreplace").decode()


def _comment(text: str) -> str:
    return _wrapped(_ascii(text), "% ", "% ")


def _display(formula: Node, end: str) -> str:
    text = latex(formula)
    if isinstance(formula, Op) and formula.head in words.RELATIONS:
        left = latex(formula.args[0])
        if len(show(formula)) > LONGEST_DISPLAY and text.startswith(left):
            rest = text.removeprefix(left).strip()
            return f"\\begin{{multline*}}\n  {left} \\\\\n  {rest}{end}\n\\end{{multline*}}"
    return f"\\[\n  {text}{end}\n\\]"


def _stated(body: Node) -> list[str]:
    """The displayed formula, and what its symbols mean."""
    short, definitions = abbreviated(body)
    symbols = as_latex(listed(words.notation(body)))
    lines = [_display(short, "," if symbols or definitions else ".")]
    if definitions:
        rows = ", \\\\\n".join(f"  {latex(name)} &= {latex(part)}" for name, part in definitions)
        rows += "," if symbols else "."
        lines += [r"with\allowdisplaybreaks", r"\begin{align*}", rows, r"\end{align*}"]
    return [*lines, _wrapped(symbols and f"where {symbols}.", "", "")]


def _lemma(subject: Subject) -> str:
    if not subject.accepted:
        return ""
    name, refuted = subject.claim.name, subject.verdict.status == "refuted"
    lead, body = words.opening(subject.established)
    told, rest = reasons(subject.trace)
    file = escape(_ascii(PurePath(subject.verdict.file).name))
    source = f"{'the refutation of ' * refuted}the claim \\texttt{{{escape(name)}}}"
    source += "" if file == "-" else f" in \\texttt{{{file}}}"
    lines = [
        f"\\begin{{lemma}}\\label{{lem:{'not-' * refuted}{name.replace('_', '-')}}}",
        _wrapped(as_latex(words.capitalised(lead)) if lead else "We have", "", ""),
        *_stated(body),
        "\\end{lemma}\n\\begin{proof}[Proof sketch]\\sloppy",
        "\n\n".join(_wrapped(as_latex(reason.text), "", "") for reason in told),
        _wrapped(escape(rest), "", ""),
        _wrapped(f"The computations are certified by polycert, as {source}.", "", ""),
        "\\end{proof}",
    ]
    return "\n".join(filter(None, lines))


def _slack_comments(subject: Subject) -> str:
    return "\n".join(_comment(as_plain(line)) for line in slack(subject).lines)


LATEX = (Stage("lemma", _lemma), Stage("slack", _slack_comments))


def as_lemma(claim: Described) -> str:
    verdict = claim.verdict
    title = f"{shorten(verdict.name)}: {verdict.status}"
    if verdict.status not in ACCEPTED:
        reason = re.sub(r"\s+", " ", printable(output.explanation(verdict)))
        return _comment(f"{title}, so there is no lemma: {reason}")
    title += "; the lemma is its negation" * (verdict.status == "refuted")
    parts = [part.text or _comment(_lack(name, part.failure)) for name, part in claim.parts.items()]
    return "\n".join(filter(None, [_comment(title), *parts]))
