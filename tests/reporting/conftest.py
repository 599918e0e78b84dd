from pathlib import Path

import pytest

from polycert.certify import certify

MIXED = """polycert 1
claim good: 1 <= 2
proof compare {}
claim wrong: forall x in [0, 1]: exp(x) <= 1 + x + x^2/2
proof not witness { value = 1, by = compare {} }
claim forged: 3 <= 2
proof compare {}
claim bare: 4 <= 2
claim holed: 5 <= ?
claim leaning: 3 <= 2
proof cite { claim = forged }
"""


@pytest.fixture(scope="session")
def every_rule(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "every_rule.cert"
    certificate = certify(Path(__file__).with_name("every_rule.claims").read_text("utf-8"))
    assert {verdict.status for verdict in certificate.verdicts} == {"verified"}
    path.write_text(certificate.text, "utf-8")
    return path


@pytest.fixture
def mixed(write):
    """A certificate with a claim of each status."""
    return write("mixed.cert", MIXED).name


@pytest.fixture
def hostile(write):
    """A certificate whose file name and comments would be markup, if they were not escaped."""
    comment = r"</p><script>alert(1)</script> <img src=x onerror=alert(1)> \input{x} $ ^^M &amp; é"
    claim = "forall x_y_z in [0, 1]: x_y_z^2 <= 1"
    text = f"polycert 1\n# {comment}\n\n# {comment}\nclaim a_b: {claim}\nproof sign_table {{}}\n"
    text += "claim c: 1 <= 2\nproof input {}\n"
    return write('<b a="1">&$#%_^~\\stop{\n\x1b[2J\u202eé.cert', text).name, comment
