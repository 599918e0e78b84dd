"""polycert as others get it: installed elsewhere, as a hook, as an action and as a plugin."""

import os
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
import yaml

from support import ROOT, run

GOOD = "polycert 1\nclaim good: 1 < 2\nproof compare {}\n"
BAD = GOOD + "claim bad: 2 < 1\nproof compare {}\n"
GOALS = """claim tail: forall S ~ kwise(n = 100, k = 8): P[S >= 70] <= ?
claim real: forall x in R: 1 + x <= exp(x)
claim sign: exists q in poly(9): E[abs(q(x) - sgn(x)), x ~ normal] <= 0.27
"""
PEM = "subject=CN = test\n-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n"
SHIPPED = ("pyproject.toml", "README.md", "action.yml", ".pre-commit-hooks.yaml")


def call(*line, cwd=None, **variables):
    # Compiling the dependencies would take longer than all the rest.
    environment = {**os.environ, "PIP_COMPILE": "false", "PIP_QUIET": "1", **variables}
    return subprocess.run(line, cwd=cwd, env=environment, capture_output=True, text=True)


def succeed(*line, **more):
    done = call(*line, **more)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def commit_all(folder):
    succeed("git", "init", "-q", cwd=folder)
    succeed("git", "add", ".", cwd=folder)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    succeed("git", *identity, "commit", "-qm", "Start", cwd=folder)
    return succeed("git", "rev-parse", "HEAD", cwd=folder).strip()


@pytest.fixture
def project(tmp_path_factory):
    """A copy of the sources, as they are on disk."""
    folder = tmp_path_factory.mktemp("project")
    for package in ("grammar", "checker", "certs"):
        shutil.copytree(ROOT / package, folder / package, ignore=shutil.ignore_patterns("*.pyc"))
    for name in SHIPPED:
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.mark.install
def test_installed_from_a_wheel_and_from_a_git_url(project, write):
    write("g.claims", GOALS)
    commit_all(project)
    succeed(sys.executable, "-m", "pip", "wheel", "--no-deps", project)
    succeed(sys.executable, "-m", "venv", "env")
    for source in (next(Path().glob("polycert-*.whl")), f"git+{project.as_uri()}"):
        succeed("env/bin/pip", "install", source)
        succeed("env/bin/polycert", "prove", "g.claims")
        assert "4 verified" in succeed("env/bin/polycert-check", "g.cert")
        succeed("env/bin/pip", "uninstall", "--yes", "polycert")
        os.remove("g.cert")


@pytest.mark.install
def test_the_pre_commit_hook(project, write, tmp_path_factory):
    hooks = {"repo": str(project), "rev": commit_all(project), "hooks": [{"id": "polycert-check"}]}
    write(".pre-commit-config.yaml", yaml.dump({"repos": [hooks]})), write("a.cert", GOOD)
    write("server.cert", PEM)
    commit_all(".")
    line = (sys.executable, "-m", "pre_commit", "run", "--all-files")
    home = str(tmp_path_factory.mktemp("cache"))
    assert "Passed" in succeed(*line, PRE_COMMIT_HOME=home)
    write("a.cert", BAD)
    failed = call(*line, PRE_COMMIT_HOME=home)
    assert (failed.returncode, "rejected  bad" in failed.stdout) == (1, True)


def action_steps(python, **runner):
    """The action's shell steps, each as a function of the action's inputs."""
    action = yaml.safe_load((ROOT / "action.yml").read_text())

    def perform(step, **inputs):
        values = {f"inputs.{k}": inputs.get(k, v["default"]) for k, v in action["inputs"].items()}
        values["steps.python.outputs.python-path"] = python
        variables = {
            k: values[re.fullmatch(r"\$\{\{ (.*) }}", v)[1]] for k, v in step["env"].items()
        }
        return call("bash", "-eo", "pipefail", "-c", step["run"], **runner, **variables)

    return [partial(perform, step) for step in action["runs"]["steps"] if "run" in step]


@pytest.mark.parametrize(("system", "scripts"), [("Linux", "bin"), ("Windows", "Scripts")])
def test_the_action_finds_libpython_and_the_scripts_of_each_system(write, system, scripts):
    library = write("tools/lib/libpython.so", "")
    needy = f'#!/bin/sh\ntest -f "${{LD_LIBRARY_PATH%%:*}}/{library.name}"\n'
    python = write("tools/bin/python", needy)
    made = [write(f"polycert/{scripts}/{name}", needy) for name in ("python", "polycert-check")]
    for program in (python, *made):
        program.chmod(0o755)
    steps = action_steps(python, RUNNER_OS=system, RUNNER_TEMP=Path.cwd())
    assert [step().returncode for step in steps] == [0, 0]


@pytest.mark.install
def test_the_shell_steps_of_the_action(project, write, tmp_path_factory):
    runner = {"RUNNER_TEMP": tmp_path_factory.mktemp("runner"), "GITHUB_ACTION_PATH": project}
    install, check = action_steps(sys.executable, RUNNER_OS="Linux", **runner)
    write("venv.py", "raise SystemExit(1)"), write("my certs/a.cert", GOOD), write("b.cert", BAD)
    write("my pins/a.claims", "claim good: 1 < 2")
    assert install().returncode == 0
    assert check(path="my certs", expect="my pins", junit="out.xml").returncode == 0
    assert 'tests="1"' in Path("out.xml").read_text()
    assert check(path="my certs\nb.cert\n", shard="1/2").returncode == 0
    failed = check(options="--max-seconds 60")
    assert (failed.returncode, "::error file=b.cert,line=4," in failed.stdout) == (1, True)


def test_the_pytest_plugin_collects_only_when_asked(write):
    write("a.cert", BAD), write("broken.cert", "claim")
    assert run("pytest").code == pytest.ExitCode.NO_TESTS_COLLECTED
    asked = run("pytest", "--polycert")
    assert "2 failed, 1 passed" in asked.out
    assert "FAILED a.cert::bad" in asked.out
    assert "broken.cert:1:6" in asked.out
    write("pytest.ini", "[pytest]\npolycert = true\n")
    assert run("pytest", "-k", "good").code == 0


def test_the_hook_passes_over_tls_certificates_and_nothing_else(write):
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    write("pem.cert", PEM), write("der.cert", b"\x30\x82\x01\x0a\x30"), write("good.cert", GOOD)
    write("bad.CERT", BAD), write("both.cert", PEM + BAD), write("empty.cert", "")
    write("pins/pem.claims", "claim good: 1 < 2")

    def code(*arguments):
        return run(*hook["entry"].split(), *arguments).code

    assert re.search(hook["files"], "bad.CERT")
    assert (code("pem.cert", "der.cert"), code("pem.cert", "good.cert")) == (0, 0)
    assert (code("pem.cert", "bad.CERT"), code("both.cert"), code("empty.cert")) == (1, 2, 2)
    assert code("pem.cert", "--expect", "pins") == 1


def test_the_pytest_plugin_passes_over_tls_certificates(write):
    write("server.cert", PEM), write("a.CERT", GOOD)
    asked = run("pytest", "--polycert")
    assert (asked.code, "1 passed" in asked.out) == (0, True)
    assert run("pytest", "server.cert").code == 1


@pytest.mark.install
def test_the_plugin_leaves_an_old_pytest_alone(write):
    write("test_it.py", "def test_it():\n    assert 1 < 2\n")
    succeed(sys.executable, "-m", "pip", "install", "--target", ".old", "pytest==6.2.5")
    line = (sys.executable, "-m", "pytest", "-p", "polycert.pytest_plugin")
    old = {"PYTHONPATH": ".old", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    assert re.search(r"(?s)pytest-6\.2\.5.*1 passed", succeed(*line, **old))
    assert "needs pytest 7" in call(*line, "--polycert", **old).stderr
