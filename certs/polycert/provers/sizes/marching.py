"""Cover a range with blocks that are as long as the margin allows, up to the first failure."""

from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq

from polycert import search
from polycert.numerics.rounding import simplest
from polycert.search import Finding, Unproved, step
from polycert_checker.errors import Rejected, Undecided, Undefined
from polycert_checker.forms.scopes import Variable
from polycert_checker.rules.laws.blocks import Block, is_true, read
from polycert_grammar.tree import Bind, Node, Step

GROWTH, SHRINKAGE = fmpq(9, 8), fmpq(2, 3)
QUICK_BITS = 256  # a block that is still undecided is shortened
NARROWEST = fmpq(1, 2**50)  # of an interval
MOST_REAL_BLOCKS = 4000


class Failure(NamedTuple):
    """A value at which the body is false."""

    value: fmpq
    refutation: Step


class Cover(NamedTuple):
    """Adjacent blocks, lowest first, each with the proof of its claim."""

    blocks: list[tuple[Block, Step]]
    failure: Failure | None


@lru_cache(maxsize=4)
def _trials(name: str, body: Node) -> dict[Block, Finding | None]:
    """The search for a `?`, and then the proof at its value, try the same blocks."""
    return {}


class March:
    def __init__(self, variable: Variable, body: Node) -> None:
        self.name, self.body = variable.name, body
        self.integers = search.has_head(variable.domain, "..")
        self._reading, self._trials = read(body, (variable,)), _trials(self.name, body)

    def failure_at(self, value: fmpq) -> Failure | None:
        """Raises Unproved if the body is not settled there."""
        finding = self._finding(block := Block(self.name, value, value))
        # A refutation of comparisons that are joined is more than one step.
        if finding is None or (not finding.holds and search.has_head(self.body, "and", "or")):
            finding = self._trials[block] = search.settle(block.claim(self.body, self._reading))
        return None if finding.holds else Failure(value, finding.step)

    def _finding(self, block: Block) -> Finding | None:
        """On a long block the extreme parameters may make no law, or an end may be undefined."""
        if block not in self._trials:
            found = None
            with suppress(Unproved, Undefined, Undecided):
                claim = block.claim(self.body, self._reading)
                if isinstance(claim, Bind):
                    found = search.settle(claim)
                else:
                    with suppress(Rejected):
                        found = Finding(is_true(claim, QUICK_BITS), step("compare"))
            self._trials[block] = found
        return self._trials[block]

    def _proof(self, block: Block) -> Step | None:
        if block.low == block.high:
            self.failure_at(block.low)
        return found.step if (found := self._finding(block)) and found.holds else None

    def cover(self, start: fmpq, stop: fmpq | None, way: int) -> Cover:
        """From `start` upwards, if `way` is 1, or downwards, as far as `stop`."""
        found: list[tuple[Block, Step]] = []
        unit, failure, growth = int(self.integers), None, fmpq(2)
        length = fmpq(1) if self.integers or stop is None else abs(stop - start)
        narrowest = length * NARROWEST
        while stop is None or (stop - start) * way + unit > 0:
            if self.integers:
                end = start + way * (length.floor() - 1)
            else:
                end = simplest(*sorted(start + way * length * share for share in (1, GROWTH)))
            end = end if stop is None else (min if way > 0 else max)(end, stop)
            block = Block(self.name, min(start, end), max(start, end))
            if (proof := self._proof(block)) is not None:
                found.append((block, proof))
                length = fmpq((length * 64).ceil(), 64) if self.integers else abs(end - start)
                start, length = end + way * unit, length * growth
                continue
            if (start == end or not self.integers) and (failure := self.failure_at(end)):
                break
            if not self.integers and (length < narrowest or len(found) > MOST_REAL_BLOCKS):
                raise Unproved(f"the claim has too little room near {self.name} = {float(start):g}")
            length = max((abs(end - start) + unit) * SHRINKAGE, fmpq(unit))
            growth = GROWTH if found else growth
        return Cover(found[::way], failure)

    def proof(self, cover: Cover, rest: Step | None = None) -> Step:
        cuts = [block.low for block, _ in cover.blocks]
        proof = step("blocks", cuts=[*cuts, cover.blocks[-1][0].high + int(self.integers)])
        if isinstance(self.body, Bind):
            proof.fields["steps"] = [each for _, each in cover.blocks]
        if rest is not None:
            proof.fields["rest"] = rest
        return proof
