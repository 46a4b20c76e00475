"""Starts Triton on loopback, with digamma under several settings, each a model of its own.

The wheel has only the Python back end. This uses it directly, without PyTriton's proxy, which would
add a hop between processes.
"""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
import venv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tritonclient.grpc import InferenceServerClient, InferenceServerException

from triton_peer import PROGRAMS

HOME = PROGRAMS / "pytriton" / "tritonserver"
START_SECONDS = 300
MAX_BATCH = 64


@dataclass(frozen=True)
class Setting:
    instances: int  # Processes that run the model.
    threads: int  # Of PyTorch, in each.
    delay_us: int  # How long the dynamic batcher waits for a batch to fill.

    @property
    def model(self) -> str:
        return f"digamma_{self.instances}x{self.threads}_{self.delay_us}us"

    def __str__(self) -> str:
        return f"{self.instances} x {self.threads} threads, {self.delay_us} µs"


def settings_for(cores: int) -> list[Setting]:
    counts = sorted({1, min(cores, 4), min(cores, 16)})
    return [Setting(count, cores // count, 0) for count in counts] + [
        Setting(count, cores // count, 500) for count in counts[:2]
    ]


def link_backend(backends: Path) -> None:
    """The back end must lie beside the stub for this version of Python."""
    (backends / "python").mkdir(parents=True)
    for folder in ("backends/python", f"python_backend_stubs/{sysconfig.get_python_version()}"):
        for file in (HOME / folder).iterdir():
            (backends / "python" / file.name).symlink_to(file)


def write_model(repository: Path, setting: Setting) -> None:
    folder = repository / setting.model
    (folder / "1").mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("model.py"), folder / "1")
    (folder / "config.pbtxt").write_text(f"""
        backend: "python"
        max_batch_size: {MAX_BATCH}
        input {{ name: "INPUT0" data_type: TYPE_FP32 dims: -1 }}
        output {{ name: "OUTPUT0" data_type: TYPE_FP32 dims: -1 }}
        dynamic_batching {{ max_queue_delay_microseconds: {setting.delay_us} }}
        instance_group {{ kind: KIND_CPU count: {setting.instances} }}
        parameters {{ key: "threads" value {{ string_value: "{setting.threads}" }} }}
    """)


def environment(folder: Path, allocator: str) -> dict[str, str]:
    """This Python's PyTorch over the back end's NumPy.

    The stub ignores PYTHONPATH, and takes its packages from the first Python on the PATH.
    """
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    (packages / "peers.pth").write_text(f"{PROGRAMS}\n{sysconfig.get_path('purelib')}\n")
    return os.environ | {
        "PATH": f"{folder / 'bin'}:{os.environ['PATH']}",
        "LD_LIBRARY_PATH": str(Path(sys.base_prefix, "lib")),
        "LD_PRELOAD": allocator,
    }


def command(repository: Path, backends: Path, port: int) -> list[str]:
    """It opens no port but gRPC's."""
    return [
        str(HOME / "bin" / "tritonserver"),
        f"--model-repository={repository}",
        f"--backend-directory={backends}",
        "--disable-auto-complete-config",
        "--allow-http=false",
        "--allow-metrics=false",
        "--grpc-address=127.0.0.1",
        f"--grpc-port={port}",
        f"--grpc-infer-allocation-pool-size={2 * MAX_BATCH}",
        "--log-info=false",
        "--exit-timeout-secs=5",
    ]


def wait_until_ready(process: subprocess.Popen[bytes], target: str, log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(InferenceServerException), InferenceServerClient(target) as client:
            if client.is_server_ready():
                return
        time.sleep(0.3)
    raise RuntimeError(f"Triton did not start:\n{log.read_text(errors='replace')}")


@contextlib.contextmanager
def triton_server(settings: Sequence[Setting], allocator: str) -> Iterator[str]:
    """Gives its target. `allocator` is a library to preload."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        repository, backends, log = (Path(folder, name) for name in ("models", "backends", "log"))
        link_backend(backends)
        for setting in settings:
            write_model(repository, setting)
        with log.open("wb") as output:
            process = subprocess.Popen(
                command(repository, backends, port),
                env=environment(Path(folder, "python"), allocator),
                stdout=output,
                stderr=output,
            )
        try:
            wait_until_ready(process, f"127.0.0.1:{port}", log)
            yield f"127.0.0.1:{port}"
        finally:
            process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(30)
            process.kill()
