"""Turning a Hugging Face QA checkpoint into a reader's folder."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from onnx import GraphProto

from demur.errors import warn
from demur.export.checkpoints import LARGEST_NETWORK, read_bert, scripts_of, squad_declines, window_for
from demur.export.fused import fused_graph
from demur.export.probes import probe_windows
from demur.export.weights import in_int8, serialised
from demur.inference.decoding import log_softmax
from demur.inference.runtime import open_session
from demur.inference.scanner import Scanner
from demur.inference.tokens import SubwordTokenizer
from demur.networks.settings import NetworkSettings
from demur.readers.folder import SHIPPED, trained_questions, write_manifest, write_network, write_trained_questions
from demur.readers.manifest import Manifest, Precision
from demur.saving import staged

_MOST_PROBABILITY_MOVED = 0.15
"""By int8, on average over the built-in questions. Rounding moves a few hundredths; saturation, far more."""


@dataclass(frozen=True)
class Exported:
    settings: NetworkSettings
    tokenizer: SubwordTokenizer
    graph: GraphProto
    """In fp32."""


def export_bert(checkpoint: Path, name: str) -> Exported:
    settings, weights, pieces = read_bert(checkpoint, name)
    return Exported(settings, SubwordTokenizer(pieces, window_for(settings.positions)), fused_graph(settings, weights))


def write_converted(exported: Exported, checkpoint: Path, name: str, destination: Path, precision: Precision) -> None:
    """In `precision`, or in fp32 if int8 changes the answers to the built-in questions."""
    tokenizer, graph, declines = exported.tokenizer, exported.graph, squad_declines(checkpoint, name)
    content = serialised(in_int8(graph) if precision == "int8" else graph)
    fits_in_fp32 = sum(len(weight.raw_data) for weight in graph.initializer) < LARGEST_NETWORK
    exact = serialised(graph) if precision == "int8" and fits_in_fp32 else None
    if exact and _probability_moved(tokenizer, exact, content) > _MOST_PROBABILITY_MOVED:
        warn(f"In int8, {name} answers the built-in questions differently, so it runs in fp32.")
        content, precision = exact, "fp32"
    with staged(destination) as folder:
        write_network(folder, content, tokenizer)
        write_trained_questions(folder, () if declines is None else trained_questions(SHIPPED["tiny"]))
        manifest = Manifest(
            name=name,
            kind="pieces",
            window=tokenizer.settings,
            precision=precision,
            network=msgspec.to_builtins(exported.settings),
            declines=declines,
            scripts=scripts_of(tokenizer.pieces),
        )
        write_manifest(folder, manifest)


def _probability_moved(tokenizer: SubwordTokenizer, *networks: bytes) -> float:
    windows, found = probe_windows(tokenizer), []
    for network in networks:
        scanner = Scanner(tokenizer, open_session(network))
        found.append(np.hstack([np.exp(log_softmax(scanner.logits(window))) for window in windows]))
    return float(np.abs(found[0] - found[1]).sum()) / 2 / (2 * len(windows))
