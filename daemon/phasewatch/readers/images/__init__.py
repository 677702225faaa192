"""Read microscope files as images and stacks with a physical scale."""

from phasewatch.readers.images.formats import is_image
from phasewatch.readers.images.reading import read_images
from phasewatch.readers.images.slices import group_slices
from phasewatch_schemas.images import ImageOptions

__all__ = ["ImageOptions", "group_slices", "is_image", "read_images"]
