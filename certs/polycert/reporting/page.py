"""The page: the statuses first, and then a card for each claim. It needs no script or network."""

from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from importlib.resources import files

from polycert.best_value import COMPANIONS
from polycert.explaining.subjects import ACCEPTED, Described, Part, Stage, owner
from polycert.reporting import cards
from polycert.reporting.cards import text
from polycert_checker.command import output
from polycert_checker.verdicts import Verdict, exit_code
from polycert_grammar.errors import shorten

POLICY = "default-src 'none'; style-src 'unsafe-inline'"
FEW = 8  # claims on a page that starts with its explanations open
MOST_FAILURES = 50  # that are listed at the top
NOTHING = Part("", "")
KEY = (
    "<b>verified</b>: the checker accepted a proof. <b>refuted</b>: it accepted a proof of the "
    "negation. <b>sharp</b>: no better value holds, from the next integer or from within a "
    "millionth of its constant. <b>bracket</b>: the same, with a gap between. <b>nearby</b>: it is "
    "proved false at another value, but a better one may hold. Figures and estimates only "
    "illustrate, and the author’s comments are not checked."
)


def stages(verdicts: list[Verdict], figures: int) -> list[Stage]:
    accepted = [each.name for each in verdicts if each.status in ACCEPTED]
    names = set(accepted)
    drawn = [name for name in accepted if owner(name) == name or owner(name) not in names]
    return [
        Stage("introduction", cards.introduction, [each.name for each in verdicts[:1]]),
        Stage("statement", cards.statement),
        Stage("explanation", cards.explanation, names),
        Stage("slack", cards.room, names),
        Stage("figure", cards.figure, set(drawn[:figures])),
    ]


def _badge(status: str, amount: str = "") -> str:
    return f'<span class="badge {status}">{amount}{status}</span>'


def _tally(claims: Sequence[Described]) -> str:
    verdicts = [claim.verdict for claim in claims]
    counts = Counter(each.status if each.name else "not checked" for each in verdicts)
    return " ".join(_badge(status, f"{amount} ") for status, amount in counts.items())


def _headline(claim: Described) -> str:
    return claim.parts.get("slack", NOTHING).text.partition("\n")[0]


def _name(claim: Described) -> str:
    return text(shorten(claim.verdict.name, 80)).replace("_", "_<wbr>")


def _file(claim: Described) -> str:
    name = text(output.one_line(claim.verdict.file))
    return f"<bdi>{name.replace('/', '/<wbr>').replace('_', '_<wbr>')}</bdi>"


def _anchor(place: int, claim: Described) -> str:
    return f"file-{place}" + (claim.verdict.name and f"-{text(claim.verdict.name)}")


def _grouped(claims: Sequence[Described]) -> list[tuple[Described, Described | None]]:
    """Each claim, with its companion. Only a verified claim is folded under another."""
    named = {claim.verdict.name: claim for claim in claims if claim.verdict.status == "verified"}
    paired = {
        name: f"{name}_{kind}"
        for name, claim in named.items()
        for kind in reversed(COMPANIONS)
        if _headline(claim) in COMPANIONS and f"{name}_{kind}" in named
    }
    paired = {name: other for name, other in paired.items() if other not in paired}
    folded = set(paired.values())
    return [
        (claim, named[paired[name]] if name in paired else None)
        for claim in claims
        if (name := claim.verdict.name) not in folded
    ]


def _body(claim: Described, is_open: bool) -> str:
    verdict, parts = claim
    typed = f"<pre>{text(output.stated(verdict))}</pre>"
    stated = parts.get("statement", NOTHING).text
    blocks = [stated or typed, parts.get("slack", NOTHING).text.partition("\n")[2]]
    if verdict.status not in ACCEPTED:
        blocks.append(f'<pre class="problem">{text(output.explanation(verdict))}</pre>')
    elif why := parts.get("explanation", NOTHING).text:
        title = "Why it holds" if verdict.status == "verified" else "Why it is false"
        blocks.append(f"<details{' open' * is_open}><summary>{title}</summary>{why}</details>")
    if stated:
        blocks.append(f"<details><summary>The statement as text</summary>{typed}</details>")
    failures = [(name, part.failure) for name, part in parts.items() if part.failure]
    blocks += [
        f'<p class="lack">No {name}: {text(shorten(why, 300))}.</p>' for name, why in failures
    ]
    return "\n".join(filter(None, blocks))


def _card(place: int, claim: Described, companion: Described | None, is_open: bool) -> str:
    verdict, body = claim.verdict, _body(claim, is_open)
    if not verdict.name:
        where = text(output.place(verdict))
        return f'<pre class="problem">{where}: {text(output.explanation(verdict))}</pre>'
    if companion is not None:
        title = f"<code>{_name(companion)}</code> {_badge(companion.verdict.status)}"
        inside = f'<div class="companion">{_body(companion, True)}</div>'
        body += f"\n<details><summary>{title}</summary>{inside}</details>"
    figure = claim.parts.get("figure", NOTHING).text
    headline = _headline(claim) and f'<span class="room">{_headline(claim)}</span>'
    return (
        f'<article id="{_anchor(place, claim)}" class="{verdict.status}">\n'
        f"<h3><code>{_name(claim)}</code> {_badge(verdict.status)} {headline}</h3>\n"
        f'<div class="said">{body}</div>\n{figure and f"<figure>{figure}</figure>"}</article>'
    )


def _contents(place: int, claims: Sequence[Described], is_open: bool) -> str:
    rows = "\n".join(
        f'<tr><td><a href="#{_anchor(place, claim)}">{_name(claim) or "(the file)"}</a></td>'
        f"<td>{_badge(claim.verdict.status)}</td><td>{_headline(claim)}</td></tr>"
        for claim, _ in _grouped(claims)
    )
    title = f'<a href="#file-{place}">{_file(claims[0])}</a> {_tally(claims)}'
    return f"<details{' open' * is_open}><summary>{title}</summary><table>{rows}</table></details>"


def _failures(results: Sequence[Sequence[Described]]) -> str:
    items = [
        f'<li>{_badge(claim.verdict.status)} <a href="#{_anchor(place, claim)}">'
        f"{_name(claim) or 'the file'}</a> in {_file(claim)}</li>"
        for place, claims in enumerate(results, 1)
        for claim in claims
        if claim.verdict.status != "verified"
    ]
    rest = len(items) - MOST_FAILURES
    listed = "".join(items[:MOST_FAILURES]) + f"<li>and {rest} more</li>" * (rest > 0)
    return listed and f'<ul class="failures">{listed}</ul>'


def _section(place: int, claims: Sequence[Described], is_open: bool, figures: int) -> str:
    grouped = _grouped(claims)
    introduction = claims[0].parts.get("introduction", NOTHING).text
    if sum("figure" in claim.parts for claim in claims) == figures > 0 and grouped[figures:]:
        introduction += f'<p class="lack">Figures are drawn for the first {figures} claims.</p>'
    shown = "\n".join(_card(place, claim, companion, is_open) for claim, companion in grouped)
    return (
        f'<section id="file-{place}"><h2>{_file(claims[0])}</h2>{introduction}\n{shown}</section>'
    )


def page(results: Sequence[Sequence[Described]], title: str, figures: int, is_whole: bool) -> str:
    results = [claims for claims in results if claims]
    everything = [claim for claims in results for claim in claims]
    is_sound = exit_code([claim.verdict for claim in everything]) == 0
    outcome = (
        f"{'Every' if is_sound else 'Not every'} claim{' shown' * (not is_whole)} is verified."
    )
    numbered, is_open = list(enumerate(results, 1)), len(everything) <= FEW
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{text(title)}</title>",
        f"<style>\n{files(__package__).joinpath('page.css').read_text('utf-8')}</style>",
        f"</head>\n<body>\n<header><h1>{text(title)}</h1>",
        f'<p class="outcome"><b>{outcome}</b> {_tally(everything)}</p>',
        _failures(results) if results[1:] else "",
        "<nav>",
        *(_contents(place, claims, len(results) == 1) for place, claims in numbered),
        f'</nav>\n<p class="key">{KEY}</p></header>\n<main>',
        *(_section(place, claims, is_open, figures) for place, claims in numbered),
        f"</main>\n<footer>Checked by polycert {version('polycert')}. This page is no proof: "
        "<code>polycert check</code> on the certificates repeats the check.</footer>",
        "</body>\n</html>\n",
    ]
    return "\n".join(filter(None, lines))
