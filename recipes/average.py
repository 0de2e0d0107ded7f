"""The mean of two stages of one network. It keeps much of what the later one learned, and of what that one forgot."""

from pathlib import Path

import torch
import typer
from msgspec.structs import replace

from demur.export.weights import in_int8, serialised
from demur.readers.folder import NETWORK, copy_reader, read_manifest, write_manifest
from demur.training.writing import export_graph, restore_model


def main(earlier: Path, later: Path, out: Path, share: float = 0.5) -> None:
    """`share` is the later stage's. Fit the scorer anew afterwards."""
    before, model = (restore_model(folder, read_manifest(folder)) for folder in (earlier, later))
    old, new = before.network.state_dict(), model.network.state_dict()
    model.network.load_state_dict(
        {name: torch.lerp(old[name], own, share) if own.is_floating_point() else own for name, own in new.items()}
    )
    copy_reader(later, out)
    (out / NETWORK).write_bytes(serialised(in_int8(export_graph(model))))
    write_manifest(out, replace(read_manifest(later), scores={}))


if __name__ == "__main__":
    typer.run(main)
