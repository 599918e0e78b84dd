"""The proof that an explicit polynomial breaks a claim about all of them."""

from flint import fmpq_poly

from polycert import search
from polycert.search import step
from polycert_checker.formulas import negate
from polycert_checker.rules.quantities.substitution import instantiate
from polycert_grammar.tree import Bind, Node, Op, Step, substitute


def refutation(universal: Bind, poly: fmpq_poly) -> Step:
    from polycert.provers.quantities.estimates import estimate
    from polycert.provers.quantities.polynomials import exhibit
    from polycert.provers.quantities.ranges import USUAL

    claim = negate(universal)
    match instantiate(claim, poly) if isinstance(claim, Bind) else None:
        case Bind("exists", x, domain, Op(">" | ">=", (side, _)) | Op(_, (_, side))) as body:
            # The other side holds a norm, so look for the point on this side alone.
            place = estimate(Bind("sup", x, domain, side), USUAL).step.fields.get("at")
            if isinstance(place, Node):
                by = search.prove(substitute(body.body, x, place))
                by = step("witness", value=place, by=by)
                return step("polynomial", coefficients=poly.coeffs(), by=by)
    return exhibit(claim, poly)
