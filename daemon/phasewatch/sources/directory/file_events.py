"""File-system events. Periodic scans detect every change; these events only reduce latency."""

import logging
import os
import threading
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

# Not "closed", which also fires for a killed writer, nor "opened", which our own reads would raise.
_EVENT_TYPES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
]

log = logging.getLogger(__name__)


class FileEventCollector(events.FileSystemEventHandler):
    def __init__(self, root: str) -> None:
        self._root = root
        self._paths: set[str] = set()
        self._lock = threading.Lock()
        self._observer: BaseObserver | None = None
        self._root_id: tuple[int, int] | None = None

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        with self._lock:
            self._paths.update(os.fsdecode(path) for path in (event.src_path, event.dest_path) if path)

    def take_paths(self) -> set[str]:
        """Return the paths of the events since the last call."""
        with suppress(OSError):  # the scanner reports a missing directory
            self._ensure_observer()
        with self._lock:
            paths, self._paths = self._paths, set()
        return paths

    def close(self) -> None:
        if self._observer is not None:
            self._observer.stop()
            self._observer.join()
            self._observer = None

    def _ensure_observer(self) -> None:
        """Restart the observer, which receives nothing once the root is recreated or mounted over."""
        status = Path(self._root).stat()
        has_ended = self._observer is not None and not all(emitter.is_alive() for emitter in self._observer.emitters)
        if self._root_id == (status.st_dev, status.st_ino) and not has_ended:
            return
        self.close()
        self._root_id = status.st_dev, status.st_ino
        try:
            observer = Observer()
            observer.schedule(self, self._root, recursive=True, event_filter=_EVENT_TYPES)
            observer.start()
        except OSError as error:  # such as the limit on inotify watches
            log.warning("%s provides no file-system events (%s), so it is only scanned", self._root, error)
        else:
            self._observer = observer
