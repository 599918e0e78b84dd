import os

import pytest

os.environ["OPENBLAS_NUM_THREADS"] = "1"


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Work in an empty folder. write(name, text) makes a file there and returns its path."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file
