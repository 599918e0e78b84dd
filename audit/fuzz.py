"""Feed mangled certificates to the parser and the checker: no crash, and no hang.

`python -m audit.fuzz -max_total_time=60` lets atheris steer; it takes libFuzzer's flags.
"""

import random
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from polycert_grammar.parser import Document, Proof
    from polycert_grammar.tree import Node

ROOT = Path(__file__).parents[1]
SMALL = {"work": 300_000, "bits": 2**20, "precision": 4096, "degree": 300, "expansion": 50_000}
TWINS = 3
ODD = [
    *("0", "1", "-1", "1/2", "1e99999", "1e-99999", "2^2^2^99", "2^64", "10^400", "1/0", "0^0"),
    *("inf", "-inf", "pi", "?", "x", "q", "S", "[]", "[[]]", "{}", "R", "not", "factorial(2^40)"),
    *("sqrt(2)", "exp(10^12)", "exp(-10^12)", "log(0)", "sup(t, t in R)", "P[1 < 2]", "sin(pi)"),
    *("0*log(x)", "1/x - 1/x", "sqrt(-x)", "tan(pi/2)", "integral(1/t, t in (0, 1])"),
    *("sum(1/t, t in 1..inf)", "P[t > 0, t ~ chi2(0)]", "E[1/t, t ~ poisson(1)]"),
]


def _frozen() -> list["Document"]:
    from polycert_grammar.parser import parse_file

    paths = sorted((ROOT / "tests" / "frozen").rglob("*.cert"))
    return [parse_file(path.read_text(encoding="utf-8")) for path in paths]


def _alone(formula: "Node", proof: "Proof") -> str:
    from polycert.proof_text import show_proof
    from polycert_grammar.parser import HEADER
    from polycert_grammar.printer import show

    return f"{HEADER}\nclaim c: {show(formula)}\n{show_proof(proof.step, proof.refutes)}\n"


@cache
def seeds() -> list[str]:
    """Each frozen certificate, and each of its claims as a file of its own."""
    documents = _frozen()
    claims = [claim for document in documents for claim in document.claims]
    return [each.text for each in documents] + [_alone(c.formula, c.proof) for c in claims]


@cache
def undefined_seeds() -> list[str]:
    """Undefined twins of the frozen claims, with the proofs of those."""
    from audit.undefined import twin

    rng = random.Random(1)
    claims = [claim for document in _frozen() for claim in document.claims] * TWINS
    return [_alone(found, claim.proof) for claim in claims if (found := twin(claim, rng))]


def mangle(text: str, rng: random.Random) -> str:
    """Make a few changes. Most leave the text grammatical, so that they reach the rules."""
    from audit.tamper import TOKEN, changes

    if rng.random() < 0.1:
        return (
            text.partition("\nproof")[0] + "\nproof" + rng.choice(seeds()).rpartition("\nproof")[2]
        )
    for _ in range(rng.choice([1, 1, 2, 3])):
        tokens = [found for found in TOKEN.finditer(text) if found[1]][5:]
        numbers = [found for found in tokens if found[0][0].isdigit() and found[0].isascii()]
        if not numbers:
            return rng.choice(seeds())
        found = rng.choice(rng.choice([tokens, numbers, numbers[:12]]))
        usual = changes(found[0]) if found[0].isascii() else ODD
        change = rng.choice(rng.choice([usual, ODD, [f"({rng.choice(ODD)})"]]))
        text = f"{text[: found.start()]} {change} {text[found.end() :]}"
    return text


def check(text: str) -> str:
    """The last status, unless the checker fails or passes an undefined seed."""
    from polycert_checker.files import check_text
    from polycert_checker.limits import Limits

    verdicts = check_text(text, Limits(**SMALL))
    if faults := [verdict.detail for verdict in verdicts if verdict.fault]:
        raise RuntimeError(f"{faults[0]}\n\n{text}")
    if verdicts[-1].status in ("verified", "refuted") and text in undefined_seeds():
        raise RuntimeError(f"an undefined claim gets a verdict\n\n{text}")
    return verdicts[-1].status


def main() -> None:
    import atheris

    # The checker is imported only from here on, so that atheris can instrument it.
    with atheris.instrument_imports(include=["polycert_checker", "polycert_grammar"]):
        for seed in seeds():
            check(seed)

    def mutator(data: bytes, size: int, seed: int) -> bytes:
        rng = random.Random(seed)
        if rng.random() < 0.2:
            return atheris.Mutate(data, size)
        return mangle(data.decode(errors="replace"), rng).encode()[:size]

    corpus = Path(tempfile.mkdtemp(prefix="corpus-", dir=ROOT / "build"))
    for number, seed in enumerate(seeds() + undefined_seeds()):
        (corpus / str(number)).write_text(seed, encoding="utf-8")
    longest = max(len(seed.encode()) for seed in seeds() + undefined_seeds())
    flags = ["-timeout=20", f"-max_len={longest + 1000}", f"-artifact_prefix={corpus.parent}/"]
    arguments = [sys.argv[0], *flags, *sys.argv[1:], str(corpus)]
    atheris.Setup(
        arguments, lambda data: check(data.decode(errors="replace")), custom_mutator=mutator
    )
    atheris.Fuzz()


if __name__ == "__main__":
    (ROOT / "build").mkdir(exist_ok=True)
    main()
