"""polycert as others get it: installed elsewhere, as a hook, as an action and as a plugin."""

import os
import re
import shutil
import subprocess
import sys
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
    commit_all(".")
    line = (sys.executable, "-m", "pre_commit", "run", "--all-files")
    home = str(tmp_path_factory.mktemp("cache"))
    assert "Passed" in succeed(*line, PRE_COMMIT_HOME=home)
    write("a.cert", BAD)
    failed = call(*line, PRE_COMMIT_HOME=home)
    assert (failed.returncode, "rejected  bad" in failed.stdout) == (1, True)


@pytest.mark.install
def test_the_shell_steps_of_the_action(project, write, tmp_path_factory):
    action = yaml.safe_load((project / "action.yml").read_text())
    runner = {"RUNNER_TEMP": tmp_path_factory.mktemp("runner"), "GITHUB_ACTION_PATH": project}

    def perform(step, **inputs):
        values = {f"inputs.{k}": inputs.get(k, v["default"]) for k, v in action["inputs"].items()}
        values["steps.python.outputs.python-path"] = sys.executable
        variables = {
            k: values[re.fullmatch(r"\$\{\{ (.*) }}", v)[1]] for k, v in step["env"].items()
        }
        return call("bash", "-eo", "pipefail", "-c", step["run"], **runner, **variables)

    write("venv.py", "raise SystemExit(1)"), write("my certs/a.cert", GOOD), write("b.cert", BAD)
    write("my pins/a.claims", "claim good: 1 < 2")
    install, check = (step for step in action["runs"]["steps"] if "run" in step)
    assert perform(install).returncode == 0
    assert perform(check, path="my certs", expect="my pins", junit="out.xml").returncode == 0
    assert 'tests="1"' in Path("out.xml").read_text()
    assert perform(check, path="my certs\nb.cert\n", shard="1/2").returncode == 0
    failed = perform(check, options="--max-seconds 60")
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
