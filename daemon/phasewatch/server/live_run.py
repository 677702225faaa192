"""One run inside the daemon: a state machine on its own thread, so that no run's I/O or training delays another."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue

from phasewatch.formatting import format_count
from phasewatch.model import Model
from phasewatch.pipeline.checkpoint import EndReason, read_checkpoint
from phasewatch.pipeline.pipeline import Pipeline, ResultsLostError
from phasewatch.pipeline.policy import SharedLoad
from phasewatch.pipeline.recorder import Recorder
from phasewatch.pipeline.source import FrameSource
from phasewatch.server import messages
from phasewatch.server.admission import ENDED_BY_COMMAND, check_admission
from phasewatch.server.alerts import AlertDispatcher, RunAlerts
from phasewatch.server.model_registry import (
    DeferredModel,
    DeferredSelection,
    DeferredTraining,
    ModelRegistry,
    ShutdownError,
    TrainingError,
)
from phasewatch.server.run_state import OPEN_STATES, TRANSITIONS, State, add_pipeline_status
from phasewatch.server.socket_server import Peer
from phasewatch.sources.socket import SocketSource
from phasewatch.store import GRACE_SECONDS, get_run_path, open_run
from phasewatch_schemas import wire
from phasewatch_schemas.config import Config
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.status import RunState, RunStatus

COMMIT_INTERVAL = 0.04  # seconds
FINISH_RETRY_INTERVAL = 60.0
SHUTDOWN_TIMEOUT = 120.0  # for workers that return nothing
COALESCE_SECONDS = 0.05  # while a batch runs, so that one iteration handles many small frames
MAX_MESSAGES_PER_ITERATION = 256

log = logging.getLogger(__name__)


@dataclass
class RunContext:
    """What all runs of a daemon share. Only `config` is ever replaced, by a reload."""

    output_directory: Path
    config: Config
    load: SharedLoad
    alerts: AlertDispatcher
    stopping: threading.Event


class LiveRun:
    """Other threads call only the public methods, and only `post` changes anything.

    `try_retire` is called on the run's thread whenever no file is open. The thread ends once it returns True.
    """

    def __init__(self, name: str, context: RunContext, try_retire: Callable[[LiveRun], bool]) -> None:
        self.name, self._path = name, get_run_path(context.output_directory, name)
        self._context, self._try_retire = context, try_retire
        self._mailbox: SimpleQueue[messages.RunMessage] = SimpleQueue()
        self._posted_bytes = self._handled_bytes = 0  # each has one writing thread
        self._state, self._problem, self._model_name = State.CLOSED, "", ""
        self._source = FrameSource()
        self._is_watched = self._is_busy = False
        self._pipeline: Pipeline | None = None
        self._deferred_model: DeferredModel | None = None
        self._analyses: list[str] = []  # of a run whose model is deferred
        self._alerts = RunAlerts(context.alerts, name, self._path, self._wake_up)
        self._final_status: RunStatus | None = None
        self._activity_time = self._heartbeat = time.monotonic()
        self._finish_time = 0.0
        self._previous_end_reason: EndReason = ""  # restored if a resuming sender is refused at its first frame
        self._thread = threading.Thread(target=self._run_loop, name=f"run {name}", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def join(self) -> None:
        self._thread.join()

    def post(self, message: messages.RunMessage) -> None:
        """Queue `message`. That of a sender far beyond its credit is dropped, and the sender has to resend it."""
        if size := _get_message_size(message):
            if self._posted_bytes - self._handled_bytes > 2 * self._context.load.max_credit + size:
                return
            self._posted_bytes += size
        self._mailbox.put(message)

    def has_messages(self) -> bool:
        return not self._mailbox.empty()

    def get_heartbeat(self) -> float:
        """Return `time.monotonic()` at the last progress. Work whose duration grows with the run counts as progress."""
        return time.monotonic() if self._is_busy else max(self._heartbeat, self._source.get_heartbeat())

    def get_source_problem(self) -> str:
        return self._source.problem

    def get_status(self) -> RunStatus | None:
        """Return the status of the open run, or that in which it ended; None if no run was opened."""
        pipeline, state = self._pipeline, self._state  # in this order, because the run's thread may be ending it
        return self._build_status(state, pipeline) if state in OPEN_STATES else self._final_status

    def _build_status(self, state: State, pipeline: Pipeline | None) -> RunStatus:
        is_idle = pipeline and not pipeline.pending_count and time.monotonic() - self._activity_time > 5
        is_waiting = isinstance(self._deferred_model, DeferredSelection) or (state is State.RECORDING and is_idle)
        name: RunState = "waiting" if is_waiting else state.value  # type: ignore[assignment]
        queued_count = len(self._source.queue)
        status = RunStatus(self.name, str(self._path), name, self._model_name, (), queued_count, problem=self._problem)
        return add_pipeline_status(status, pipeline) if pipeline else status

    def _wake_up(self) -> None:
        self._mailbox.put(messages.WakeUp())

    def _set_state(self, state: State, problem: str = "") -> None:
        assert state in (self._state, State.FAILED, *TRANSITIONS[self._state]), f"{self._state} -> {state}"
        self._problem = problem
        if state not in OPEN_STATES:
            self._final_status = None if state is State.CLOSED else self._build_status(state, self._pipeline)
        self._state = state
        if state not in OPEN_STATES:
            (self._pipeline or self._source).close()
            self._pipeline, self._deferred_model, self._source, self._is_watched = None, None, FrameSource(), False

    def _run_loop(self) -> None:
        while True:
            try:
                self._handle_messages()
                self._run_iteration()
            except Exception as error:
                self._fail(error)
            if self._state not in OPEN_STATES and self._try_retire(self):
                return

    def _handle_messages(self) -> None:
        timeout = self._pipeline.timeout if self._pipeline else self._source.poll_interval
        if self._pipeline and self._mailbox.qsize() < MAX_MESSAGES_PER_ITERATION:
            self._pipeline.wait_for_batch(min(timeout, COALESCE_SECONDS))
        for index in range(MAX_MESSAGES_PER_ITERATION):
            try:
                message = self._mailbox.get(index == 0, timeout)
            except Empty:
                return
            self._handled_bytes += _get_message_size(message)
            with self._stall_on_write_error():
                self._handle_message(message)

    def _handle_message(self, message: messages.RunMessage) -> None:
        match message:
            case messages.SenderMessage(peer, header, payload):
                self._handle_sender_message(peer, header, payload)
            case messages.OpenRequest(peer, opening, models):
                self._handle_open(peer, opening, models)
            case messages.FinishRequest(peer):
                self._handle_finish(peer)
            case messages.WatchRequest():
                self._handle_watch(message)
            case messages.UnwatchRequest() if self._is_watched:
                self._is_watched = False
                self._source.close()
                self._end_run("left")
            case messages.RecoverRequest() if self._state not in OPEN_STATES:
                try:
                    self._resume_run()
                except InputError as error:
                    log.warning("run %s was not recovered: %s", self.name, error)

    def _run_iteration(self) -> None:
        with self._stall_on_write_error():
            if self._deferred_model and self._deferred_model.prefetch_frames(self._source):
                self._create_deferred_run()
            self._advance_pipeline()
            self._end_if_abandoned()
        if self._pipeline and self._pipeline.recorder.checkpoint.end_reason and time.monotonic() >= self._finish_time:
            self._finish_run()
        if self._context.stopping.is_set() and self._state in OPEN_STATES and not self.has_messages():
            if self._pipeline:  # otherwise nothing was acknowledged, so the sender still has every frame
                self._flush()
                self._alerts.announce(self._pipeline.recorder.checkpoint, wait=True)
                self._flush()
            self._set_state(State.CLOSED)

    def _handle_open(self, peer: Peer, opening: wire.Open, models: ModelRegistry) -> None:
        if peer.closed_sender == opening.sender:  # its request crossed our reply
            peer.send(wire.Closed())
            return
        try:
            source = self._get_sender_source()
            if source is None or source.sender != opening.sender:
                source = self._admit_sender(peer, opening, models)
            elif source.peer is not peer and not opening.stored:
                self._flush()  # a restarted sender continues from `stored`, which must not advance afterwards
            source.send_opened(peer, opening)
        except InputError as error:
            peer.refuse(f"run {self.name}", str(error))
        except ResultsLostError:
            raise
        except OSError as error:  # possibly transient, so the sender is left to ask again
            peer.log_warning(f"run {self.name} cannot be opened yet: {error}")

    def _admit_sender(self, peer: Peer, opening: wire.Open, models: ModelRegistry) -> SocketSource:
        self._discard_if_deleted()
        if self._is_watched:
            raise InputError(f"the name {self.name!r} is taken by a watched directory")
        previous, source = self._get_sender_source(), SocketSource(peer, opening, self._context.load)
        is_new = not self._pipeline and not self._path.exists()
        if not is_new:
            with open_run(self._path) as run:
                checkpoint = self._pipeline.recorder.checkpoint if self._pipeline else read_checkpoint(run)
                if not check_admission(opening, checkpoint):
                    models.check_resumable(opening.model, run)
        if previous and previous.peer.is_connected():
            raise InputError(f"another sender is writing run {self.name!r}: close it first, or choose another name")
        if is_new:
            self._model_name, model = models.choose_model(opening.model)
            self._create_run(model, source, self._context.config.analyse)
            return source
        pipeline = self._pipeline or self._resume_run()
        self._flush()
        checkpoint = pipeline.recorder.checkpoint
        self._model_name = opening.model or self._model_name
        self._previous_end_reason = checkpoint.end_reason
        checkpoint.end_reason = ""
        if opening.sender != checkpoint.sender:
            checkpoint.resuming_sender = opening.sender
        self._flush()
        self._attach_source(source)
        return source

    def _handle_sender_message(self, peer: Peer, header: wire.Request | InputError, payload: memoryview) -> None:
        source = self._get_sender_source()
        if source is None or source.peer is not peer:
            peer.send(wire.Reopen())
            return
        self._activity_time = time.monotonic()
        if isinstance(header, wire.Interrupt) and self._pipeline:
            if (checkpoint := self._pipeline.recorder.checkpoint).sender == source.sender:
                checkpoint.interrupted_at = header.sent
                self._pipeline.request_commit()
            return
        try:
            is_closing = source.handle_message(header, payload)
        except InputError as error:
            peer.refuse(f"run {self.name}", str(error))
            self._revoke_admission()
            return
        if is_closing:
            self._end_run("left")
            peer.closed_sender = source.sender
            peer.send(wire.Closed())

    def _revoke_admission(self) -> None:
        assert self._pipeline
        self._flush()
        self._attach_source(FrameSource())
        checkpoint = self._pipeline.recorder.checkpoint
        earlier_senders = [sender for sender in checkpoint.frame_counts if sender != checkpoint.resuming_sender]
        if checkpoint.sender == checkpoint.resuming_sender and earlier_senders:  # it had sent only failed frames
            self._pipeline.recorder.set_sender(earlier_senders[-1])
        checkpoint.resuming_sender, checkpoint.end_reason = "", self._previous_end_reason
        self._flush()

    def _handle_finish(self, peer: Peer) -> None:
        try:
            self._discard_if_deleted()
            if self._is_watched:
                raise InputError(f"run {self.name!r} belongs to a watched directory, and ends when the watching stops")
            if self._state not in OPEN_STATES:
                if not self._path.exists():
                    raise InputError(f"there is no run {self.name!r} in {self._path.parent}")
                with open_run(self._path) as run:
                    if run.complete:
                        peer.send(wire.Closed())
                        return
                self._resume_run()
            source = self._get_sender_source()
            self._end_run("ordered")
            if source:
                source.peer.send(wire.Refused(ENDED_BY_COMMAND))
            if self._pipeline:
                self._finish_run()
        except Exception as error:
            peer.send(wire.Refused(str(error)))
            if self._state in OPEN_STATES and not self._is_watched:
                raise
        else:
            peer.send(wire.Refused(self._problem) if self._pipeline else wire.Closed())

    def _handle_watch(self, request: messages.WatchRequest) -> None:
        from phasewatch.sources.directory.source import DirectorySource  # imports the image libraries

        try:
            if self._get_sender_source():
                raise InputError(f"the name {self.name!r} is taken by a sender")
            model = request.models.load_for_directory(request.config.model)
            if self._pipeline or self._path.exists():
                with open_run(self._path) as run:
                    if read_checkpoint(run).sender:
                        raise InputError(f"{self._path} is a sender's run: give the watched directory's another name")
                    request.models.check_resumable(request.config.model, run, for_directory=True)
                pipeline = self._pipeline or self._resume_run()
                self._flush()
                pipeline.recorder.checkpoint.end_reason = ""
                self._attach_source(DirectorySource(request.config, pipeline.recorder.model.inputs))
            else:
                source = DirectorySource(request.config, model.inputs)
                self._create_run(model, source, request.config.analyse or self._context.config.analyse)
            self._is_watched, self._model_name = True, request.config.model
        except Exception as error:
            request.reply.set_exception(error)
        else:
            request.reply.set_result(None)

    def _get_sender_source(self) -> SocketSource | None:
        has_ended = self._pipeline and self._pipeline.recorder.checkpoint.end_reason
        return self._source if isinstance(self._source, SocketSource) and not has_ended else None

    def _create_run(self, model: Model | DeferredModel, source: FrameSource, analyses: list[str]) -> None:
        self._activity_time = time.monotonic()
        if isinstance(model, DeferredTraining | DeferredSelection):
            self._deferred_model, self._source, self._analyses = model, source, analyses
            if isinstance(source, SocketSource):
                source.classes = model.classes
            self._set_state(State.BUFFERING)
            return
        sender = source.sender if isinstance(source, SocketSource) else ""
        labels_only = self._context.config.labels_only
        recorder = Recorder.create(self._path, model, analyses=analyses, labels_only=labels_only, sender=sender)
        self._attach_recorder(recorder, "opened")
        self._attach_source(source)

    def _create_deferred_run(self) -> None:
        assert self._deferred_model
        with self._suspend_watchdog():
            model = self._deferred_model.create_model(self._source, self.name, self._context.stopping)
        self._create_run(model, self._source, self._analyses)

    def _resume_run(self) -> Pipeline:
        with self._suspend_watchdog():
            return self._attach_recorder(Recorder.resume(self._path), "resumed")

    def _attach_recorder(self, recorder: Recorder, verb: str) -> Pipeline:
        self._pipeline = Pipeline(recorder, self._context.load, COMMIT_INTERVAL, self._wake_up)
        self._pipeline.request_commit()
        self._deferred_model, self._activity_time, self._finish_time = None, time.monotonic(), 0.0
        self._set_state(State.RECORDING)
        log.info("run %s: %s at frame %d, in %s", self.name, verb, recorder.writer.committed_count, self._path)
        return self._pipeline

    def _attach_source(self, source: FrameSource) -> None:
        assert self._pipeline
        self._pipeline.set_source(source)
        self._source, self._activity_time = source, time.monotonic()

    def _advance_pipeline(self, force_commit: bool = False) -> bool:
        """Return whether any submission is still unrecorded."""
        if not (pipeline := self._pipeline):
            self._heartbeat = time.monotonic()
            return False
        commit_count, stored_count = pipeline.commit_count, pipeline.recorder.writer.committed_count
        has_work = pipeline.advance()
        self._heartbeat = max(self._heartbeat, pipeline.progress_time)
        if force_commit and not has_work:
            pipeline.commit()
        checkpoint, has_committed = pipeline.recorder.checkpoint, pipeline.commit_count > commit_count
        if has_committed:
            if self._state is State.STALLED and not checkpoint.end_reason:
                log.info("run %s: writing again", self.name)
                self._set_state(State.RECORDING)
            if pipeline.recorder.writer.committed_count > stored_count:
                self._activity_time = time.monotonic()
            self._alerts.announce(checkpoint)
        if self._alerts.remove_completed(checkpoint):
            pipeline.request_commit()
        return has_work

    def _flush(self) -> None:
        """Make everything that the source has supplied durable. Raises OSError if the commit fails."""
        while self._advance_pipeline(force_commit=True):
            assert self._pipeline
            self._pipeline.wait()
            if self._context.stopping.is_set() and time.monotonic() - self._heartbeat > SHUTDOWN_TIMEOUT:
                raise ShutdownError("its last frames were not labelled in time; their sender still has them")

    def _end_if_abandoned(self) -> None:
        if self._state not in OPEN_STATES or self._is_watched:
            return
        source = self._source
        last_seen = max(self._activity_time, source.peer.last_seen if isinstance(source, SocketSource) else 0.0)
        has_ended = self._pipeline and self._pipeline.recorder.checkpoint.end_reason
        if not has_ended and time.monotonic() - last_seen > self._context.config.abandon_after:
            self._activity_time = time.monotonic()
            if isinstance(source, SocketSource) and source.peer.is_connected():
                return  # the daemon was suspended, or `abandon_after` is shorter than the ping interval
            log.warning("run %s: its sender has been absent for %.0f s", self.name, time.monotonic() - last_seen)
            self._end_run("abandoned")

    def _end_run(self, reason: EndReason) -> None:
        """Record durably that the run is over. It is finished in this iteration, or after a restart."""
        if self._deferred_model and self._source.queue:
            self._create_deferred_run()
        if not self._pipeline:
            self._set_state(State.CLOSED)
            return
        self._flush()
        self._pipeline.recorder.mark_ended(reason)
        self._finish_time = 0.0
        self._flush()

    def _finish_run(self) -> None:
        assert self._pipeline
        recorder = self._pipeline.recorder
        self._set_state(State.FINISHING, self._problem)
        self._finish_time = time.monotonic() + FINISH_RETRY_INTERVAL
        with self._stall_on_write_error(), self._suspend_watchdog():
            recorder.finalize_events()
            self._alerts.announce(recorder.checkpoint, wait=True)
            recorder.finish(GRACE_SECONDS)
            self._alerts.announce(recorder.checkpoint)
            log.info("run %s: finished with %s", self.name, format_count(recorder.writer.committed_count, "frame"))
            self._set_state(State.COMPLETE)

    def _discard_if_deleted(self) -> None:
        if self._pipeline and not self._path.exists():
            self._fail(InputError(f"{self._path} was deleted while the run was open"))

    def _fail(self, error: Exception) -> None:
        """Drop what is not durable. The sender then opens the run again and resends it."""
        is_expected = isinstance(error, InputError | OSError | ShutdownError)
        log.error("run %s: %s", self.name, error, exc_info=None if is_expected else error)
        if isinstance(error, TrainingError) and (source := self._get_sender_source()):
            source.peer.send(wire.Refused(str(error)))
        self._set_state(State.FAILED, str(error))

    @contextmanager
    def _stall_on_write_error(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if not self._pipeline or isinstance(error, ResultsLostError):
                raise
            action = "it cannot be finished" if self._state is State.FINISHING else "frames cannot be stored"
            problem = f"{action}: {error.filename or self._path}: {error.strerror or error}"
            if problem != self._problem:
                log.error("run %s: %s; retrying", self.name, problem)
            self._set_state(State.STALLED, problem)
            self._heartbeat = time.monotonic()

    @contextmanager
    def _suspend_watchdog(self) -> Iterator[None]:
        self._is_busy = True
        try:
            yield
        finally:
            self._heartbeat, self._is_busy = time.monotonic(), False


def _get_message_size(message: messages.RunMessage) -> int:
    if isinstance(message, messages.SenderMessage):
        return max(len(message.payload), wire.MIN_MESSAGE_COST)
    return wire.MIN_MESSAGE_COST if isinstance(message, messages.OpenRequest) else 0
