import pytest

from polycert_checker import files
from polycert_checker.files import check_text
from polycert_checker.limits import Limits
from polycert_checker.verdicts import Verdict, exit_code


@pytest.mark.parametrize(
    ("statuses", "code"),
    [
        ([], 2),
        (["verified", "verified"], 0),
        (["verified", "limit"], 3),
        *[
            (["verified", "limit", bad], 1)
            for bad in ("refuted", "rejected", "unproved", "running")
        ],
        (["refuted", "limit", "malformed"], 2),
    ],
)
def test_exit_code(statuses, code):
    assert exit_code([Verdict("f", "c", status) for status in statuses]) == code


def test_an_internal_error_is_never_a_pass_and_outranks_the_rest(monkeypatch):
    monkeypatch.setattr(files, "judge", lambda *arguments: 1 / 0)
    verdicts = check_text("polycert 1 claim a: 1 < 2 proof compare {} claim b: 1 < 2")
    assert [verdict.status for verdict in verdicts] == ["unproved", "unproved"]
    assert "ZeroDivisionError" in verdicts[0].detail
    assert exit_code([*verdicts, Verdict("f", "", "malformed")]) == 4


def test_work_is_counted_for_each_claim_alone():
    claims = [f"claim c{n}: sum(j, j in 1..{n}) > 0 proof compare {{}}" for n in (100, 10**5, 101)]
    verdicts = check_text("polycert 1 " + " ".join(claims), Limits(work=20_000))
    assert [verdict.status for verdict in verdicts] == ["verified", "limit", "verified"]
    assert "--max-work" in verdicts[1].detail


@pytest.mark.parametrize(
    "claim",
    [
        "forall x in [1, 0]: x > 5",
        "forall x in [1, 1): x > 5",
        "forall x in [pi, 3]: x > 5",
        "forall j in 1/3..2/3: j > 5",
        "sum(j, j in 1..0) < 1",
        "forall S ~ kwise(n = -1, k = 1): P[S > 0] < 0",
        "forall S ~ kwise(n = 4, k = 3/2): P[S > 0] < 0",
        "forall S ~ kwise(n = 4, k = 1, p = 2): P[S > 0] < ?",
        "forall S ~ kwise(n = 4, k = ?, bias = -1): P[S > 0] < 0",
        "forall S ~ kwise_bounded(n = 4, k = 1, mean = 5): P[S > 0] < 0",
        "forall S ~ kwise_bounded(n = inf, k = 1, mean = -1): P[S > 0] < 0",
        "forall q in poly(-1): q(0) > 1",
        "E[x, x ~ exppower(0)] < 1",
        "E[x[1], x ~ normal^0] < 1",
    ],
)
def test_an_empty_set_or_model_is_malformed(claim):
    [verdict] = check_text(f"claim fine: 1 < 2\nclaim c: {claim}")
    assert (verdict.status, verdict.line) == ("malformed", 2)
    assert "empty" in verdict.detail


@pytest.mark.parametrize(
    "claim",
    [
        "forall x in [1, 1]: x > 5",
        "forall n in 0..3: sum(j, j in 1..n) >= 0",
        "forall S ~ kwise(n = 0, k = 0, p = 1): P[S > 0] < 0",
        "forall S ~ kwise_bounded(n = inf, k = 1, mean = 5): P[S > 0] < 0",
        "forall x in [0, 2^2^2^99]: x >= 0",
    ],
)
def test_an_edge_case_is_well_formed(claim):
    assert [verdict.status for verdict in check_text(f"claim c: {claim}")] == ["unproved"]


@pytest.mark.parametrize(("domain", "status"), [("[0, 1]", "verified"), ("[1, 0]", "malformed")])
def test_an_empty_set_is_malformed(domain, status):
    [verdict] = check_text(f"polycert 1 claim a: forall x in {domain}: x^2 >= 0 proof evident {{}}")
    assert verdict.status == status
