"""Downloads, against a server on the loopback address."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from shda import InputError
from shda.core.files import checksum
from shda.data.download import download
from tests.workflows import comparison, snakemake, tiny

CONTENT = b"features" * 1000
SHA256 = f"sha256:{hashlib.sha256(CONTENT).hexdigest()}"
REQUESTS = []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        REQUESTS.append((self.path, self.headers["User-Agent"]))
        bodies = {"/page": b"<html>Sign in</html>", "/later": b"", "/other": b"other"}
        body = bodies.get(self.path, CONTENT)
        busy = self.path == "/busy" and len(REQUESTS) < 3
        self.send_response(503 if busy else {"/missing": 404, "/later": 202}.get(self.path, 200))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100] if self.path == "/cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("SHDA_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("shda.data.download.BACKOFF_SECONDS", 0)
    REQUESTS.clear()
    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("missing", "404"),
        ("cut", "IncompleteRead"),
        ("page", "is a web page"),
        ("later", "is empty"),
        ("other", "has the checksum"),
    ],
)
def test_a_failure_says_where_to_put_the_file_and_leaves_nothing(server, tmp_path, path, cause):
    with pytest.raises(InputError, match=f"(?s){cause}.*Get a.mat by hand.*SHDA_DATA"):
        download(str(tmp_path / "a.mat"), [f"{server}/{path}"], SHA256)
    assert not list(tmp_path.iterdir())


def test_a_mirror_steps_in(server, tmp_path):
    download(str(tmp_path / "a.mat"), [f"{server}/cut", f"{server}/good"], SHA256)
    assert (tmp_path / "a.mat").read_bytes() == CONTENT


def test_a_busy_server_is_asked_again_under_our_own_name(server, tmp_path):
    download(str(tmp_path / "a.mat"), [f"{server}/busy"], SHA256)
    assert [agent.split("/")[0] for _, agent in REQUESTS] == ["shda"] * 3


def test_the_download_target_fetches_all_it_can_and_names_every_failure(server, here):
    paths = {"a": "missing", "b": "good", "c": "page", "unused": "good"}
    sums = {
        name: SHA256 if name == "b" else "sha256:" + 64 * str(i) for i, name in enumerate(paths)
    }
    files = {f"{n}.npz": {"urls": [f"{server}/{p}"], "checksum": sums[n]} for n, p in paths.items()}
    files["c.npz"]["elsewhere"] = "Ask its keeper."
    datasets = {name: {"file": f"{name}.npz", "shape": [99, 5, 3]} for name in paths}
    config = tiny(files=files, datasets=datasets, studies=comparison("a>b", "c>b"))
    printed = snakemake(here, config, "download", succeeds=False)
    for words in ("2 of 3 files are missing", "get a.npz", "get c.npz", "Ask its keeper."):
        assert words in printed
    assert [path.name for path in here.glob("results/cache/*/*/*")] == ["b.npz"]
    assert len(REQUESTS) == 3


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
