"""Calls the Open Inference Protocol with plain grpcio, and messages that reflection describes."""

import grpc
import ml_dtypes
import numpy as np
import pytest
from calls import Stub
from google.protobuf import descriptor_pool, empty_pb2, message_factory, unknown_fields

SERVICE = "inference.GRPCInferenceService"
DTYPES = {
    "BOOL": np.dtype(bool),
    "BF16": np.dtype(ml_dtypes.bfloat16),
    **{f"FP{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)},
    **{
        f"{kind}{bits}".upper(): np.dtype(f"{kind}{bits}")
        for kind in ("int", "uint")
        for bits in (8, 16, 32, 64)
    },
}
DATATYPES = {dtype: name for name, dtype in DTYPES.items()}
PARAMETER_FIELDS = {bool: "bool", int: "int64", float: "double", str: "string"}


def _field(message, number):
    fields = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(message))
    return next(field.data for field in fields if field.field_number == number)


def reflect(stub):
    """The service's descriptor."""
    ask = stub.channel.stream_stream("/grpc.reflection.v1.ServerReflection/ServerReflectionInfo")
    containing_symbol = bytes([4 << 3 | 2, len(SERVICE)]) + SERVICE.encode()
    (reply,) = ask(iter([containing_symbol]), timeout=60)
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(_field(_field(reply, 4), 1))
    return pool.FindServiceByName(SERVICE)


def parameters_of(**values):
    return {
        name: {PARAMETER_FIELDS[type(value)] + "_param": value} for name, value in values.items()
    }


def request(model, *operands, parameters=None, outputs=(), **named):
    """The fields of a ModelInferRequest with raw inputs. `operands` are INPUT0 and so on."""
    arrays = {f"INPUT{i}": operand for i, operand in enumerate(operands)} | named
    return {
        "model_name": model,
        "inputs": [
            {"name": name, "datatype": DATATYPES[array.dtype], "shape": array.shape}
            for name, array in arrays.items()
        ],
        "raw_input_contents": [array.tobytes() for array in arrays.values()],
        "parameters": parameters_of(**(parameters or {})),
        "outputs": [{"name": name} for name in outputs],
    }


def outputs_of(reply):
    return {
        output.name: np.frombuffer(data, DTYPES[output.datatype]).reshape(output.shape)
        for output, data in zip(reply.outputs, reply.raw_output_contents, strict=True)
    }


def described(tensors):
    return [(tensor.name, tensor.datatype, list(tensor.shape)) for tensor in tensors]


class Door:
    def __init__(self, service, target, token=None, tls=None):
        self.service, self.channel = service, Stub(None, target, tls=tls).channel
        self.metadata = [("authorization", "Bearer " + token)] if token else []

    def encode(self, method, fields):
        message = message_factory.GetMessageClass(self.service.methods_by_name[method].input_type)
        return message(**fields).SerializeToString()

    def call(self, method, fields=b""):
        """`fields` are a dict, or the message's bytes."""
        data = fields if isinstance(fields, bytes) else self.encode(method, fields)
        send = self.channel.unary_unary(f"/{SERVICE}/{method}")
        reply = send(data, timeout=60, metadata=self.metadata)
        output_type = self.service.methods_by_name[method].output_type
        return message_factory.GetMessageClass(output_type).FromString(reply)

    def infer(self, *arguments, **options):
        return outputs_of(self.call("ModelInfer", request(*arguments, **options)))

    def refusal(self, fields, method="ModelInfer"):
        """The name of the status, and the message."""
        with pytest.raises(grpc.RpcError) as caught:
            self.call(method, fields)
        return caught.value.code().name, caught.value.details()
