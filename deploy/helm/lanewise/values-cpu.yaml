# For nodes without a GPU: `helm install ... --values values-cpu.yaml`.

gpu:
  count: 0

resources:
  limits:
    cpu: 2
    memory: 2Gi

rollout:
  maxSurge: 1
  maxUnavailable: 0
