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
    minus,
    op,
    replace,
    walk,
)

Model: TypeAlias = Literal["bits", "hashing", "biased", "bounded", "weighted"]
Unknown: TypeAlias = Literal["k", "threshold", "delta"]

SUM = Name("S")
ONE_SIDED = {"at_least": ">=", "above": ">", "at_most": "<=", "below": "<"}
SHAPES = (*ONE_SIDED, "deviation", "relative", "signs", "event")


class Question(NamedTuple):
    """Of `k`, `threshold` and `delta`, at most one is a hole.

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

    @property
    def unknown(self) -> Unknown | None:
        if HOLE in walk(self.threshold):
            return "threshold"
        return "k" if self.k == HOLE else "delta" if self.delta == HOLE else None

    @property
    def has_exact_worst_case(self) -> bool:
        return self.model in ("bits", "hashing", "biased") and self.between is None

    def filled(self, value: Node) -> "Question":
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

    def claim(self, quantifier: str = "forall", relation: str = "<=") -> Node:
        models = {
            "biased": op("kwise_biased", self.n, self.k, self.rate, self.bias),
            "bounded": op("kwise_bounded", self.n, self.k, self.rate),
            "weighted": op("weighted_signs", self.k),
        }
        model = models.get(self.model, op("kwise", self.n, self.k, self.rate))
        chance = op("P", self.event())
        chance = chance if self.union is None else op("*", self.union, chance)
        claim = Bind(quantifier, SUM.id, model, op(relation, chance, self.delta))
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
    value = constants.rational(product)
    return product if value is None else tidy(value)
