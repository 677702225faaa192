"""Descriptors, which map each particle's neighborhood to one row of features."""

from phasewatch.descriptors.base import DESCRIPTORS, Descriptor, Projection, decode_descriptor
from phasewatch.descriptors.bond_order import BondOrder
from phasewatch.descriptors.laaf import Laaf
from phasewatch.descriptors.local_order import LocalOrder

__all__ = ["DESCRIPTORS", "BondOrder", "Descriptor", "Laaf", "LocalOrder", "Projection", "decode_descriptor"]
