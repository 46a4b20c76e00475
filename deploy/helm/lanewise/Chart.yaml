apiVersion: v2
name: lanewise
description: A gRPC service for elementwise tensor maths, on CPU SIMD and CUDA
type: application
version: 0.3.3
appVersion: 0.3.3
