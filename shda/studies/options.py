"""The types that a config's values have, and the options that studies share."""

from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from shda.errors import unknown

T = TypeVar("T")


def _distinct(values: list[T]) -> list[T]:
    if repeated := [value for value in values if values.count(value) > 1]:
        raise ValueError(f"{repeated[0]!r} is listed twice.")
    return values


def _count_or_share(value: float) -> float:
    if value > 1 and value % 1:
        raise ValueError("Give a whole number of rows, or a share below 1.")
    return value


Count = Annotated[int, Field(ge=1)]
Size = Annotated[int, Field(ge=0)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Repeats = Annotated[int, Field(ge=1, le=1000)]
Labelled = Annotated[Positive, AfterValidator(_count_or_share)]
Text = Annotated[str, Field(min_length=1)]
Some = Annotated[list[T], Field(min_length=1), AfterValidator(_distinct)]
Pair = tuple[Text, Text]


class Model(BaseModel):
    """A part of a config. It refuses a key that it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                raise unknown("key", str(key), known)
        return given


class Options(Model):
    """Where these are absent, the config's own apply."""

    methods: Some[Text] | None = None
    trials: Repeats | None = None


class OnTasks(Options):
    tasks: Some[Pair]


class OnTargets(Options):
    targets: Some[Text]


class ClassSplit(Model):
    """Each group is a list of names, a number of the next free classes, or all that are left."""

    common: Size | list[str] | None = None
    source_private: Size | list[str] | None = None
    target_private: Size | list[str] | None = None
