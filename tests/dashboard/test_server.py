"""Access control and the URL url_path."""

import signal
import socket
import stat
import subprocess
from pathlib import Path

import httpx
import pytest
from websockets.exceptions import InvalidStatus

from phasewatch.dashboard import serve_dashboard, serve_runs
from phasewatch_schemas.errors import InputError
from tests.dashboard.api_client import connect_live_socket, create_client
from tests.store.factories import make_result, write_run
from tests.support import PROGRAM, run_command


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("access") / "out"
    write_run(output_directory / "a.h5", [make_result(0)])
    write_run(output_directory.parent / "secret.h5", [make_result(0)])
    with serve_runs(output_directory, "127.0.0.1:0") as url:
        yield url


@pytest.mark.parametrize("path", ["/", "/api/runs", "/api/runs/a/frames/0", "/nothing"])
@pytest.mark.parametrize("query", ["", "?token=", "?token=ü", "?token=" + "a" * 32])
def test_token_is_required_except_for_static_files(url, path, query):
    assert httpx.get(url.partition("/?")[0] + path + query, trust_env=False).status_code == 403


@pytest.mark.parametrize(
    ("headers", "status_code"),
    [
        ({}, 200),
        ({"host": "localhost:9", "origin": "http://localhost:9"}, 200),  # through an SSH tunnel
        ({"host": "rebound.example"}, 403),
        ({"host": "127.0.0.1.example"}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://127.0.0.1:9"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_host_and_origin(url, headers, status_code):
    response = httpx.get(url, headers=headers, trust_env=False)
    assert response.status_code == status_code
    assert "default-src 'self'" in response.headers["content-security-policy"]


def test_websocket_checks_token_and_origin(url):
    for socket_url, options in (url[:-1], {}), (url, {"origin": "http://other.example"}):
        with pytest.raises(InvalidStatus, match="403"), connect_live_socket(socket_url, **options):
            pass


@pytest.mark.parametrize("path", ["/api/runs/..%2Fsecret", "/api/runs/%2E%2E", "/static/%2E%2E/app.py"])
def test_path_traversal_is_rejected(url, path):
    with create_client(url) as http:
        assert http.get(path).status_code in (400, 404)


def test_the_url_is_private_and_survives_a_restart_unless_it_may_have_been_read(tmp_path, capfd, caplog):
    caplog.set_level("DEBUG", "uvicorn")
    url_path = tmp_path / "dashboard.url"
    with serve_dashboard(tmp_path) as first, connect_live_socket(first):
        assert first.startswith("http://127.0.0.1:")
        assert (url_path.read_text(), stat.S_IMODE(url_path.stat().st_mode)) == (first + "\n", 0o600)
    with serve_dashboard(tmp_path) as second:
        assert second == first
    url_path.chmod(0o644)
    with serve_dashboard(tmp_path) as third:
        assert third[-32:] != first[-32:]
    with socket.create_server(("127.0.0.1", httpx.URL(third).port)), serve_dashboard(tmp_path) as fourth:
        assert fourth[-32:] != third[-32:]
    logged = [record.getMessage() for record in caplog.records if record.name.startswith(("uvicorn", "phasewatch"))]
    assert first[-32:] not in "".join([*capfd.readouterr(), *logged])


def test_error_names_an_invalid_or_occupied_address(tmp_path, url):
    for address in "localhost", "localhost:70000", f"127.0.0.1:{httpx.URL(url).port}":
        with pytest.raises(InputError, match=address), serve_dashboard(tmp_path, address):
            pass


def test_view_serves_a_run_until_it_is_stopped(tmp_path):
    path = write_run(tmp_path / "a.h5", [make_result(0)], finish=True)
    with subprocess.Popen([PROGRAM, "view", path], stdout=subprocess.PIPE, text=True) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("ready") and "token" not in line
            url_path = Path(line.split()[-1])
            with create_client(url_path.read_text().strip()) as http:
                assert http.get("/api/runs/a").json()["frames"] == 1
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0
    assert not url_path.exists()
    assert run_command("view", tmp_path / "absent.h5").returncode == 2
