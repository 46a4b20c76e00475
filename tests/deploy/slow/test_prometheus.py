"""Prometheus scrapes real servers, and answers the dashboard's and the adapter's queries."""

import json
import math
import urllib.parse
import urllib.request

import pytest
from chart import free_port, run
from dashboard import PANEL_QUERIES, PER_GPU, adapter_rule
from harness import Server

VARIABLES = {
    "$job": "lanewise",
    "$instance": ".*",
    "$__rate_interval": "10m",
    "<<.GroupBy>>": "pod",
    "<<.LabelMatchers>>": 'namespace="maths",pod=~"busy|idle"',
}


def values_of(address, query):
    """The finite values in the answer, by the label `pod` or else by all the labels."""
    for name, value in VARIABLES.items():
        query = query.replace(name, value)
    form = urllib.parse.urlencode({"query": query}).encode()
    with urllib.request.urlopen(f"http://{address}/api/v1/query", form) as reply:
        rows = json.load(reply)["data"]["result"]
    values = {row["metric"].get("pod", str(row["metric"])): float(row["value"][1]) for row in rows}
    return {key: value for key, value in values.items() if math.isfinite(value)}


@pytest.fixture(scope="module")
def servers(bin_dir):
    running = {
        pod: Server([bin_dir / "lanewise-server", "--device=cpu"]) for pod in ("busy", "idle")
    }
    yield running
    for server in running.values():
        server.stop()


@pytest.fixture(scope="module")
def prometheus(servers, bin_dir, tmp_path_factory, start_daemon, eventually):
    """Its address, once it has seen one of the servers take load."""
    home, address = tmp_path_factory.mktemp("prometheus"), f"127.0.0.1:{free_port()}"
    targets = [
        {"targets": [server.admin], "labels": {"namespace": "maths", "pod": pod}}
        for pod, server in servers.items()
    ]
    scrape = {"job_name": "lanewise", "scrape_interval": "1s", "static_configs": targets}
    (home / "config").write_text(json.dumps({"scrape_configs": [scrape]}))
    files = (f"--config.file={home}/config", f"--storage.tsdb.path={home}/data")
    start_daemon("prometheus", *files, f"--web.listen-address={address}")

    def load_is_seen():
        run(bin_dir / "lanewise", "loadtest", "--target", servers["busy"].target, "--rate=100")
        return len(values_of(address, "count_over_time(up[10m]) > 2")) == len(servers)

    eventually(load_is_seen)
    return address


def test_every_panel_has_data_but_those_of_gpus(prometheus):
    for query in PANEL_QUERIES:
        assert bool(values_of(prometheus, query)) != any(name in query for name in PER_GPU), query


def test_the_autoscaler_gets_a_queue_time_for_busy_and_idle_pods(helm, prometheus):
    rule = adapter_rule(helm)
    assert values_of(prometheus, rule["seriesQuery"]).keys() == {"busy", "idle"}
    milliseconds = values_of(prometheus, rule["metricsQuery"])
    assert milliseconds["busy"] > 0 and milliseconds["idle"] == 0
