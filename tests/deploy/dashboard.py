"""The Prometheus queries in the deployment files."""

import json

from chart import ROOT

DASHBOARD = json.loads((ROOT / "deploy" / "grafana" / "dashboard.json").read_text())
PANEL_QUERIES = [each["expr"] for panel in DASHBOARD["panels"] for each in panel.get("targets", ())]
# A server without a GPU has no sample of these.
PER_GPU = ("lanewise_gpu_up", "lanewise_gpu_memory_in_use_bytes", "lanewise_gpu_memory_limit_bytes")


def adapter_rule(helm):
    (values,) = helm.parse((ROOT / "deploy" / "prometheus-adapter.yaml").read_text())
    (rule,) = values["rules"]["custom"]
    return rule
