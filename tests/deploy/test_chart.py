"""What the chart renders, and which values it refuses."""

import re

import pytest
from chart import CHART, CPU, EXTRAS, ROOT, CommandError
from dashboard import adapter_rule

# Making keys is most of the time of a rendering.
OWN_TLS = ("--set", "tls.existingSecret=own")
GPU_TOLERATION = {"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"}


@pytest.fixture(scope="module")
def everything(helm):
    return helm.render(*EXTRAS, *OWN_TLS)


@pytest.mark.parametrize("flags", [EXTRAS, CPU], ids=["gpu", "cpu"])
def test_lint(helm, flags):
    assert "0 chart(s) failed" in helm("lint", "--strict", CHART, *flags)


def test_the_files_name_the_version_of_the_project(helm):
    version = re.search(r"lanewise VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    (chart,) = helm.parse((CHART / "Chart.yaml").read_text())
    assert chart["version"] == chart["appVersion"] == version
    files = [ROOT / "Dockerfile", ROOT / "docs/deployment.md", *ROOT.glob("deploy/compose/*.yaml")]
    tags = {
        tag for file in files for tag in re.findall(r"lanewise:(\d+\.[\d.]+)", file.read_text())
    }
    assert tags == {version}


def test_the_default_asks_for_a_gpu(everything):
    pod, server = everything.pod("Deployment")
    assert server["resources"]["limits"]["nvidia.com/gpu"] == 1
    assert pod["tolerations"] == [GPU_TOLERATION]
    assert "--device=cuda" in server["args"]
    assert not server["image"].endswith("-cpu")


def test_the_cpu_values_ask_for_none(helm):
    objects = helm.render(*CPU, *OWN_TLS)
    pod, server = objects.pod("Deployment")
    assert server["resources"]["limits"].keys() == {"cpu", "memory"}
    assert pod["tolerations"] == []
    assert "--device=cpu" in server["args"]
    assert server["image"].endswith("-cpu")
    assert not objects.of_kind("HorizontalPodAutoscaler") | objects.of_kind("ServiceMonitor")


def test_selectors_take_the_server_and_not_the_load_test(everything):
    def selected(kind):
        return everything.one(kind)["spec"]["template"]["metadata"]["labels"].items()

    selectors = [service["spec"]["selector"] for service in everything.of_kind("Service").values()]
    selectors.append(everything.one("PodDisruptionBudget")["spec"]["selector"]["matchLabels"])
    for selector in selectors:
        assert selector.items() <= selected("Deployment")
        assert not selector.items() <= selected("Job")


def test_each_pod_is_scraped_once(everything):
    monitor = everything.one("ServiceMonitor")["spec"]
    (service,) = [
        service["spec"]
        for service in everything.of_kind("Service").values()
        if monitor["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    ]
    assert service["clusterIP"] == "None"
    assert monitor["endpoints"][0]["port"] in [port["name"] for port in service["ports"]]


def test_the_autoscaler_owns_the_replicas_and_follows_the_adapters_metric(helm, everything):
    assert "replicas" not in everything.one("Deployment")["spec"]
    queue = everything.one("HorizontalPodAutoscaler")["spec"]["metrics"][0]
    assert queue["pods"]["metric"]["name"] == adapter_rule(helm)["name"]["as"]


def test_services_put_no_variables_into_the_pods(everything):
    for kind in ("Deployment", "Job"):
        assert everything.pod(kind)[0]["enableServiceLinks"] is False


def test_a_long_release_name_still_fits(helm):
    objects = helm.render(*OWN_TLS, release="a" * 53)
    assert max(len(each["metadata"]["name"]) for each in objects) <= 63
    assert len(objects.of_kind("Service")) == 2


@pytest.mark.parametrize(
    ("values", "flag"),
    [
        ("resources.limits.memory=8Gi", "--memory-limit=3456MiB"),
        ("resources.limits.memory=8Gi,gpu.count=2", "--memory-limit=2944MiB"),
        ("resources.limits.memory=1.5Gi,gpu.count=0", "--memory-limit=640MiB"),
        ("resources.limits.memory=2G,gpu.count=0", "--memory-limit=825MiB"),
        ("resources.limits.memory=1073741824,gpu.count=0", "--memory-limit=384MiB"),
        ("resources.limits=null,server.memoryLimit=1GiB", "--memory-limit=1GiB"),
        ("server.host=::", "--admin-listen=[::]:9464"),
    ],
)
def test_values_become_flags(helm, values, flag):
    assert flag in helm.render(*OWN_TLS, "--set", values).pod("Deployment")[1]["args"]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ("tls.enabled=false", "insecure=true"),
        ("token.enabled=false", "insecure=true"),
        ("tls.enabled=false,insecure=true,tls.clientCASecret=ca", "needs tls.enabled"),
        ("resources.limits.memory=1Gi", "at least 1312Mi"),
        ("resources.limits.memory=8GB", "such as 8Gi"),
        ("resources.limits=null", "or server.memoryLimit"),
        ("replicaCount=3", "replicaCount"),
    ],
)
def test_wrong_values_are_refused(helm, values, cause):
    with pytest.raises(CommandError) as refusal:
        helm.render(*OWN_TLS, "--set", values)
    assert cause in str(refusal.value).partition("\n")[2]
