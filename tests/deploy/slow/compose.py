"""Has Docker Compose check and merge the Compose files, which takes no engine."""

import json
import os

from chart import ROOT, run


def service_of(*overrides, **variables):
    names = ["compose.yaml", *(f"compose.{each}.yaml" for each in overrides)]
    files = [f"--file={ROOT}/deploy/compose/{name}" for name in names]
    env = {"PATH": os.environ["PATH"], **variables}
    config = run("docker-compose", *files, "config", "--format=json", env=env)
    return json.loads(config)["services"]["lanewise"]
