"""What a line's own words say about its role, for formats that do not mark it."""

import re

from demur.text.words import STOP_WORDS

BULLETS = "\u2022\u25e6\u25aa\u25a0\u25cf\u25cb\u2023\u2043\u2219\u00b7\uf0b7\uf0a7\u2013*+-"
ITEM_MARK = re.compile(rf"(?:[{BULLETS}]|\(?(?:\d{{1,3}}|[a-z]|[ivx]{{2,5}})\)|\d{{1,3}}\.|[a-z]\.)\s+(?=\S)")
SECTION_NUMBER = re.compile(r"(?i:(?:chapter|section|article|appendix)\s+)?(\d{1,3}(?:\.\d{1,3})*)[.:]?\s+(?=[^\d\s])")
TICKED, UNTICKED = "\u2612", "\u2610"

_ROMAN = list(
    zip((1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1), "m cm d cd c xc l xl x ix v iv i".split(), strict=True)
)
_LARGEST_SPELT_NUMBER = 3999
_LONGEST_HEADING, _LONGEST_MARKED_HEADING = 70, 200
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|[()][0-9A-B])")
_SENTENCE_END = re.compile(r"[.!?:;\u3002][\"')\]\u201d\u2019]*$")
_SUPERSCRIPTS = str.maketrans(
    "0123456789+-\u2212", "\u2070\u00b9\u00b2\u00b3\u2074\u2075\u2076\u2077\u2078\u2079\u207a\u207b\u207b"
)


def without_terminal_codes(text: str) -> str:
    """Such as the colours of a log."""
    return _TERMINAL_CODE.sub("", text)


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-8:]))


def breaks_off(text: str) -> bool:
    """Whether it ends where no sentence can."""
    return text.endswith(",") or text[-20:].rsplit(maxsplit=1)[-1] in STOP_WORDS


def looks_like_heading(text: str, marked: bool = False) -> bool:
    """`marked`: whether an underline or a larger type says so too."""
    if not any(map(str.isalpha, text[:_LONGEST_MARKED_HEADING])):
        return False
    if marked:
        return len(text) <= _LONGEST_MARKED_HEADING
    begins_well = text[0].isupper() or bool(SECTION_NUMBER.match(text))
    return len(text) <= _LONGEST_HEADING and begins_well and text[-1] not in ".,;:!" and ": " not in text


def raised(text: str) -> str:
    """Superscript as plain text. A million, written as a power of ten, must not read as 106."""
    if re.fullmatch(r"[-+\u2212]?[0-9]+", text):
        return text.translate(_SUPERSCRIPTS)
    return text if not text[:1].isalnum() or text.lower() in ("st", "nd", "rd", "th") else f"^{text}"


def list_number(number: int, style: str) -> str:
    """`style` is named as in Word: `decimal`, `lowerLetter`, `upperRoman` and so on."""
    if not style.endswith(("Letter", "Roman")) or not 0 < number <= _LARGEST_SPELT_NUMBER:
        return f"{number:02}" if style == "decimalZero" else str(number)
    text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26) if style.endswith("Letter") else ""
    for worth, letters in _ROMAN if style.endswith("Roman") else ():
        times, number = divmod(number, worth)
        text += letters * times
    return text.upper() if style.startswith("upper") else text
