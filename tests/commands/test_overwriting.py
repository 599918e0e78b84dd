"""No command and no function of the API destroys a user's work."""

import os
from pathlib import Path

import pytest

import polycert
from support import run

GOALS = "# mine\nlet top = 22/7\nclaim a: pi < top\n"
CERTIFICATE = f"polycert 1\n\n{GOALS}proof compare {{}}\n"
TAIL = "tail --n 20 --k 2 --at-least 15"
SWEEP = "tail --n 20 --k 2 4 --at-least 15"


def command(line):
    return run("polycert", *line.split())


def contents():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def work(write):
    for name in ("a.claims", "b.claims", "goals.txt"):
        write(name, GOALS)
    for name in ("a.cert", "b.cert", "locked.cert", "proofs.txt"):
        write(name, CERTIFICATE)
    Path("locked.cert").chmod(0o444)
    for name in ("pom.xml", "index.html", "logo.svg", "paper.pdf"):
        write(name, "<?xml version='1.0'?><mine/>")


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("check --junit a.cert b.cert", "a name for claims or proofs"),
        ("check a.cert --junit NEW.CERT", "a name for claims or proofs"),
        ("check proofs.txt --junit proofs.txt", "is an input"),
        ("check a.cert --expect goals.txt --junit goals.txt", "is an input"),
        ("check a.cert --junit pom.xml", "is not a JUnit report"),
        ("prove a.claims --junit a.claims", "a name for claims or proofs"),
        ("prove a.claims -o b.claims", "a name for claims or proofs"),
        ("prove a.claims -o a.claims", "a name for claims or proofs"),
        ("prove goals.txt -o goals.txt", "is an input"),
        ("prove a.claims -o goals.txt", "is not a certificate"),
        ("prove a.claims -o locked.cert", "is read-only"),
        (f"{TAIL} -o b.cert", "would lose the claim a"),
        (f"{TAIL} -o b.claims", "a name for claims or proofs"),
        (f"{SWEEP} --plot paper.pdf", "is not a plot"),
        ("pin a.cert -o a.cert", "a name for claims or proofs"),
        ("pin a.cert -o proofs.txt", "would lose the proof of a"),
        ("pin a.cert -o pom.xml", "is not a file of pins"),
        ("report a.cert --figures 0 -o index.html", "is not a page"),
    ],
)
def test_a_refusal_changes_nothing_and_force_overrides_it(line, reason):
    before, done = contents(), command(line)
    assert (done.code, contents()) == (2, before)
    assert reason in done.err
    assert command(f"{line} --force").code == 0
    assert contents() != before or "locked" in line


@pytest.mark.parametrize(
    "line",
    [
        "check a.cert --junit out.xml",
        "prove a.claims -o out",
        "prove a.cert",
        f"{TAIL} -o out.cert",
        *(f"{SWEEP} --plot out.{suffix}" for suffix in ("png", "svg", "pdf")),
        "pin a.cert -o .",
        "pin a.cert -o pins.txt",
        "report a.cert --figures 0 -o out.html",
        "report figure.cert -o out.svg",
    ],
)
def test_a_command_may_be_run_again(line, write):
    polycert.prove("forall x in [0, 1]: exp(x) <= 3", output="figure.cert")
    assert [command(line).code for _ in range(2)] == [0, 0]
    assert not list(Path().glob("*.bak"))


def test_two_outputs_cannot_share_a_name():
    for line in ("prove a.claims -o out --junit ./out", f"{SWEEP} -o out.svg --plot out.svg"):
        assert "the same file" in command(line).err


def test_an_empty_file_and_a_device_may_be_written(write):
    write("made-by-mktemp", "")
    assert command(f"prove a.claims -o made-by-mktemp --junit {os.devnull}").code == 0


@pytest.mark.parametrize(
    ("goals", "loss"),
    [
        (GOALS + "claim newer: 1 < 2", "the claim newer"),
        (GOALS + "  + 1", "the statement of a"),
        (GOALS.replace("< top", "< ?"), "the statement of a"),
        (GOALS + "# to do", "the comment `# to do`"),
        (GOALS + "def f(x) = x^2", "the definition `def f(x) = x^2`"),
        (GOALS + "claim half: 1 <", "cannot read"),
        (GOALS.encode("utf-16"), "cannot read"),
    ],
)
def test_pins_do_not_replace_goals_that_would_lose_anything(goals, loss, write):
    write("a.claims", "claim a: pi < 22/7"), write("b.claims", goals)
    before, done = contents(), command("pin a.cert b.cert -o .")
    assert (done.code, contents()) == (2, before)
    assert loss in done.err


@pytest.mark.parametrize(
    ("old", "loss"),
    [
        (CERTIFICATE + "claim more: 1 < 2 proof compare {}", "the claim more"),
        (CERTIFICATE + "# checked by hand", "the comment"),
        (CERTIFICATE.replace("compare {}", "both { parts = [] }"), "the earlier proof of a"),
        (CERTIFICATE + "<<<<<<< HEAD", "cannot read"),
    ],
)
def test_a_certificate_that_would_lose_anything_is_backed_up(old, loss, write):
    write("a.cert", old)
    done = command("prove a.claims --json")
    assert (done.code, done.report["ok"], Path("a.cert").read_text()) == (0, True, CERTIFICATE)
    assert Path("a.cert.bak").read_text() == old
    assert "a.cert.bak" in done.err
    assert loss in done.err


@pytest.mark.parametrize(
    ("line", "proof"),
    [
        ("prove a.claims", "either { part = 1, by = compare {} }"),
        ("prove a.cert", "either { part = 1, by = compare {} }"),
        ("prove a.cert", "both {\n  parts = []  # none\n}"),
    ],
)
def test_a_repair_that_keeps_the_proof_needs_no_backup(line, proof, write):
    goal = "claim a: 1 < 2 or (forall x in R: log(exp(x) - x) >= 0)\n"
    write("a.claims", goal), write("a.cert", f"polycert 1\n{goal}proof {proof}\n")
    assert command("check a.cert").code == 1
    assert command(line)[::2] == (0, "")
    assert "given" in Path("a.cert").read_text()
    assert not list(Path().glob("*.bak"))


def test_no_backup_replaces_another(write):
    for note in ("# one", "# two", "# one"):
        write("a.cert", CERTIFICATE + note).chmod(0o600)
        command("prove a.claims")
    backups = {str(path): path.read_text()[-3:] for path in Path().glob("*.bak")}
    assert backups == {"a.cert.bak": "one", "a.cert.2.bak": "two"}
    assert Path("a.cert.bak").stat().st_mode == Path("a.cert").stat().st_mode


def test_a_new_goal_or_other_line_ends_need_no_backup(write):
    write("a.cert", CERTIFICATE.replace("\n", "\r\n")), write("a.claims", GOALS + "claim b: 1 < 2")
    assert command("prove a.claims")[::2] == (0, "")
    assert not list(Path().glob("*.bak"))


def test_tail_backs_up_its_own_earlier_answer():
    command(f"{SWEEP} -o t.cert")
    first = Path("t.cert").read_text()
    assert (command(f"{TAIL} -o t.cert").code, Path("t.cert.bak").read_text()) == (0, first)


@pytest.mark.parametrize("target", ["a.claims", "goals.txt", "locked.cert", "pom.xml"])
def test_the_api_refuses_as_the_commands_do(target):
    before, proved = contents(), polycert.prove("1 < 2")
    for attempt in (
        lambda: polycert.prove("a.claims", output=target),
        lambda: polycert.save(proved, target),
        lambda: polycert.tail(n=20, k=2, at_least=15).save(target),
        lambda: polycert.sweep(n=20, k=[2, 4], at_least=15).save(target),
    ):
        with pytest.raises(polycert.InputError, match="force=True"):
            attempt()
    assert contents() == before
    polycert.save(proved, target, force=True)
    assert Path(target).read_text() == proved.text
    assert polycert.prove("1 < 3", output=target, force=True).text == Path(target).read_text()


def test_the_api_backs_up_and_says_so(caplog):
    polycert.prove("1 < 2", output="b.cert")
    assert Path("b.cert.bak").read_text() == CERTIFICATE
    assert "b.cert.bak" in caplog.text
