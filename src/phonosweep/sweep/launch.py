"""Running a job as several processes, one for each GPU, through `accelerate launch`."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence


def launch(module: str, arguments: Sequence[str], processes: int, on_cpu: bool) -> int:
    """Run `python -m module` in each process, and return the launcher's exit status."""
    command = [
        *(sys.executable, "-m", "accelerate.commands.launch"),
        # Left to `--cpu`, accelerate would silently start one process.
        *("--multi_gpu", "--num_processes", str(processes), "--num_machines", "1"),
        # Port 0 is any free one: two jobs on a node would collide on the default.
        *("--main_process_ip", "127.0.0.1", "--main_process_port", "0"),
        *("--mixed_precision", "no", "--dynamo_backend", "no"),
        *("--module", module, *arguments),
    ]
    environment = {"ACCELERATE_USE_CPU": "1", "GLOO_SOCKET_IFNAME": "lo"} if on_cpu else {}
    with subprocess.Popen(command, env=os.environ | environment) as launcher:
        # Stay, with the job's locks, until the processes have saved their state.
        signal.signal(signal.SIGTERM, lambda *_: launcher.terminate())
    return launcher.returncode
