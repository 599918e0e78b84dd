"""A claim in words."""

from polycert.explaining.prose import Text, is_short, joined, say
from polycert_checker.numbers import exact
from polycert_grammar.printer import quantifier_group
from polycert_grammar.tree import INFINITY, MODELS, REALS, Bind, Name, Node, Op, draws, op, walk

RELATIONS = {
    "<=": "is at most",
    "<": "is less than",
    ">=": "is at least",
    ">": "is more than",
    "==": "equals",
    "!=": "differs from",
}
SUMS = {
    "kwise": "sum {S} of {n} bits that are {k}-wise independent and each 1 with probability {p}",
    "kwise_biased": (
        "sum {S} of {n} random bits in which each parity of 1 to {k} of them, as a sign, "
        "has a mean of size at most {bias}"
    ),
    "kwise_bounded": (
        "sum {S}, with mean {mean}, of {n} variables in $[0, 1]$ that are {k}-wise independent"
    ),
    "weighted_signs": (
        "sum {S} of any number of {k}-wise independent unbiased signs, "
        "with weights whose squares add up to 1"
    ),
}


def _member(binding: Bind) -> Text:
    """What the bound variable is, to follow "every" or "some"."""
    x = Name(binding.variable)
    match binding.domain:
        case Op(model, arguments) if model in MODELS:
            given: dict[str, Node | str] = dict(zip(MODELS[model], arguments, strict=True))
            if given.get("n") == INFINITY:
                given["n"] = "any number of"
            return say(SUMS[model], S=x, **given)
        case Op("poly", (degree,)):
            return say("real polynomial {x} of degree at most {d}", x=x, d=degree)
        case Op("poly"):
            return say("real polynomial {x}, of any degree", x=x)
        case Op("..", (first, last)) if last == INFINITY and first != op("neg", last):
            return say("integer {bound}", bound=op(">=", x, first))
        case Op("..", (first, last)) if INFINITY not in walk(binding.domain):
            return say("integer {x} from {first} to {last}", x=x, first=first, last=last)
        case domain if domain == REALS:
            return say("real {x}", x=x)
    return say("{x} in {domain}", x=x, domain=binding.domain)


def opening(claim: Node) -> tuple[Text, Node]:
    """The leading quantifiers in words, such as "for every real x, ", and what they govern."""
    text: Text = []
    while isinstance(claim, Bind) and claim.head in ("forall", "exists"):
        how = "every" if claim.head == "forall" else "some"
        group, hypotheses, claim = quantifier_group(claim)
        members = joined([_member(each) for each in group[:-1]], ", ")
        members = joined([members, _member(group[-1])], " and ")
        conditions = joined([say("{it}", it=each) for each in hypotheses], " and ")
        such = conditions and say(" such that {conditions}", conditions=conditions)
        text += say("for {how} {members}{such}, ", how=how, members=members, such=such)
    return text, claim


def _law(law: Node) -> Text:
    match law:
        case Op("normal"):
            return say("the standard normal law")
        case Op("exppower", (power,)):
            size = op("abs", Name("t"))
            size = size if exact.rational(power) == 1 else op("^", size, power)
            return say("the law with density proportional to {w}", w=op("exp", op("neg", size)))
        case Op("binom", (n, p)):
            return say("the binomial law of {n} trials with probability {p}", n=n, p=p)
        case Op("poisson", (mean,)):
            return say("the Poisson law with mean {mean}", mean=mean)
        case Op("chi2", (d,)):
            return say("the chi-squared law with {d} degrees of freedom", d=d)
        case Op("hypergeom", (total, marked, n)):
            urn = "the law of the marked items in {n} draws without replacement from {total} items"
            return say(urn + ", of which {marked} are marked", n=n, total=total, marked=marked)
        case Op("uniform", (first, last)):
            return say("the uniform law on the integers from {a} to {b}", a=first, b=last)
        case Op("table", entries):
            return (
                say("the law {law}", law=law)
                if is_short(law)
                else say(f"a table of {len(entries) // 2} values")
            )
        case Op("iid_sum", (n, inner)):
            return say("the law of a sum of {n} independent draws from {law}", n=n, law=_law(inner))
        case Bind("law") if not is_short(law):
            return say("the law of a function of finite draws")
        case Op("copies", (inner, n)):
            return say("{n} independent copies of {law}", n=n, law=_law(inner))
    return say("{law}", law=law)


def _drawn(tree: Bind) -> Text:
    laws, _ = draws(tree)
    each = [say("{x} drawn from {law}", x=Name(x), law=_law(law)) for x, law in laws.items()]
    return joined(each, " and, independently, ")


def _is_quantity(tree: Node) -> bool:
    return isinstance(tree, Bind | Op) and tree.head in ("P", "mean", "Pr", "sup", "integral", "E")


def _amount(tree: Node) -> Text:
    match tree:
        case Op("P", (event,)):
            return say("the probability that {event}", event=event)
        case Op("mean", (function,)):
            return say("the mean of {function}", function=function)
        case Bind("E" | "Pr"):
            what = "the mean of {it}" if tree.head == "E" else "the probability that {it}"
            return say(what + ", with {drawn},", it=draws(tree)[1], drawn=_drawn(tree))
        case Bind("sup" | "integral" as head, _, _, body):
            kind = "supremum" if head == "sup" else head
            return say("the {kind} of {f} over every {x}", kind=kind, f=body, x=_member(tree))
        case Op("*", (*factors, last)) if _is_quantity(last):
            factor = factors[0] if len(factors) == 1 else op("*", *factors)
            return say("{factor} times {rest}", factor=factor, rest=_amount(last))
    return say("{tree}", tree=tree)


def _clause(claim: Node) -> Text:
    lead, body = opening(claim)
    match body:
        case Op("and" | "or" as head, parts):
            nested = any(isinstance(part, Op) and part.head in ("and", "or") for part in parts)
            clauses = [say("({part})" if nested else "{part}", part=_clause(p)) for p in parts]
            return lead + joined(clauses, f"; {head} ")
        case Op(relation, (left, right)) if relation in RELATIONS:
            first = _amount(left) if is_short(left) else say("the left side")
            second = _amount(right) if is_short(right) else say("the right side")
            return lead + joined([first, say(RELATIONS[relation]), second])
    return lead + say("{body}", body=body)


def capitalised(text: Text) -> Text:
    first, *rest = [part for part in text if part != ""]
    return [first[0].upper() + first[1:] if isinstance(first, str) else first, *rest]


def in_words(claim: Node) -> Text:
    """One sentence for a claim in normal form."""
    *text, last = capitalised(_clause(claim))
    return [*text, last.rstrip(",") if isinstance(last, str) else last, "."]


def notation(formula: Node) -> list[Text]:
    """A clause for each symbol of the formula that a paper would have to define."""
    clauses: list[Text] = []
    for part in walk(formula):
        match part:
            case Bind("E" | "Pr", _, Op(head) as law, _) if head != "table":
                clauses.append(say("{symbol} is {law}", symbol=law, law=_law(law)))
            case Bind(_, _, Op(head) as space, _) if head in MODELS or head == "poly":
                clauses.append(say("{space} holds every {it}", space=space, it=_member(part)))
            case Op("sgn"):
                clauses.append(say("{it}", it=op("==", op("sgn", 0), 1)))
            case Op("index", (vector, _)):
                clauses.append(say("{it} is a coordinate of {vector}", it=part, vector=vector))
    return [list(clause) for clause in dict.fromkeys(map(tuple, clauses))]
