"""A question on how two parties are related, where the text may well relate them in another way."""

from random import Random
from typing import Any

from demur.augment.generated.grammar import templates
from demur.augment.generated.page import example_of, tag
from demur.augment.generated.writer import Writer
from demur.labels.example import Example


def draw_relation(random: Random) -> Example:
    writer, data = Writer(random), templates("relations")
    pairing = random.choice(data["pairings"])
    asked = random.choice(pairing["relations"])
    # Relations of one family may imply each other, as founding a firm does working there.
    others = [one for one in pairing["relations"] if one["family"] != asked["family"]]
    first, second = writer.fill(pairing["a"]), writer.fill(pairing["b"])
    side, is_stated = random.choice("ab"), writer.chance(0.5)

    def sentence(relation: dict[str, Any] | None, a: str, b: str) -> str:
        text = writer.fill(data["frame"], it=writer.fill(relation["says"] if relation else pairing["idle"], a=a, b=b))
        return (text[0].upper() + text[1:]).replace("..", ".").replace(".\ue002.", ".\ue002")

    def unrelated() -> dict[str, Any] | None:
        return random.choice(others) if others and writer.chance(0.5) else None

    if is_stated:
        sentences = [
            sentence(asked, *((tag("party", first), second) if side == "a" else (first, tag("party", second))))
        ]
    else:
        sentences = [sentence(unrelated(), first, second)]
    third, fourth = writer.fill(pairing["a"]), writer.fill(pairing["b"])
    if len({first, second, third, fourth}) == 4:
        if writer.chance(0.4):
            sentences.append(sentence(unrelated(), *((third, second) if side == "a" else (first, fourth))))
        if writer.chance(0.25):
            sentences.append(sentence(asked, third, fourth))
    sentences += writer.distinct(data["filler"], random.choice((0, 0, 1, 2)))
    random.shuffle(sentences)
    question = writer.fill(asked[f"ask_{side}"], a=first, b=second)
    return example_of([" ".join(sentences)], "party", question, "note", random)
