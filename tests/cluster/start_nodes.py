"""Reads each node's environment, prints the address and the raylets' ids, and waits for EOF."""

import json
import sys

from ray.cluster_utils import Cluster

if __name__ == "__main__":
    cluster, raylets = Cluster(), {}
    for name, env in json.loads(input()).items():
        node = cluster.add_node(
            node_name=name,
            node_ip_address="127.0.0.1",
            env_vars=env,
            # On a machine with a TPU, Ray would ask a cloud's metadata service about it.
            resources={"TPU": 0},
            object_store_memory=80 << 20,
            include_dashboard=False,
            include_log_monitor=False,
            no_monitor=True,
            dashboard_agent_listen_port=0,
        )
        raylets[name] = node.all_processes["raylet"][0].process.pid
    print(json.dumps([cluster.address, raylets]), flush=True)
    sys.stdin.read()
