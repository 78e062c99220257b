"""`language`: the language of the reply."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from bakeoff_judge.checks.base import BaseCheck, Reply
from bakeoff_judge.checks.limits import CannotGrade

_SAMPLE_CHARS = 4_000
# All 55 profiles take 70 MB, so a reply is told only from the languages that models fall back on
# and from the wanted one's close relatives.
_COMMON = ("en", "de", "es", "fr", "it", "pt")
_RELATIVES = (
    ("hi", "mr", "ne"),
    ("ru", "uk", "bg", "mk"),
    ("ar", "fa", "ur"),
    ("sv", "da", "no"),
    ("pl", "cs", "sk"),
    ("hr", "sl"),
    ("fi", "et"),
    ("nl", "de"),
)


class LanguageCheck(BaseCheck):
    type: Literal["language"] = "language"
    value: str = Field(pattern=r"^[a-z]{2,3}$", description="An ISO 639 code, such as `de`.")

    @property
    def demand(self) -> str:
        return f"a reply in the language {self.value!r}"

    def problem(self, reply: Reply) -> str | None:
        return language_problem(self.value, reply.text)


def language_problem(wanted: str, answer: str) -> str | None:
    found = detect(answer, wanted)
    if found == wanted:
        return None
    return f"the language {found!r}" if found else "no language that could be told"


def detect(text: str, wanted: str) -> str | None:
    text = re.sub(r"```.*?```|https?://\S+", " ", text[:_SAMPLE_CHARS], flags=re.S).lower()
    kana, han, hangul = (
        len(re.findall(f"[{script}]", text))
        for script in ("\u3040-\u30ff", "\u3400-\u9fff", "\uac00-\ud7af")
    )
    # One of these characters says about as much as two or three letters.
    if 3 * (kana + han + hangul) > sum(map(str.isalpha, text)):
        if hangul > kana + han:
            return "ko"
        is_japanese = 10 * kana > han or (wanted == "ja" and han < 6)
        return "ja" if is_japanese else "zh"
    from langdetect.lang_detect_exception import LangDetectException

    detector = _profiles("en" if wanted in ("ja", "ko", "zh") else wanted).create()
    detector.append(text)
    try:
        ranked = detector.get_probabilities()
    except LangDetectException:
        return None
    return str(ranked[0].lang) if ranked else None


@lru_cache(maxsize=1)
def _profiles(wanted: str) -> Any:
    from langdetect.detector_factory import PROFILES_DIRECTORY, DetectorFactory

    folder = Path(PROFILES_DIRECTORY)
    if not (folder / wanted).is_file():
        raise CannotGrade(f"the language {wanted!r} cannot be recognised")
    relatives = next((group for group in _RELATIVES if wanted in group), ())
    factory = DetectorFactory()
    factory.set_seed(0)
    names = sorted({wanted, *_COMMON, *relatives})
    factory.load_json_profile([(folder / name).read_text(encoding="utf-8") for name in names])
    return factory
