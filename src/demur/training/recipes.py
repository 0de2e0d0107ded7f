"""Every setting of a training run, and the named recipes. Importing this needs no PyTorch."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from demur.augment.chances import Chances
from demur.errors import DemurError, unknown_name, wrong_value
from demur.networks.settings import BidafSettings, Count, CountOrZero, QanetSettings, Settings, Share

Positive = Annotated[float, Meta(gt=0, le=1e12)]
Weight = Annotated[float, Meta(ge=0, le=1e12)]
Fraction = Annotated[float, Meta(ge=0, le=1)]

BUDGETS = ("epochs", "examples", "minutes")


class MixingSettings(Settings, frozen=True, kw_only=True):
    temperature: Positive = 0.5
    alpha: Positive = 0.75
    weight: Weight = 600
    null_weight: Weight | None = None
    """W[0]. None stands for 1 in semi and 0.5 in semi-w."""
    split: Fraction = 0.5
    """The share of the mixed batch that is scored by cross entropy; the rest, by squared distance."""
    ramp: Fraction = 0.3
    """The share of the run over which the squared term's weight rises from 0."""


class Recipe(Settings, frozen=True, kw_only=True):
    network: BidafSettings | QanetSettings | None = None
    """None where it comes from `init`."""
    vectors: str | None = None
    vector_size: Count = 128
    init: str | None = None
    teacher: str | None = None

    epochs: Positive | None = None
    examples: Count | None = None
    minutes: Positive | None = None
    batch: Count = 64
    seed: Annotated[int, Meta(ge=0, lt=2**63 - 1)] = 0

    optimiser: Literal["adadelta", "adamw"] = "adamw"
    learning_rate: Positive = 0.001
    warmup_steps: CountOrZero = 0
    cooldown: Fraction = 0
    """The last share of the run, over which the learning rate falls to 0."""
    weight_decay: Weight = 0
    clip: Positive = 5
    average: Share = 0.999
    precision: Literal["auto", "fp32"] = "auto"
    encoder_dropout: Share = 0
    frozen_layers: CountOrZero = 0
    """An encoder's lowest layers, with its embeddings, that stay as they are. Each saves two thirds of its time."""

    edits: bool = False
    everyday: Chances = Chances()
    mixing: Literal["off", "semi", "semi-w"] = "off"
    mix: MixingSettings = MixingSettings()

    teacher_share: Fraction = 0.7
    teacher_temperature: Positive = 2
    prune_to: CountOrZero = 0
    """Weights to keep in an encoder's layers; 0 keeps all. Without a `teacher`, the unpruned encoder teaches."""
    prune_examples: Count = 384
    code_width: CountOrZero = 0
    states_weight: Weight = 2

    window: Count | None = None
    overlap: CountOrZero | None = None
    max_answer_words: Count | None = None

    held_out: Annotated[float, Meta(gt=0, lt=1)] = 0.1
    validations: Count = 10
    validation_questions: Count = 12_000
    keep: Literal["best", "last"] = "best"
    """Which validated checkpoint becomes the reader."""
    int8: Literal["auto", "always"] = "auto"
    """With `auto`, the reader stays in fp32 if int8 costs it too much F1."""

    def __post_init__(self) -> None:
        if all(getattr(self, budget) is None for budget in BUDGETS):
            raise ValueError("a run needs a budget in epochs, examples or minutes")


_GLOVE = "glove.840B.300d"


def _bidaf(**network: Any) -> Recipe:
    return Recipe(
        network=BidafSettings(**network),
        vectors=_GLOVE,
        epochs=30,
        validations=30,
        optimiser="adadelta",
        learning_rate=0.5,
        max_answer_words=15,
    )


def _qanet(mixing: Literal["off", "semi", "semi-w"] = "off", **network: Any) -> Recipe:
    return Recipe(
        network=QanetSettings(**network),
        vectors=_GLOVE,
        epochs=40,
        validations=40,
        batch=24,
        warmup_steps=1000,
        edits=mixing != "off",
        mixing=mixing,
        max_answer_words=15,
    )


_LARGE: dict[str, Any] = {"hidden": 128, "heads": 8, "feed_forward": 32}

_ADAPTING = Recipe(
    examples=10_000,
    batch=12,
    learning_rate=5e-5,
    warmup_steps=30,
    cooldown=0.8,
    clip=1,
    average=0,
    frozen_layers=2,
    everyday=Chances(retype=0.4, shout=0.03, shorten=0.05, layout=0.5, distract=0.2),
    max_answer_words=40,
    validations=1,
    validation_questions=300,
    keep="last",
    int8="always",
)

RECIPES = {
    "bidaf": _bidaf(character_channels=0),
    "bidaf-char": _bidaf(),
    "bidaf-char-attn": _bidaf(embedding_attention=True),
    "bidaf-char-gru": _bidaf(cell="gru"),
    "bidaf-selfmatch": _bidaf(character_channels=0, self_matching=True),
    "bidaf-char-selfmatch": _bidaf(self_matching=True),
    "bidaf-char-coattn": _bidaf(attention="gated"),
    "qanet-absolute": _qanet(positions="absolute"),
    "qanet-relative": _qanet(),
    "qanet-large": _qanet(**_LARGE),
    "qanet-8head": _qanet(positions="absolute", hidden=128, heads=8, feed_forward=128, character_channels=128),
    "qanet-semi": _qanet("semi"),
    "qanet-semi-w": _qanet("semi-w"),
    "qanet-large-semi-w": _qanet("semi-w", **_LARGE),
    "finetune": Recipe(
        epochs=2, batch=8, learning_rate=3e-5, warmup_steps=20, cooldown=0.9, clip=1, average=0, validations=4
    ),
    "tiny": Recipe(
        network=BidafSettings(
            hidden=64,
            character_channels=48,
            character_size=16,
            match_features=True,
            fusion=True,
            wide_highway=False,
            scaled_start=False,
            passage_heads=2,
            dropout=0,
            word_dropout=0,
            character_dropout=0,
        ),
        vectors="sentence-transformers/all-MiniLM-L6-v2",
        epochs=4,
        batch=32,
        learning_rate=0.003,
        warmup_steps=100,
        cooldown=0.7,
        weight_decay=0.05,
        validations=4,
        validation_questions=2000,
    ),
    "small": Recipe(
        init="deepset/tinyroberta-squad2",
        prune_to=11_800_000,
        code_width=4,
        examples=30_000,
        batch=12,
        learning_rate=6e-5,
        warmup_steps=50,
        cooldown=0.9,
        clip=1,
        average=0,
        teacher_share=0.9,
        validations=3,
        validation_questions=600,
    ),
    "adapt": _ADAPTING,
    "base": replace(
        _ADAPTING, init="deepset/tinyroberta-squad2", prune_to=39_400_000, prune_examples=128, code_width=4
    ),
}


def choose_recipe(name: str, assignments: Sequence[str] = (), **sources: str | None) -> Recipe:
    """The named recipe, changed by `KEY=VALUE` assignments and by `vectors`, `init` and `teacher` where given."""
    if name not in RECIPES:
        raise unknown_name("recipe", name, RECIPES)
    values = msgspec.to_builtins(RECIPES[name])
    places = dict(_places(values))
    changed = set()
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        key = key.lower().replace("-", "_").removeprefix("network.")
        if not equals:
            raise DemurError(f"--set {assignment} has no value. Write it as KEY=VALUE.")
        if key not in places:
            raise unknown_name("setting", key, places)
        places[key][key.rpartition(".")[2]] = _typed(value, places[key][key.rpartition(".")[2]])
        changed.add(key)
    if changed.intersection(BUDGETS):
        values |= dict.fromkeys(set(BUDGETS) - changed)
    try:
        recipe = msgspec.convert(values, Recipe, strict=False)
    except msgspec.ValidationError as error:
        raise DemurError(f"--set has a wrong value: {wrong_value(error)}.") from error
    return replace(recipe, **{key: source for key, source in sources.items() if source})


def _typed(value: str, current: object) -> object:
    if isinstance(current, bool):
        return {"on": True, "yes": True, "off": False, "no": False}.get(value.lower(), value)
    return None if value.lower() in ("none", "null") else value


def _places(values: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each setting's name, and the dictionary that holds it."""
    yield from ((key, values) for key in values if key not in ("network", "mix", "everyday"))
    yield from ((key, values["network"]) for key in values["network"] or () if key != "kind")
    yield from ((f"{group}.{key}", values[group]) for group in ("mix", "everyday") for key in values[group])
