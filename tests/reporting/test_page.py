"""`polycert report`: the page tells the statuses truly, runs nothing, and replaces no input."""

import os
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import run

TAGS = """html head meta title style body header main footer nav section article h1 h2 h3 p b bdi a
span div pre code wbr ul ol li table tr td details summary figure figcaption
svg g defs clippath rect path use text
math mrow mi mn mo mtext mspace mfrac msqrt msub msup msubsup munder munderover"""
INERT = set(TAGS.split())
VOID = ("meta", "wbr")


class Page(HTMLParser):
    """Reads a page, and fails on a tag that is not closed, or that could run or fetch anything."""

    def __init__(self, markup):
        super().__init__()
        self.open, self.ids, self.links, self.text = [], [], [], ""
        self.feed(markup)
        assert not self.open
        assert len(set(self.ids)) == len(self.ids)
        assert set(self.links) <= {f"#{each}" for each in self.ids}
        cards = re.findall(r'(?s)<article id="file-\d+-(\w+)" class="(\w+)">(.*?)</article', markup)
        self.statuses = {name: status for name, status, _ in cards}
        self.cards = {name: body for name, _, body in cards}

    def handle_starttag(self, tag, attrs):
        assert tag in INERT
        assert not [key for key, _ in attrs if key == "src" or key.startswith("on")]
        self.ids += [value for key, value in attrs if key == "id"]
        self.links += [value for key, value in attrs if key == "href"]
        self.open += [tag] * (tag not in VOID)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.text += data


def reported(*line, code=0):
    done = run("polycert", "report", *line, "-o", "-")
    assert done.code == code, done.err
    return Page(done.out)


def test_every_kind_of_claim_has_its_figure(every_rule):
    page = reported(every_rule, "--figures", 99)
    assert "Every claim is verified." in page.text
    assert "internal error" not in page.text
    bare = {name for name, card in page.cards.items() if "<svg" not in card}
    bare -= {"any_weights", "any_terms", "far_out", "nearly_met", "any_order"}  # closed forms
    bare -= {"inner_range", "any_slope", "any_degree", "any_exponent"}  # no one polynomial to draw
    bare -= {"basel_bound", "lifted", "quorum"}
    assert bare <= {"numbers", "again", "chain", "broken_chain", "subset", "shifted", "positive"}
    for name, labels in {
        "tail": ["indicator of the event", "polynomial", "in the event"],
        "biased": ["indicator of the event", "in the event"],
        "tangent": ["margin (log)", "least sampled: 0"],
        "example": ["at the proof's point: 0.5"],
        "grid": ["at the integers", "its peak"],
        "sign": ["target", "polynomial of degree 9"],
        "no_degree": ["least error", "the floor"],
    }.items():
        assert set(labels) <= set(re.findall(r">([^<>]*)</text>", page.cards[name]))


def test_the_statuses_are_those_of_check(mixed):
    page = reported(mixed, code=1)
    assert page.statuses == run("polycert", "check", mixed, "--json").statuses
    assert "Not every claim is verified." in page.text
    assert "This is false." in page.cards["wrong"]
    for name in ("forged", "bare", "holed", "leaning"):
        assert "Not proved" in page.cards[name]
        assert not re.search('Why it holds|<svg|class="slack"', page.cards[name])


def test_a_selection_does_not_vouch_for_the_rest(mixed):
    page = reported(mixed, "--only", "good", "--figures", 0)
    assert page.statuses == {"good": "verified"}
    assert "Every claim shown is verified." in page.text


def test_a_malformed_file_or_a_limit_spoils_the_headline(write):
    write("folder/good.cert", "polycert 1\nclaim a: 1 <= 2\nproof compare {}\n")
    limited = reported("folder", "--figures", 0, "--max-work", 1, code=3)
    assert limited.statuses == {"a": "limit"}
    write("folder/broken.cert", "claim <script>")
    broken = reported("folder", "--figures", 0, code=2)
    assert "1 not checked" in broken.text
    assert all("Not every claim is verified." in page.text for page in (limited, broken))


def test_a_failed_claim_is_not_folded_under_its_namesake(write):
    claims = {"a": "pi <= 4", "a_sharp": "not pi <= 3", "a_bracket": "not pi <= 3.9"}
    text = "".join(f"claim {name}: {claim}\nproof compare {{}}\n" for name, claim in claims.items())
    page = reported(write("a.cert", f"polycert 1\n{text}"), "--figures", 0, code=1)
    assert page.statuses == {"a": "verified", "a_bracket": "rejected"}


def test_comments_names_and_titles_stay_text(hostile, mixed):
    (name, comment), title = hostile, "</title><script>alert(1)</script>"
    page = reported(name, mixed, "--title", title, code=1)
    assert page.text.count(comment) == page.text.count(title) == 2
    assert r'<b a="1">&$#%_^~\stop{\n\x1b[2J\u202eé.cert' in page.text


def test_one_figure_is_a_drawing_of_its_own(hostile):
    for name in ("a.svg", "b.svg"):
        assert run("polycert", "report", hostile[0], "--only", "a_b", "-o", name).code == 0
    drawing = ElementTree.parse("a.svg").getroot()
    assert {part.tag.partition("}")[2].lower() for part in drawing.iter()} <= INERT
    assert "x_y_z" in drawing.itertext()
    assert Path("a.svg").read_bytes() == Path("b.svg").read_bytes()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (["--only", "bare", "-o", "out.svg"], "holds one figure, and there are 0"),
        (["--only", "absent", "-o", "out.html"], "there is no claim named absent"),
        (["-o", "."], "is a folder"),
    ],
)
def test_nothing_is_written_if_there_is_nothing_to_show(line, message, mixed):
    done = run("polycert", "report", mixed, *line)
    assert (done.code, os.listdir()) == (2, [mixed])
    assert message in done.err


@pytest.mark.parametrize("target", ["input.txt", "soft", "hard", "other", "new.CERT", "a.claims"])
def test_claims_and_proofs_are_never_replaced(target, mixed, write):
    text = Path(mixed).read_text()
    Path("hard").hardlink_to(write("input.txt", text))
    Path("soft").symlink_to("input.txt")
    Path("other").symlink_to(mixed)
    done = run("polycert", "report", "input.txt", "-o", target)
    assert done.code == 2
    assert "give --force" in done.err
    assert {path.read_text() for path in Path().iterdir()} == {text}


def test_the_file_on_standard_input_is_not_replaced(mixed):
    source = Path(mixed).rename("input.txt")
    line = [Path(sys.executable).with_name("polycert"), "report", "-", "-o", source]
    with source.open() as stdin:
        assert subprocess.run(line, stdin=stdin, capture_output=True).returncode == 2
    assert source.read_text().startswith("polycert 1")


def test_an_old_page_is_replaced_whole(mixed, write):
    with write("page.html", "old").open() as reader:
        line = ("-o", "page.html", "--figures", 0, "--force")
        assert run("polycert", "report", mixed, *line).code == 1
        assert reader.read() == "old"
    assert Path("page.html").read_text("utf-8").endswith("</html>\n")
    assert sorted(os.listdir()) == [mixed, "page.html"]


def test_without_matplotlib_the_message_says_what_to_do(mixed, write):
    hidden = {"PYTHONPATH": str(write("site/matplotlib.py", "raise ImportError").parent)}
    done = run("polycert", "report", mixed, "-o", "page.html", env=hidden)
    assert done.code == 2
    assert re.search("need matplotlib.*--figures 0", done.err)
    done = run("polycert", "report", mixed, "-o", "-", "--figures", 0, env=hidden)
    assert Page(done.out).statuses["wrong"] == "refuted"
    assert "No wording" not in run("polycert", "explain", mixed, env=hidden).out
