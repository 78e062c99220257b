"""A choice of columns, checked and ready to apply to rows."""

from dataclasses import dataclass
from typing import Self

from bakeoff_judge.errors import InputError
from bakeoff_judge.importers.column_choice import ColumnChoice
from bakeoff_judge.importers.columns import plain
from bakeoff_judge.importers.template import Template


@dataclass(frozen=True)
class Wishes:
    template: Template | None
    columns: dict[str, str]
    fields: tuple[str, ...]

    @classmethod
    def of(cls, choice: ColumnChoice | str | None) -> Self:
        if not isinstance(choice, ColumnChoice):
            choice = ColumnChoice(template=choice)
        if choice.template and choice.prompt_column:
            raise InputError("a template and a prompt column both make the prompt; give one")
        if choice.fields and choice.expected_column:
            raise InputError("fields and an expected column both make the key; give one")
        named = {
            "prompt": choice.prompt_column,
            "expected": choice.expected_column,
            "id": choice.id_column,
        }
        return cls(
            Template(choice.template) if choice.template else None,
            {field: column for field, column in named.items() if column},
            choice.fields,
        )

    @property
    def optional_names(self) -> set[str]:
        """The plain names of the chosen columns that a row may leave empty."""
        named = (column for field, column in self.columns.items() if field != "prompt")
        return set(map(plain, [*named, *self.fields]))

    @property
    def names(self) -> set[str]:
        """The plain names that the header must have."""
        variables = self.template.variables if self.template else set()
        return variables | set(map(plain, [*self.columns.values(), *self.fields]))
