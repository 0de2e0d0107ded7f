"""Built-in questions, on which an exported network is held against the one it came from."""

from demur.inference.tokens import Tokenizer
from demur.inference.windows import Window

_BRIDGE = (
    "The Forth Bridge carries the railway across the Firth of Forth, west of Edinburgh. John Fowler and Benjamin "
    "Baker designed it, and it opened in March 1890 after eight years of work. Its steel weighs 53,000 tonnes."
)
_BREAD = "Sourdough rises because wild yeast gives off carbon dioxide. Its sour taste comes from lactic acid."
_MOON = (
    "The Moon circles the Earth once in 27.3 days, at a mean distance of 384,400 kilometres. It always turns the "
    "same face to us, because it also spins once in that time. Nobody had seen its far side until the Soviet probe "
    "Luna 3 sent back photographs in 1959. Ten years later, Neil Armstrong and Buzz Aldrin landed in the Sea of "
    "Tranquility, while Michael Collins waited in orbit. The dark plains, which early astronomers took for seas, "
    "are basalt that flooded old craters. The Moon has no air to speak of, so footprints there may last for ages."
)

PROBES = [
    ("Who designed the Forth Bridge?", _BRIDGE),
    ("Why does sourdough rise?", _BREAD),
    ("When did the bridge open?", _BRIDGE),
    ("What does the bridge's steel weigh?", _BRIDGE),
    ("How much did the bridge cost?", _BRIDGE),
    ("Where does the sour taste come from?", _BREAD),
    ("Who baked the first sourdough?", _BREAD),
    ("Which probe photographed the far side of the Moon?", _MOON),
    ("What are the dark plains made of?", _MOON),
    ("Who waited in orbit while the other two men landed?", _MOON),
]


def probe_windows(tokenizer: Tokenizer) -> list[Window]:
    return [next(tokenizer.windows(tokenizer.units(question), tokenizer.tokenize(text))) for question, text in PROBES]
