"""The ways in which a check can stop short of a verified claim."""

from polycert_grammar.limits import LimitReached as LimitReached


class Rejected(Exception):
    """A condition of a rule fails. The message names it, with the claimed and derived values."""


class Unsupported(Rejected):
    """The claim is not of the form that a rule reads. The message gives that form."""


class Undefined(Rejected):
    """An expression is certainly undefined. The message names the operation and the point."""


class Undecided(Rejected):
    """Enclosures are too wide to settle a comparison or a domain."""


class NoExample(Rejected):
    """No point is given that meets the hypotheses of a claim."""


class InSideClaim(Rejected):
    """A failure whose message names the side claim at which it arose."""
