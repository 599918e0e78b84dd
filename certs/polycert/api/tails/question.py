"""One question about a tail, and its goal in the claim language."""

from typing import Literal, NamedTuple, TypeAlias

from polycert.api.typed_numbers import tidy
from polycert_checker.numbers import constants
from polycert_grammar.tree import (
    HOLE,
    INFINITY,
    Bind,
    Name,
    Node,
    Op,
    free_names,
    minus,
    op,
    replace,
    substitute,
    walk,
)

Model: TypeAlias = Literal["bits", "hashing", "biased", "bounded", "weighted", "drawn"]
Unknown: TypeAlias = Literal["k", "threshold", "delta", "n", "keys", "buckets"]

SUM = Name("S")
ONE_SIDED = {"at_least": ">=", "above": ">", "at_most": "<=", "below": "<"}
SHAPES = (*ONE_SIDED, "deviation", "relative", "signs", "event")


class Size(NamedTuple):
    """A count that is asked for. It stands in the question as `variable`."""

    argument: Literal["n", "keys", "buckets"]
    # The least that works, the one from which all work, or the one up to which all do.
    sought: Literal["least", "onward", "most"] = "least"

    @property
    def variable(self) -> Name:
        return Name("m" if self.argument == "buckets" else "n")


class Question(NamedTuple):
    """Of `k`, `threshold` and `delta`, at most one is a hole, and none is if a `size` is asked.

    `rate` is p, or the mean of bounded variables. If it is only known to lie `between` two ends,
    it is a variable. If `shape` is "event", `threshold` is the whole event, with any hole in it.
    """

    model: Model
    n: Node
    rate: Node
    between: Op | None
    bias: Node
    union: Node | None
    shape: str
    k: Node
    threshold: Node
    delta: Node
    size: Size | None = None
    population: Node | None = None
    is_one_law: bool = False  # whether the claim names an ordinary law, and no model

    @property
    def unknown(self) -> Unknown | None:
        if self.size is not None:
            return self.size.argument
        if HOLE in walk(self.threshold):
            return "threshold"
        return "k" if self.k == HOLE else "delta" if self.delta == HOLE else None

    @property
    def has_exact_worst_case(self) -> bool:
        is_of_bits = self.model in ("bits", "hashing", "biased")
        return is_of_bits and self.between is None and not self.is_one_law

    def onward(self) -> "Question | None":
        """The companion of a least size. No theorem covers all numbers of buckets at a fixed k."""
        if self.size is None or self.size.sought != "least":
            return None
        if self.size.argument == "buckets" and not self.is_one_law:
            return None
        return self._replace(size=self.size._replace(sought="onward"))

    def filled(self, value: Node) -> "Question":
        if self.size is not None:
            name, parts = self.size.variable.id, (self.n, self.rate, self.k, self.threshold)
            n, rate, k, threshold = (substitute(part, name, value) for part in parts)
            union = self.union and substitute(self.union, name, value)
            return self._replace(n=n, rate=rate, k=k, threshold=threshold, union=union, size=None)
        k, threshold, delta = (
            replace(part, HOLE, value) for part in (self.k, self.threshold, self.delta)
        )
        return self._replace(k=k, threshold=threshold, delta=delta)

    def mean(self) -> Node:
        return mean_of(self.model, self.n, self.rate)

    def event(self) -> Node:
        if self.shape == "event":
            return self.threshold
        if self.shape in ONE_SIDED:
            return op(ONE_SIDED[self.shape], SUM, self.threshold)
        if self.model == "weighted":
            distance: Node = SUM
        elif self.shape == "signs":
            distance = minus(op("*", 2, SUM), self.n)
        else:
            distance = minus(SUM, self.mean())
        least = op("*", self.threshold, self.mean()) if self.shape == "relative" else self.threshold
        return op(">=", op("abs", distance), least)

    def law(self) -> Node:
        """That of S under full independence, or of draws without replacement."""
        if self.population is None:
            return op("binom", self.n, self.rate)
        return op("hypergeom", self.population, mean_of("bits", self.population, self.rate), self.n)

    def claim(self, quantifier: str = "forall", relation: str = "<=") -> Node:
        models = {
            "biased": op("kwise_biased", self.n, self.k, self.rate, self.bias),
            "bounded": op("kwise_bounded", self.n, self.k, self.rate),
            "weighted": op("weighted_signs", self.k),
        }
        model = models.get(self.model, op("kwise", self.n, self.k, self.rate))
        chance = (
            Bind("Pr", SUM.id, self.law(), self.event())
            if self.is_one_law
            else op("P", self.event())
        )
        chance = chance if self.union is None else op("*", self.union, chance)
        claim: Node = op(relation, chance, self.delta)
        claim = claim if self.is_one_law else Bind(quantifier, SUM.id, model, claim)
        if self.size is not None:
            ends = (
                (HOLE, self.population or INFINITY) if self.size.sought == "onward" else (1, HOLE)
            )
            head = "exists" if self.size.sought == "least" else "forall"
            return Bind(head, self.size.variable.id, op("..", *ends), claim)
        if isinstance(self.rate, Name) and self.between is not None:
            return Bind(quantifier, self.rate.id, self.between, claim)
        return claim

    def length(self) -> int | None:
        """The number of terms; None if it is any."""
        return None if self.n == INFINITY else whole(self.n)


def whole(tree: Node) -> int:
    return int((constants.rational(tree) or 0).numerator)


def mean_of(model: Model, n: Node, rate: Node) -> Node:
    if model in ("bounded", "weighted"):
        return rate
    product = op("*", n, rate)
    value = None if free_names(product) else constants.rational(product)
    return product if value is None else tidy(value)
