{{/* What the server's pods and the load test's share: the Restricted profile, and the image. */}}
{{- define "lanewise.pod" -}}
automountServiceAccountToken: false
{{- /* Kubernetes would set LANEWISE_* variables for the Services, and the server reads its flags from such. */}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "lanewise.container" -}}
{{- $tag := .Values.image.tag | default (print .Chart.AppVersion (ternary "-cpu" "" (not .Values.gpu.count))) -}}
image: {{ print .Values.image.repository ":" $tag | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
volumeMounts:
  - name: config
    mountPath: /etc/lanewise
    readOnly: true
{{- end }}

{{/*
A source of a projected volume, from a list of a Secret's name and then its keys. Each key becomes a
file of its name.
*/}}
{{- define "lanewise.secretFiles" -}}
- secret:
    name: {{ first . | quote }}
    items:
      {{- range rest . }}
      - {key: {{ . }}, path: {{ . }}}
      {{- end }}
{{- end }}

{{- define "lanewise.tolerations" -}}
{{- $tolerations := .Values.tolerations -}}
{{- if .Values.gpu.count -}}
{{- $tolerations = append $tolerations (dict "key" .Values.gpu.taint "operator" "Exists" "effect" "NoSchedule") -}}
{{- end -}}
{{- toYaml $tolerations -}}
{{- end }}
