"""Writing a model into a reader's folder, and restoring one from there."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import onnx
import torch
from onnx import GraphProto

from demur.errors import DemurError, first_line
from demur.export.fused import fused_graph
from demur.export.probes import probe_windows
from demur.export.weights import in_int8, serialised, stored_weights
from demur.inference.runtime import open_session
from demur.inference.scanner import Scanner
from demur.inference.windows import Window
from demur.labels.example import Example
from demur.metrics import Metrics, judge_all, summarise
from demur.networks.encoder import Encoder
from demur.networks.settings import NetworkSettings
from demur.readers.folder import NETWORK, open_tokenizer, write_network
from demur.readers.manifest import Manifest, Precision
from demur.retrieval.passage import Passage
from demur.retrieval.query import Query
from demur.saving import write_text
from demur.training.models import Model
from demur.training.tracing import traced_graph, unpacked
from demur.training.validation import batched_logits
from demur.vectors.word_vectors import Floats

MOST_F1_LOST_TO_INT8 = 0.3
_LOGIT_TOLERANCE = 0.02


@torch.no_grad()
def export_graph(model: Model) -> GraphProto:
    """In fp32, and checked against PyTorch at lengths that it was not traced with."""
    network, (sample, *others) = model.network.eval(), probe_windows(model.tokenizer)
    try:
        if isinstance(network, Encoder):
            graph = fused_graph(
                network.settings, {name: one.cpu().numpy() for name, one in network.state_dict().items()}
            )
        else:
            graph = traced_graph(network, model.inputs([sample], 1))
        scanner = Scanner(model.tokenizer, open_session(serialised(graph)))
        for window in (others[0], others[-1]):
            with torch.compiler.set_stance("force_eager"):  # Blocks that were compiled for a GPU would compile again.
                expected = network(model.inputs([window], 1))[0].cpu().numpy()
            if not np.allclose(scanner.logits(window), expected, rtol=_LOGIT_TOLERANCE, atol=_LOGIT_TOLERANCE):
                raise RuntimeError("its exported logits differ from PyTorch's")
    except Exception as error:  # Exporters and ONNX Runtime raise many kinds, with no shared base.
        raise DemurError(f"The network cannot be exported to ONNX ({first_line(error)}). Choose another.") from error
    return graph


def write_by_scores(
    model: Model, folder: Path, dev: Sequence[Example], max_words: int, run: Path, may_stay_fp32: bool
) -> tuple[Precision, Metrics]:
    """Writes the network in int8 unless that costs too much F1 on `dev`. Returns the scores of what was written.

    Scoring takes long, so each result is kept in the folder `run`, where an interrupted export finds it again.
    """
    on_gpu = _Prescanned(model, dev) if may_stay_fp32 and model.device.type == "cuda" else None
    model.network.cpu()
    graph = export_graph(model)
    contents: dict[Precision, bytes] = {"int8": serialised(in_int8(graph))}
    if may_stay_fp32:
        contents["fp32"] = serialised(graph)
    scores: dict[Precision, Metrics] = {}
    for precision, content in contents.items():
        if not (kept := run / f"scores-{hashlib.sha256(content).hexdigest()[:16]}.json").exists():
            scanner = (precision == "fp32" and on_gpu) or Scanner(model.tokenizer, open_session(content))
            predictions = [reading.prediction for reading in scanner.read(((_query(one), 1) for one in dev), max_words)]
            write_text(kept, json.dumps(summarise(judge_all(dev, predictions))))
        scores[precision] = json.loads(kept.read_bytes())
    lost = (scores.get("fp32", {}).get("f1") or 0) - (scores["int8"]["f1"] or 0)
    precision = "int8" if lost <= MOST_F1_LOST_TO_INT8 else "fp32"
    write_network(folder, contents[precision], model.tokenizer)
    return precision, scores[precision] | ({"f1_in_fp32": scores["fp32"]["f1"]} if may_stay_fp32 else {})


def _query(example: Example) -> Query:
    return Query(example.question, [Passage(text=example.context)])


class _Prescanned(Scanner):
    """Knows the fp32 logits of some examples' windows, which PyTorch has read in batches."""

    def __init__(self, model: Model, examples: Sequence[Example]) -> None:
        self.tokenizer = model.tokenizer
        scanned = batched_logits(replace(model, bf16=False), examples)
        self._logits = {_key(window): logits for _, window, logits in scanned}

    def logits(self, window: Window) -> Floats:
        return self._logits[_key(window)]


def _key(window: Window) -> tuple[object, ...]:
    return (*window.question, None, *window.context)


def restore_model(folder: Path, manifest: Manifest, encoder_dropout: float = 0) -> Model:
    """From the same weights that the reader runs on."""
    settings: NetworkSettings = msgspec.convert(manifest.network, NetworkSettings)
    model = Model.build(settings, open_tokenizer(folder, manifest), encoder_dropout)
    stored = stored_weights(onnx.load(folder / NETWORK, load_external_data=False))
    weights = unpacked({name: torch.from_numpy(array) for name, array in stored.items()})
    # A graph leaves out what transformers' classes hold but never use.
    model.network.load_state_dict(weights, strict=manifest.network["kind"] != "transformers")
    return model
