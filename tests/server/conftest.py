from tests.server.daemons import daemon, extend_timeouts, offline, restore_signal_handlers  # noqa: F401
