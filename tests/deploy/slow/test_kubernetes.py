"""Installs the chart into a real kube-apiserver. No node or controller runs, so no pod starts."""

import json
import secrets

import pytest
from chart import CHART, CPU, EXTRAS, PLAIN, CommandError, Helm, Objects, free_port, run

# It lets a ServiceMonitor in, and checks none of its fields.
SERVICE_MONITORS = """
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: servicemonitors.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: ServiceMonitor, plural: servicemonitors}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
"""


class Namespace:
    def __init__(self, home, helm, name):
        self._home, self._helm, self.name = home, helm, name

    def kubectl(self, *words, input=None):
        own = (f"--kubeconfig={self._home}/kubeconfig", f"--cache-dir={self._home}/cache")
        return run("kubectl", *own, "--namespace", self.name, *words, input=input)

    def helm(self, command, *flags):
        return self._helm(command, "lanewise", CHART, "--namespace", self.name, *flags)

    def get(self, kinds):
        return Objects(json.loads(self.kubectl("get", kinds, "--output=json"))["items"])

    def create(self, manifest):
        return self.kubectl("create", "--validate=strict", "-f-", input=json.dumps(manifest))

    def create_pod(self, name, spec):
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec}
        return self.create(pod)

    def credentials(self):
        found = self.get("secrets")
        return {part: found.secret(f"lanewise-{part}") for part in ("ca", "tls", "token")}


def write_credentials(home, port):
    token = secrets.token_hex()
    (home / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    run("openssl", "genrsa", "-out", home / "accounts.key", 2048)
    server = {"server": f"https://127.0.0.1:{port}", "certificate-authority": "apiserver.crt"}
    config = {
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (home / "kubeconfig").touch(mode=0o600)
    (home / "kubeconfig").write_text(json.dumps(config))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, start_daemon, eventually):
    """`cluster(name)` gives a Namespace."""
    home, port = tmp_path_factory.mktemp("cluster"), free_port()
    write_credentials(home, port)
    etcd, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    urls = (f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}")
    start_daemon("etcd", f"--data-dir={home}/etcd", *urls, f"--listen-peer-urls={peers}")
    start_daemon(
        "kube-apiserver",
        f"--etcd-servers={etcd}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        f"--secure-port={port}",
        f"--cert-dir={home}",
        f"--token-auth-file={home}/tokens.csv",
        "--authorization-mode=RBAC",
        "--service-cluster-ip-range=10.0.0.0/24",
        "--service-account-issuer=test",
        f"--service-account-key-file={home}/accounts.key",
        f"--service-account-signing-key-file={home}/accounts.key",
    )
    helm = Helm(home)
    kubectl = Namespace(home, helm, "default").kubectl
    eventually(lambda: kubectl("get", "--raw=/readyz"))
    kubectl("create", "-f-", input=SERVICE_MONITORS)
    eventually(lambda: kubectl("get", "servicemonitors", "--output=json"))
    return lambda name: Namespace(home, helm, name)


@pytest.fixture
def namespace(cluster):
    """A new one that enforces the Restricted profile."""
    new = cluster("test-" + secrets.token_hex(4))
    new.kubectl("create", "namespace", new.name)
    new.kubectl("label", "namespace", new.name, "pod-security.kubernetes.io/enforce=restricted")
    new.kubectl("create", "serviceaccount", "default")
    return new


@pytest.mark.parametrize("flags", [EXTRAS, CPU, PLAIN], ids=["gpu", "cpu", "plain"])
def test_every_object_and_pod_is_accepted(helm, namespace, flags):
    objects = helm.render(*flags)
    created = namespace.create({"apiVersion": "v1", "kind": "List", "items": objects})
    assert created.count(" created\n") == len(objects)
    # The profile is enforced on pods, not on what makes them.
    for kind in ("Deployment", "Job"):
        assert "created" in namespace.create_pod(kind.lower(), objects.pod(kind)[0])


def test_the_profile_is_in_force(helm, namespace):
    pod, container = helm.render().pod("Deployment")
    del container["securityContext"]
    with pytest.raises(CommandError, match='violates PodSecurity "restricted'):
        namespace.create_pod("lax", pod)


def test_an_upgrade_keeps_the_credentials(namespace):
    assert f"lanewise-headless.{namespace.name}.svc" in namespace.helm("install")
    before = namespace.credentials()
    namespace.helm("upgrade", *CPU, *EXTRAS)
    assert "--device=cpu" in namespace.get("deployments").pod("Deployment")[1]["args"]
    assert namespace.credentials() == before


def test_a_new_certificate_comes_from_the_same_authority(namespace, tmp_path):
    namespace.helm("install")
    first = namespace.credentials()
    namespace.helm("upgrade", "--set", "tls.extraNames={maths.example}")
    second = namespace.credentials()
    namespace.kubectl("delete", "secret", "lanewise-tls")
    namespace.helm("upgrade", "--reuse-values")
    third = namespace.credentials()
    assert len({each["tls"]["tls.key"] for each in (first, second, third)}) == 3
    (tmp_path / "ca.crt").write_text(first["tls"]["ca.crt"])
    verify = ("verify", "-CAfile", tmp_path / "ca.crt", "-verify_hostname", "maths.example")
    for each in (second, third):
        assert "OK" in run("openssl", *verify, input=each["tls"]["tls.crt"])


def test_an_upgrade_keeps_edited_tokens(namespace):
    namespace.helm("install")
    tokens = namespace.credentials()["token"]["token"] + "\n" + secrets.token_hex() + "\n"
    patch = json.dumps({"stringData": {"token": tokens}})
    namespace.kubectl("patch", "secret", "lanewise-token", "--patch", patch)
    namespace.helm("upgrade", "--set", "replicas=3")
    assert namespace.credentials()["token"] == {"token": tokens}
