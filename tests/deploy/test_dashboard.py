"""The dashboard and the autoscaler name metrics and labels that a real server has."""

import re
import urllib.request
from collections import defaultdict

from dashboard import DASHBOARD, PANEL_QUERIES, PER_GPU, adapter_rule

METRIC = r"\b(?:lanewise|process)_\w+"


def labels_by_metric(server):
    with urllib.request.urlopen(f"http://{server.admin}/metrics") as reply:
        text = reply.read().decode()
    found = defaultdict(set)
    for name, labels in re.findall(r"^(\w+)(\S*) ", text, re.MULTILINE):
        found[name] |= set(re.findall(r'(\w+)="', labels))
    return dict(found)


def test_queries_name_real_metrics_and_labels(helm, start_server, lanewise):
    server = start_server()
    assert lanewise("eval", "exp(x)", "x=1", target=server.target).returncode == 0
    exposed = {name: {"gpu"} for name in PER_GPU} | labels_by_metric(server)
    rule = adapter_rule(helm)
    variables = [each["query"] for each in DASHBOARD["templating"]["list"] if "datasource" in each]
    for query in [*PANEL_QUERIES, *variables, rule["seriesQuery"], rule["metricsQuery"]]:
        names = set(re.findall(METRIC, query))
        assert names and names <= exposed.keys(), query
        for grouping in re.findall(r"by \(([\w, ]+)\)", query):
            labels = set(grouping.split(", ")) - {"instance"}
            assert all(labels <= exposed[name] for name in names), query


def test_the_server_knows_the_metrics_of_gpus(bin_dir):
    program = (bin_dir / "lanewise-server").read_bytes()
    assert [name for name in PER_GPU if name.encode() not in program] == []
