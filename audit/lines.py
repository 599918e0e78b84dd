"""Count the lines of the trusted code, and of the search, by part. Comments and blanks count."""

from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
TRUSTED = ("grammar/polycert_grammar", "checker/polycert_checker")
SEARCH = [f"certs/polycert/{part}" for part in ("provers", "best_value", "turning", "numerics")]


def lines_by_folder(root: Path, packages: tuple[str, ...]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for package in packages:
        for path in sorted((root / package).rglob("*")):
            if path.suffix in (".py", ".lark"):
                folder = path.parent.relative_to((root / package).parent).as_posix()
                counts[folder] += len(path.read_bytes().splitlines())
    return counts


def main() -> None:
    for title, packages in (("Trusted", TRUSTED), ("Search", SEARCH)):
        counts = lines_by_folder(ROOT, packages)
        print(f"{counts.total():6}  {title}")
        for folder, count in sorted(counts.items()):
            print(f"{count:6}    {folder}")


if __name__ == "__main__":
    main()
