"""Each condition of each rule, failing for that very reason."""

import pytest

from polycert_checker.errors import LimitReached, Rejected
from support import check

ALL, SOME = "forall S ~ kwise(n = 4, k = 2): ", "exists S ~ kwise(n = 4, k = 2): "
FULL = "S ~ kwise(n = 4, k = 4): "
# S = 4 has probability at most 1/6, by (S - 1)(S - 2)/6, and the law on 1, 2, 4 attains it.
NODES, LAW = "sandwich { nodes = [1, 2, 4] }", "moments { points = [1, 2, 4] }"
NEVER = "sandwich { nodes = [0] }"
AVOIDS = "moments { points = [0, 2, 3] }"


def typed(polynomial):
    return f"sandwich {{ polynomial = {polynomial} }}"


def weighted(points, weights):
    return f"moments {{ points = [{points}], weights = [{weights}] }}"


def distributed(*parts):
    return f"distribute {{ by = both {{ parts = [{', '.join(parts)}] }} }}"


def by_first(part):
    return f"distribute {{ by = either {{ part = 1, by = {part} }} }}"


ACCEPTED = [
    (ALL + "P[S >= 4] <= 1/6", NODES),
    (ALL + "1 - 6*P[S > pi] >= 0", NODES),
    (ALL + "P[S < 4] >= 5/6", NODES),
    (ALL + "P[S >= 4] <= 1/6", typed("(S - 1)*(S - 2)/6")),
    (ALL + "P[S < 4] >= 5/6", typed("1 - (S - 1)*(S - 2)/6")),
    (ALL + "P[abs(2*S - 4) >= 4] <= 1/4", typed("((2*S - 4)/4)^2")),
    (ALL + "0 <= P[S == 4] <= 1/6", distributed(NEVER, NODES)),
    (ALL + "P[S == 4] < 1/5 or P[S == 0] > 1", by_first(NODES)),
    (SOME + "P[S == 4] >= 1/6", LAW),
    (SOME + "P[S == 4] > 1 or P[S == 4] > 0", LAW),
    (SOME + "P[S == 4] + P[S == 1] == 1/2", weighted("1, 2, 4", "1/3, 1/2, 1/6")),
    (SOME + "P[S == 4] == 1/(2*pi)", distributed(AVOIDS, LAW)),
    (SOME + "P[S == 4] == 1/16", "binomial_law {}"),
    ("forall " + FULL + "P[S % 2 == 0] == 1/2", "binomial_law {}"),
    ("exists S ~ kwise(n = 2^64, k = 2): P[S >= 2^63] > 1/2", "binomial_law { bits = 64 }"),
    ("forall S ~ kwise(n = 2^99, k = 1, p = 1): P[S < 2^99] == 0", "binomial_law {}"),
    (SOME + "P[S == 4] < 1/5", f"nonempty {{ by = {NODES} }}"),
]
REJECTED = [
    (SOME + "P[S >= 4] <= 1/6", NODES, "must start with `forall"),
    (ALL + "P[S >= 4] < 1/6", NODES, "at most 1/6, which does not give"),
    (ALL + "P[S < 4] > 5/6", NODES, "at least 5/6, which does not give"),
    (ALL + "-P[S >= 4] <= -1/6", NODES, "above the event's indicator, 0, at S = 0"),
    (ALL + "P[S >= 3] <= 1/6", NODES, "below the event's indicator, 1, at S = 3"),
    (ALL + "P[S >= 4] == 1/6", NODES, "two inequalities"),
    (ALL + "P[S >= 4] + P[S == 0] <= 1/6", NODES, "cannot read"),
    (ALL + "P[S >= 4]^(1/2) <= 1/6", NODES, "cannot read"),
    (ALL + "P[S >= 4] <= S", NODES, "cannot read"),
    (ALL + "P[exp(S) >= 4] <= 1/6", NODES, "cannot read"),
    (ALL + "P[S >= 4] <= 1 + 0/0", NODES, "division by zero"),
    (ALL + "P[S >= 4 or 0*S > log(0)] <= 1", NODES, "log is undefined"),
    (ALL + "P[S % 0 == 0] <= 1", NODES, "a modulus must be an integer >= 1"),
    ("forall S ~ kwise(n = 4, k = 2, p = 1/pi): P[S > 3] <= 1", NODES, "p must be a rational"),
    ("forall S ~ kwise(n = 9/2, k = 2): P[S > 3] <= 1", NODES, "n must be an integer"),
    ("forall S ~ kwise(n = 4, k = 2, bias = 1): P[S > 3] <= 1/6", NODES, "must start with"),
    (ALL + "P[S >= 4] <= 1", "sandwich { nodes = [] }", "one or more increasing"),
    (ALL + "P[S >= 4] <= 1", "sandwich { nodes = [1, 1, 4] }", "increasing integers of 0..n"),
    (ALL + "P[S >= 4] <= 1", "sandwich { nodes = [1, 2, 5] }", "increasing integers of 0..n"),
    (ALL + "P[S >= 4] <= 1", "sandwich { nodes = [0, 1, 2, 4] }", "4 nodes, and k = 2 allows 3"),
    (ALL + "P[S >= 4] <= 1", "sandwich { nodes = [0, 2, 4] }", "below .* 0, at S = 1"),
    (ALL + "P[S >= 4] <= 0", NEVER, "below .* 1, at S = 4"),
    (ALL + "P[S >= 4] <= 1", typed("(S/4)^3"), "degree 3, which is above k = 2"),
    (ALL + "P[S >= 4] <= 1", typed("exp(S)"), "must be a polynomial in S"),
    (ALL + "P[S >= 4] <= 1", typed("S*(S - 2)/8"), "below .* 0, at S = 1"),
    (ALL + "P[S >= 4] <= 1", typed("S/5"), "below .* 1, at S = 4"),
    (ALL + "P[S == 4] >= 1/6", LAW, "must start with `exists"),
    (SOME + "P[S == 4] > 1/6", LAW, r"P\[S == 4\] is 1/6, which does not give"),
    (SOME + "P[S == 4] > 0 or 1/0 > 0", LAW, "division by zero"),
    (SOME + "P[S == 4] >= 0", "moments { points = [1, 4] }", r"min\(k, n\) \+ 1 points, not 2"),
    (SOME + "P[S == 4] >= 0", "moments { points = [2, 3, 4] }", "weight of 3 is -1 < 0"),
    (SOME + "P[S == 4] >= 0", "moments { points = [-1, 2, 4] }", "increasing integers of 0..n"),
    (SOME + "P[S == 4] >= 0", weighted("1, 3", "1"), "2 points but 1 weights"),
    (SOME + "P[S == 4] >= 0", weighted("1, 3", "1, 1"), "moment 0 about 2 is 2"),
    (SOME + "P[S == 4] >= 0", weighted("0, 4", "1/2, 1/2"), "moment 2 about 2 is 4, and .* 1"),
    (SOME + "P[S == 4] >= 0", weighted("2, 3, 4", "3/2, -1, 1/2"), "weight of 3 is -1"),
    (ALL + "P[S == 4] == 1/16", "binomial_law {}", "laws other than the binomial"),
    ("forall S ~ kwise(n = 4, k = 0, p = 0): P[S > 0] <= 0", "binomial_law {}", "laws other than"),
    (ALL + "P[S == 4] == 1/16", "binomial_law { bits = 64 }", "laws other than the binomial"),
    ("forall " + FULL + "P[S == 4] < 1/16", "binomial_law { bits = 64 }", "does not give"),
    (
        "exists S ~ kwise(n = 999, k = 2): P[S > 499] <= 1/2",
        "binomial_law { bits = 64 }",
        "64 bits",
    ),
    ("forall " + FULL + "P[S == 4] < 1/16", "binomial_law {}", "is 1/16, which does not give"),
    (ALL + "P[S == 4] < 1/15", "nonempty { by = binomial_law {} }", "must start with `exists"),
    (SOME + "P[S == 4] < 1/16", "nonempty { by = binomial_law {} }", "is 1/16, which does not"),
    (SOME + "1/6 <= P[S == 4] <= 0", distributed(LAW, AVOIDS), "an `exists` with `==`"),
    (SOME + "1/(P[S == 4] - 1/9) == 0", distributed(AVOIDS, LAW), "cannot read"),
    (SOME + "0 < P[S == 4] < 1/6", LAW, "is 1/6, which does not give"),
    (SOME + "P[S == 4] >= 0", weighted("1", "1/2, 1/2"), "1 points but 2 weights"),
    (ALL + "P[S == 4] <= 1/6 <= 0", NODES, "is not one comparison"),
    (ALL + "forall x in 0..1: P[S == 4] <= x", NODES, "is not one comparison"),
    ("forall S ~ kwise(n = 4, k = pi): P[S > 3] <= 1", NODES, "k must be an integer"),
    ("forall S ~ kwise(n = 4, k = 2, p = 2): P[S > 3] <= 9", NODES, "p must be a rational"),
    ("forall S ~ kwise(n = 4, k = 2, p = -1): P[S > 3] <= 9", NODES, "p must be a rational"),
    (ALL + "P[S == 4] <= 1", distributed(NODES), "must be a chain or an equation"),
    (ALL + "P[S == 4] < 1 or P[S > 1/0] < 1", by_first(NODES), "1/0 is undefined"),
    (ALL + "P[S == 4] == 1/6", distributed(NODES, NEVER), "at least 0, which does not give"),
]


@pytest.mark.parametrize(("claim", "proof"), ACCEPTED)
def test_accepts(claim, proof):
    check(claim, proof)


@pytest.mark.parametrize(("claim", "proof", "reason"), REJECTED)
def test_rejects(claim, proof, reason):
    with pytest.raises(Rejected, match=reason):
        check(claim, proof)


def test_a_law_is_shown_with_its_probability():
    note = check(SOME + "P[S == 4] >= 1/6", LAW)
    assert note == "under the law {1: 0.3333, 2: 0.5, 4: 0.1666}, P[S == 4] is 1/6"


@pytest.mark.parametrize(
    ("claim", "proof"),
    [
        ("forall S ~ kwise(n = 2^64, k = 2): P[S % 3 == 0] <= 1", NEVER),
        ("exists S ~ kwise(n = 2^64, k = 2): P[S >= 3] <= 1", "binomial_law {}"),
        ("exists S ~ kwise(n = 2^64, k = 2^60): P[S >= 3] <= 1", weighted("1", "1")),
    ],
)
def test_huge_work_is_refused(claim, proof):
    with pytest.raises(LimitReached):
        check(claim, proof)
