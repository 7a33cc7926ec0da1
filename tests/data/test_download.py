"""Downloads, against a server on the loopback address."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from shda import InputError
from shda.core.files import checksum
from shda.data.download import download

CONTENT = b"features" * 1000
SHA256 = f"sha256:{hashlib.sha256(CONTENT).hexdigest()}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = b"<html>Sign in</html>" if self.path == "/page" else CONTENT
        self.send_response(404 if self.path == "/missing" else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100] if self.path == "/cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("SHDA_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


@pytest.mark.parametrize(
    ("path", "cause"), [("missing", "404"), ("cut", "IncompleteRead"), ("page", "has the checksum")]
)
def test_a_failure_says_where_to_put_the_file_and_leaves_nothing(server, tmp_path, path, cause):
    with pytest.raises(InputError, match=f"(?s){cause}.*Get a.mat by hand.*SHDA_DATA"):
        download(str(tmp_path / "a.mat"), [f"{server}/{path}"], SHA256)
    assert not list(tmp_path.iterdir())


def test_a_mirror_steps_in(server, tmp_path, capsys):
    download(str(tmp_path / "a.mat"), [f"{server}/cut", f"{server}/good"], SHA256)
    assert (tmp_path / "a.mat").read_bytes() == CONTENT
    assert "100%" in capsys.readouterr().err


def test_the_data_folder_comes_first_and_is_checked(server, tmp_path, monkeypatch):
    monkeypatch.setenv("SHDA_DATA", str(tmp_path))
    (tmp_path / "a.mat").write_bytes(CONTENT)
    download(str(tmp_path / "out/a.mat"), [f"{server}/missing"], SHA256)
    assert (tmp_path / "out/a.mat").read_bytes() == CONTENT
    (tmp_path / "a.mat").write_bytes(b"other")
    with pytest.raises(InputError, match="a.mat: the file has the checksum"):
        download(str(tmp_path / "again/a.mat"), [f"{server}/good"], SHA256)


def test_the_git_checksum_of_an_empty_file(tmp_path):
    (tmp_path / "empty").touch()
    expected = "git-blob:e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
    assert checksum(tmp_path / "empty", "git-blob") == expected
