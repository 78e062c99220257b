"""What the user says about a file's columns. Whatever is left out is found by name."""

from typing import Annotated

from pydantic import Field, field_validator

from bakeoff_judge.importers.limits import MAX_COLUMNS
from bakeoff_judge.record import Record

Column = Annotated[str, Field(max_length=200)]


class ColumnChoice(Record):
    template: str | None = Field(None, description="Such as `Translate: {{text}}`.")
    prompt_column: Column | None = Field(None, description="The column with the prompt.")
    expected_column: Column | None = Field(None, description="The column with the right answer.")
    id_column: Column | None = Field(None, description="The column that names each case.")
    fields: tuple[Column, ...] = Field(
        (), max_length=MAX_COLUMNS, description="Columns that the reply must give as JSON."
    )

    def __bool__(self) -> bool:
        return any(value for _, value in self)

    @field_validator("fields", mode="before")
    @classmethod
    def _split(cls, fields: object) -> object:
        """`A,B` as it is typed."""
        if isinstance(fields, str):
            return [name.strip() for name in fields.split(",") if name.strip()]
        return () if fields is None else fields
