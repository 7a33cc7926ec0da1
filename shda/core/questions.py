"""What a study asks, and what a task's source is. Studies state them, and the analysis reads them.

Both are columns of the table of runs.
"""

from enum import StrEnum


class Question(StrEnum):
    CATEGORIES = "categories"
    """Does the order of the source's classes matter? (Observation 1)"""
    FEATURES = "features"
    """Does the dataset from which the source comes matter? (Observation 1)"""
    NOISE_FOR_REAL = "noise for real"
    """Does noise do as well as a real source? Each level is one kind of source. (Observation 2)"""
    NOISE_SHARE = "noise share"
    """Does accuracy hold as noise is mixed into a real source? (Observation 2)"""
    NOISE_SHAPE = "noise shape"
    """Does noise of any scale, amount, width or distribution help? (Observation 2)"""
    SOURCE_LOSSES = "source losses"
    """Do gains follow the source's discriminability and transferability? (Observation 3)"""
    SHARED_PROJECTOR = "shared projector"
    """Does the order of the classes matter when both domains share one projector?"""
    RANKING = "ranking"
    """Which method is best?"""
    CURVE = "curve"
    """How does a score move with a setting, or with the number of labels? It enters no test."""


class SourceKind(StrEnum):
    REAL = "real"
    NOISE = "noise"
    MIXED = "mixed"
    INDICATORS = "indicators"
