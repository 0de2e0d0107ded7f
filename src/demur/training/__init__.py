"""From labelled questions to a reader's folder."""

import os

# PyTorch's threads spin while they wait for each other. If other programs need the cores too, long spins make training
# many times slower. OpenMP reads this once, when PyTorch is imported.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
