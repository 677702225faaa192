"""Event delivery to the log, the feed and commands."""

import copy
import json
import logging
import math
import sys

import pytest

from phasewatch.formatting import format_event
from phasewatch.server.alerts import AlertDispatcher
from phasewatch.server.control import request_status
from phasewatch.server.metrics import serve_metrics
from phasewatch.server.model_registry import ShutdownError
from phasewatch_client import Sender, Subscriber
from phasewatch_schemas.config import AlertConfig
from tests.server.daemons import (
    DaemonProcess,
    fetch_url,
    find_free_port,
    load_quartz_frames,
    start_daemon,
    wait_until_finished,
)
from tests.support import wait_until

NAME = "a; $(touch x) {kind} 'b'"
RECORD = """import json, os, sys
print(json.dumps([sys.argv[2:], os.environ["PHASEWATCH_AFTER"], json.load(sys.stdin)]), file=open(sys.argv[1], "a"))"""


def send_transition(daemon, name):
    with Sender(daemon.endpoint, name) as sender:
        for frame in load_quartz_frames()[80:110]:
            sender.send(frame)


def test_event_reaches_log_feed_and_matching_commands(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    calls = tmp_path / "calls"
    command = [sys.executable, "-c", RECORD, str(calls), "{run}", "{kind} at {confirmed_step} {other}"]
    alerts = [
        AlertConfig(["sleep", "600"], timeout=0.1),
        AlertConfig(["false"]),
        AlertConfig(command),
        AlertConfig(command, kinds=("novelty",)),
        AlertConfig(command, runs="b*"),
    ]
    with start_daemon(tmp_path, alerts=alerts) as daemon:
        feed = f"{daemon.endpoint}.events"
        with Subscriber(feed) as all_runs, Subscriber(feed, run="a") as another_run:
            send_transition(daemon, NAME)
            alert = all_runs.receive(120)
            run = wait_until_finished(tmp_path / f"{NAME}.h5")
            assert (all_runs.receive(0.1), another_run.receive(0)) == (None, None)
    (event,) = run.events
    assert (alert.run, alert.after, alert.onset, alert.confirmed) == (NAME, event.after, event.onset, event.confirmed)
    assert (alert.onset_step, alert.confirmed_step) == tuple(run.steps[[event.onset, event.confirmed]])
    arguments, after, piped = json.loads(calls.read_text())
    assert arguments == [NAME, f"transition at {alert.confirmed_step} {{other}}"]
    assert (after, piped["path"]) == ("alpha_quartz", str(run.path))
    assert caplog.text.count("transition from beta_quartz to alpha_quartz") == 1
    assert caplog.text.count("command failed") == 2


@pytest.mark.filterwarnings("ignore")
def test_unannounced_event_is_announced_after_restart(tmp_path, monkeypatch):
    crashes = []

    def crash(*_):
        crashes.append(True)
        raise ShutdownError("killed")

    with monkeypatch.context() as patch, start_daemon(tmp_path) as daemon:
        patch.setattr(AlertDispatcher, "dispatch", crash)
        sender = Sender(daemon.endpoint, "late").open()
        for frame in load_quartz_frames()[80:110]:
            sender.send(frame)
        wait_until(lambda: crashes, "crash")
    with Subscriber(f"{daemon.endpoint}.events") as feed, start_daemon(tmp_path, daemon.endpoint):
        assert feed.receive(120).after == "alpha_quartz"
        sender.close()
        assert len(wait_until_finished(tmp_path / "late.h5").events) == 1
        assert feed.receive(0.1) is None


def test_command_that_outlives_a_killed_daemon_is_not_repeated(tmp_path):
    script = "echo started >> calls; until [ -e proceed ]; do sleep 0.05; done; echo ended >> calls"
    (config := tmp_path / "daemon.toml").write_text(f'[[alerts]]\ncommand = ["sh", "-c", "{script}"]\n')
    with DaemonProcess(tmp_path, config, "--model", "silica", cwd=tmp_path) as daemon:
        try:
            send_transition(daemon, "run")
            wait_until((tmp_path / "calls").exists, "command")
            daemon.kill()
            daemon.start()
        finally:
            (tmp_path / "proceed").touch()
        wait_until_finished(daemon.out / "run.h5")
        assert daemon.stop() == 0
    assert (tmp_path / "calls").read_text().split() == ["started", "ended"]
    assert daemon.log.read_text().count("transition from") == 1
    assert not list(daemon.out.glob(".*.alerts"))


def test_scalars_reach_commands_feed_status_and_metrics(tmp_path):
    script = 'echo "$0,$1,$PHASEWATCH_SCALARS_C_ORDER_1_" > "$2"'
    command = ["sh", "-c", script, "{scalars_temperature}", "{scalars_absent}", str(tmp_path / "call")]
    with (
        start_daemon(tmp_path, alerts=[AlertConfig(command)]) as daemon,
        Subscriber(f"{daemon.endpoint}.events") as feed,
    ):
        with Sender(daemon.endpoint, "run") as sender:
            for index, frame in enumerate(load_quartz_frames()[80:110]):
                frame = copy.copy(frame)
                frame.scalars = {"temperature": 1000.0 + index, "c_order[1]": 0.5, "undefined": math.nan}
                sender.send(frame)
        alert, (event,) = feed.receive(120), wait_until_finished(tmp_path / "run.h5").events
        with serve_metrics(("127.0.0.1", port := find_free_port()), daemon.get_status):
            metrics = fetch_url(port, "/metrics")[1]
        assert request_status(daemon.endpoint).runs[0].scalars == {"temperature": 1029.0, "c_order[1]": 0.5}
    temperature = 1000.0 + event.midpoint
    assert (alert.midpoint, alert.step, alert.scalars["temperature"]) == (event.midpoint, event.step, temperature)
    assert (tmp_path / "call").read_text() == f"{temperature},,0.5\n"
    assert f"(step {event.step}, temperature {temperature:g}, " in format_event(alert)
    assert 'phasewatch_scalar{name="temperature",run="run"} 1029.0' in metrics
    assert f'phasewatch_event_scalar{{kind="transition",name="temperature",run="run"}} {temperature}' in metrics
