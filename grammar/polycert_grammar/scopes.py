"""What the names stand for at one place, and how large the statement around it has grown."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias

from polycert_grammar.advice import unknown_name
from polycert_grammar.errors import shorten
from polycert_grammar.limits import Limits
from polycert_grammar.names import RESERVED
from polycert_grammar.syntax import Part, error
from polycert_grammar.tree import Name, Node, Op, fresh_name

CHARACTERS_PER_NODE = 32  # how a long name or number counts towards the limit on expansion
Reader: TypeAlias = Callable[[Part, "Scope"], Node]


class Known(NamedTuple):
    """What a name stands for, with the size and height of that tree."""

    value: Node
    sort: str = "number"  # or polynomial, vector, or parameter while a def is first read
    size: int = 1
    height: int = 1


class Function(NamedTuple):
    parameters: list[str]
    body: Part
    visible: int = 0  # the number of definitions above it; later names do not reach into it


class Definitions(NamedTuple):
    """The first `visible` of a file's let and def names, each stored with its rank."""

    table: dict[str, tuple[int, Known | Function]]
    visible: int


class Reading:
    """The state of reading one claim, definition or proof."""

    def __init__(
        self, place: str, limits: Limits, forms: Mapping[tuple[str, str], Reader], total: int
    ) -> None:
        self.place, self.limits = place, limits
        self.forms = forms  # the built-in calls that hold more than numbers
        self.total = total  # nodes in the file so far
        self.size = self.depth = self.deepest = 0
        self.holes: list[Part] = []
        self.in_use: set[str] = set()  # the variables that a binder must not capture

    def grow(self, size: int, height: int = 0) -> None:
        self.size += size
        self.total += size
        if self.size > self.limits.expansion or self.total > 4 * self.limits.expansion:
            raise self.limits.reached("expansion")
        if self.depth + height > self.deepest:
            self.deepest = self.depth + height
            if self.deepest > self.limits.nesting:
                raise self.limits.reached("nesting")


class Scope(NamedTuple):
    reading: Reading
    definitions: Definitions
    variables: Mapping[str, Known]
    in_event: bool = False

    def own(self, word: str) -> Known | Function | None:
        """The file's own meaning of a name. It hides any built-in, so ask this first."""
        if word in self.variables:
            return self.variables[word]
        table, visible = self.definitions
        rank, meaning = table.get(word, (visible, None))
        return meaning if rank < visible else None

    def meaning(self, name: Part) -> Known | Function:
        if found := self.own(word := str(name)):
            return found
        if word in ("pi", "e"):
            return Known(Op(word))
        if self.reading.place == "proof" and word not in RESERVED:
            self.reading.in_use.add(word)  # the rule that reads this field says which it allows
            return Known(Name(word))
        if word == "inf":
            raise error("`inf` is not a number; it may end a set or be compared", name)
        raise error(unknown_name(word, {*self.variables, *self.definitions.table}), name)

    def lookup(self, name: Part, sort: str) -> Node:
        found = self.meaning(name) if name.kind == "NAME" else None
        if not isinstance(found, Known) or found.sort not in (sort, "parameter"):
            actual = found.sort if isinstance(found, Known) else "function" if found else "number"
            hint = "; write a product with *" if (sort, actual) == ("polynomial", "number") else ""
            raise error(f"expected a {sort}, but this is a {actual}{hint}", name)
        self.reading.grow(found.size, found.height)
        return found.value

    def new_name(self, syntax: Part) -> str:
        if syntax.kind != "NAME":
            raise error("expected a variable's name", syntax)
        if (name := str(syntax)) in RESERVED or self.own(name):
            what = "built in" if name in RESERVED else "already defined"
            other = shorten(fresh_name(f"{name}1", {*self.variables, *self.definitions.table}))
            raise error(f"`{shorten(name)}` is {what}; use another name, such as {other}", syntax)
        return name

    def below(self, read: Reader, syntax: Part) -> Node:
        """Read one level further down."""
        reading, size = self.reading, 1
        while syntax.kind == "group":
            syntax, size = syntax.parts[1], size + 1
        reading.depth += 1
        reading.grow(size)
        result = read(syntax, self)
        reading.depth -= 1
        return result
