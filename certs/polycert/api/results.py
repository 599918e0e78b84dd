"""What `prove`, `check` and `load` return."""

import io
import os
import textwrap
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Self, TypeAlias

from polycert import saving
from polycert.best_value import COMPANIONS
from polycert.errors import InputError, NotVerified, in_caller
from polycert.exact import fraction, fraction_of
from polycert.latex import escape, latex
from polycert_checker.command import output
from polycert_checker.limits import Limits
from polycert_checker.verdicts import Status, Verdict, exit_code
from polycert_grammar.parser import Claim, parse_claim, parse_file

if TYPE_CHECKING:
    import sympy
    from flint import fmpq

Weights: TypeAlias = dict[int | Fraction, Fraction]

LONGEST_TYPESET = 1000  # characters in a statement
MOST_TYPESET = 50  # claims


class File:
    """A judged text. It is parsed here only if a law or a polynomial is asked for."""

    def __init__(self, text: str, verdicts: Sequence[Verdict], limits: Limits) -> None:
        self.text, self.verdicts, self.limits = text, verdicts, limits

    @cached_property
    def accepted(self) -> dict[str, Claim]:
        """The claims whose proofs or refutations the checker accepted."""
        names = {each.name for each in self.verdicts if each.status in ("verified", "refuted")}
        claims = parse_file(self.text, self.limits).claims if names else []
        return {claim.name: claim for claim in claims if claim.name in names}


class Result:
    """The outcome for one claim. It is true only if the claim is verified."""

    def __init__(self, verdict: Verdict, file: File) -> None:
        self._verdict, self._file = verdict, file
        self.name: str = verdict.name
        self.status: Status = verdict.status
        self.statement: str = verdict.statement
        self.detail: str = verdict.detail
        self.file: str = verdict.file
        self.line: int = verdict.line
        self.pinned: bool = verdict.pinned

    def __bool__(self) -> bool:
        return self.status == "verified"

    @cached_property
    def value(self) -> Fraction | None:
        """What `prove` put for the claim's `?`."""
        with in_caller(self._file.limits):
            return fraction_of(self._verdict.value)

    @cached_property
    def law(self) -> Weights | None:
        """The worst-case law of S, or the one that is the example or the counterexample."""
        from polycert.api import evidence

        with in_caller(self._file.limits):
            law = evidence.law([self.name, *companions(self.name)], self._file.accepted)
        return _weights(law)

    @cached_property
    def dual(self) -> Weights | None:
        """The weights on points which show that no polynomial of a degree will do."""
        from polycert.api import evidence

        with in_caller(self._file.limits):
            return _weights(evidence.dual([self.name, *companions(self.name)], self._file.accepted))

    @cached_property
    def polynomial(self) -> "sympy.Expr | None":
        """The sandwich in S, or the approximant or extremal polynomial in x."""
        from polycert import symbolic
        from polycert.api import evidence

        with in_caller(self._file.limits):
            found = evidence.polynomial([self.name, *companions(self.name)], self._file.accepted)
        return found and symbolic.expression(*found)

    @cached_property
    def latex(self) -> str:
        """The claim as mathematics, without the surrounding `$`."""
        with in_caller(self._file.limits):
            return latex(parse_claim(self.statement, None, self._file.limits))

    def __repr__(self) -> str:
        return _printed([self._verdict], with_file=False)

    def _repr_latex_(self) -> str | None:
        return _typeset([self])

    def _repr_markdown_(self) -> str | None:
        return _markdown([self])


class Results:
    """The claims of one or more files, by position or by name. True only if all are verified."""

    def __init__(self, files: Sequence[File]) -> None:
        self._files = files
        self.claims: list[Result] = [Result(each, file) for file in files for each in file.verdicts]

    @property
    def ok(self) -> bool:
        """Whether there is a claim, and every claim is verified."""
        return exit_code([each for file in self._files for each in file.verdicts]) == 0

    def require(self) -> Self:
        """Raise NotVerified unless `ok`."""
        if not self.ok:
            raise NotVerified("\n".join(repr(claim) for claim in self if not claim))
        return self

    def __bool__(self) -> bool:
        return self.ok

    def __len__(self) -> int:
        return len(self.claims)

    def __iter__(self) -> Iterator[Result]:
        return iter(self.claims)

    def __contains__(self, name: object) -> bool:
        return any(claim.name == name for claim in self)

    def __getitem__(self, key: int | str) -> Result:
        if not isinstance(key, str):
            return self.claims[key]
        if len(named := [claim for claim in self if claim.name == key]) != 1:
            raise KeyError(f"{len(named)} claims are named {key}")
        return named[0]

    def __repr__(self) -> str:
        return "\n".join(
            _printed(file.verdicts, len(self._files) > 1) for file in self._files if file.verdicts
        )

    def _repr_latex_(self) -> str | None:
        return _typeset(self.claims)

    def _repr_markdown_(self) -> str | None:
        return _markdown(self.claims)


class Certificate(Results):
    """One file's text with its verdicts.

    If it has one claim, with or without the companion that a `?` adds, it stands for that claim.
    """

    def __init__(self, file: File) -> None:
        super().__init__([file])
        self.text: str = file.text

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the text atomically. Only `force` lets it replace a file of another kind."""
        saving.save(path, self.text, saving.CERTIFICATE, force, self._files[0].limits)

    @property
    def _only(self) -> Result:
        first, *others = self.claims
        if any(other.name not in companions(first.name) for other in others):
            raise InputError(f"there are {len(self)} claims; choose one, as in [{first.name!r}]")
        return first

    @property
    def status(self) -> Status:
        return self._only.status

    @property
    def value(self) -> Fraction | None:
        return self._only.value

    @property
    def law(self) -> Weights | None:
        return self._only.law

    @property
    def dual(self) -> Weights | None:
        return self._only.dual

    @property
    def polynomial(self) -> "sympy.Expr | None":
        return self._only.polynomial


def _weights(found: "dict[fmpq, fmpq] | None") -> Weights | None:
    if found is None:
        return None
    return {int(x.p) if x.q == 1 else fraction(x): fraction(found[x]) for x in sorted(found)}


def companions(name: str) -> list[str]:
    """The names of the claim that `prove` adds after filling a hole."""
    return [f"{name}_{kind}" for kind in COMPANIONS]


def _printed(verdicts: Sequence[Verdict], with_file: bool) -> str:
    """As the commands print them."""
    shown = verdicts if with_file else [verdict._replace(line=0) for verdict in verdicts]
    output.print_file(shown, stream := io.StringIO(), brief=False)
    table = stream.getvalue().rstrip()
    return table if with_file else textwrap.dedent(table.partition("\n")[2])


def _fits(claims: Sequence[Result]) -> bool:
    return len(claims) <= MOST_TYPESET and all(
        len(claim.statement) <= LONGEST_TYPESET for claim in claims
    )


def _typeset(claims: Sequence[Result]) -> str | None:
    """None leaves it to Markdown, which says why a claim failed, or to the shortened text."""
    if not (_fits(claims) and all(claims)):
        return None
    rows = [
        rf"\textbf{{{each.status}}} & \mathtt{{{escape(each.name)}}} & \displaystyle {each.latex}"
        for each in claims
    ]
    return r"$\begin{array}{lll} " + r" \\[1ex] ".join(rows) + r" \end{array}$"


def _markdown(claims: Sequence[Result]) -> str | None:
    """A reason may quote the certificate, so it is an indented block, where all is text."""
    if not _fits(claims) or all(claims):
        return None
    blocks = []
    for claim in claims:
        blocks.append(rf"**{claim.status}** `{claim.name}`: $\displaystyle {claim.latex}$")
        if not claim:
            blocks.append(textwrap.indent(output.explanation(claim._verdict), "    "))
    return "\n\n".join(blocks)
