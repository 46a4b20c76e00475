"""Builds the Dockerfile without an engine or a registry: buildah, on a base from debootstrap."""

import json
import os
import resource
import shutil
import ssl
from pathlib import Path
from typing import NamedTuple

from chart import ROOT, run

DEBIAN = ROOT / "build" / "debian"
# What Debian's slim images leave out too.
UNUSED = ("usr/share/doc", "usr/share/info", "usr/share/locale", "usr/share/man")
APT_CACHES = ("var/cache/apt", "var/lib/apt/lists")

LOCALE = ("LANG", "LC_ALL", "LC_CTYPE", "LC_MESSAGES")
# buildah raises these unless it is given them, and not every root may.
LIMITS = {"nofile": resource.RLIMIT_NOFILE, "nproc": resource.RLIMIT_NPROC}


class Image(NamedTuple):
    config: dict
    root: Path
    size: int  # Of all layers, uncompressed.


def debian():
    """The root folder of a minimal Debian 12, which is kept between runs."""
    if not DEBIAN.exists():
        partial = DEBIAN.with_suffix(".part")
        run("rm", "-rf", "--one-file-system", partial)
        run("debootstrap", "--variant=minbase", "bookworm", partial, timeout=None)
        for folder in UNUSED + APT_CACHES:
            run("find", partial / folder, "-type", "f,l", "-delete")
        partial.rename(DEBIAN)
    return DEBIAN


class Builder:
    """Keeps its images and containers in `home`."""

    def __init__(self, home):
        self._home = home
        (home / "policy.json").write_text('{"default": [{"type": "insecureAcceptAnything"}]}')
        self._make_bases()

    def _buildah(self, command, *words):
        home = self._home
        storage = ("--storage-driver=vfs", f"--root={home}/root", f"--runroot={home}/run")
        if command in ("from", "commit", "build"):
            words = (f"--signature-policy={home}/policy.json", *words)
        own = {
            "TMPDIR": home,
            "BUILDAH_ISOLATION": "chroot",
            "BUILDAH_FORMAT": "docker",  # OCI's has no health check.
            "CONTAINERS_HELPER_BINARY_DIR": Path(shutil.which("buildah")).parents[1] / "lib/podman",
        }
        return run("buildah", *storage, command, *words, env=os.environ | own, timeout=None).strip()

    def _make_bases(self):
        """The build's base also gets this machine's micromamba, trusted authorities and ccache."""
        base = self._buildah("from", "scratch")
        self._buildah("copy", base, debian(), "/")
        self._buildah("commit", base, "runtime-base")
        self._buildah("copy", base, shutil.which("micromamba"), "/usr/local/bin/")
        self._buildah("copy", base, ssl.get_default_verify_paths().cafile, "/authorities.crt")
        env = [f"--env={name}=/authorities.crt" for name in ("MAMBA_SSL_VERIFY", "PIP_CERT")]
        env.append("--env=CCACHE_DIR=/ccache")
        # ccache hashes the locale, so what was compiled here is found only with the same one.
        locale = [f"--env={name}={os.environ[name]}" for name in LOCALE if name in os.environ]
        self._buildah("config", *env, *locale, base)
        self._buildah("commit", "--rm", base, "build-base")

    def build(self, name, *flags):
        self._buildah(
            "build",
            "--pull=never",
            "--build-arg=BUILD_BASE=localhost/build-base",
            "--build-arg=RUNTIME_BASE=localhost/runtime-base",
            f"--volume={Path(os.environ['CCACHE_DIR']).resolve()}:/ccache",
            *(f"--ulimit={key}={resource.getrlimit(limit)[1]}" for key, limit in LIMITS.items()),
            f"--tag={name}",
            *flags,
            ROOT,
        )
        image = json.loads(self._buildah("inspect", "--type=image", name))
        root = Path(self._buildah("mount", self._buildah("from", "--pull=never", name)))
        size = sum(layer["size"] for layer in json.loads(image["Manifest"])["layers"])
        return Image(image["Docker"]["config"], root, size)
