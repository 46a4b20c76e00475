{{- $resources := deepCopy .Values.resources }}
{{- if .Values.gpu.count }}
{{- $resources = merge $resources (dict "limits" (dict .Values.gpu.resource .Values.gpu.count)) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "lanewise.name" . }}
  labels: {{- include "lanewise.labels" . | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  minReadySeconds: {{ .Values.rollout.minReadySeconds }}
  strategy:
    rollingUpdate: {{- pick .Values.rollout "maxSurge" "maxUnavailable" | toYaml | nindent 6 }}
  selector:
    matchLabels: {{- include "lanewise.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "lanewise.selector" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        {{- /* The server reads its models once, and its credentials whenever they change. */}}
        {{- merge (dict "checksum/models" (sha256sum .Values.models)) .Values.podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- include "lanewise.pod" . | nindent 6 }}
      terminationGracePeriodSeconds: {{ add .Values.server.shutdownGraceSeconds .Values.server.drainSeconds 5 }}
      {{- if and .Values.gpu.count .Values.gpu.runtimeClassName }}
      runtimeClassName: {{ quote .Values.gpu.runtimeClassName }}
      {{- end }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      nodeSelector: {{- toYaml .Values.nodeSelector | nindent 8 }}
      affinity: {{- toYaml .Values.affinity | nindent 8 }}
      tolerations: {{- include "lanewise.tolerations" . | nindent 8 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "lanewise.selector" . | nindent 14 }}
      containers:
        - name: server
          {{- include "lanewise.container" . | nindent 10 }}
          args: {{- include "lanewise.serverArgs" . | nindent 12 }}
          env: {{- toYaml .Values.server.extraEnv | nindent 12 }}
          resources: {{- toYaml $resources | nindent 12 }}
          ports:
            - {name: grpc, containerPort: {{ .Values.server.port }}}
            - {name: admin, containerPort: {{ .Values.server.adminPort }}}
          startupProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /livez, port: admin}
            periodSeconds: 10
            timeoutSeconds: 5
      volumes:
        - name: config
          projected:
            sources: {{- include "lanewise.serverFiles" . | trim | nindent 14 }}
