# One address. kube-proxy balances connections, not calls.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "lanewise.name" . }}
  labels: {{- include "lanewise.labels" . | nindent 4 }}
  annotations: {{- toYaml .Values.service.annotations | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "lanewise.selector" . | nindent 4 }}
  ports:
    - name: grpc
      port: {{ .Values.server.port }}
      targetPort: grpc
      appProtocol: {{ ternary "tls" "grpc" .Values.tls.enabled }}
---
# An address for each ready pod, for clients that balance calls by themselves.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "lanewise.headless" . }}
  labels:
    {{- include "lanewise.labels" . | nindent 4 }}
    app.kubernetes.io/component: headless
spec:
  clusterIP: None
  selector: {{- include "lanewise.selector" . | nindent 4 }}
  ports:
    - name: grpc
      port: {{ .Values.server.port }}
      targetPort: grpc
      appProtocol: {{ ternary "tls" "grpc" .Values.tls.enabled }}
    - name: admin
      port: {{ .Values.server.adminPort }}
      targetPort: admin
      appProtocol: http
