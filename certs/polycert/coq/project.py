"""The folder that `polycert coq -o` leaves, which `make` builds without polycert."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from polycert.coq import cache
from polycert.coq.compiler import CLAIMS, NAMESPACE
from polycert.saving import COQ, Output
from polycert_checker.command.paths import UsageError
from polycert_checker.verdicts import Verdict

MARK = "Written by polycert coq"
PART_WIDTH = 60
MAKEFILE = f"""\
# {MARK}. `make` has Coq check each theorem, and print what it assumes.
# Read library/Definitions.v, and the statement at the top of each file in claims/.
COQC ?= coqc
CLAIMS = {{claims}}

all: $(CLAIMS)

%.vo: %.v
\t$(COQC) -q -noglob -w -all -Q library {NAMESPACE} -Q claims {CLAIMS} $<

clean:
\trm -f library/*.vo library/*.vo[ks] claims/*.vo claims/*.vo[ks]

.PHONY: all clean

{{rules}}
"""


def file_names(verdicts: Iterable[Verdict]) -> list[str]:
    """A name for each claim's file, of plain characters, and distinct even where case is not."""
    names: dict[str, str] = {}
    for verdict in verdicts:
        stem = "stdin" if verdict.file == "-" else Path(verdict.file).stem
        wanted = re.sub(r"[^A-Za-z0-9]", "_", f"{stem[:PART_WIDTH]}_{verdict.name[:PART_WIDTH]}")
        name = wanted = wanted if wanted[0].isalpha() else f"file_{wanted}"
        copies = 1
        while name.lower() in names:
            copies += 1
            name = f"{wanted}_{copies}"
        names[name.lower()] = name
    return [f"{name}.v" for name in names.values()]


def require_folder(folder: str, inputs: list[str], force: bool) -> None:
    """Refuse, before any work, a place that is no folder or has another Makefile."""
    if folder in ("", "-") or (os.path.lexists(folder) and not os.path.isdir(folder)):
        raise UsageError(f"{folder or 'an empty name'} is not a folder; -o needs one")
    Output(os.path.join(folder, "Makefile"), COQ, inputs, force)


def write(folder: str, theorems: Mapping[str, str], inputs: list[str], force: bool) -> None:
    """Write the theorems, the files that they load and a Makefile; if one is refused, none."""
    modules = [module for text in theorems.values() for module in cache.required(text)]
    sources = {f"library/{name}.v": cache.source(name) for name in cache.closure(modules)}
    sources |= {f"claims/{name}": text for name, text in theorems.items()}
    rules = [
        f"{name}o: " + " ".join(f"library/{module}.vo" for module in cache.required(text))
        for name, text in sources.items()
    ]
    claims = " \\\n  ".join(f"claims/{name}o" for name in theorems)
    contents = {name: f"(* {MARK}. *)\n{text}" for name, text in sources.items()}
    contents["Makefile"] = MAKEFILE.format(claims=claims, rules="\n".join(rules))
    outputs = [Output(os.path.join(folder, name), COQ, inputs, force) for name in contents]
    for output, text in zip(outputs, contents.values(), strict=True):
        output.write(text)
