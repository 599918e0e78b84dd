"""Feed mangled certificates to the parser and the checker: no crash, and no hang.

`python -m audit.fuzz -max_total_time=60` lets atheris steer; it takes libFuzzer's flags.
"""

import random
import sys
import tempfile
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]
SMALL = {"work": 300_000, "bits": 2**20, "precision": 4096, "degree": 300, "expansion": 50_000}
LONGEST_SEED = 3000
ODD = [
    *("0", "1", "-1", "1/2", "1e99999", "1e-99999", "2^2^2^99", "2^64", "10^400", "1/0", "0^0"),
    *("inf", "-inf", "pi", "?", "x", "q", "S", "[]", "[[]]", "{}", "R", "not", "factorial(2^40)"),
    *("sqrt(2)", "exp(10^12)", "exp(-10^12)", "log(0)", "sup(t, t in R)", "P[1 < 2]", "sin(pi)"),
]


@cache
def seeds() -> list[str]:
    """Each claim of the frozen certificates as a file of its own, and each short file whole."""
    from polycert.proof_text import show_proof
    from polycert_grammar.parser import HEADER, parse_file
    from polycert_grammar.printer import show

    texts = []
    for path in sorted((ROOT / "tests" / "frozen").rglob("*.cert")):
        document = parse_file(path.read_text(encoding="utf-8"))
        texts.append(document.text)
        for claim in document.claims:
            proof = show_proof(claim.proof.step, claim.proof.refutes)
            texts.append(f"{HEADER}\nclaim c: {show(claim.formula)}\n{proof}\n")
    return [text for text in texts if len(text) <= LONGEST_SEED]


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
    """The last status, unless the checker fails."""
    from polycert_checker.files import check_text
    from polycert_checker.limits import Limits

    verdicts = check_text(text, Limits(**SMALL))
    if faults := [verdict.detail for verdict in verdicts if verdict.fault]:
        raise RuntimeError(f"{faults[0]}\n\n{text}")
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
    for number, seed in enumerate(seeds()):
        (corpus / str(number)).write_text(seed, encoding="utf-8")
    flags = ["-timeout=20", f"-max_len={2 * LONGEST_SEED}", f"-artifact_prefix={corpus.parent}/"]
    arguments = [sys.argv[0], *flags, *sys.argv[1:], str(corpus)]
    atheris.Setup(
        arguments, lambda data: check(data.decode(errors="replace")), custom_mutator=mutator
    )
    atheris.Fuzz()


if __name__ == "__main__":
    (ROOT / "build").mkdir(exist_ok=True)
    main()
