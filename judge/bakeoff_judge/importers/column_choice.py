"""What the user says about a file's columns. Whatever is left out is found by name."""

from pydantic import Field, field_validator

from bakeoff_judge.record import Record


def names_in(text: str) -> tuple[str, ...]:
    """`A,B` as it is typed."""
    return tuple(name.strip() for name in text.split(",") if name.strip())


class ColumnChoice(Record):
    template: str | None = Field(None, description="Such as `Translate: {{text}}`.")
    prompt_column: str | None = Field(None, description="The column with the prompt.")
    expected_column: str | None = Field(None, description="The column with the right answer.")
    id_column: str | None = Field(None, description="The column that names each case.")
    fields: tuple[str, ...] = Field((), description="Columns that the reply must give as JSON.")

    def __bool__(self) -> bool:
        return any(value for _, value in self)

    @field_validator("fields", mode="before")
    @classmethod
    def _split(cls, fields: object) -> object:
        return names_in(fields) if isinstance(fields, str) else () if fields is None else fields
