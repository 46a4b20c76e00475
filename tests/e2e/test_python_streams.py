"""The Python package's batches, chunks and kept tensors, against the real server."""

import asyncio
import copy
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import lanewise
import numpy as np
import pytest
from lanewise import Request
from python_clients import assert_same, eventually

MIB = 1 << 20


def random(*shape):
    return np.random.default_rng(shape).random(shape, np.float32)


def test_each_request_has_its_own_outcome(client):
    wide, long = random(20_000), random(2 * MIB)
    outcomes = client.evaluate_many(
        [
            Request("x + 1, -x", x=wide),
            Request("1 // k", k=[0]),
            Request("1" + " " * 20_000),
            Request("x * 2", x=wide),
            Request("-x", x=long),
            Request("nope(flag)", flag=True),
            Request("device", {"device": [7]}),
        ]
    )
    assert_same(outcomes[0][1], -wide)
    assert isinstance(outcomes[1], lanewise.InvalidArgument) and "zero" in str(outcomes[1])
    assert isinstance(outcomes[2], lanewise.ResourceExhausted)
    assert_same(outcomes[3], wide * 2)
    assert_same(outcomes[4], -long)
    assert "line 1, column 1" in str(outcomes[5])
    assert_same(outcomes[6], [7])
    assert client.evaluate_many([]) == []
    with pytest.raises(TypeError, match="Request"):
        client.evaluate_many(["x"])


def test_more_requests_than_a_batch_takes(client):
    count = 2 * client.info().limits["batch_requests"] + 1
    outcomes = client.evaluate_many(Request("x * 2", x=np.int64([i])) for i in range(count))
    assert_same(np.concatenate(outcomes), 2 * np.arange(count))


def test_a_server_with_small_messages(connect, start_server):
    client = connect(start_server("--memory-limit", "2MiB").target)
    x, y = random(10_000), random(200_000)
    for outcome in client.evaluate_many([Request("-x", x=x)] * 50):
        assert_same(outcome, -x)
    for outcome in client.evaluate_many([Request("arange(0, 20000, 1)")] * 9):
        assert_same(outcome, np.arange(20_000))
    assert_same(client.evaluate("y > 0.5", y=y), y > 0.5)


def test_tensors_larger_than_the_servers_memory(connect, start_server):
    client = connect(start_server("--memory-limit", "32MiB").target)
    x, row = random(40, 300_001), random(300_001)
    mask = x > 0.5
    result = client.evaluate("where(mask, x, row)", x=x, mask=mask, row=row)
    assert_same(result, np.where(mask, x, row))


def test_a_small_request_with_a_huge_reply(connect, start_server):
    client = connect(start_server("--memory-limit", "64MiB").target)
    a, b = random(2500, 1), random(2500)
    assert_same(client.evaluate("a * b", a=a, b=b), a * b)
    for outcome in client.evaluate_many([Request("a * b", a=a, b=b)] * 2):
        assert_same(outcome, a * b)


def test_a_large_call_copies_no_whole_tensor(client):
    x = random(4096, 4096).T
    tracemalloc.start()
    try:
        result = client.evaluate("-x", x=x)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < result.nbytes + 16 * MIB


def test_a_large_call_that_fails(client):
    k = np.ones(4 * MIB, np.int32)
    k[-1] = 0
    with client.stream() as stream:
        for caller in (client, stream):
            for expression, words in (("1 // k", "zero"), ("nope(k)", "nope")):
                with pytest.raises(lanewise.InvalidArgument, match=words):
                    caller.evaluate(expression, k=k)
            assert_same(caller.evaluate("k + 1", k=k), k + 1)


@pytest.mark.parametrize("shape", [(), (0, 3), (5,), (100_000,), (3, 400_000)])
def test_put_keep_and_fetch(client, shape, device):
    x = np.asarray(random(*shape)).T
    where = {1: "cpu", 2: "cuda"}[device]
    with client.stream() as stream:
        kept = stream.put(x, device=where)
        assert (kept.shape, kept.dtype) == (x.shape, x.dtype)
        assert_same(stream.fetch(kept), x)
        assert_same(stream.evaluate("a + b * n", a=kept, b=x, n=2), x + x * np.float32(2))
        square = stream.keep("a * b", a=kept, b=x)
        negated, small = stream.keep("-s, s < 0.5", s=square, outputs=2)
        assert (small.shape, small.dtype) == (x.shape, "bool")
        assert_same(stream.fetch(negated), -(x * x))
        assert_same(stream.evaluate("sum(s)", s=small), np.sum(x * x < 0.5))


def test_kept_tensors_are_freed(connect, start_server):
    client = connect(start_server("--device", "cpu").target)

    def held():
        return client.info().memory_in_use_bytes // (4 * MIB)

    with client.stream() as stream:
        first, second, third = (stream.put(random(MIB)) for _ in range(3))
        assert held() == 3
        stream.drop(first)
        stream.drop(first)
        assert held() == 2
        with pytest.raises(lanewise.NotFound, match="dropped"):
            stream.fetch(first)
        assert copy.deepcopy(third) is third
        del second
        eventually(lambda: held() == 1)
    eventually(lambda: held() == 0)
    stream.drop(third)
    forgotten = client.stream()
    orphan = forgotten.put(random(MIB))
    del forgotten
    eventually(lambda: held() == 0)
    assert orphan.shape == (MIB,)


def test_a_loop_that_keeps_more_in_all_than_the_server_holds(connect, start_server):
    with connect(start_server("--memory-limit", "8MiB").target).stream() as stream:
        total = stream.put(np.zeros(MIB, np.int8))
        for _ in range(50):
            total = stream.keep("t + 1", t=total)
        assert_same(stream.fetch(total), np.full(MIB, 50, np.int8))


def test_an_upload_that_is_given_up_leaves_the_kept_tensors(client):
    endless = np.broadcast_to(np.int8(1), 1 << 32)
    with client.stream() as stream:
        kept = stream.put([1, 2])
        with pytest.raises(lanewise.DeadlineExceeded):
            stream.evaluate("x + 1", x=endless, timeout=0.1)
        assert_same(stream.fetch(kept), [1, 2])


def test_misuse_of_streams(client):
    with client.stream() as stream, client.stream() as other:
        kept = stream.put([1, 2])
        with pytest.raises(ValueError, match="another stream"):
            other.evaluate("x", x=kept)
        with pytest.raises(TypeError, match="only its stream"):
            client.evaluate("x", x=kept)
        with pytest.raises(TypeError, match="fetch"):
            np.asarray(kept)
        with pytest.raises(TypeError, match="expected a kept tensor"):
            stream.fetch(np.ones(2))
        with pytest.raises(lanewise.InvalidArgument):
            stream.keep("x, x", x=kept)
        assert_same(stream.fetch(kept), [1, 2])
    with pytest.raises(ValueError, match="stream is closed"):
        stream.fetch(kept)
    client.close()
    with pytest.raises(ValueError, match="client is closed"):
        client.evaluate("1")


@pytest.mark.parametrize("stop", ["kill", "terminate"])
def test_a_restart_loses_only_the_kept_tensors(connect, start_server, tmp_path_factory, stop):
    target = f"unix:{tmp_path_factory.mktemp('unix')}/s"
    first = start_server("--listen", target)
    client = connect(target)
    with client.stream() as stream:
        kept = stream.put([1, 2])
        getattr(first.process, stop)()
        first.process.wait()
        start_server("--listen", target)
        with pytest.raises(lanewise.Aborted, match="put them again"):
            stream.evaluate("x", x=kept)
        assert_same(stream.fetch(stream.put([3])), [3])
    assert client.evaluate("1 + 1") == 2


def test_threads_share_a_client_and_a_stream(client):
    def work(i):
        x = random(1 + i * 30_000)
        assert_same(stream.evaluate("a + b", a=stream.put(x), b=x), client.evaluate("x * 2", x=x))

    with client.stream() as stream, ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(24)))


def test_no_thread_outlives_a_blocking_client(server):
    before = set(threading.enumerate())
    with lanewise.Client(server.target) as client:
        client.evaluate("-x", x=random(2 * MIB))
        unclosed = client.stream()
        unclosed.put([1])
    eventually(lambda: set(threading.enumerate()) <= before)


def test_cancelled_tasks_leave_the_stream_and_its_tensors(server):
    async def main():
        async with lanewise.AsyncClient(server.target) as client, client.stream() as stream:
            kept = await stream.put(random(MIB))
            tasks = [asyncio.create_task(stream.evaluate("x * n", x=kept, n=n)) for n in range(9)]
            await tasks[0]
            for task in tasks[1::2]:
                task.cancel()
            for n in range(0, 9, 2):
                assert_same(await tasks[n], random(MIB) * np.float32(n))
        assert asyncio.all_tasks() == {asyncio.current_task()}

    asyncio.run(main())
