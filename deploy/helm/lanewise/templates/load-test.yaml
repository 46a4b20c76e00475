{{- $test := .Values.loadTest }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "lanewise.name" . }}-loadtest
  labels: {{- include "lanewise.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  backoffLimit: 0
  ttlSecondsAfterFinished: 86400
  template:
    metadata:
      labels:
        {{- include "lanewise.identity" . | nindent 8 }}
        app.kubernetes.io/component: loadtest
    spec:
      {{- include "lanewise.pod" . | nindent 6 }}
      restartPolicy: Never
      {{- /* It needs no GPU, but a cluster may have no other nodes. */}}
      tolerations: {{- include "lanewise.tolerations" . | nindent 8 }}
      containers:
        - name: loadtest
          {{- include "lanewise.container" . | nindent 10 }}
          command: [lanewise, loadtest]
          args:
            - --target={{ include "lanewise.target" . }}
            {{- if .Values.tls.enabled }}
            - --tls-ca=/etc/lanewise/ca.crt
            {{- end }}
            {{- if $test.certificateSecret }}
            - --tls-cert=/etc/lanewise/tls.crt
            - --tls-key=/etc/lanewise/tls.key
            {{- end }}
            {{- if .Values.token.enabled }}
            - --token-file=/etc/lanewise/token
            {{- if not .Values.tls.enabled }}
            - --insecure
            {{- end }}
            {{- end }}
            {{- range $test.args }}
            - {{ quote . }}
            {{- end }}
          resources: {{- toYaml $test.resources | nindent 12 }}
      volumes:
        - name: config
          projected:
            sources:
              {{- if .Values.tls.enabled }}
              {{- include "lanewise.secretFiles" (list ($test.caSecret | default (include "lanewise.tlsSecret" .)) "ca.crt") | nindent 14 }}
              {{- end }}
              {{- with $test.certificateSecret }}
              {{- include "lanewise.secretFiles" (list . "tls.crt" "tls.key") | nindent 14 }}
              {{- end }}
              {{- if .Values.token.enabled }}
              {{- include "lanewise.secretFiles" (list (include "lanewise.tokenSecret" .) "token") | nindent 14 }}
              {{- end }}
