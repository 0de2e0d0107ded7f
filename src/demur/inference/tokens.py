"""From text to tokens, and from windows to the arrays that a network takes."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers
from numpy.typing import NDArray

from demur.inference.windows import Ints, Tokens, Units, Window, WindowSettings, cut_windows
from demur.text.sentences import encodable
from demur.text.words import split_words, without_shouting, word_spans
from demur.vectors.word_vectors import WordVectors

Arrays = dict[str, NDArray[Any]]

PADDING, NULL = 0, 1
WORD_LENGTH = 16
CHARACTERS = 384
_STEM = 5
_FIRST_UNSPACED_CODE = 0x2E80
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])


class Tokenizer(ABC):
    def __init__(self, settings: WindowSettings) -> None:
        self.settings = settings

    @abstractmethod
    def tokenize(self, text: str) -> Tokens: ...

    @abstractmethod
    def as_typed(self, text: str) -> Tokens:
        """As transformers would tokenize it: spacing counts, and `words` are the tokenizer's own."""

    @abstractmethod
    def units(self, text: str) -> Units: ...

    @abstractmethod
    def room(self, question_length: int) -> int:
        """How many units of context fit into a window."""

    @abstractmethod
    def arrays(self, windows: Sequence[Window], step: int = 1) -> Arrays:
        """Lengths are padded to multiples of `step`."""

    @abstractmethod
    def word_of(self, unit: Any) -> str | None:
        """The word that a unit spells, if it spells a whole one."""

    @abstractmethod
    def unit_of(self, word: str) -> Any | None:
        """The one unit that spells a word, if there is one."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    def windows(self, question: Units, tokens: Tokens) -> Iterator[Window]:
        question = question[: self.settings.question]
        return cut_windows(question, tokens, self.room(len(question)), self.settings.overlap)


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _spaces(codes: NDArray[np.uint32]) -> NDArray[np.bool_]:
    return _IS_SPACE.take(codes, mode="clip")


def _squeezed(text: str) -> str:
    return without_shouting(" ".join(encodable(text).split()))


def _word_numbers(spaces: NDArray[np.bool_], starts: Ints) -> Ints:
    return np.searchsorted(np.flatnonzero(spaces[:-1] & ~spaces[1:]), starts)


def _rounded_up(length: int, step: int) -> int:
    return length + -length % step


def padded(rows: Sequence[Sequence[int]], step: int) -> Ints:
    table = np.zeros((len(rows), _rounded_up(max(1, *map(len, rows)), step)), np.int64)
    for target, row in zip(table, rows, strict=True):
        target[: len(row)] = row
    return table


class WordTokenizer(Tokenizer):
    """For BiDAF and QANet. Each distinct word of a batch is described once, and the texts point at it."""

    def __init__(self, vectors: WordVectors, settings: WindowSettings) -> None:
        super().__init__(settings)
        self.vectors = vectors
        self._record = np.dtype(
            [("vectors", np.float32, (vectors.size,)), ("characters", np.int32, WORD_LENGTH), ("forms", np.int32, 2)]
        )
        self._describe = lru_cache(maxsize=131_072)(self._described)

    def tokenize(self, text: str) -> Tokens:
        spans = word_spans(text)
        starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
        anywhere = np.ones(len(spans), bool)
        words = _word_numbers(_spaces(_code_points(text)), starts)
        return Tokens(text, [text[start:end] for start, end in spans], starts, ends, words, anywhere, anywhere)

    def as_typed(self, text: str) -> Tokens:
        tokens = self.tokenize(text)
        return replace(tokens, words=np.arange(len(tokens.units)))

    def units(self, text: str) -> Units:
        return split_words(text) or [text]

    def room(self, question_length: int) -> int:
        return self.settings.length

    def _described(self, word: str) -> bytes:
        characters = [code if code < 256 else 256 + code % (CHARACTERS - 256) for code in map(ord, word[:WORD_LENGTH])]
        characters += [PADDING] * (WORD_LENGTH - len(characters))
        # Two words match in lower case, or in their stem, when these numbers do.
        forms = [zlib.crc32(form.encode(errors="replace")) >> 1 | 1 for form in (word.lower(), word.lower()[:_STEM])]
        return self.vectors.vector(word).tobytes() + np.array(characters + forms, np.int32).tobytes()

    def arrays(self, windows: Sequence[Window], step: int = 1) -> Arrays:
        rows: dict[str, int] = {}
        contexts = [[NULL, *[rows.setdefault(word, len(rows) + 2) for word in window.context]] for window in windows]
        questions = [[rows.setdefault(word, len(rows) + 2) for word in window.question] for window in windows]
        records = bytes(2 * self._record.itemsize) + b"".join(map(self._describe, rows))
        size = _rounded_up(len(rows) + 2, step * step) * self._record.itemsize
        table = np.frombuffer(records.ljust(size, b"\0"), self._record)
        described = {name: table[name].copy() for name in ("vectors", "characters", "forms")}
        return described | {"context": padded(contexts, step), "question": padded(questions, step)}

    def word_of(self, unit: str) -> str:
        return unit

    def unit_of(self, word: str) -> str:
        return word

    def save(self, folder: Path) -> None:
        self.vectors.save(folder)


class SubwordTokenizer(Tokenizer):
    """For pretrained encoders, which read the question and the context as one sequence."""

    def __init__(self, pieces: tokenizers.Tokenizer, settings: WindowSettings) -> None:
        super().__init__(settings)
        self.pieces = pieces
        pieces.no_padding()
        pieces.no_truncation()
        pieces.encode_special_tokens = True  # So that a literal "[SEP]" stays text.
        sample = pieces.encode("a", "a")
        parts = sample.sequence_ids
        opening, closing = parts.index(0), len(parts) - parts[::-1].index(1)
        self._opening, self._closing = sample.ids[:opening], sample.ids[closing:]
        self._between = sample.ids[len(parts) - parts[::-1].index(0) : parts.index(1)]
        self._context_type = sample.type_ids[parts.index(1)]

    def tokenize(self, text: str) -> Tokens:
        codes = _code_points(text + " ")
        spaces = _spaces(codes)
        # Each run of spaces and line breaks is read as one space, so that layout does not change an answer.
        kept = np.flatnonzero(~spaces | np.append(False, ~spaces[:-1]))
        encoding = self.pieces.encode(_squeezed(text), add_special_tokens=False)
        starts, ends = np.array(encoding.offsets, np.int64).reshape(-1, 2).T
        starts, ends = kept[starts], kept[np.maximum(ends - 1, 0)] + 1
        # Some tokenizers count the space before a word into its first token.
        visible = np.append(np.flatnonzero(~spaces), len(text))
        starts = np.minimum(visible[np.searchsorted(visible, starts)], ends)
        blank = (starts == ends) | spaces[ends - 1]
        word_ids = np.array(encoding.word_ids, np.int64)
        same_word = (word_ids[1:] == word_ids[:-1]) & (starts[1:] == ends[:-1]) & ~blank[:-1]
        inside = np.zeros(len(starts) + 1, bool)
        inside[1:-1] = (same_word & (codes[starts[1:]] < _FIRST_UNSPACED_CODE)) | (starts[1:] < ends[:-1])
        words = _word_numbers(spaces, starts)
        return Tokens(text, encoding.ids, starts, ends, words, ~inside[:-1] & ~blank, ~inside[1:] & ~blank)

    def as_typed(self, text: str) -> Tokens:
        encoding = self.pieces.encode(encodable(text), add_special_tokens=False)
        starts, ends = np.array(encoding.offsets, np.int64).reshape(-1, 2).T
        anywhere = np.ones(len(starts), bool)
        return Tokens(text, encoding.ids, starts, ends, np.array(encoding.word_ids, np.int64), anywhere, anywhere)

    def units(self, text: str) -> Units:
        return list(self.pieces.encode(_squeezed(text), add_special_tokens=False).ids)

    def room(self, question_length: int) -> int:
        return self.settings.length - question_length - len(self._opening + self._between + self._closing)

    def arrays(self, windows: Sequence[Window], step: int = 1) -> Arrays:
        ids, types, positions = [], [], []
        for window in windows:
            head = [*self._opening, *window.question, *self._between]
            ids.append([*head, *window.context, *self._closing])
            types.append([0] * len(head) + [self._context_type] * (len(ids[-1]) - len(head)))
            # The classifier token stands for no answer. A few encoders put it last.
            null = 0 if self._opening else len(ids[-1]) - 1
            positions.append([null, *range(len(head), len(head) + len(window.context))])
        lengths = np.array([len(row) for row in ids])
        # Padding may not reach past the encoder's last position.
        sequences = {
            name: padded(rows, step)[:, : max(self.settings.length, lengths.max())]
            for name, rows in (("ids", ids), ("types", types))
        }
        return sequences | {"positions": padded(positions, step), "lengths": lengths}

    def word_of(self, unit: int) -> str | None:
        word = (self.pieces.id_to_token(unit) or "").lstrip("\u0120\u2581")
        return word if word.isalpha() and self.unit_of(word) == unit else None

    def unit_of(self, word: str) -> int | None:
        units: list[int] = self.pieces.encode(" " + word, add_special_tokens=False).ids
        return units[0] if len(units) == 1 else None

    def save(self, folder: Path) -> None:
        self.pieces.save(str(folder / "tokenizer.json"), pretty=False)
