"""Calls a server with nothing but generated messages, as a client in any language would."""

import grpc
import numpy as np
import pytest

SERVICE = "/lanewise.v1.TensorService/"


class Stub:
    def __init__(self, wire, target):
        self.wire = wire
        self.channel = grpc.insecure_channel(
            target,
            [
                ("grpc.max_receive_message_length", -1),
                ("grpc.enable_retries", 0),
                ("grpc.use_local_subchannel_pool", 1),
            ],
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
