"""What a reader is shown: whole statements, pins that all count, and reports that CI accepts."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import polycert
from support import run

TRUE = "polycert 1\nclaim a: 1 < 2 proof compare {}\nclaim b: 1 < 3 proof compare {}\n"
FALSE = "polycert 1\nclaim a: 2 < 1 proof compare {}\n"


def check(*arguments):
    return run("polycert-check", *arguments)


def harmonic(terms, bound):
    parts = [f"1/{n}" for n in range(1, terms + 1)]
    return f"{' + '.join(parts[: terms // 2])} - 7 + {' + '.join(parts[terms // 2 :])} <= {bound}"


@pytest.mark.parametrize("terms", [100, 400])
@pytest.mark.parametrize("bound", [1, -9])
def test_a_settled_statement_is_shown_whole(write, terms, bound):
    statement = harmonic(terms, bound)
    write("h.claims", f"claim h: {statement}")
    for shown in (
        run("polycert", "prove", "h.claims").out,
        check("h.cert").out,
        run("polycert", "explain", "h.cert").out,
        run("polycert", "report", "h.cert", "--figures", 0, "-o", "-").out.replace("&lt;", "<"),
        repr(polycert.load("h.cert")),
    ):
        assert statement in " ".join(shown.split())


def test_a_cut_does_not_look_like_mathematics(write):
    write("h.cert", f"polycert 1 claim h: {harmonic(100, 1)}")
    write("h.claims", f"claim h: {harmonic(100, 1).replace('- 7', '- 6')}")
    write("bad.cert", f"claim h: {harmonic(100, '')} )")
    for done in (check("h.cert"), check("h.cert", "--expect", "h.claims"), check("bad.cert")):
        assert "[text cut]" in done.out + done.err
        assert "..." not in done.out + done.err


def test_suffixes_in_capitals_are_read(write):
    write("certs/b.cert", TRUE), write("pins/b.CLAIMS", "claim a: 1 < 5")
    write("certs/c.cert", TRUE), write("pins/c.claims", "claim a: 1 < 2")
    assert check("certs", "--expect", "pins").code == 1
    assert check("certs").code == 0
    write("certs/bad.CERT", FALSE)
    assert check("certs").code == 1


@pytest.mark.parametrize("name", ["b.cert", "b.claim", "b.claims.txt", "c.CLAIMS"])
def test_a_pin_that_would_go_unread_is_an_error(write, name):
    write("certs/b.cert", TRUE), write("certs/c.cert", TRUE)
    write("pins/c.claims", "claim a: 1 < 2"), write(f"pins/{name}", "claim a: 1 < 5")
    done = check("certs", "--expect", "pins")
    assert done.code in (1, 2)  # 1 where the file system ignores case
    assert name in done.err or done.code == 1
    assert name == "c.CLAIMS" or done.code == 2


def test_goals_may_stand_beside_certificates_and_pins_are_counted(write):
    write("a.cert", TRUE), write("b.cert", TRUE), write("a.claims", "claim a: 1 < 2")
    done = check(".", "--expect", ".")
    assert (done.code, done.out.splitlines()[-2:]) == (0, ["1 pinned, 3 not pinned", "4 verified"])
    report = check(".", "--expect", ".", "--json").report
    assert (report["pinned"], report["unpinned"]) == (1, 3)
    assert [each.pinned for each in polycert.check("a.cert", expect="a.claims")] == [True, False]
    assert "pinned" not in check(".").out


@pytest.mark.parametrize("pins", ["pins", "pins/a.claims"])
def test_only_needs_a_pin_under_expect(write, pins):
    write("a.cert", TRUE), write("pins/a.claims", "claim a: 1 < 2")
    assert check("a.cert", "--expect", pins, "--only", "a").code == 0
    done = check("a.cert", "--expect", pins, "--only", "b")
    assert (done.code, "no pinned claim named b" in done.err) == (2, True)
    with pytest.raises(polycert.InputError, match="no pinned claim named b"):
        polycert.check("a.cert", expect=pins, only="b")


def test_an_empty_name_for_the_pins_is_an_error(write):
    with pytest.raises(FileNotFoundError):
        polycert.check(write("a.cert", TRUE), expect="")


def test_a_junit_case_has_only_the_attributes_of_the_schemas(write):
    check(write("a.cert", FALSE).name, "--junit", "out.xml")
    [case] = ElementTree.parse("out.xml").iter("testcase")
    assert case.attrib == {"classname": "a.cert", "name": "a"}
    assert case[0].text.startswith("a.cert:2\n")


@pytest.mark.parametrize("failures", [10, 11])
def test_annotations_stay_within_githubs_cap(write, failures):
    write("a.cert", "".join(f"claim c{n}: 1 < 2\n" for n in range(failures)))
    lines = [line for line in check("a.cert", "--github").out.splitlines() if line[:2] == "::"]
    assert (len(lines), "11 failures" in lines[0]) == (10, failures == 11)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a shell and /dev/full")
@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("polycert-check - <&-", 2, "cannot be read"),
        ("polycert prove - <&-", 2, "cannot be read"),
        ("polycert sample --keys - --k 2 --buckets 4 <&-", 2, "Bad file descriptor"),
        ("polycert-check a.cert <&-", 0, ""),
        ("polycert-check a.cert 2>&-", 0, ""),
        ("polycert-check a.cert --json >&-", 2, "standard output is closed"),
        ("polycert pin a.cert >&- <&-", 2, "standard output is closed"),
        ("polycert-check a.cert --json >/dev/full", 2, "No space"),
        ("polycert-check a.cert >/dev/full", 2, "No space"),
    ],
)
def test_a_closed_or_full_stream_gives_no_traceback(write, line, code, said):
    write("a.cert", TRUE)
    variables = {**os.environ, "PATH": str(Path(sys.executable).parent)}
    done = subprocess.run(line, shell=True, capture_output=True, text=True, env=variables)
    assert (done.returncode, said in done.stderr) == (code, True)
    assert "Traceback" not in done.stderr
    assert "Exception" not in done.stderr
