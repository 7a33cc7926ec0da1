"""The built-in methods, described without importing them."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from importlib import import_module
from typing import Any

from shda.errors import InputError

# Okabe and Ito's colours, then Tol's muted ones: both are made for colour-blind readers.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PINK, INDIGO, WINE, OLIVE = "#56B4E9", "#CC79A7", "#332288", "#882255", "#999933"
TEAL, GREY, SLATE, BLACK = "#44AA99", "#999999", "#555555", "#000000"


class Role(StrEnum):
    """A baseline learns from labelled rows alone, and a control is a textbook method."""

    BASELINE = "baseline"
    PAPER = "paper"
    CONTROL = "control"
    OURS = "ours"
    USER = "user"


@dataclass(frozen=True)
class Cost:
    """A run's rough seconds on one core, as a sum of terms. Rows and cells are of both domains."""

    fixed: float = 0.05
    per_row: float = 0
    per_cell: float = 1e-7
    per_pair: float = 0
    """For each class and pair of rows."""
    per_step: float = 0
    per_cell_step: float = 0
    """For each step and each cell that is not zero."""
    per_wide_step: float = 0
    """For each step, row and hidden unit of a two-layer projector."""


@dataclass(frozen=True)
class Method:
    """Where a method lives, and what a planner and a figure need to know about it.

    ``look`` is its colour and marker. A ``neural`` method trains with torch and takes a
    ``device``. If a method ``has_oracle``, its authors report their best epoch, so the evaluator
    scores every epoch too. If it ``shares_orders``, the class orders of a trial have work in
    common, and go into one job. A variant is another method's class, with ``settings`` and a
    ``label``.
    """

    path: str
    role: Role
    look: tuple[str, str] | None
    cost: Cost = Cost()
    uses_source: bool = True
    neural: bool = False
    has_oracle: bool = False
    shares_orders: bool = False
    label: str = ""
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def module(self) -> str:
        return self.path.partition(":")[0]

    @property
    def class_name(self) -> str:
        return self.path.partition(":")[2]

    def load(self) -> Any:
        """Import the estimator class."""
        try:
            return getattr(import_module(self.module), self.class_name)
        except (ModuleNotFoundError, AttributeError) as error:
            raise InputError(f"Cannot load the method {self.path}: {error}.") from error


def _network(path: str, role: Role, look: tuple[str, str], cost: Cost, **more: Any) -> Method:
    return Method(path, role, look, cost, neural=True, **more)


def _target_only(path: str, role: Role, look: tuple[str, str]) -> Method:
    return Method(path, role, look, uses_source=False)


BASELINE, PAPER, CONTROL, OURS = Role.BASELINE, Role.PAPER, Role.CONTROL, Role.OURS
ONE_LAYER = Cost(per_step=2e-3, per_cell_step=2e-8)
LABELLED_ROWS = Cost(per_step=3e-3)
PROJECTORS = Cost(per_step=2e-3, per_wide_step=2e-8, per_cell_step=8e-8)

METHODS = {
    "svmt": _target_only("shda.methods.svmt:SVMt", BASELINE, (GREY, "s")),
    "nnt": _network(
        "shda.methods.nnt:NNt", BASELINE, (SLATE, "o"), LABELLED_ROWS, uses_source=False
    ),
    "shfa": Method("shda.methods.shfa:SHFA", PAPER, (SKY, "v"), Cost(0.5, per_pair=1.2e-7)),
    "cdls": Method("shda.methods.cdls:CDLS", PAPER, (ORANGE, "^")),
    "ddacl": Method("shda.methods.ddacl:DDACL", PAPER, (GREEN, "D")),
    "tnt": Method(
        "shda.methods.tnt:TNT", PAPER, (PINK, "<"), Cost(0.7, 6e-4, 4e-7), shares_orders=True
    ),
    "stn": _network("shda.methods.stn:STN", PAPER, (BLUE, "o"), PROJECTORS),
    "ssan": _network(
        "shda.methods.ssan:SSAN",
        PAPER,
        (VERMILION, "s"),
        Cost(per_step=2e-3, per_wide_step=3e-8),
        has_oracle=True,
    ),
    "jmea": _network("shda.methods.jmea:JMEA", PAPER, (INDIGO, "P"), PROJECTORS),
    "ktf": _network("shda.methods.ktf:KTF", PAPER, (WINE, "X"), ONE_LAYER),
    "naf": _network("shda.methods.naf:NAF", PAPER, (TEAL, "*"), ONE_LAYER),
    "hocn": _network("shda.methods.hocn:HoCN", PAPER, (BLUE, "D"), ONE_LAYER),
    "graph_self_training": _target_only(
        "shda.methods.graph_self_training:GraphSelfTraining", OURS, (BLACK, "H")
    ),
    "self_training": _target_only("shda.methods.self_training:SelfTraining", CONTROL, (OLIVE, ">")),
    "label_spreading": _target_only(
        "shda.methods.label_spreading:LabelSpreading", CONTROL, (TEAL, "p")
    ),
}

UNIVERSAL_METHODS = {
    "source_only": _network(
        "shda.universal.source_only:SourceOnly", BASELINE, (SLATE, "o"), Cost(per_step=1e-3)
    ),
    "dann": _network("shda.universal.dann:DANN", PAPER, (SKY, "v"), Cost(per_step=9e-3)),
    "osbp": _network("shda.universal.osbp:OSBP", PAPER, (ORANGE, "^"), Cost(per_step=2e-3)),
    "uan": _network("shda.universal.uan:UAN", PAPER, (GREEN, "D"), Cost(per_step=0.016)),
    "suan": _network("shda.universal.suan:SUAN", PAPER, (BLUE, "o"), Cost(per_step=8e-3)),
    "ovanet": _network(
        "shda.universal.ovanet:OVANet", PAPER, (VERMILION, "s"), Cost(per_step=2e-3)
    ),
    "open_prototypes": Method("shda.universal.open_prototypes:OpenPrototypes", OURS, (BLACK, "H")),
}

VARIANTS = {
    "hocn_without_source": replace(
        METHODS["hocn"],
        role=BASELINE,
        look=(SLATE, "D"),
        cost=LABELLED_ROWS,
        uses_source=False,
        label="HoCN (β = 0)",
        settings={"beta": 0},
    ),
    "source_only_normalised": replace(
        UNIVERSAL_METHODS["source_only"],
        look=(GREY, "s"),
        label="SourceOnly (normalised)",
        settings={"normalised": True},
    ),
    "suan_w0_0": replace(
        UNIVERSAL_METHODS["suan"], look=(INDIGO, "P"), label="SUAN (w0 = 0)", settings={"w0": 0}
    ),
}


def find_method(name: str, known: dict[str, Method] = METHODS) -> Method:
    """Look up a config key or class name, in any letter case, or ``package.module:Class``."""
    if ":" in name:
        return Method(name, Role.USER, None, Cost(fixed=60))
    for key, method in known.items():
        if name.lower() in (key, method.class_name.lower()):
            return method
    raise InputError(
        f"Unknown method {name!r}. Choose from {', '.join(known)}, or give package.module:Class."
    )
