import pytest

from phasewatch_client import Event
from phasewatch_client.restarts import RollingRestarts


@pytest.mark.parametrize("delay", [0, 3, 40, 250])
def test_few_files_remain_and_one_shortly_precedes_any_onset(tmp_path, delay):
    restarts = RollingRestarts(tmp_path, "T[0.5]", ".restart", interval=10)
    (tmp_path / "T[0.5].rolling-notes.restart").touch()
    for step in range(70, 3010, 10):
        restarts.get_path(step).write_text(str(step))
        restarts.delete_expired(step)
    assert len(list(tmp_path.iterdir())) <= 11
    onset_step = 3000 - 10 * delay
    event = Event("transition", "fcc", "fluid", 1, 2, onset_step=onset_step)
    assert 0 < onset_step - int(restarts.preserve_before(event).read_text()) <= 30 * (delay + 1)
    assert (tmp_path / "T[0.5].rolling-notes.restart").exists()
