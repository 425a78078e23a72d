# SPDX-License-Identifier: LGPL-2.1-or-later
"""ray_cluster.py GPUS COMMAND...: runs a command beside a new Ray cluster of two nodes.

The cluster listens on loopback only, and contacts nothing.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

LOOPBACK = "127.0.0.1"


def run_cluster(gpus, command):
    from ray.cluster_utils import Cluster

    node = {
        "node_ip_address": LOOPBACK,
        "num_cpus": 1,
        "num_gpus": gpus,
        # Ray would ask a cloud's metadata server about any TPU that it found.
        "resources": {"TPU": 0},
    }
    cluster = Cluster()
    try:
        cluster.add_node(**node, include_dashboard=False)
        cluster.add_node(**node)
        return subprocess.call(command, env={**os.environ, "RAY_ADDRESS": cluster.address})
    finally:
        cluster.shutdown()


def main(gpus, *command):
    # The paths of Ray's sockets must be short, so this is not under pytest's folder.
    with tempfile.TemporaryDirectory(prefix="ray", dir="/tmp", ignore_cleanup_errors=True) as home:
        # Without this file, Ray asks the clouds' metadata servers where it runs, even when its
        # usage statistics are off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}\n")
        for name in [name for name in os.environ if name.startswith("RAY_")]:
            del os.environ[name]
        os.environ.update(
            HOME=home,
            RAY_TMPDIR=home,
            RAY_USAGE_STATS_ENABLED="0",
            # Ray would still report that they are off. With no URL, it opens no connection.
            RAY_USAGE_STATS_REPORT_URL="none",
            # On Linux too, this makes loopback the address of every process.
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
        )
        return run_cluster(int(gpus), command)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
