// Calls a server with nothing but generated stubs. Usage: java Evaluate [HOST:PORT]
import com.google.protobuf.ByteString;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.util.concurrent.TimeUnit;
import lanewise.v1.Dtype;
import lanewise.v1.EvaluateRequest;
import lanewise.v1.EvaluateResponse;
import lanewise.v1.Tensor;
import lanewise.v1.TensorServiceGrpc;

public class Evaluate {
  public static void main(String[] args) {
    ManagedChannel channel =
        ManagedChannelBuilder.forTarget(args.length > 0 ? args[0] : "127.0.0.1:50051")
            .usePlaintext()
            .maxInboundMessageSize(256 << 20) // By default, gRPC refuses a reply over 4 MiB.
            .build();

    int count = 1_000_000;
    ByteBuffer bytes = ByteBuffer.allocate(8 * count).order(ByteOrder.LITTLE_ENDIAN);
    for (int i = 1; i <= count; i++) {
      bytes.putDouble(i);
    }
    Tensor x =
        Tensor.newBuilder()
            .setDtype(Dtype.DTYPE_FLOAT64)
            .addShape(count)
            .setData(ByteString.copyFrom(bytes.array()))
            .build();
    EvaluateResponse reply =
        TensorServiceGrpc.newBlockingStub(channel)
            .withDeadlineAfter(1, TimeUnit.MINUTES)
            .evaluate(
                EvaluateRequest.newBuilder()
                    .setExpression("sqrt(x) * scale")
                    .putInputs("x", x)
                    .putScalars("scale", 0.5)
                    .build());
    channel.shutdown();

    ByteBuffer data = reply.getOutputs(0).getData().asReadOnlyByteBuffer();
    DoubleBuffer y = data.order(ByteOrder.LITTLE_ENDIAN).asDoubleBuffer();
    System.out.println(y.limit() + " values from " + y.get(0) + " to " + y.get(y.limit() - 1));
  }
}
