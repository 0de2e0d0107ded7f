"""What a document's structure proposes: sentences, lists, code and sections. None of them cuts a list short."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from demur.answering.candidate import Candidate, Kind
from demur.documents.blocks import Block
from demur.documents.wording import ITEM_MARK
from demur.inference.decoding import LONGEST_QUOTE
from demur.retrieval.passage import Passage, Vicinity
from demur.retrieval.vicinity import REACH
from demur.text.sentences import sentence_spans

_MOST_SENTENCES_OF_A_PART = 5
"""Of a paragraph. The whole paragraph may have more."""
_MOST_UNITS_OF_A_PART = 6
_NUMBERED = re.compile(r"\(?\d{1,2}[.)]\s")
_SENTENCE_GAP = re.compile(r"[a-z)][.!?]\s+[A-Z]")
_LEANS_BACK = re.compile(r"(?i)(?:this|these|that|it|they|such|however|otherwise|then|also|but|for example|if not)\b")

Range = tuple[int, int]


class Unit(NamedTuple):
    """Blocks that belong together: a paragraph, or a lead-in with all that it introduces."""

    blocks: list[Block]

    @property
    def start(self) -> int:
        return self.blocks[0].start

    @property
    def end(self) -> int:
        return self.blocks[-1].end


def structural(passage: Passage, vicinity: Vicinity) -> Iterator[Candidate]:
    shapes = _Shapes(passage, vicinity)
    yield from shapes.runs_of_units()
    yield from shapes.parts_of_units()


def _units(blocks: dict[int, Block]) -> list[Unit]:
    units: list[Unit] = []
    first = -1
    for index, block in blocks.items():
        last = units[-1].blocks[-1] if units else block
        is_introduced = any(lead >= first for lead in block.leads)
        if units and (block.continues or is_introduced or block.kind == last.kind in ("item", "row")):
            units[-1].blocks.append(block)
        else:
            units.append(Unit([block]))
            first = index
    return units


class _Shapes:
    def __init__(self, passage: Passage, vicinity: Vicinity) -> None:
        self._passage, self._vicinity, self._excerpt = passage, vicinity, vicinity.excerpt
        self._units = _units(vicinity.blocks)

    def runs_of_units(self) -> Iterator[Candidate]:
        """A few units, or all up to an edge of the section."""
        units, vicinity = self._units, self._vicinity
        for first, unit in enumerate(units):
            opens = first == 0 and vicinity.opens
            for last in range(first, len(units)) if opens or self._is_own(unit.start, unit.end) else ():
                if units[last].end - unit.start > REACH:
                    break
                closes = last == len(units) - 1 and vicinity.closes
                if opens or closes or units[last].end == vicinity.own[1] or last - first < _MOST_UNITS_OF_A_PART:
                    blocks = [block for one in units[first : last + 1] for block in one.blocks]
                    traits = {"whole blocks": True, "opens its section": opens, "closes its section": closes}
                    traits |= {"a whole section": opens and closes, "one unit": first == last}
                    yield from self._candidate((unit.start, units[last].end), blocks, traits)

    def parts_of_units(self) -> Iterator[Candidate]:
        for unit in (unit for unit in self._units if self._is_own(unit.start, unit.end)):
            lead, *rest = unit.blocks
            if rest and lead.kind != rest[0].kind:
                yield from self._candidate((rest[0].start, unit.end), rest, {"whole blocks": True, "no lead-in": True})
                if sentences := self._sentences(lead)[1:]:
                    yield from self._candidate((sentences[-1][0], unit.end), unit.blocks, {"begins inside": True})
            for at, block in enumerate(unit.blocks):
                if self._is_own(block.start, block.end):
                    yield from self._parts_of_block(block, unit.blocks[at + 1 :] if at or block.kind == "item" else [])

    def _parts_of_block(self, block: Block, following: Sequence[Block]) -> Iterator[Candidate]:
        """`following`: the rest of its unit, unless the block is the lead-in of that."""
        is_step = bool(_NUMBERED.match(self._text(block.start, block.start + 5)))
        place = {"in a list": block.kind == "item", "one step": is_step}
        under = next((at for at, one in enumerate(following) if len(one.leads) <= len(block.leads)), len(following))
        if under:
            yield from self._candidate((block.start, following[under - 1].end), [block, *following[:under]], place)
        sentences = self._sentences(block)
        if block.kind in ("code", "row") or len(sentences) > _MOST_SENTENCES_OF_A_PART:
            yield from self._candidate((block.start, block.end), [block], place | {"whole blocks": True})
        for first, (start, _) in enumerate(sentences if block.kind not in ("code", "row") else ()):
            for _, end in sentences[first : first + _MOST_SENTENCES_OF_A_PART]:
                edges = {"begins inside": start > block.start, "ends inside": end < block.end}
                yield from self._candidate(
                    (start, end), [block], place | edges | {"whole blocks": not any(edges.values())}
                )

    def _sentences(self, block: Block) -> list[Range]:
        """Those that stand in the excerpt. A step's number is no sentence."""
        low = max(block.start, self._excerpt.offset)
        text = self._text(low, block.end)
        mark = found.end() if block.kind == "item" and (found := ITEM_MARK.match(text)) else 0
        spans = [(low + mark + start, low + mark + end) for start, end in sentence_spans(text[mark:])]
        return [(low, spans[0][1]), *spans[1:]] if spans else []

    def _candidate(self, place: Range, blocks: Sequence[Block], traits: dict[str, bool]) -> Iterator[Candidate]:
        (start, end), excerpt = place, self._excerpt
        if end - start > REACH or not self._is_own(start, end):
            return
        text, kinds = self._text(start, end), [block.kind for block in blocks]
        if len(text) < end - start or len(text.split()) > LONGEST_QUOTE:
            return
        kind = _kind(kinds, text)
        traits = traits | {
            "steps": kind == "list" and any(_NUMBERED.match(self._text(one.start, one.start + 5)) for one in blocks),
            "with code": "code" in kinds,
            "with rows": "row" in kinds,
            "with a term": kinds[0] == "term",
            "announces more": text.endswith(":"),
            "is a question": text.endswith("?"),
            "no closing mark": text[-1].isalnum() and kinds[-1] != "code",
            "leans on what is before": bool(_LEANS_BACK.match(text)),
            "what follows leans on it": bool(_LEANS_BACK.match(self._text(end, end + 20).lstrip())),
            "beyond its passage": start < self._vicinity.own[0] or end > self._vicinity.own[1],
        }
        low, high = self._vicinity.own
        own = {name: 1.0 for name, holds in traits.items() if holds}
        own["overlap with its passage"] = 2 * (min(end, high) - max(start, low)) / (end - start + high - low)
        yield Candidate(passage=self._passage, excerpt=excerpt, start=start, end=end, kind=kind, traits=own)

    def _is_own(self, start: int, end: int) -> bool:
        return start < self._vicinity.own[1] and self._vicinity.own[0] < end

    def _text(self, start: int, end: int) -> str:
        offset = self._excerpt.offset
        return self._excerpt.text[max(0, start - offset) : max(0, end - offset)]


def _kind(blocks: Sequence[str], text: str) -> Kind:
    if blocks.count("item") > 1:
        return "list"
    if "code" in blocks:
        return "code"
    return "sentence" if len(blocks) == 1 and len(_SENTENCE_GAP.findall(text)) < 2 else "section"
