"""The options of an exported figure, which are also the query parameters of the route `figures`."""

from typing import Literal

from pydantic import BaseModel, NonNegativeInt


class FigureOptions(BaseModel, frozen=True):
    nucleus: bool = False  # plots the largest ordered cluster's particles instead of the shares
    axis: str = ""  # "frame", "step", "time", or ":" and a curve's name; by default step if it increases, else frame
    curve: str = ""  # the name of the second curve
    hidden: list[int] = []  # labels
    compare: list[str] = []  # the names of other runs
    first: NonNegativeInt = 0
    last: NonNegativeInt | None = None
    frame: int | None = None  # the image whose sizes are plotted; by default all
    unit: Literal["", "nm", "px"] = ""
    doubtful: bool = True  # whether the sizes include doubtful images
    card: NonNegativeInt = 0  # index into the class cards
