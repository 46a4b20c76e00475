{{/* The name of the release's objects. It leaves room for suffixes within a label's 63 characters. */}}
{{- define "lanewise.name" -}}
{{- $name := ternary .Release.Name (print .Release.Name "-lanewise") (contains "lanewise" .Release.Name) -}}
{{- $name | trunc 54 | trimSuffix "-" -}}
{{- end }}

{{- define "lanewise.headless" -}}
{{ include "lanewise.name" . }}-headless
{{- end }}

{{/* What clients that balance by themselves connect to. */}}
{{- define "lanewise.target" -}}
{{ include "lanewise.headless" . }}.{{ .Release.Namespace }}.svc.{{ .Values.clusterDomain }}:{{ .Values.server.port }}
{{- end }}

{{- define "lanewise.tlsSecret" -}}
{{ .Values.tls.existingSecret | default (print (include "lanewise.name" .) "-tls") }}
{{- end }}

{{- define "lanewise.tokenSecret" -}}
{{ .Values.token.existingSecret | default (print (include "lanewise.name" .) "-token") }}
{{- end }}

{{- define "lanewise.identity" -}}
app.kubernetes.io/name: lanewise
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Selects the server's pods, and not the load test's. */}}
{{- define "lanewise.selector" -}}
{{ include "lanewise.identity" . }}
app.kubernetes.io/component: server
{{- end }}

{{- define "lanewise.labels" -}}
{{ include "lanewise.identity" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}
