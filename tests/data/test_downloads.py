import functools
import hashlib
import http.server
import subprocess
import threading

import pytest

from phonosweep.data.downloads import DOWNLOADS, Download, fetch
from phonosweep.errors import InputError

CONTENT = "casa\tcasas\tN;PL\n"
SHA256 = "sha256:" + hashlib.sha256(CONTENT.encode()).hexdigest()


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.delenv("PHONOSWEEP_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "words").write_text(CONTENT)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


def test_a_download_is_checked_by_the_blob_id_that_git_gives(server, tmp_path):
    blob = subprocess.check_output(["git", "hash-object", tmp_path / "words"], text=True).strip()
    path = fetch(Download(f"{server}/words", "lexicon/words", f"git-blob:{blob}"), tmp_path / "out")
    assert path.read_text() == CONTENT


def test_a_file_with_another_checksum_is_not_kept(server, tmp_path):
    with pytest.raises(InputError, match="not the pinned file"):
        fetch(Download(f"{server}/words", "words", "sha256:00"), tmp_path / "out")
    assert not list((tmp_path / "out").iterdir())


def test_a_failure_says_what_to_fetch_and_where_to_put_it(server, tmp_path):
    with pytest.raises(InputError, match=rf"{server}/gone.*FOLDER/lexicon/words.*PHONOSWEEP_DATA"):
        fetch(Download(f"{server}/gone", "lexicon/words", SHA256), tmp_path / "out")


def test_the_data_folder_is_tried_first(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PHONOSWEEP_DATA", str(tmp_path))
    assert fetch(Download(f"{server}/gone", "words", SHA256), tmp_path / "out").read_text() == CONTENT


@pytest.mark.reference
@pytest.mark.parametrize("name", [name for name in DOWNLOADS if not name.startswith("unimorph")])
def test_pins_match_the_public_files(name, reference_data, tmp_path):
    download = DOWNLOADS[name]
    assert fetch(download, tmp_path).read_bytes() == (reference_data / download.place).read_bytes()
