"""What a confirmed theorem may assume. docs/trust.md has the same lists."""

import re

# The axioms of the standard library on which its real numbers, and classical analysis, stand.
AXIOMS = (
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "FunctionalExtensionality.functional_extensionality_dep",
    "Classical_Prop.classic",
)
# The standard library's files that declare the kernel's machine numbers, and what they compute.
PRIMITIVES = ("PrimInt63", "Uint63", "Sint63", "PrimFloat", "FloatAxioms")
NONE = "Closed under the global context"


def objection(printed: str) -> str | None:
    """Why the output of one `Print Assumptions` does not confirm its theorem, if it does not."""
    heading, *entries = [line for line in printed.splitlines() if re.match(r"[^\s:]", line)] or [""]
    if heading == NONE and not entries:
        return None
    if heading != "Axioms:" or not entries:
        return "Coq did not list the theorem's assumptions"
    names = [entry.split()[0] for entry in entries]
    others = [name for name in names if not (name in AXIOMS or _is_primitive(name))]
    return f"the theorem assumes {', '.join(others)}" if others else None


def _is_primitive(name: str) -> bool:
    return name.rpartition(".")[0] in PRIMITIVES
