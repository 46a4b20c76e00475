"""The Open Inference Protocol has the access checks, the limits and the health of Evaluate."""

import grpc
import numpy as np
import pytest
from admin import check_health, in_use, metrics
from calls import Stub, silent_calls, wait_until
from certificates import Authority
from open_inference import SERVICE, Door, request

EXHAUSTED = "RESOURCE_EXHAUSTED"
MIB = 1 << 20
X = np.float32([1, -2])
NEGATE = request("neg", X)


def test_every_method_but_the_probes_needs_the_token(door, start_server, tmp_path):
    (tmp_path / "token").write_text("s3cret")
    server = start_server("--token-file", tmp_path / "token")
    guarded = {*door.service.methods_by_name, "ModelStreamInfer", "SystemSharedMemoryRegister"}
    guarded -= {"ServerLive", "ServerReady"}
    for token in (None, "wrong"):
        stranger = Door(door.service, server.target, token)
        assert {stranger.refusal(b"", method)[0] for method in guarded} == {"UNAUTHENTICATED"}
        assert stranger.refusal(request("neg", np.zeros(MIB, np.float32)))[0] == "UNAUTHENTICATED"
        assert stranger.call("ServerLive").live and stranger.call("ServerReady").ready
    assert metrics(server)["received_bytes_total"] == 0
    assert Door(door.service, server.target, "s3cret").infer("neg", X)["OUTPUT0"][1] == 2


def test_mutual_tls_guards_it(door, start_server, tmp_path):
    authority = Authority(tmp_path)
    flags = [*authority.issue("server").flags(), "--tls-client-ca", authority.cert]
    target = start_server(*flags).target
    known = Door(door.service, target, tls=authority.credentials(authority.issue("client")))
    assert known.infer("neg", X)["OUTPUT0"][1] == 2
    for tls in (None, authority.credentials()):
        assert Door(door.service, target, tls=tls).refusal(NEGATE)[0] == "UNAVAILABLE"


def test_fields_are_counted_before_they_are_parsed(door):
    def contents(**values):
        return {"model_name": "neg", "inputs": [{"contents": values}]}

    def packed(number, data):
        """The bytes of a request with one input, which has these in a field of its contents."""
        for tag in (number, 5, 5):
            size = bytes(len(data) >> shift & 0x7F | 0x80 for shift in (0, 7, 14, 21)) + b"\x00"
            data = bytes([tag << 3 | 2]) + size + data
        return data

    many = 5 * MIB
    widths = {1: 1, 2: 1, 3: 1, 4: 1, 5: 1, 6: 4, 7: 8}
    for fields, cause in [
        *(
            (packed(number, bytes(many * width)), "typed values")
            for number, width in widths.items()
        ),
        (contents(bytes_contents=[b""] * 200_000), "131072 fields"),
        ({"raw_input_contents": [b""] * 200_000}, "131072 fields"),
        (b"\x2a\x00" * MIB, "131072 fields"),
        (NEGATE | {"id": "i" * 5000}, "the id is over the limit of 4096 bytes"),
        (NEGATE | {"inputs": [NEGATE["inputs"][0] | {"shape": [1] * 17}]}, "rank 17"),
    ]:
        code, message = door.refusal(fields)
        assert code == EXHAUSTED and cause in message, message


def test_the_memory_limit_bounds_requests_and_replies(door, start_server):
    server = start_server("--memory-limit", "16MiB")
    door = Door(door.service, server.target)
    code, message = door.refusal(request("sum_uint8", np.zeros(5 * MIB, np.uint8)))
    assert (code, "larger than max" in message) == (EXHAUSTED, True)
    row = np.ones(2000, np.float32)
    code, message = door.refusal(request("add", row, row[:, None]))
    assert (code, "bytes in a message" in message) == (EXHAUSTED, True)
    assert door.infer("add", row, row[:500, None])["OUTPUT0"].sum() == 2e6
    wait_until(lambda: not in_use(server))


def test_unsent_replies_hold_memory_and_a_full_server_gives_pushback(door, start_server):
    server = start_server("--memory-limit", "64MiB")
    door, large = (
        Door(door.service, server.target),
        request("arange", parameters={"end": 2_000_000}),
    )
    # As a stream whose reply is never read, through a window that does not grow.
    channel = Stub(None, server.target, ("grpc.http2.bdp_probe", 0)).channel
    deaf = channel.unary_stream(f"/{SERVICE}/ModelInfer")
    calls = [deaf(door.encode("ModelInfer", large), timeout=60) for _ in range(4)]
    wait_until(lambda: metrics(server)["memory_in_use_bytes"] >= 64_000_000)
    with pytest.raises(grpc.RpcError) as caught:
        door.call("ModelInfer", large)
    assert caught.value.code() == grpc.StatusCode.UNAVAILABLE
    assert "grpc-retry-pushback-ms" in dict(caught.value.trailing_metadata())
    for call in calls:
        call.cancel()
    wait_until(lambda: not in_use(server))


def test_requests_wait_for_a_read_slot_and_probes_do_not(door, start_server):
    server = start_server("--memory-limit", "16MiB", "--read-timeout", "1h")
    door = Door(door.service, server.target)
    with silent_calls(f"/{SERVICE}/ModelInfer", [door] * 2):
        wait_until(lambda: in_use(server).get("reads_in_progress") == 2)
        assert door.call("ServerLive").live and door.call("ServerReady").ready
        assert door.refusal(NEGATE)[0] == "UNAVAILABLE"


def test_a_stopping_server_is_live_but_not_ready(door, start_server):
    server = start_server("--shutdown-grace", "1h")
    door = Door(door.service, server.target)
    assert check_health(door, SERVICE) == "SERVING"
    server.process.terminate()
    wait_until(lambda: not door.call("ServerReady").ready)
    assert check_health(door, SERVICE) == "NOT_SERVING"
    assert door.call("ServerLive").live and not door.call("ModelReady", {"name": "neg"}).ready
    assert door.infer("neg", X)["OUTPUT0"][1] == 2
