from tests.server.daemons import offline  # noqa: F401
