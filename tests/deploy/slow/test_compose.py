"""The Compose files as Docker Compose reads them. test_image.py runs what they describe."""

import pytest
from chart import ROOT, CommandError
from compose import service_of


def published(service):
    return {port["target"]: port.get("host_ip", "all") for port in service["ports"]}


@pytest.mark.parametrize("overrides", [(), ("gpu",)])
def test_without_credentials_only_loopback_is_published(overrides):
    service = service_of(*overrides)
    assert published(service) == {50051: "127.0.0.1", 9464: "127.0.0.1"}
    dockerfile = (ROOT / service["build"]["context"] / "Dockerfile").read_text()
    assert f" AS {service['build']['target']}\n" in dockerfile


def test_a_gpu_with_credentials(tmp_path):
    service = service_of("gpu", "tls", CREDENTIALS=tmp_path, CREDENTIALS_OWNER="1000")
    assert published(service) == {50051: "all", 9464: "127.0.0.1"}
    assert service["environment"]["LANEWISE_INSECURE"] == "false"
    assert service["environment"]["LANEWISE_DEVICE"] == "cuda"
    (device,) = service["deploy"]["resources"]["reservations"]["devices"]
    assert device["capabilities"] == ["gpu"]


def test_missing_credentials_are_named():
    with pytest.raises(CommandError, match=r"a folder with tls\.crt"):
        service_of("tls", CREDENTIALS_OWNER="1000")
