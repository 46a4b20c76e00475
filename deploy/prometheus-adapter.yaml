# Values for the prometheus-adapter chart. They publish each pod's mean queue time, which the
# Lanewise chart's autoscaler follows. Dividing by at least 1 makes an idle pod 0 rather than NaN.
rules:
  custom:
    - seriesQuery: lanewise_queue_seconds_sum{namespace!="",pod!=""}
      resources:
        overrides:
          namespace: {resource: namespace}
          pod: {resource: pod}
      name:
        matches: ^lanewise_queue_seconds_sum$
        as: lanewise_queue_milliseconds
      metricsQuery: >-
        1000 * sum by (<<.GroupBy>>) (rate(lanewise_queue_seconds_sum{<<.LabelMatchers>>}[2m]))
        / clamp_min(sum by (<<.GroupBy>>) (rate(lanewise_queue_seconds_count{<<.LabelMatchers>>}[2m])), 1)
