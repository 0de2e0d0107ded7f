"""The terms that a text is found by."""

import unicodedata
from functools import lru_cache
from zlib import crc32

import regex

from demur.text.words import STOP_WORDS

_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{L}\p{N}\p{M}]{1,40}")
_PART = regex.compile(r"\p{Lu}+(?=\p{Lu}\p{Ll}{2})|\p{Lu}*\p{Ll}+|\p{Lu}+|\p{N}+")
_OPTION = regex.compile(r"[(\[`'\"]?(-\w)\b(?!-)")
_COMPOUND = regex.compile(r"[\p{L}\p{N}]+(?:[_./-][\p{L}\p{N}]+){1,6}")
_ACCENT = regex.compile(r"[\u0300-\u036f]")
_ACRONYMS = ("IT", "US")
_LONGEST_CHUNK = 200

Term = int
"""A hash of a word's stem. Numbers sort and load much faster than words do."""


def words_of(text: str) -> list[str]:
    return _WORD.findall(text)


@lru_cache(maxsize=50_000)
def term_of(word: str) -> Term:
    from Stemmer import Stemmer

    bare = word if word.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", word))
    return crc32(Stemmer("english", 0).stemWord(bare.lower()).encode())  # A stemmer may not be shared between threads.


def terms_of(text: str) -> list[Term]:
    """`mod_cache` and `ModCache` count whole, and by their parts. So does `2.4.58`. An option keeps its case: `-C`."""
    return [term for chunk in text.split() for term in (_cached if len(chunk) < _LONGEST_CHUNK else _terms)(chunk)]


def _terms(chunk: str) -> tuple[Term, ...]:
    words = words_of(chunk)
    parts = [part for word in words if len(own := _PART.findall(word)) > 1 for part in own]
    wholes = ["".join(words_of(whole)) for whole in _COMPOUND.findall(chunk)] if len(words) > 1 else []
    kept = [word for word in (*words, *parts, *wholes) if word.lower() not in STOP_WORDS or word in _ACRONYMS]
    option = _OPTION.match(chunk)
    return (*map(term_of, kept), *([crc32(option[1].encode())] if option else []))


_cached = lru_cache(maxsize=100_000)(_terms)
