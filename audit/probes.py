"""What the checker's code calls once it has probes. Each new sighting goes to a file, so that the
commands and workers that a test starts report too. They load this file as `sitecustomize`.
"""

import builtins
import os
from functools import partial

LOG = "POLYCERT_AUDIT_SIGHTINGS"
CALLED, REFUSED = "called", "refused"
seen: set[tuple[int, bool | str]] = set()


def _note(site: int, outcome: bool | str) -> None:
    if (site, outcome) not in seen:
        seen.add((site, outcome))
        with open(os.environ[LOG], "a") as log:
            log.write(f"{site}:{outcome}\n")


def _truth(site: int, value: object) -> object:
    _note(site, bool(value))
    return value


def _call(site: int, callee, /, *args: object, **named: object) -> object:
    _note(site, CALLED)
    try:
        return callee(*args, **named)
    except Exception:
        _note(site, REFUSED)
        raise


vars(builtins).update(probe_truth=_truth, probe_call=partial(partial, _call))
