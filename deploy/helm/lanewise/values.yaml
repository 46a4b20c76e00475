# For GPU nodes. Add `--values values-cpu.yaml` for nodes without one.

image:
  # Where you pushed the image of the project's Dockerfile.
  repository: lanewise
  # By default the chart's appVersion, followed by -cpu if gpu.count is 0.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# Unused with autoscaling.
replicas: 2

gpu:
  # For each pod. With 0 the server runs with `--device cpu`, and the rest of this block is unused.
  count: 1
  # The resource to ask for, such as nvidia.com/mig-1g.10gb.
  resource: nvidia.com/gpu
  # The key of the GPU nodes' taint.
  taint: nvidia.com/gpu
  # Such as nvidia, where that is not the nodes' default runtime.
  runtimeClassName: ""

# The server sizes its thread pool by the CPU limit, and the chart sets --memory-limit by the memory
# limit. Requests default to the limits.
resources:
  limits:
    cpu: 4
    memory: 8Gi

server:
  # "::" on a cluster with IPv6.
  host: 0.0.0.0
  port: 50051
  # Plain HTTP, for probes and metrics.
  adminPort: 9464
  # For tensors. By default, a size that keeps the process within resources.limits.memory.
  memoryLimit: ""
  # How long a stopping pod goes on serving while the Services drop it.
  shutdownGraceSeconds: 5
  # How long it then waits for the calls that it has accepted.
  drainSeconds: 20
  logFormat: json
  # Any other flags, such as --max-connection-age=1m.
  extraArgs: []
  # Kubernetes EnvVar objects.
  extraEnv: []

# The text of a file for --models: `--set-file models=FILE`.
models: ""

tls:
  enabled: true
  # A Secret with tls.crt and tls.key. Without one, the chart makes an authority and a certificate.
  existingSecret: ""
  # For the chart's certificate, beside the Services' names and localhost.
  extraNames: []
  extraAddresses: []
  # A Secret with ca.crt. Every client must then show a certificate that it signed.
  clientCASecret: ""

token:
  enabled: true
  # A Secret whose key `token` holds one token a line. Without one, the chart makes a token.
  existingSecret: ""

# Allows a server without TLS, or with neither a token nor client certificates.
insecure: false

clusterDomain: cluster.local

# The Service with one address. The headless one has no settings.
service:
  type: ClusterIP
  annotations: {}

rollout:
  # An extra pod would need a spare GPU.
  maxSurge: 0
  maxUnavailable: 1
  # Clients must find a new pod in DNS before the next old one stops. DNS caches and gRPC's
  # defaults both hold an answer for up to 30 seconds.
  minReadySeconds: 30

disruptionBudget:
  enabled: true
  maxUnavailable: 1

# Needs serviceMonitor, or another scrape, and the rule in deploy/prometheus-adapter.yaml.
autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 8
  # The mean wait for a device that a pod should stay under.
  queueMilliseconds: 5
  # Small calls use up the CPU in gRPC before any queue forms. 0 leaves this out.
  cpuPercent: 70

# Needs the Prometheus operator.
serviceMonitor:
  enabled: false
  interval: 15s
  # What your Prometheus selects ServiceMonitors by, such as `release: prometheus`.
  labels: {}

# The Job that `helm test` runs.
loadTest:
  # Flags of `lanewise loadtest`.
  args: [--duration=10s, --concurrency=64, --verify]
  # A Secret with the ca.crt to trust, if the server's TLS Secret has none.
  caSecret: ""
  # A Secret with tls.crt and tls.key, for a server with tls.clientCASecret.
  certificateSecret: ""
  resources:
    requests:
      cpu: 500m
    limits:
      memory: 1Gi

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
