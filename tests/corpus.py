"""Made-up texts, questions, word vectors and checkpoints."""

import json
from pathlib import Path
from random import Random

import numpy as np

from demur.labels.example import Example, Gold
from demur.text.words import split_words

LIGHTHOUSE = (Path(__file__).parents[1] / "examples" / "lighthouse.txt").read_text().strip()
BUILDER = "Who built the Bell Rock Lighthouse?"
UNANSWERED = "Who painted the ceiling of the Sistine Chapel?"
PEOPLE = "Ada Boris Clara Dmitri Elena Farid Greta Hugo Ines Jonas Kira Luca".split()
THINGS = "bridge tower mill chapel harbour library canal garden theatre market".split()
TOWNS = "Leeds Turin Ghent Porto Graz Lyon Malmo Cork".split()


def facts(paragraphs, seed=0):
    """Three questions on each paragraph; the third has no answer."""
    random, examples = Random(seed), []
    for number in range(paragraphs):
        people, things = random.sample(PEOPLE, 2), random.sample(THINGS, 3)
        town, year = random.choice(TOWNS), str(random.randrange(1700, 1900))
        context = (
            f"The {things[0]} was built by {people[0]}. It stands in {town}. "
            f"The {things[1]} opened in {year}. {people[1]} likes long walks."
        )
        asked = {
            f"Who built the {things[0]}?": people[0],
            f"When did the {things[1]} open?": year,
            f"What did the {things[2]} cost?": None,
        }
        for index, (question, answer) in enumerate(asked.items()):
            answers = (Gold(answer, context.index(answer)),) if answer else ()
            examples.append(
                Example(
                    id=f"{seed}-{number}-{index}",
                    question=question,
                    context=context,
                    answers=answers,
                    article=f"a{number // 4}",
                )
            )
    return examples


def filler(sentences, seed=0):
    random = Random(seed)
    lines = [
        f"{random.choice(PEOPLE)} walked past the {random.choice(THINGS)} in {random.choice(TOWNS)}."
        for _ in range(sentences)
    ]
    return "\n\n".join(" ".join(lines[first : first + 12]) for first in range(0, sentences, 12))


def write_vectors(path, size=16):
    texts = [text for example in facts(60) for text in (example.question, example.context)]
    words = sorted({word.lower() for text in texts for word in split_words(text) if not word.isdigit()})
    rows = np.random.default_rng(0).normal(size=(len(words), size))
    path.write_text(
        "".join(f"{word} {' '.join(f'{x:.4f}' for x in row)}\n" for word, row in zip(words, rows, strict=True))
    )
    return path


def write_checkpoint(folder, family, head=True, card=None, labels=2):
    """A random encoder with a tokenizer of its family's kind."""
    import tokenizers
    import torch
    import transformers

    texts = [LIGHTHOUSE, *(f"{example.question} {example.context}" for example in facts(40))]
    if family == "roberta":
        pieces = tokenizers.ByteLevelBPETokenizer()
        pieces.train_from_iterator(
            texts, 500, special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"], show_progress=False
        )
        merges = [tuple(pair) for pair in json.loads(pieces.to_str())["model"]["merges"]]
        tokenizer = transformers.RobertaTokenizer(vocab=pieces.get_vocab(), merges=merges)
    else:
        pieces = tokenizers.BertWordPieceTokenizer()
        pieces.train_from_iterator(texts, 400, show_progress=False)
        tokenizer = (transformers.DistilBertTokenizer if family == "distilbert" else transformers.BertTokenizer)(
            vocab=pieces.get_vocab()
        )
    inner = {"hidden_dim" if family == "distilbert" else "intermediate_size": 128}
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(tokenizer),
        hidden_size=64,
        num_hidden_layers=2,
        num_attention_heads=4,
        max_position_embeddings=130,
        initializer_range=0.08,
        num_labels=labels,
        **inner,
    )
    torch.manual_seed(0)
    (transformers.AutoModelForQuestionAnswering if head else transformers.AutoModel).from_config(
        config
    ).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    if card:
        (folder / "README.md").write_text(card)
    return folder


def write_pdf(path, *pages, password=None):
    from fpdf import FPDF

    pdf = FPDF()
    pdf.set_font("helvetica")
    for text in pages:
        pdf.add_page()
        pdf.multi_cell(0, 6, text)
    if password:
        pdf.set_encryption(password, password)
    pdf.output(path)
    return path
