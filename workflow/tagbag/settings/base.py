"""What all settings have in common: they are checked, frozen, and named by a hash."""

import hashlib
import json
from typing import Annotated, Any, Literal, Self, TypeVar, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from tagbag.errors import TagbagError
from tagbag.settings.messages import explain

Item = TypeVar("Item")


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


Several = Annotated[tuple[Item, ...], BeforeValidator(_listed)]  # `K: 5` is `K: [5]`
AnyCase = Annotated[Item, BeforeValidator(lambda v: v.strip().lower() if isinstance(v, str) else v)]
MayBeEmpty = Annotated[Item, BeforeValidator(lambda v: {} if v is None else v)]  # a bare `key:`
Name = Annotated[
    str, Field(pattern=r"^\w[\w.-]{0,79}$", title="a name of letters, digits, `.`, `_` and `-`")
]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Share = Annotated[float, Field(gt=0, le=1)]
Seconds = Annotated[float, Field(ge=1, le=86400)] | None  # of a clip; None for all
Auto = AnyCase[Literal["auto"]]
Pooling = Literal["sum-sqrt", "mean-std", "mean", "segments"]
Solver = Literal["fast", "reference"]


def digest(*values: Any, length: int = 12) -> str:
    """Hash settings and anything that JSON can hold."""
    text = json.dumps(values, sort_keys=True, default=lambda value: value.model_dump(mode="json"))
    return hashlib.sha256(text.encode()).hexdigest()[:length]


class Settings(BaseModel):
    """A section of the config. Give each field a type, a default and a description."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,  # a job pays only for the sections that it reads
    )

    @model_validator(mode="before")
    @classmethod
    def _empty_section(cls, value: Any) -> Any:
        return {} if value is None else value

    @field_validator("*", mode="before")
    @classmethod
    def _null_as_text(cls, value: Any, info: ValidationInfo) -> Any:
        """Snakemake's ``--config`` gives every value as text."""
        nullable = type(None) in get_args(cls.model_fields[str(info.field_name)].annotation)
        return None if nullable and isinstance(value, str) and value.lower() == "null" else value

    @classmethod
    def read(cls, value: Any, place: str = "") -> Self:
        """Check what a user wrote at ``place`` in the config, or name the first mistake."""
        try:
            return cls.model_validate(value)
        except ValidationError as error:
            raise TagbagError(explain(error, cls.model_json_schema(), place)) from None

    def given(self, key: str) -> bool:
        """Tell whether the user wrote ``key``, even with its default value."""
        return key in self.model_fields_set

    def changed(self, **values: Any) -> Self:
        return self.model_copy(update=values)
