"""Renders the chart, and stands in for the kubelet where it gives a pod its files."""

import base64
import json
import os
import socket
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CHART = ROOT / "deploy" / "helm" / "lanewise"
CPU = ("--values", CHART / "values-cpu.yaml")
EXTRAS = ("--set", "autoscaling.enabled=true,serviceMonitor.enabled=true")
PLAIN = ("--set", "insecure=true,tls.enabled=false,token.enabled=false")
# Helm is the one YAML parser among the pinned tools.
TO_JSON = """
{{- $documents := list }}
{{- range regexSplit "(?m)^---$" .Values.text -1 }}
{{- $documents = append $documents (fromYaml .) }}
{{- end }}
{{ dict "documents" (compact $documents) | toJson }}
"""


class CommandError(Exception):
    pass


def run(*words, **options):
    """The output of a command that must succeed."""
    options = {"capture_output": True, "text": True, "timeout": 300} | options
    done = subprocess.run([str(word) for word in words], **options)
    if done.returncode != 0:
        raise CommandError(f"{done.args} exited with {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Helm:
    """Runs helm with none of the user's settings. Its cluster is that of `home`/kubeconfig."""

    def __init__(self, home):
        self._env = {"PATH": os.environ["PATH"], "HOME": home, "KUBECONFIG": home / "kubeconfig"}
        self._converter = home / "to-json"
        (self._converter / "templates").mkdir(parents=True)
        (self._converter / "Chart.yaml").write_text("{apiVersion: v2, name: json, version: 1.0.0}")
        (self._converter / "templates" / "json.yaml").write_text(TO_JSON)

    def __call__(self, *words, **options):
        return run("helm", *words, env=self._env, **options)

    def parse(self, text):
        """The documents of a YAML text."""
        output = self("template", self._converter, "--values=-", input=json.dumps({"text": text}))
        return json.loads(output[output.index("{") :])["documents"]

    def render(self, *flags, release="lanewise"):
        return Objects(self.parse(self("template", release, CHART, "--namespace=maths", *flags)))


class Objects(list):
    """Kubernetes objects."""

    def of_kind(self, kind):
        return {each["metadata"]["name"]: each for each in self if each["kind"] == kind}

    def one(self, kind):
        (found,) = self.of_kind(kind).values()
        return found

    def pod(self, kind):
        """The specs of the pod of the Deployment or the Job, and of its one container."""
        pod = self.one(kind)["spec"]["template"]["spec"]
        (container,) = pod["containers"]
        return pod, container

    def secret(self, name):
        data = self.of_kind("Secret")[name]["data"]
        return {key: base64.b64decode(value).decode() for key, value in data.items()}

    def write_volume(self, kind, folder):
        """Writes the pod's one volume into a new folder, and returns where the pod mounts it."""
        pod, container = self.pod(kind)
        (volume,), (mount,) = pod["volumes"], container["volumeMounts"]
        assert mount["name"] == volume["name"]
        files = {}
        for source in volume["projected"]["sources"] or ():
            if secret := source.get("secret"):
                data = self.secret(secret["name"])
                files |= {item["path"]: data[item["key"]] for item in secret["items"]}
            else:
                files |= self.of_kind("ConfigMap")[source["configMap"]["name"]]["data"]
        (folder / "..data").mkdir(parents=True)
        for name, text in files.items():
            (folder / "..data" / name).write_text(text)
            (folder / name).symlink_to(f"..data/{name}")
        return mount["mountPath"]


def environment_of(container):
    return {variable["name"]: variable["value"] for variable in container.get("env", ())}
