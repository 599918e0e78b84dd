"""The pre-commit hook: `polycert-check`, passing over the TLS certificates that share `.cert`.

pre-commit chooses files by name alone, so their content is looked at here.
"""

import os
import re
import sys
from argparse import Namespace
from collections.abc import Sequence

from polycert_checker.command import check, frame, output
from polycert_grammar.limits import DEFAULT_LIMITS

NAME = "polycert-check"
DER = re.compile(rb"\x30[\x81-\x83]")  # a long ASN.1 sequence, which is not UTF-8
PEM = re.compile(rb"^(\xef\xbb\xbf)?-----BEGIN [A-Z0-9 ]+-----", re.MULTILINE)
CLAIM = re.compile(rb"\bclaim\s")


def is_tls(path: str | os.PathLike[str]) -> bool:
    """A file that also has a claim is not taken for one, so that no claim goes unchecked."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        content = file.read(DEFAULT_LIMITS.bytes)
        is_whole = not file.read(1)
    return (
        bool(DER.match(content) or PEM.search(content)) and is_whole and not CLAIM.search(content)
    )


def _run(options: Namespace) -> int:
    for path in (foreign := list(filter(is_tls, options.paths))):
        print(f"skipped {output.one_line(path)}: it is a TLS certificate", file=sys.stderr)
    options.paths = [path for path in options.paths if path not in foreign]
    return check.run(options) if options.paths or options.expect else 0


def main(arguments: Sequence[str]) -> int:
    parser = frame.Parser(NAME, __doc__)
    check.configure(parser)
    return frame.execute(NAME, arguments, lambda: _run(parser.parse_intermixed_args(arguments)))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
