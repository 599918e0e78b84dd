"""Prove and check bounds on tails, inequalities and polynomials.

>>> import polycert
>>> polycert.tail(n=10**6, signs=13321, delta="2^-64").k
28
>>> polycert.prove("forall x in R: 1 + x <= exp(x)").status
'verified'
"""

# Each name is loaded when it is first used, as every command and pytest run imports this module.
_EXPORTS = {
    "polycert.api.files": ("prove", "check", "load", "save"),
    "polycert.api.results": ("Certificate", "Result", "Results"),
    "polycert.api.tails.calls": ("tail", "sweep"),
    "polycert.api.tails.answers": ("Answer", "Sweep"),
    "polycert.errors": (
        "Error",
        "FloatError",
        "InputError",
        "InternalError",
        "LimitError",
        "NotVerified",
    ),
    "polycert.generators": ("KWiseBits", "KWiseHash", "KWiseValues", "SmallBiasBits", "seed_bits"),
    "polycert.generators.worst": ("Law", "worst_case"),
    "polycert_grammar.limits": ("Limits",),
}
__all__ = [
    "Answer",
    "Certificate",
    "Error",
    "FloatError",
    "InputError",
    "InternalError",
    "KWiseBits",
    "KWiseHash",
    "KWiseValues",
    "Law",
    "LimitError",
    "Limits",
    "NotVerified",
    "Result",
    "Results",
    "SmallBiasBits",
    "Sweep",
    "check",
    "load",
    "prove",
    "save",
    "seed_bits",
    "sweep",
    "tail",
    "worst_case",
]

TYPE_CHECKING = False  # type checkers take it as true, and `typing` is slow to load
if TYPE_CHECKING:
    from polycert.api.files import check, load, prove, save
    from polycert.api.results import Certificate, Result, Results
    from polycert.api.tails.answers import Answer, Sweep
    from polycert.api.tails.calls import sweep, tail
    from polycert.errors import (
        Error,
        FloatError,
        InputError,
        InternalError,
        LimitError,
        NotVerified,
    )
    from polycert.generators import KWiseBits, KWiseHash, KWiseValues, SmallBiasBits, seed_bits
    from polycert.generators.worst import Law, worst_case
    from polycert_grammar.limits import Limits
else:

    def __getattr__(name):
        for module, names in _EXPORTS.items():
            if name in names:
                return getattr(__import__(module, fromlist=names), name)
        raise AttributeError(f"module 'polycert' has no attribute {name!r}")

    def __dir__():
        return __all__
