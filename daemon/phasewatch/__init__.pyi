from .data_types import ColumnSpec as ColumnSpec
from .data_types import Frame as Frame
from .data_types import InputError as InputError
from .descriptors import BondOrder as BondOrder
from .descriptors import Descriptor as Descriptor
from .descriptors import Laaf as Laaf
from .descriptors import LocalOrder as LocalOrder
from .model import load_model as load_model
from .offline import label as label
from .readers import read as read
from .stages.base import Stage as Stage
from .store import open_run as open_run

__version__: str
