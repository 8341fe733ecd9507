"""The loader and the download. Every download here goes to a loopback server of the test's own."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from allocators import InputError, Instance
from fairaxioms import fico as module
from fairaxioms.fico import CUMULATIVE, DEFAULTS, TOTALS, download_fico, load_fico

HEADER = "Non- Hispanic white,Black,Hispanic,Asian"
MADE_UP = {
    TOTALS: f"Kind,{HEADER}\nSSA,10,10,4,3\n",
    CUMULATIVE: f"Score,{HEADER}\n0,25,50,0,50\n1,100,100,100,100\n",
    DEFAULTS: f"Score,{HEADER}\n0,80,90,70,50\n1,10,20,30,50\n",
}
EXPECTED = Instance(
    {
        "Asian": {"0.5": 3},
        "Black": {"0.8": 5, "0.1": 5},
        "Hispanic": {"0.7": 4},
        "White": {"0.9": 8, "0.2": 2},
    }
)


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path.lstrip("/")
            self.server.asked.append(name)
            self.send_response(200 if name in self.server.files else 404)
            self.end_headers()
            self.wfile.write(self.server.files.get(name, "").encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.files, running.asked = dict(MADE_UP), []
        address = f"http://127.0.0.1:{running.server_port}"
        hashes = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in MADE_UP.items()}
        running.published = module.SHA256
        monkeypatch.setattr(module, "SHA256", hashes)
        monkeypatch.setattr(module, "SOURCE", address)
        monkeypatch.delenv("FAIRAXIOMS_FICO_URL", raising=False)
        monkeypatch.setenv("FAIRAXIOMS_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "*")
        thread = threading.Thread(target=running.serve_forever, args=(0.01,))
        thread.start()
        yield running
        running.shutdown()
        thread.join()


def test_the_files_are_downloaded_once(server, cli):
    first, second = cli("frontier", "--fico"), cli("frontier", "--fico")
    assert first == second
    assert (first[0], first[2]) == (0, "")
    assert server.asked == list(MADE_UP)
    assert load_fico(download_fico()) == EXPECTED


def test_an_altered_copy_is_downloaded_again(server):
    (download_fico() / TOTALS).write_text("altered")
    assert load_fico(download_fico()) == EXPECTED
    assert server.asked == [*MADE_UP, TOTALS]


def test_a_download_with_the_wrong_hash_is_not_kept(server, tmp_path):
    server.files[CUMULATIVE] += "2,100,100,100,100\n"
    with pytest.raises(InputError, match=f"{CUMULATIVE}: .*SHA-256"):
        download_fico()
    assert [path.name for path in (tmp_path / "cache" / "fico").iterdir()] == [TOTALS]


def test_a_missing_file_is_named(server):
    del server.files[DEFAULTS]
    with pytest.raises(InputError, match=f"{DEFAULTS}: .*status 404"):
        download_fico()


@pytest.mark.parametrize("silent", [False, True])
def test_offline_it_says_what_to_do(cli, monkeypatch, silent):
    monkeypatch.setattr(module, "TIMEOUT_SECONDS", 0.1)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        if silent:
            held.listen()
        mirror = f"http://127.0.0.1:{held.getsockname()[1]}"
        monkeypatch.setenv("FAIRAXIOMS_FICO_URL", mirror)
        status, out, err = cli("frontier", "--fico")
    assert (status, out) == (2, "")
    assert "offline" in err
    assert "--fico DIR" in err
    assert all(f"{mirror}/{name}" in err for name in MADE_UP)


def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(InputError, match="FAIRAXIOMS_CACHE"):
        download_fico()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (TOTALS, None, "Cannot read the FICO file"),
        (TOTALS, "", "no rows"),
        (TOTALS, "<html>\nNot found\n", "no column"),
        (TOTALS, f"Kind,{HEADER}\nSSA,10,10\n", "line 2"),
        (TOTALS, "x" * 200_000, "field limit"),
        (DEFAULTS, f"Score,{HEADER}\n0,80,90,70,50\n", "different scores"),
        (DEFAULTS, MADE_UP[DEFAULTS].replace("80", "180"), "outside 0 to 1"),
        (CUMULATIVE, MADE_UP[CUMULATIVE].replace("1,100", "1,90"), "100% for White"),
    ],
    ids=range(8),
)
def test_a_damaged_folder_names_the_cause(tmp_path, name, text, cause):
    for file, content in {**MADE_UP, name: text}.items():
        if content is not None:
            (tmp_path / file).write_text(content)
    with pytest.raises(InputError, match=cause):
        load_fico(tmp_path)


def test_the_published_files_have_the_recorded_hashes(server, data_folder, fico):
    for name, digest in server.published.items():
        assert hashlib.sha256((data_folder / "fico" / name).read_bytes()).hexdigest() == digest
    assert fico.size == 174_047
    assert [len(fico.buckets_of(group)) for group in fico.groups] == [196, 195, 197, 198]
