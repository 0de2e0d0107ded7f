"""The labelled sets that base and small are trained on."""
