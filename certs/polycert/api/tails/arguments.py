"""From the arguments of `tail` or the flags of the command to questions, refusing what is amiss."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import product

from flint import fmpq

from polycert.api import typed_numbers
from polycert.api.tails.question import SHAPES, Model, Question, Size, mean_of, whole
from polycert.errors import InputError, in_caller
from polycert.numerics.rounding import approximate
from polycert_checker.errors import Rejected
from polycert_checker.forms.truth import holds_at
from polycert_checker.limits import Limits
from polycert_checker.numbers import constants
from polycert_grammar.errors import Malformed, shorten
from polycert_grammar.parser import parse_claim
from polycert_grammar.printer import show
from polycert_grammar.tree import (
    HOLE,
    INFINITY,
    Bind,
    Name,
    Node,
    Op,
    free_names,
    node,
    op,
    substitute,
    walk,
)

# The argument that chooses each model, and the others that go with it.
MODELS: dict[str, tuple[Model, set[str]]] = {
    "weighted_signs": ("weighted", {"union"}),
    "population": ("drawn", {"n", "p", "marked", "union"}),
    "buckets": ("hashing", {"n", "keys"}),
    "mean": ("bounded", {"n", "union"}),
    "bias": ("biased", {"n", "union"}),
    "n": ("bits", {"p", "union"}),
}
NAMES = (*MODELS, "keys", "p", "marked", "union", "k", "delta", *SHAPES)
NEAREST = {"threshold": "at_least", "load": "at_least", "capacity": "above", "mu": "mean"}
HALF = Op("/", (node(1), node(2)))
SIZES = (Size("n"), Size("keys"), Size("buckets"))
HUGE = op("^", 2, 64)  # a size at which to see whether more terms help


def _may_sweep(name: str, given: object) -> bool:
    """For a rate, a pair and a range without a step say where an unknown value lies."""
    if name in ("p", "mean"):
        return ":" in given if isinstance(given, str) else not isinstance(given, tuple)
    return name not in ("event", "weighted_signs")


class Arguments:
    """`spell` writes an argument's name as its user typed it."""

    def __init__(
        self, given: Mapping[str, object], limits: Limits, spell: Callable[[str], str] = str
    ) -> None:
        self.limits, self.spell = limits, spell
        for name in given:
            if name not in NAMES:
                from difflib import get_close_matches  # slow to load

                near = get_close_matches(NEAREST.get(name, name), NAMES, 1) or [
                    "one of " + ", ".join(NAMES)
                ]
                raise InputError(f"there is no argument {name}; use {near[0]}")
        self.given = {
            name: value for name, value in given.items() if value is not None and value is not False
        }
        if not self.given.keys() & set(
            SHAPES
        ):  # None then asks for the threshold, as it does for k
            self.given |= {name: "?" for name in SHAPES if name in given and name != "event"}
        self.model = self._model()
        self.shape = self._shape()
        with in_caller(limits):
            self._values = {
                name: found
                for name, value in self.given.items()
                if _may_sweep(name, value) and (found := typed_numbers.values(spell(name), value))
            }
        if math.prod(map(len, self._values.values())) > typed_numbers.MOST_VALUES:
            raise InputError(
                f"the sweep has over {typed_numbers.MOST_VALUES} rows; use longer steps"
            )
        self.swept = list(self._values)

    def rows(self) -> list[tuple[Question, list[Node]]]:
        """Each question, with its values of the swept arguments."""
        with in_caller(self.limits):
            return [
                (row.question, [row.read[name] for name in self.swept]) for row in self._readings()
            ]

    def _readings(self) -> Iterator["_Reading"]:
        for values in product(*self._values.values()):
            yield _Reading(self, self.given | dict(zip(self.swept, values, strict=True)))

    def _model(self) -> Model:
        spell, given = self.spell, self.given
        if "keys" in given and "buckets" not in given:
            raise InputError(f"{spell('keys')} needs {spell('buckets')}")
        if (chooser := next((name for name in MODELS if name in given), None)) is None:
            raise InputError(
                f"give the number of bits as {spell('n')}; or {spell('keys')} and "
                f"{spell('buckets')}; or {spell('mean')}; or {spell('weighted_signs')}"
            )
        model, allowed = MODELS[chooser]
        for name in given:
            if name not in {chooser, *allowed, "k", "delta", *SHAPES}:
                raise InputError(f"{spell(name)} does not go with {spell(chooser)}")
        if model == "drawn" and "k" in given:
            raise InputError(f"{spell('k')} does not go with {spell('population')}")
        if model == "drawn" and ("p" in given) == ("marked" in given):
            raise InputError(f"{spell(chooser)} needs one of {spell('marked')} and {spell('p')}")
        if model in ("hashing", "biased", "drawn") and ("n" in given) == ("keys" in given):
            count = "keys" if model == "hashing" else "n"
            raise InputError(f"{spell(chooser)} needs one count, given as {spell(count)}")
        return model

    def _shape(self) -> str:
        spell, shapes = self.spell, [name for name in SHAPES if name in self.given]
        if not shapes and self.model == "hashing":
            return "at_least"
        if len(shapes) != 1:
            listed = ", ".join(map(spell, shapes or SHAPES))
            raise InputError(f"give {'only ' * bool(shapes)}one event, out of {listed}")
        if (self.model, shapes[0]) in (("bounded", "signs"), ("weighted", "relative")):
            raise InputError(f"{spell(shapes[0])} has no meaning here; use {spell('deviation')}")
        return shapes[0]


def _directed(question: Question) -> Question:
    """If the bound fails for very many terms, it is the largest size that is asked for."""

    def fails_at(size: Node) -> bool:
        with suppress(Rejected):
            return not holds_at(question._replace(is_one_law=True).filled(size).claim())
        return False

    size, many = question.size, question.population or HUGE
    if size is None or size.argument == "buckets" or not fails_at(many):
        return question
    if fails_at(node(1)):
        raise InputError(
            f"the bound fails both for 1 term and for {show(many)}, so neither more nor fewer "
            "help; is the event on the right side of the mean?"
        )
    return question._replace(size=size._replace(sought="most"))


class _Reading:
    """One value of each argument, read in the order in which one may use another."""

    def __init__(self, arguments: Arguments, given: Mapping[str, object]) -> None:
        self.given, self.spell = given, arguments.spell
        self.read: dict[str, Node] = {}
        self.names: dict[str, Node] = {}
        model, shape = arguments.model, arguments.shape
        self.size = self._size(model)
        n = self._count(model)
        population = self._population(n) if model == "drawn" else None
        rate, between = self._rate(model, n)
        bias = self._within("bias", 0, 1) if model == "biased" else node(0)
        union = self._whole("union", 1) if "union" in given else self.read.get("buckets")
        k = n if model == "drawn" else HOLE if self._is_asked("k") else self._order(n)
        delta = HOLE if self._is_asked("delta") else self._delta()
        self.names["mu"] = self.names["mean"] = mean_of(model, n, rate)
        if shape == "event":
            threshold = self._event()
        else:
            threshold = HOLE if self._is_asked(shape) else self._threshold(shape)
        if self.size is not None and HOLE in (k, delta, *walk(threshold)):
            raise InputError(
                f"{self.spell(self.size.argument)} needs a value, unless all of {self.spell('k')} "
                f"(n for full independence), {self.spell('delta')} and the threshold have one"
            )
        if between is not None and self.size is not None:
            raise InputError(f"{self.spell('p')} must be one number here; give its worst value")
        if [k, delta, *walk(threshold)].count(HOLE) > 1:
            raise InputError(
                f"give at least two of {self.spell('k')}, {self.spell('delta')} and the threshold "
                f"in {self.spell(shape)}; the third is the answer"
            )
        self.question = Question(model, n, rate, between, bias, union, shape, k, threshold, delta)
        if self.size is not None or population is not None:
            is_one_law = k == n or (not free_names(n) and whole(k) >= whole(n))
            self.question = _directed(
                self.question._replace(size=self.size, population=population, is_one_law=is_one_law)
            )

    def _size(self, model: Model) -> Size | None:
        asked = [x for x in SIZES if x.argument in self.given and self._is_asked(x.argument)]
        if asked[1:]:
            raise InputError(
                f"ask for one of {' and '.join(self.spell(x.argument) for x in asked)}"
            )
        if asked and model not in ("bits", "hashing", "drawn"):
            raise InputError(f"{self.spell('n')} needs a value: it is found only for unbiased bits")
        self.read |= {size.argument: size.variable for size in asked}
        return asked[0] if asked else None

    def _population(self, n: Node) -> Node:
        population = self._whole("population", 1)
        if not free_names(n) and whole(n) > whole(population):
            raise self._refusal("n", f"at most {self.spell('population')}", n)
        return population

    def _order(self, n: Node) -> Node:
        if free_names(n) and self._number("k") == n:
            return n
        return self._whole("k", 0)

    def _threshold(self, shape: str) -> Node:
        """A percentage is a share of n, unless the event makes it one of the mean."""
        tree, text = self._number(shape), self.given[shape]
        if not (isinstance(text, str) and text.strip().endswith("%")) or shape == "relative":
            return tree
        return op("*", tree, self.names["n"]) if "n" in self.names else tree

    def _is_asked(self, name: str) -> bool:
        return isinstance(given := self.given.get(name, "?"), str) and given.strip() == "?"

    def _number(self, name: str) -> Node:
        if self._is_asked(name):
            raise InputError(
                f"{self.spell(name)} needs a value: ask for a size, k, delta or the threshold"
            )
        self.read[name] = typed_numbers.number(self.spell(name), self.given[name], self.names)
        return self.read[name]

    def _refusal(self, name: str, requirement: str, tree: Node) -> InputError:
        return InputError(f"{self.spell(name)} must be {requirement}, not {shorten(show(tree))}")

    def _whole(self, name: str, least: int) -> Node:
        if self.size is not None and self.size.argument == name:
            return self.size.variable
        value = None if free_names(tree := self._number(name)) else constants.rational(tree)
        if value is None or value.q != 1 or value < least:
            raise self._refusal(name, f"a whole number, at least {least}", tree)
        return tree

    def _within(self, name: str, low: int, high: int | None, tree: Node | None = None) -> Node:
        tree = tree or self._number(name)
        value = None if free_names(tree) else constants.rational(tree)
        if value is None or value < low or (high is not None and value > high):
            span = f"at least {low}" if high is None else f"from {low} to {high}"
            raise self._refusal(name, f"a rational number, {span}", tree)
        return tree

    def _delta(self) -> Node:
        if free_names(tree := self._number("delta")) or not 0 <= approximate(tree) <= 1:
            raise self._refusal("delta", "a probability from 0 to 1, such as 2^-64", tree)
        return tree

    def _count(self, model: Model) -> Node:
        name = "keys" if "keys" in self.given else "n"
        given = self.given.get(name, "inf")
        if isinstance(given, str | float) and str(given).strip().lower() in (
            "inf",
            "infinity",
            "∞",
        ):
            if model not in ("bounded", "weighted"):
                raise InputError(f"{self.spell(name)} can be inf only with {self.spell('mean')}")
            self.read[name] = INFINITY
            return INFINITY
        self.names["n"] = self._whole(name, 1)
        return self.names["n"]

    def _rate(self, model: Model, n: Node) -> tuple[Node, Op | None]:
        if model == "hashing":
            return op("/", 1, self._whole("buckets", 1)), None
        if model == "drawn":
            return self._share(self.read["population"]), None
        name = "mean" if model == "bounded" else "p"
        if name not in self.given:
            return node(0) if model == "weighted" else HALF, None
        most = 1 if name == "p" else None if n == INFINITY else int(approximate(n).p)
        ends = [
            self._within(name, 0, most, typed_numbers.number(self.spell(name), end, self.names))
            for end in typed_numbers.ends(self.spell(name), self.given[name])
        ]
        sizes: list[fmpq] = list(map(approximate, ends))
        if sizes[0] > sizes[-1]:
            raise InputError(f"the range for {self.spell(name)} is empty; give its low end first")
        if sizes[0] == sizes[-1]:
            self.read[name] = ends[0]
            return ends[0], None
        return Name("p" if name == "p" else "mu"), op("[]", *ends)

    def _share(self, population: Node) -> Node:
        if "marked" in self.given:
            if whole(marked := self._whole("marked", 0)) > whole(population):
                raise self._refusal("marked", f"at most {self.spell('population')}", marked)
            return op("/", marked, population)
        if (approximate(share := self._within("p", 0, 1)) * whole(population)).q != 1:
            raise InputError(
                f"{self.spell('p')} times {self.spell('population')} is no whole number; give the "
                f"number of marked items as {self.spell('marked')}"
            )
        return share

    def _event(self) -> Node:
        text, said = self.given["event"], self.spell("event")
        if not isinstance(text, str):
            raise InputError(f"{said} must be text, such as 'S >= 580 or S <= 400'")
        binders = "".join(f"forall {name} in R: " for name in self.names)
        try:
            tree = parse_claim(f"{binders}forall S ~ weighted_signs(k = 0): P[{text}\n] <= 1")
        except Malformed as error:
            cause = str(error).partition(";")[0]
            example = "write one about S, such as 'S <= 400 or S >= 580'"
            raise InputError(
                f"{said} {shorten(text)!r} is not an event: {cause}; {example}"
            ) from None
        for _ in range(len(self.names) + 1):
            tree = tree.body if isinstance(tree, Bind) else HOLE
        match tree:
            case Op("<=", (Op("P", (event,)), _)):
                for name, value in self.names.items():
                    event = substitute(event, name, value)
                return event
        raise InputError(f"{said} must be only what stands inside P[...], such as 'S >= 580'")
