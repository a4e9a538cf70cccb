"""Start a Ray cluster of two nodes on loopback, run commands on it, and kill the second node during the last one.

Usage: python two_nodes.py FOLDER COMMAND... The commands run in FOLDER/driver, which is no node's working folder.
"""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

folder = Path(sys.argv[1])
at_work = folder / "doomed is at work"  # A bot makes this file.
os.environ.update(
    DOOMED_AT_WORK=str(at_work),
    HOME=str(folder),  # Ray keeps its token there.
    RAY_USAGE_STATS_ENABLED="0",
    RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # Use loopback, and look for no route to a public address.
)

from ray._private.node import Node  # noqa: E402
from ray.cluster_utils import Cluster  # noqa: E402

# Even with the dashboard and the usage reports off, this server asks the clouds' metadata addresses where it is.
assert callable(Node.start_api_server)
Node.start_api_server = lambda *arguments, **options: None

quick = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500, "health_check_failure_threshold": 3}
cluster = Cluster()
try:
    cluster.add_node(num_cpus=1, include_dashboard=False, no_monitor=True, _system_config=quick)
    doomed = cluster.add_node(num_cpus=1, env_vars={"DOOMED": "1"})
    for line in sys.argv[2:]:
        arguments = [sys.executable, "-m", "questgym", *shlex.split(line), "--ray", cluster.address]
        with subprocess.Popen(arguments, cwd=folder / "driver") as command:
            while command.poll() is None:
                if doomed and at_work.exists():
                    cluster.remove_node(doomed, allow_graceful=False)
                    doomed = print("The second node was killed.", flush=True)
                time.sleep(0.05)
        assert command.returncode == 0, line
finally:
    cluster.shutdown()
