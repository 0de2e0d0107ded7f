import subprocess
import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="reads the settings of GNU's OpenMP")
@pytest.mark.parametrize(("chosen", "spins"), [({}, 1000), ({"OMP_WAIT_POLICY": "passive"}, 0)])
def test_waiting_threads_soon_give_way_unless_the_user_has_chosen(chosen, spins):
    command = [sys.executable, "-c", "import demur.training.processor"]
    shown = subprocess.run(command, env={"OMP_DISPLAY_ENV": "verbose"} | chosen, capture_output=True, text=True)
    assert f"GOMP_SPINCOUNT = '{spins}'" in shown.stderr
