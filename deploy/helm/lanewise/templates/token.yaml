{{- /* An upgrade keeps what the Secret holds, also if it has been edited. */}}
{{- if and .Values.token.enabled (not .Values.token.existingSecret) }}
{{- $name := include "lanewise.tokenSecret" . }}
{{- $kept := lookup "v1" "Secret" .Release.Namespace $name }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "lanewise.labels" . | nindent 4 }}
data:
  token: {{ dig "data" "token" (randAlphaNum 43 | b64enc) $kept | quote }}
{{- end }}
