{{- with .Values.models }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "lanewise.name" $ }}-models
  labels: {{- include "lanewise.labels" $ | nindent 4 }}
data:
  models.json: {{ toJson . }}
{{- end }}
