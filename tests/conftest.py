import os
import tempfile

from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")

# Keys and default sockets go to a temporary directory, never to the user's.
_home = tempfile.TemporaryDirectory(prefix="pw-")
os.environ.update(XDG_CONFIG_HOME=_home.name, XDG_RUNTIME_DIR=_home.name)
