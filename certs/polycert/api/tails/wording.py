"""One answer in words, as JSON, and for a notebook."""

import math

from flint import fmpq

from polycert.api.results import LONGEST_TYPESET
from polycert.api.tails.job import SHORT_BITS
from polycert.api.tails.question import Question, Size
from polycert.api.tails.solution import Solution
from polycert.api.tails.textbook import FULLY_INDEPENDENT
from polycert.errors import in_caller
from polycert.numerics.rounding import approximate
from polycert_checker.command import output
from polycert_checker.limits import Limits
from polycert_grammar.errors import shorten
from polycert_grammar.parser import parse_expression
from polycert_grammar.printer import show
from polycert_grammar.tree import INFINITY, Node, children

LABEL_WIDTH = 12


def log2(value: fmpq) -> float:
    return math.log2(int(value.p)) - math.log2(int(value.q))


def _with_power(number: Node | str) -> str:
    """A small probability, also as a power of two."""
    tree = parse_expression(number) if isinstance(number, str) else number
    with in_caller(Limits()):
        value = approximate(tree)
    return show(tree) + (f" (about 2^{log2(value):.1f})" if 0 < value < fmpq(1, 1000) else "")


def headline(answer: Solution) -> str:
    if answer.asked is None or answer.status not in ("verified", "refuted"):
        return answer.status
    if answer.value_text is None:
        return "no k is enough" if answer.asked == "k" else f"no {answer.asked} will do"
    if (size := answer.question.size) is not None:
        return _size_headline(answer, size)
    if answer.asked != "delta":
        return f"{answer.asked} = {answer.value_text}" + " is enough" * (not answer.sharp)
    # Only a sharp value is the worst case itself.
    relation, says_nothing = "=" if answer.sharp else "<=", (answer.value or 0) >= 1
    return (
        f"delta {relation} {_with_power(answer.value_text)}"
        + ", which rules out nothing" * says_nothing
    )


def _size_headline(answer: Solution, size: Size) -> str:
    found = f"{size.argument} = {answer.value_text}"
    if size.sought == "most":
        return f"{found} is the most" if answer.sharp else f"{found} is few enough"
    if answer.sharp and answer.onward not in (None, answer.value):
        return f"{found} is the least that works; all work from {answer.onward}"
    return found + " is enough" * (not answer.sharp)


def _size_facts(answer: Solution, size: Size) -> list[tuple[str, str]]:
    if size.sought == "most":
        return []
    if answer.onward is None:
        return [("onward", "not shown: a larger size may fail")]
    if answer.onward == answer.value:
        return [("onward", "every larger size works too")]
    exception = f", but not {size.argument} = {answer.onward - 1}" * answer.is_onward_sharp
    return [("onward", f"all sizes from {answer.onward} work{exception}")]


def _subject(question: Question) -> str:
    n, rate = shorten(show(question.n)), shorten(show(question.rate))
    if question.between is not None:
        rate += f", anywhere in {shorten(show(question.between))}"
    independent = "independent" if question.is_one_law else "k-wise independent"
    if question.population is not None:
        items, marked, _ = (shorten(show(part)) for part in children(question.law()))
        return f"the marked among {n} draws without replacement, from {items} with {marked} marked"
    if question.model == "hashing" and question.union is not None:
        buckets = shorten(show(question.union))
        return f"one bucket's load, with {n} keys hashed {independent}ly to {buckets} buckets"
    if question.model == "weighted":
        return "a sum of k-wise independent signs, weighted by any unit vector"
    if question.model == "bounded":
        count = "any number of" if question.n == INFINITY else n
        return f"the sum of {count} k-wise independent variables in [0, 1], with mean {rate}"
    if question.model == "biased":
        bias = shorten(show(question.bias))
        return f"the sum of {n} bits, whose parities of up to k have bias at most {bias}"
    return f"the sum of {n} {independent} bits, each 1 with probability {rate}"


def _sharpness(answer: Solution) -> tuple[str, str]:
    if answer.asked in ("k", "delta") and answer.value_text == "0":
        return "sharp", "nothing is less"
    if answer.refuted_text is None:
        return "bound", "a better value may hold, as none was refuted"
    refuted = f"false at {answer.asked} = {answer.refuted_text}"
    if (size := answer.question.size) is not None and size.sought == "least":
        return ("sharp", f"{refuted} and below") if answer.sharp else ("bracket", refuted)
    if answer.sharp:
        return "sharp", refuted
    if not answer.is_monotone:
        return "nearby", f"{refuted}; a better value may hold, as the event is not monotone in it"
    return "bracket", f"{refuted}; the best value lies between the two"


def _facts(answer: Solution, exactly: bool) -> list[tuple[str, str]]:
    question, statement = answer.question, output.stated(answer.verdicts[0])
    facts = [("S", _subject(question)), (answer.status, statement)]
    if not answer:
        reason = output.explanation(answer.verdicts[0]).removeprefix("no value fills the hole; ")
        facts += [("", line) for line in reason.splitlines()]
    if answer.value_text is not None:
        facts.append(_sharpness(answer))
        facts += _size_facts(answer, question.size) if question.size else []
    if question.union is not None:
        one = "bucket" if question.model == "hashing" else "event"
        sharp = f"; what is sharp is the bound for one {one}" * answer.sharp
        facts.append(("union bound", f"delta covers all {show(question.union)} {one}s{sharp}"))
    if answer.asked != "delta" and answer.worst_text is not None:
        at_most = "" if answer.is_worst_case_sharp else "at most "
        never = ", as the event cannot happen" * (answer.worst_text == "0")
        facts.append(("worst case", at_most + _with_power(answer.worst_text) + never))
    exact = answer.exact_text
    if (
        exact
        and exact != answer.worst_text
        and (exactly or fmpq(exact).height_bits() <= SHORT_BITS)
    ):
        facts.append(("exactly", exact))
    if answer.closed_forms:
        facts.append(("closed forms", "{} <= worst case <= {}".format(*answer.closed_forms)))
    if answer and answer.seed:
        keys = f", for keys below {show(answer.solved.n)}" * (question.model == "hashing")
        facts.append(("seed", f"{answer.seed.bits} bits{keys}, by {answer.seed.construction}"))
    return facts


def _comparisons(answer: Solution) -> list[str]:
    if not answer.textbook:
        return []
    asked = answer.asked or "delta"
    lines = ["", f"for comparison, {asked} by textbook bounds (not certified):"]
    for name, value in answer.textbook.items():
        said = "none" if value is None else _with_power(value) if asked == "delta" else show(value)
        needs = ", with full independence" * (name in FULLY_INDEPENDENT and value is not None)
        lines.append(f"  {name:16}{said}{needs}")
    return lines


def _body(facts: list[tuple[str, str]], answer: Solution) -> list[str]:
    return [f"  {label:{LABEL_WIDTH}} {fact}" for label, fact in facts] + _comparisons(answer)


def account(answer: Solution, exactly: bool = False) -> str:
    return "\n".join([headline(answer), *_body(_facts(answer, exactly), answer)])


def markdown(answer: Solution) -> str:
    if len(answer.statement) > LONGEST_TYPESET:
        return f"```text\n{account(answer)}\n```"
    body = "\n".join(_body(_facts(answer, exactly=False), answer))
    return f"**{headline(answer)}**\n\n$${answer.certificate[0].latex}$$\n\n```text\n{body}\n```"


def record(answer: Solution) -> dict[str, object]:
    """For JSON. Numbers that may be long or fractional are strings in the claim language."""
    solved, unsolved = answer.solved, answer.asked if answer.value_text is None else None
    threshold = None if solved.shape == "event" else show(solved.threshold)
    given = {
        "k": answer.k,
        "threshold": answer.value_text if answer.asked == "threshold" else threshold,
        "delta": show(solved.delta),
    }
    return {
        "status": answer.status,
        "asked": answer.asked,
        "value": answer.value_text,
        "sharp": answer.sharp,
        "refuted_at": answer.refuted_text,
        "onward": answer.onward,
        "n": show(solved.n),
        "event": show(solved.event()),
        **{name: None if name == unsolved else value for name, value in given.items()},
        "worst_case": answer.worst_text,
        "exact": answer.exact_text,
        "closed_forms": answer.closed_forms,
        "seed_bits": answer.seed.bits if answer and answer.seed else None,
        "comparisons": {name: value and show(value) for name, value in answer.textbook.items()},
    }
