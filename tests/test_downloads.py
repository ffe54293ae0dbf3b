"""Downloads, against a server on loopback."""

import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import sklearn.datasets

from textnb.corpora.downloads import DownloadError, NewsgroupsFile, RemoteFile

CONTENT = b"to be or not to be\n" * 1000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.send_response(404 if self.path == "/missing" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        bodies = {"/half": CONTENT[: len(CONTENT) // 2], "/altered": CONTENT.upper()}
        self.wfile.write(bodies.get(self.path, CONTENT))

    def log_message(self, *_arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTNB_DATA", str(tmp_path))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def remote(server, path):
    url = f"http://127.0.0.1:{server.server_port}/{path}"
    return RemoteFile("plays/input.txt", url, sha256(CONTENT).hexdigest())


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_a_file_is_downloaded_once(server):
    assert remote(server, "whole").fetch().read_bytes() == CONTENT
    assert remote(server, "whole").fetch().read_bytes() == CONTENT
    assert server.requests == ["/whole"]


def test_a_damaged_copy_is_downloaded_again(server):
    remote(server, "whole").fetch().write_bytes(b"to be")
    assert remote(server, "whole").fetch().read_bytes() == CONTENT


@pytest.mark.parametrize("path", ["missing", "half", "altered"])
def test_a_bad_download_leaves_no_file_and_says_what_to_do(server, tmp_path, path):
    with pytest.raises(DownloadError, match="textnb fetch"):
        remote(server, path).fetch()
    assert files_in(tmp_path) == []


def test_newsgroups_stopping_halfway_leaves_no_file(tmp_path, monkeypatch):
    def stop_halfway(data_home):
        Path(data_home, NewsgroupsFile().path.name).write_bytes(b"half")
        raise ConnectionResetError

    monkeypatch.setenv("TEXTNB_DATA", str(tmp_path))
    monkeypatch.setattr(sklearn.datasets, "fetch_20newsgroups", stop_halfway)
    with pytest.raises(DownloadError, match="textnb fetch"):
        NewsgroupsFile().fetch()
    assert files_in(tmp_path) == []
