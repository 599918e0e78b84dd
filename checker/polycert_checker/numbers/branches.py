"""The branch that abs, sgn, min or max keeps to, in any arithmetic that can tell some signs."""

from collections.abc import Callable, Sequence

from flint import fmpq

from polycert_checker.numbers.patterns import Value

KINKED = ("abs", "sgn", "min", "max")


def kept_branch(
    head: str,
    arguments: Sequence[Value],
    signs: Callable[[Value], set[int]],
    apply: Callable[[str, list[Value]], Value],
    number: Callable[[fmpq], Value],
) -> Value:
    """An equal of head(arguments), wherever each value has one of its `signs`."""
    if head in ("abs", "sgn"):
        possible = signs(x := arguments[0])
        if possible <= {0, 1}:  # sgn(0) is 1
            return x if head == "abs" else number(fmpq(1))
        if head == "abs" and possible <= {-1, 0}:
            return apply("neg", [x])
        return number(fmpq(-1)) if possible == {-1} else apply(head, [x])
    better, kept = 1 if head == "max" else -1, list[Value]()
    for x in arguments:
        gaps = [signs(apply("+", [x, apply("neg", [other])])) for other in kept]
        # Of two that are equal, the earlier one stays.
        kept = [y for y, gap in zip(kept, gaps, strict=True) if -better in gap or better not in gap]
        kept += [x] if all(better in gap for gap in gaps) else []
    return kept[0] if len(kept) == 1 else apply(head, kept)
