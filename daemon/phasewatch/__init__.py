"""Tell what structure every particle is in, while the simulation or microscope is still running."""

import lazy_loader

__version__ = "0.2.0"

# The names in __init__.pyi are imported on first use, so that `phasewatch --help` does not load numba and h5py.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
