"""A grid file: which subgroups and settings to try, and the cells that they make."""

from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from asd_vam.core.errors import InputError, listing
from asd_vam.core.records import Record
from asd_vam.core.settings import Settings
from asd_vam.core.yaml_files import read_record

MAX_CELLS = 2000
_VALIDATION_KEYS = ("split", "repeats")


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


Axes = dict[str, Annotated[list[Any], BeforeValidator(_as_list), Field(min_length=1)]]


class Grid(Record):
    study: str | None = None
    subgroups: dict[str, str | None] = Field(default={"all": None}, min_length=1)
    """Name -> a condition, as for --where."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """The same in every cell."""
    grid: Annotated[list[Axes], BeforeValidator(_as_list)] = Field(default=[{}], min_length=1)
    """Every combination within each block is a cell."""
    importance: bool = True


@dataclass(frozen=True, eq=False)
class Cell:
    subgroup: str
    where: str | None
    varied: dict[str, Any]
    choices: dict[str, Any]
    """`varied` over the grid's common settings."""

    @property
    def name(self) -> str:
        return ", ".join([self.subgroup, *(f"{key}={shown(value)}" for key, value in self.varied.items())])


def shown(value: object) -> str:
    if isinstance(value, list):
        return "+".join(map(str, value))
    return Path(value).stem if isinstance(value, str) and value.endswith((".yaml", ".yml")) else str(value)


def read_grid(path: Path) -> tuple[Grid, list[Cell]]:
    grid = read_record(Grid, path)
    known = (*Settings.model_fields, *_VALIDATION_KEYS)
    if unknown := [key for block in (grid.settings, *grid.grid) for key in block if key not in known]:
        raise InputError(f"{path}: there is no setting {listing(unknown)}. The settings are {listing(known, 50)}.")
    count = len(grid.subgroups) * sum(prod(map(len, block.values())) for block in grid.grid)
    if count > MAX_CELLS:
        raise InputError(f"{path}: the grid has {count} cells, and the limit is {MAX_CELLS}. Split it.")
    combinations = [dict(zip(block, values, strict=True)) for block in grid.grid for values in product(*block.values())]
    cells = [
        Cell(subgroup, where, varied, grid.settings | varied)
        for subgroup, where in grid.subgroups.items()
        for varied in combinations
    ]
    named: dict[str, Cell] = {}
    for cell in cells:
        if named.setdefault(cell.name, cell).choices != cell.choices:
            raise InputError(f"{path}: two different cells are both called '{cell.name}'. Rename a feature set's file.")
    return grid, list(named.values())
