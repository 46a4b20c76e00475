// Calls a server with nothing but generated stubs. Usage: evaluate [HOST:PORT]
package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"log"
	"math"
	"os"
	"time"

	wire "example/lanewisev1"
	"google.golang.org/grpc"
)

func main() {
	target := "127.0.0.1:50051"
	if len(os.Args) > 1 {
		target = os.Args[1]
	}
	// By default, gRPC refuses a reply over 4 MiB.
	limit := grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(256 << 20))
	connection, err := grpc.Dial(target, grpc.WithInsecure(), limit)
	if err != nil {
		log.Fatal(err)
	}
	defer connection.Close()

	const count = 1_000_000
	x := &wire.Tensor{Dtype: wire.Dtype_DTYPE_FLOAT64, Shape: []int64{count}}
	for i := 1; i <= count; i++ {
		x.Data = binary.LittleEndian.AppendUint64(x.Data, math.Float64bits(float64(i)))
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	reply, err := wire.NewTensorServiceClient(connection).Evaluate(ctx, &wire.EvaluateRequest{
		Expression: "sqrt(x) * scale",
		Inputs:     map[string]*wire.Tensor{"x": x},
		Scalars:    map[string]float64{"scale": 0.5},
	})
	if err != nil {
		log.Fatal(err)
	}

	data := reply.Outputs[0].Data
	y := make([]float64, len(data)/8)
	for i := range y {
		y[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
	}
	fmt.Printf("%d values from %.1f to %.1f\n", len(y), y[0], y[len(y)-1])
}
