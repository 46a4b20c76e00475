"""Calls a server with nothing but generated stubs. Usage: evaluate.py [HOST:PORT]"""

import array
import sys

import grpc
from lanewise.v1 import tensor_service_pb2 as wire
from lanewise.v1.tensor_service_pb2_grpc import TensorServiceStub

target = sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:50051"
x = array.array("d", range(1, 1_000_001))  # The wire is little-endian, like x86 and Arm.
request = wire.EvaluateRequest(
    expression="sqrt(x) * scale",
    inputs={"x": wire.Tensor(dtype=wire.DTYPE_FLOAT64, shape=[len(x)], data=x.tobytes())},
    scalars={"scale": 0.5},
)
# By default, gRPC refuses a reply over 4 MiB.
with grpc.insecure_channel(target, [("grpc.max_receive_message_length", 256 << 20)]) as channel:
    reply = TensorServiceStub(channel).Evaluate(request, timeout=60)
y = array.array("d", reply.outputs[0].data)
print(f"{len(y)} values from {y[0]:.1f} to {y[-1]:.1f}")
