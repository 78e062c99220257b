"""`ifeval`: IFEval's instructions by its strict rules, so that scores compare with its own."""

import re
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from bakeoff_judge.checks.base import BaseCheck, Reply, quote, shorten
from bakeoff_judge.checks.kinds.count import count
from bakeoff_judge.checks.kinds.language import language_problem
from bakeoff_judge.checks.kinds.letter_case import LetterCaseCheck
from bakeoff_judge.checks.reading.instructions import DEMANDS, require_arguments
from bakeoff_judge.checks.reading.json_text import parse_json
from bakeoff_judge.checks.reading.prose import unfence
from bakeoff_judge.checks.reading.wording import whole_words


class IfevalCheck(BaseCheck):
    """One IFEval instruction, under its own id and argument names, by the strict rules."""

    type: Literal["ifeval"] = "ifeval"
    instruction: str
    args: dict[str, int | str | list[str]] = Field(default_factory=dict)

    @field_validator("args", mode="before")
    @classmethod
    def _drop_unset(cls, args: object) -> object:
        # Hugging Face's copy lists every argument of every type, with nulls.
        if isinstance(args, dict):
            return {name: value for name, value in args.items() if value is not None}
        return args

    @model_validator(mode="after")
    def _require_arguments(self) -> Self:
        require_arguments(self.instruction, self.args)
        return self

    @property
    def demand(self) -> str:
        return shorten(DEMANDS[self.instruction].format(**self.args), 160)

    def problem(self, reply: Reply) -> str | None:
        return _problem(self, reply.text)


def _problem(check: IfevalCheck, answer: str) -> str | None:
    args: dict[str, Any] = check.args
    text, lower = answer.strip(), answer.strip().lower()
    match check.instruction.partition(":")[2]:
        case "capital_word_frequency":
            found = sum(word.isupper() for word in re.findall(r"\w+(?:-\w+)*", text))
            return _related(found, args["capital_relation"], args["capital_frequency"])
        case "english_capital" | "english_lowercase" as name:
            case = LetterCaseCheck(value="upper" if name == "english_capital" else "lower")
            return case.problem(Reply(text)) or language_problem("en", text)
        case "repeat_prompt":
            return (
                None if lower.startswith(args["prompt_to_repeat"].strip().lower()) else quote(text)
            )
        case "two_responses":
            parts = _divided(text, "******")
            return _exactly(len(parts), 2) or ("the same twice" if parts[0] == parts[1] else None)
        case "number_placeholders":
            found = len(re.findall(r"\[[^\[\]\n]*\]", text))
            return _related(found, "at least", args["num_placeholders"])
        case "postscript":
            marker = re.escape(args["postscript_marker"].lower()).replace(r"\.", r"\. ?")
            return None if re.search(marker.removesuffix(" ?"), lower) else "none"
        case "constrained_response":
            return None if re.search(r"My answer is (?:yes|no|maybe)\.", text) else quote(text)
        case "json_format":
            try:
                parse_json(unfence(text))
            except ValueError as error:
                return f"invalid JSON ({error})"
            return None
        case "multiple_sections":
            found = len(re.findall(rf"{re.escape(args['section_spliter'].strip())}\s?\d+", text))
            return _related(found, "at least", args["num_sections"])
        case "number_bullet_lists":
            found = sum(bool(re.match(r"\s*(?:\*[^*]|-)", line)) for line in text.splitlines())
            return _exactly(found, args["num_bullets"])
        case "number_highlighted_sections":
            marked = re.findall(r"\*([^\n*]*)\*", text) + re.findall(r"\*\*([^\n*]*)\*\*", text)
            found = sum(bool(part.strip()) for part in marked)
            return _related(found, "at least", args["num_highlights"])
        case "title":
            titles = re.findall(r"<<([^\n<>]+)>>", text)
            return None if any(map(str.strip, titles)) else "none"
        case "existence":
            missing = [word for word in args["keywords"] if word.lower() not in lower]
            return f"no {quote(*missing)}" if missing else None
        case "forbidden_words":
            words = args["forbidden_words"]
            used = [word for word in words if re.search(whole_words(word.lower()), lower)]
            return quote(*used) if used else None
        case "frequency":
            found = lower.count(args["keyword"].strip().lower())
            return _related(found, args["relation"], args["frequency"])
        case "letter_frequency":
            found = lower.count(args["letter"].lower())
            return _related(found, args["let_relation"], args["let_frequency"])
        case "response_language":
            return language_problem(args["language"], text)
        case "nth_paragraph_first_word":
            return _paragraph_start(text, **args)
        case "number_paragraphs":
            return _exactly(len(_divided(text, "***")), args["num_paragraphs"])
        case "number_sentences":
            return _related(count("sentences", text), args["relation"], args["num_sentences"])
        case "number_words":
            return _related(len(re.findall(r"\w+", text)), args["relation"], args["num_words"])
        case "no_comma":
            return _exactly(text.count(","), 0)
        case "end_checker":
            ends = lower.strip('"').endswith(args["end_phrase"].strip().lower())
            return None if ends else quote(text[-60:])
        case "quotation":
            return None if len(text) > 1 and text[0] == text[-1] == '"' else quote(text)
    raise NotImplementedError(check.instruction)


def _related(found: int, relation: str, limit: int) -> str | None:
    return None if (found >= limit) == (relation == "at least") else str(found)


def _exactly(found: int, wanted: int) -> str | None:
    return None if found == wanted else str(found)


def _divided(text: str, divider: str) -> list[str]:
    """The parts between dividers; none if one in the middle is empty."""
    parts = [part.strip() for part in text.split(divider)]
    return list(filter(None, parts)) if all(parts[1:-1]) else []


def _paragraph_start(
    text: str, num_paragraphs: int, nth_paragraph: int, first_word: str
) -> str | None:
    paragraphs = [part for part in text.split("\n\n") if part.strip()]
    if len(paragraphs) != num_paragraphs or not 0 < nth_paragraph <= len(paragraphs):
        return f"{len(paragraphs)} paragraphs"
    word = re.split(r"[.,?!'\"]", paragraphs[nth_paragraph - 1].split()[0].lstrip("'\""))[0]
    return None if word.lower() == first_word.lower() else quote(word)
