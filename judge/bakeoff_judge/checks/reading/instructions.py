"""IFEval's 25 instruction types: the arguments that each takes, and what it demands in words."""

from collections.abc import Mapping
from string import Formatter

DEMANDS = {
    "change_case:capital_word_frequency": (
        "{capital_relation} {capital_frequency} words in capitals"
    ),
    "change_case:english_capital": "English in capital letters only",
    "change_case:english_lowercase": "English in lower case only",
    "combination:repeat_prompt": "the request repeated first: {prompt_to_repeat!r}",
    "combination:two_responses": "two different responses, divided by ******",
    "detectable_content:number_placeholders": "at least {num_placeholders} [placeholders]",
    "detectable_content:postscript": "a postscript marked {postscript_marker!r}",
    "detectable_format:constrained_response": "'My answer is' with 'yes.', 'no.' or 'maybe.'",
    "detectable_format:json_format": "JSON and nothing else",
    "detectable_format:multiple_sections": (
        "at least {num_sections} sections marked {section_spliter!r} and a number"
    ),
    "detectable_format:number_bullet_lists": "exactly {num_bullets} bullet points",
    "detectable_format:number_highlighted_sections": "at least {num_highlights} *highlights*",
    "detectable_format:title": "a <<title>>",
    "keywords:existence": "the keywords {keywords}",
    "keywords:forbidden_words": "none of the words {forbidden_words}",
    "keywords:frequency": "{keyword!r} {relation} {frequency} times",
    "keywords:letter_frequency": "the letter {letter!r} {let_relation} {let_frequency} times",
    "language:response_language": "a reply in the language {language!r}",
    "length_constraints:nth_paragraph_first_word": (
        "{num_paragraphs} paragraphs, of which number {nth_paragraph} starts with {first_word!r}"
    ),
    "length_constraints:number_paragraphs": "{num_paragraphs} paragraphs, divided by ***",
    "length_constraints:number_sentences": "{relation} {num_sentences} sentences",
    "length_constraints:number_words": "{relation} {num_words} words",
    "punctuation:no_comma": "no commas",
    "startend:end_checker": "the ending {end_phrase!r}",
    "startend:quotation": "the whole reply inside double quotes",
}


def require_arguments(instruction: str, args: Mapping[str, object]) -> None:
    if instruction not in DEMANDS:
        raise ValueError(f"{instruction!r} is not one of IFEval's 25 instruction types")
    names = {name for _, name, _, _ in Formatter().parse(DEMANDS[instruction]) if name}
    if names != set(args):
        raise ValueError(f"{instruction} takes {', '.join(sorted(names)) or 'no arguments'}")
    for name, value in args.items():
        if name.endswith("relation"):
            fits, kind = value in ("at least", "less than"), "'at least' or 'less than'"
        elif name.startswith(("num_", "nth_")) or name.endswith("frequency"):
            fits, kind = isinstance(value, int) and value >= 0, "a whole number"
        elif name.endswith("words"):
            fits, kind = isinstance(value, list), "a list of words"
        else:
            fits, kind = isinstance(value, str) and bool(value.strip()), "text"
        if not fits:
            raise ValueError(f"{name} of {instruction} must be {kind}, not {value!r}")
