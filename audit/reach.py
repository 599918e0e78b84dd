"""A pytest plugin that writes which tests reach each line of the checker, best first."""

import json
import os
import time
from collections.abc import Iterator
from pathlib import Path

import coverage
import pytest

from audit.mutate import PACKAGE

tracer = coverage.Coverage(data_file=None, include=f"{PACKAGE}/*")
seconds: dict[str, float] = {}


def pytest_collection_finish() -> None:
    tracer.start()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Iterator[None]:
    # By function: a case's own name may not survive a command line.
    test = item.nodeid.partition("[")[0]
    tracer.switch_context(test)
    start = time.process_time()
    outcome = yield
    seconds[test] = seconds.get(test, 0) + time.process_time() - start
    return outcome


def pytest_sessionfinish() -> None:
    tracer.stop()
    data, reach = tracer.get_data(), {}
    for file in data.measured_files():
        name = Path(file).relative_to(PACKAGE)
        own = name.parts[0] if name.parent.name else "core"

        def cost(test: str, folder: str = own) -> tuple[bool, float]:
            return f"/{folder}/" not in test, seconds[test]

        lines = data.contexts_by_lineno(file).items()
        reach[name.as_posix()] = {n: sorted(filter(None, tests), key=cost) for n, tests in lines}
    path = Path(os.environ["REACH"])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(reach))
