"""What a caller may ask for, and the refusal of anything else."""

from dataclasses import dataclass
from numbers import Integral, Real

from demur.errors import DemurError

MOST_ANSWERS = 100


@dataclass(frozen=True, kw_only=True)
class Options:
    max_error: float | None = None
    top_k: int = 1
    max_answer_words: int | None = None

    def __post_init__(self) -> None:
        if self.max_error is not None and not (isinstance(self.max_error, Real) and 0 < float(self.max_error) < 1):
            raise DemurError(f"max_error is {self.max_error!r}. Give a share between 0 and 1, such as 0.1 for 10%.")
        if not (isinstance(self.top_k, Integral) and 1 <= int(self.top_k) <= MOST_ANSWERS):
            raise DemurError(f"top_k is {self.top_k!r}. Give a whole number from 1 to {MOST_ANSWERS}.")
        words = self.max_answer_words
        if words is not None and not (isinstance(words, Integral) and int(words) >= 1):
            raise DemurError(f"max_answer_words is {words!r}. Give a whole number, at least 1.")


def require_text(text: object, role: str, remedy: str) -> str:
    if not isinstance(text, str):
        raise DemurError(f"The {role} is a {type(text).__name__}, not a str. {remedy}")
    if not text.strip():
        raise DemurError(f"The {role} is empty. {remedy}")
    return text
