"""Calls a server with nothing but generated messages, as a client in any language would."""

import contextlib
import queue
import time

import grpc
import numpy as np
import pytest

SERVICE = "/lanewise.v1.TensorService/"


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextlib.contextmanager
def silent_calls(path, clients):
    """A call from each client, which sends no request. They reach the server in any order."""
    silence = queue.SimpleQueue()
    methods = [client.channel.stream_unary(path) for client in clients]
    calls = [method.future(iter(silence.get, None), timeout=120) for method in methods]
    try:
        yield calls
    finally:
        for _ in calls:
            silence.put(None)


class Stub:
    def __init__(self, wire, target, *options, tls=None):
        self.wire = wire
        options = [
            ("grpc.max_receive_message_length", -1),
            ("grpc.enable_retries", 0),
            ("grpc.use_local_subchannel_pool", 1),
            *options,
        ]
        self.channel = (
            grpc.secure_channel(target, tls, options)
            if tls
            else grpc.insecure_channel(target, options)
        )

    def method(self, name):
        return self.channel.unary_unary(
            SERVICE + name,
            lambda message: message if isinstance(message, bytes) else message.SerializeToString(),
            getattr(self.wire, name + "Response").FromString,
        )

    def tensor(self, array):
        if isinstance(array, self.wire.Tensor):
            return array
        array = np.asarray(array)
        dtype = getattr(self.wire, "DTYPE_" + array.dtype.name.upper())
        return self.wire.Tensor(dtype=dtype, shape=array.shape, data=array.tobytes())

    def array(self, tensor):
        name = (
            self.wire.pool.FindEnumTypeByName("lanewise.v1.Dtype")
            .values_by_number[tensor.dtype]
            .name
        )
        return np.frombuffer(tensor.data, name.removeprefix("DTYPE_").lower()).reshape(tensor.shape)

    def request(self, expression, device=0, scalars=None, int_scalars=None, **inputs):
        tensors = {name: self.tensor(value) for name, value in inputs.items()}
        return self.wire.EvaluateRequest(
            expression=expression,
            inputs=tensors,
            device=device,
            scalars=scalars,
            int_scalars=int_scalars,
        )

    def send(self, request, **options):
        return self.method("Evaluate")(request, timeout=60, **options)

    def evaluate(self, expression, **arguments):
        return self.array(self.send(self.request(expression, **arguments)).outputs[0])

    def refusal(self, request, **options):
        """The name of the status, and the message."""
        with pytest.raises(grpc.RpcError) as caught:
            self.send(request, **options)
        return caught.value.code().name, caught.value.details()

    def info(self):
        return self.method("GetServerInfo")(b"", timeout=60)


class Stream:
    """An EvaluateStream. Its messages are `source`, or else what is passed to `send`."""

    def __init__(self, stub, source=None):
        self.stub, self._outbox = stub, queue.SimpleQueue()
        wire = stub.wire
        method = stub.channel.stream_stream(
            SERVICE + "EvaluateStream",
            lambda fields: wire.EvaluateStreamRequest(**fields).SerializeToString(),
            wire.EvaluateStreamResponse.FromString,
        )
        self.call = method(source or iter(self._outbox.get, None), timeout=300)

    def send(self, *messages):
        for message in messages:
            self._outbox.put(message)

    def close(self):
        self._outbox.put(None)

    def receive(self):
        """The next operation's result, with any chunks put together in it."""
        specs, parts = [], []
        for reply in self.call:
            assert reply.ByteSize() <= 2 << 20
            if reply.HasField("header"):
                specs, parts = reply.header.outputs, [[] for _ in reply.header.outputs]
            elif reply.HasField("chunk"):
                parts[reply.chunk.output].append(reply.chunk.data)
            else:
                for spec, chunks in zip(specs, parts, strict=True):
                    reply.result.response.outputs.add(
                        dtype=spec.dtype, shape=spec.shape, data=b"".join(chunks)
                    )
                return reply.result
        raise AssertionError("the stream ended")

    def ask(self, *messages):
        self.send(*messages)
        return self.receive()

    def values(self, *messages):
        result = self.ask(*messages)
        assert result.status.code == 0, result.status.message
        return self.stub.array(result.response.outputs[0])
