import os
import pty
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import run

GOOD = "polycert 1\nlet n = 3\ndef f(x) = x^2\nclaim a: f(n) <= 10\nproof compare {}\n"
SECOND = "claim b: 1 < 2\nproof compare {}\n"
MIXED = f"""{GOOD}claim wrong: 2 < 1
proof not compare {{}}
claim forged: 2 < 1
proof compare {{}}
claim bare: 1 < 2
claim heavy: sum(j, j in 1..10^12) > 0
proof compare {{}}
"""


def check(*arguments, **more):
    return run("polycert-check", *arguments, **more)


def test_every_status_in_json_and_in_the_table(write):
    write("m.cert", MIXED)
    done = check("m.cert", "--json")
    assert (done.code, done.report["ok"]) == (1, False)
    assert list(done.statuses.values()) == ["verified", "refuted", "rejected", "unproved", "limit"]
    assert done.report["claims"][0]["statement"] == "3^2 <= 10"
    table = run("polycert", "check", "m.cert").out
    assert "1 verified, 1 refuted, 1 rejected, 1 unproved, 1 limit" in table


def test_standard_input():
    done = check("-", "--json", stdin=GOOD)
    assert (done.code, done.report["ok"]) == (0, True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no claims"),
        ("polycert 1\n# cut short\n", "no claims"),
        (GOOD[:-2], "bad.cert:5:16: expected"),
        (GOOD.replace("polycert 1", "polycert 2"), "newer polycert"),
        (GOOD.encode("utf-16"), "save it as UTF-8"),
        (GOOD + "# \x1b]0;title\x07\n", "U+001B"),
    ],
)
def test_a_bad_file_fails_a_folder_and_the_others_are_still_checked(write, content, message):
    write("c/bad.cert", content)
    write("c/deeper/good.cert", b"\xef\xbb\xbf" + GOOD.replace("\n", "\r\n").encode())
    done = check("c", "--json")
    assert (done.code, done.report["ok"], done.statuses) == (2, False, {"a": "verified"})
    assert message in done.err
    assert "\x1b" not in done.out + done.err


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["absent.cert"],
        ["empty"],
        ["a.cert", "--jobs", "0"],
        ["a.cert", "--shard", "3/2"],
        ["a.cert", "--shard", "2/2"],
        ["a.cert", "--only", "a", "--only", "typo"],
        ["a.cert", "--only", "a", "--only", "typo", "--shard", "1/1"],
        ["a.cert", "--expect", "absent.claims", "--expect", "a.cert"],
        ["a.cert", "--expect", "absent.claims"],
        ["a.cert", "--expect", "empty"],
        ["a.cert", "--expect", "hole.claims"],
        ["a.cert", "--expect", "blank.claims"],
    ],
)
def test_bad_usage_exits_2_and_still_prints_one_object(write, arguments):
    write("a.cert", GOOD), write("empty/notes.txt", "")
    write("hole.claims", "claim a: 9 <= ?"), write("blank.claims", "# nothing")
    done = check(*arguments, "--json")
    assert (done.code, done.report["ok"]) == (2, False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        *((["a.cert", "--shard", shard], "expected I/N") for shard in ("half", "0/1", "3/2")),
        *((["a.cert", "--jobs", n], "positive whole number") for n in ("two", "0", 2**48)),
        (["a.cert", "--shard", "2/2"], "this shard has no files"),
        (["-", "--expect", "-"], "cannot be both"),
        (["a.cert", "b.cert", "--expect", "a.cert"], "needs a folder"),
        (["links"], "not a regular file"),
    ],
)
def test_bad_usage_names_its_cause(write, arguments, cause):
    write("a.cert", GOOD), write("b.cert", GOOD)
    write("links/a.cert", GOOD).with_name("gone.cert").symlink_to("nowhere")
    done = check(*arguments)
    assert done.code == 2
    assert cause in done.err


def test_the_good_files_are_counted_beside_a_malformed_one(write):
    done = check(write("a.cert", GOOD), write("b.cert", "claim"))
    assert done.code == 2
    assert done.out.splitlines()[-1].startswith("1 verified")


def test_a_large_file_is_a_limit_that_a_flag_raises(write):
    write("a.cert", GOOD)
    done = check("a.cert", "--max-bytes", "20")
    assert (done.code, "--max-bytes" in done.err) == (3, True)


@pytest.fixture
def pinned(write):
    write("certs/sub/a.cert", GOOD + SECOND), write("certs/b.cert", GOOD)
    assert run("polycert", "pin", "certs", "-o", "pins").code == 0
    assert "proof" not in Path("pins/sub/a.claims").read_text()
    assert check("certs", "--expect", "pins").code == 0


@pytest.mark.parametrize(
    ("old", "new"),
    [("n = 3", "n = 2"), ("x^2", "x"), ("<= 10", "<= 11"), (SECOND, ""), ("claim b", "claim c")],
)
def test_a_changed_certificate_fails_its_pins(pinned, write, old, new):
    write("certs/sub/a.cert", (GOOD + SECOND).replace(old, new))
    assert check("certs").code == 0
    assert check("certs", "--expect", "pins").code == 1


def test_a_deleted_certificate_fails_its_pins(pinned):
    os.remove("certs/b.cert")
    assert check("certs", "--expect", "pins").code == 1
    os.remove("certs/sub/a.cert")
    done = check("certs", "--expect", "pins")
    assert (done.code, done.out.count("missing")) == (1, 3)


def test_pins_behind_a_link_are_not_passed_over(pinned):
    os.rename("pins/sub", "elsewhere"), os.symlink("../elsewhere", "pins/sub")
    os.remove("certs/sub/a.cert")
    done = check("certs", "--expect", "pins")
    assert (done.code, "links to a folder" in done.err) == (2, True)


def test_a_mismatch_points_at_the_difference_and_spelling_is_free(write):
    write("a.cert", GOOD)
    assert check("a.cert", "--expect", "-", stdin="claim a: 1e1 >= 9").code == 0
    lines = check("a.cert", "--expect", "-", stdin="claim a: 3^2 <= 19").out.splitlines()
    assert [line[12:] for line in lines[3:6]] == [
        "expected: 3^2 <= 19",
        "found:    3^2 <= 10",
        "                  ^",
    ]


def test_pin_does_not_erase_proofs_or_questions(write):
    write("a.cert", GOOD), write("a.claims", "claim a: 9 <= ?")
    for target in ("a.cert", "a.claims"):
        before = Path(target).read_text()
        assert run("polycert", "pin", "a.cert", "-o", target).code == 2
        assert Path(target).read_text() == before


def test_shards_cover_each_file_once_and_jobs_change_nothing(write):
    for number in range(7):
        write(f"c/{number}.cert", GOOD)
    whole = check("c", "--json").report["claims"]
    assert check("c", "--json", "--jobs", "3").report["claims"] == whole
    shards = [check("c", "--json", "--shard", f"{i}/3").report["claims"] for i in (1, 2, 3)]
    assert sorted(c["file"] for shard in shards for c in shard) == [c["file"] for c in whole]


def test_only_checks_what_the_claim_cites(write):
    cites = "claim c: 9 <= 10 proof cite { claim = a } claim d: 2 < 1 proof cite { claim = forged }"
    write("m.cert", MIXED + cites)
    done = check("m.cert", "--only", "c", "--json")
    assert (done.code, done.statuses) == (0, {"c": "verified"})
    assert check("m.cert", "--only", "d", "--json").statuses["d"] == "rejected"


def test_junit_and_annotations_keep_names_as_text(write):
    name = 'a<b>&",\x1b\n::x.cert'
    write(f"c/{name}", MIXED), write("c/broken.cert", "claim")
    done = check("c", "--junit", "out/report.xml", env={"GITHUB_ACTIONS": "true"})
    root = ElementTree.parse("out/report.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["6", "3", "2"]
    assert root[0].get("name") == 'c/a<b>&",\\x1b\\n::x.cert'
    commands = [line for line in done.out.splitlines() if line.lstrip().startswith("::")]
    assert len(commands) == 5
    assert commands[0].startswith('::error file=c/a<b>&"%2C\\x1b\\n%3A%3Ax.cert,line=6,')
    assert "\x1b" not in done.out + done.err


def test_progress_shows_on_a_terminal_only(write):
    write("a.cert", GOOD)
    assert check("a.cert").err == ""
    screen, terminal = pty.openpty()
    command = [Path(sys.executable).with_name("polycert-check"), "a.cert"]
    subprocess.run(command, stderr=terminal, stdout=subprocess.DEVNULL, check=True)
    os.close(terminal)
    assert b"0/1 files  a.cert a" in os.read(screen, 1000)
    os.close(screen)


def test_the_checker_loads_nothing_of_the_prover(write):
    write("a.cert", GOOD)
    script = (
        "import sys; from polycert_checker.cli import main; main(['a.cert']);"
        "print({'polycert', 'numpy', 'mpmath', 'sympy'} & set(sys.modules))"
    )
    assert run("python", "-c", script).out.endswith("1 verified\nset()\n")


def test_a_folder_is_no_name_for_a_report(write):
    write("certs/a.cert", GOOD)
    ran = check("certs", "--junit", "certs", "--force")
    assert (ran.code, "certs is a folder" in ran.err) == (2, True)


def test_two_goal_files_may_not_pin_one_certificate(write):
    write("certs/a.cert", GOOD)
    names = {write(f"pins/a.{suffix}", "claim a: 1 < 2") for suffix in ("claims", "CLAIMS")}
    if len(os.listdir("pins")) < len(names):
        pytest.skip("this file system ignores case")
    ran = check("certs", "--expect", "pins")
    assert (ran.code, "pin the same certificate" in ran.err) == (2, True)
