"""The shape of each network. Importing this needs no PyTorch."""

from typing import Annotated, Literal, TypeVar

from msgspec import Meta, Struct
from msgspec.structs import replace

Count = Annotated[int, Meta(ge=1)]
CountOrZero = Annotated[int, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, lt=1)]


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class WordNetworkSettings(Settings, frozen=True, kw_only=True, tag_field="kind"):
    hidden: Count = 100
    character_channels: CountOrZero = 100
    """0 leaves characters out."""
    character_size: Count = 64
    embedding_attention: bool = False
    match_features: bool = False
    """Tells each word whether, and how closely, it occurs in the other text."""
    dropout: Share = 0.1
    word_dropout: Share = 0.2
    character_dropout: Share = 0.05
    wide_highway: bool = True
    """Runs the highway over words and characters side by side, as the studies do. Otherwise they are merged first."""
    embedding_norm: bool = True
    """Normalises the words before sinusoids are added to them. Without it, the positions drown the words."""
    embedding_attention_dropout: Share = 0.1
    scaled_start: bool = True
    """Draws the first weights so that each layer keeps its input's size. With PyTorch's, attention starts blind."""


class BidafSettings(WordNetworkSettings, frozen=True, kw_only=True, tag="bidaf"):
    cell: Literal["lstm", "gru"] = "lstm"
    attention: Literal["context-query", "gated"] = "context-query"
    self_matching: bool = False
    modelling_layers: Count = 2
    fusion: bool = False
    """Projects the attention's output to a quarter of its width, which makes the modelling layer cheaper."""
    passage_heads: CountOrZero = 0
    """Heads of a self-attention layer after the first modelling layer; 0 leaves it out."""

    def __post_init__(self) -> None:
        if self.passage_heads and 2 * self.hidden % self.passage_heads:
            raise ValueError("passage_heads must divide twice hidden")
        if self.embedding_attention and self.hidden % 4:
            raise ValueError("with embedding_attention, hidden must be a multiple of 4")


class QanetSettings(WordNetworkSettings, frozen=True, kw_only=True, tag="qanet"):
    hidden: Count = 96
    feed_forward: Count = 48
    heads: Count = 4
    positions: Literal["absolute", "relative"] = "relative"
    max_distance: Count = 400
    """Tokens that are further apart count as this far apart. 400 tells apart all in a window of the usual length."""
    distances_per_head: bool = True
    blocks: Count = 7
    layer_dropout: Share = 0.1
    """The chance that a stack's last branch is skipped in a training step; earlier ones are skipped less."""

    def __post_init__(self) -> None:
        if self.hidden % self.heads or self.hidden % 4:
            raise ValueError("hidden must be a multiple of heads, and of 4")


class EncoderSettings(Settings, frozen=True, kw_only=True, tag_field="kind", tag="encoder"):
    """A BERT-style encoder, whose layers may differ in width. The shape comes from a checkpoint."""

    vocabulary: int
    hidden: int
    positions: int
    types: int
    head_size: int
    heads: tuple[int, ...]
    feed_forward: tuple[int, ...]
    epsilon: float
    code_width: int = 0
    """If not 0, the word embeddings are frozen, and stored as one byte for this many numbers."""
    embedding: int = 0
    """The embeddings' width, if it is not `hidden`, as in the small ELECTRA."""


class ForeignSettings(Settings, frozen=True, kw_only=True, tag_field="kind", tag="transformers"):
    """Any other encoder, run by transformers' own code."""

    config: str
    """Its config.json."""
    positions: int
    takes_types: bool


NetworkSettings = BidafSettings | QanetSettings | EncoderSettings | ForeignSettings


WordSettings = TypeVar("WordSettings", bound=WordNetworkSettings)
_WIRING = (
    *("wide_highway", "embedding_norm", "embedding_attention_dropout", "scaled_start"),
    *("max_distance", "distances_per_head"),
)


def wired_like(settings: WordSettings, trained: object) -> WordSettings:
    """For going on from trained weights: how the layers are joined follows those, unless `settings` chooses."""
    usual = type(settings)()
    left_open = (name for name in _WIRING if getattr(settings, name, None) == getattr(usual, name, ...))
    return replace(settings, **{name: getattr(trained, name) for name in left_open if hasattr(trained, name)})
