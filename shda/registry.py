"""The built-in methods, described without importing them."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

from shda.errors import InputError


@dataclass(frozen=True)
class Method:
    """Where a method lives, and what a planner needs to know about it.

    ``role`` is ``baseline`` (labelled rows only), ``paper``, ``control``, ``ours`` or ``user``.
    A ``neural`` method trains with torch and takes a ``device``. If a method ``has_oracle``, its
    authors report their best epoch, so the evaluator scores every epoch too.
    """

    path: str
    role: str
    uses_source: bool = True
    neural: bool = False
    has_oracle: bool = False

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


METHODS = {
    "svmt": Method("shda.methods.svmt:SVMt", "baseline", uses_source=False),
    "nnt": Method("shda.methods.nnt:NNt", "baseline", uses_source=False, neural=True),
    "shfa": Method("shda.methods.shfa:SHFA", "paper"),
    "cdls": Method("shda.methods.cdls:CDLS", "paper"),
    "ddacl": Method("shda.methods.ddacl:DDACL", "paper"),
    "tnt": Method("shda.methods.tnt:TNT", "paper"),
    "stn": Method("shda.methods.stn:STN", "paper", neural=True),
    "ssan": Method("shda.methods.ssan:SSAN", "paper", neural=True, has_oracle=True),
    "jmea": Method("shda.methods.jmea:JMEA", "paper", neural=True),
    "ktf": Method("shda.methods.ktf:KTF", "paper", neural=True),
    "hocn": Method("shda.methods.hocn:HoCN", "paper", neural=True),
    "graph_self_training": Method(
        "shda.methods.graph_self_training:GraphSelfTraining", "ours", uses_source=False
    ),
    "self_training": Method(
        "shda.methods.self_training:SelfTraining", "control", uses_source=False
    ),
    "label_spreading": Method(
        "shda.methods.label_spreading:LabelSpreading", "control", uses_source=False
    ),
}

UNIVERSAL_METHODS = {
    "source_only": Method("shda.universal.source_only:SourceOnly", "baseline", neural=True),
    "dann": Method("shda.universal.dann:DANN", "paper", neural=True),
    "osbp": Method("shda.universal.osbp:OSBP", "paper", neural=True),
    "uan": Method("shda.universal.uan:UAN", "paper", neural=True),
    "suan": Method("shda.universal.suan:SUAN", "paper", neural=True),
    "ovanet": Method("shda.universal.ovanet:OVANet", "paper", neural=True),
    "open_prototypes": Method("shda.universal.open_prototypes:OpenPrototypes", "ours"),
}


def find_method(name: str, known: dict[str, Method] = METHODS) -> Method:
    """Look up a config key or class name, in any letter case, or ``package.module:Class``."""
    if ":" in name:
        return Method(name, "user")
    for key, method in known.items():
        if name.lower() in (key, method.class_name.lower()):
            return method
    raise InputError(
        f"Unknown method {name!r}. Choose from {', '.join(known)}, or give package.module:Class."
    )
