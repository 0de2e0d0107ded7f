"""Bringing a stored manifest or checkpoint up to today's format, as it is opened. No other code knows earlier ones."""

from typing import Any

Values = dict[str, Any]

_WORD_NETWORK = {
    "wide_highway": False,
    "embedding_norm": False,
    "embedding_attention_dropout": 0,
    "scaled_start": False,
}
UNNAMED: dict[str, Values] = {
    "bidaf": _WORD_NETWORK,
    "qanet": _WORD_NETWORK | {"max_distance": 16, "distances_per_head": False},
}
"""For each kind of network: what these settings are where a stored file does not name them."""


def current_manifest(values: Values) -> Values:
    if values.get("format") != 1:
        return values
    calibration = {regime: _calibration(one) for regime, one in values.get("calibration", {}).items()}
    return _with_whole_network(values) | {
        "format": 2,
        "calibration": calibration,
        "fields": {name: _calibration(one) for name, one in values.get("fields", {}).items()},
        # The floor on documents was for confidences that are no longer computed.
        "floors": {regime: floor for regime, floor in values.get("floors", {}).items() if regime == "paragraphs"},
    }


def current_state(values: Values) -> Values:
    """Of a checkpoint."""
    return _with_whole_network(values) | {"format": 2} if values.get("format") == 1 else values


def _with_whole_network(values: Values) -> Values:
    network = values.get("network", {})
    return values | {"network": UNNAMED.get(network.get("kind"), {}) | network}


def _calibration(values: Values) -> Values:
    """A threshold above 1 kept a rate only by declining everything."""
    return values | {"path": "format 1", "thresholds": [pair for pair in values["thresholds"] if pair[1] <= 1]}
