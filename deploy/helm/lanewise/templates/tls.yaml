{{- /*
An upgrade keeps the authority, so that clients go on trusting the server. It keeps the certificate
too, unless its names or its authority have changed.
*/}}
{{- if and .Values.tls.enabled (not .Values.tls.existingSecret) }}
{{- $name := include "lanewise.name" . }}
{{- $namespace := .Release.Namespace }}

{{- $names := list "localhost" }}
{{- range list $name (include "lanewise.headless" .) }}
{{- $service := print . "." $namespace ".svc" }}
{{- $names = concat $names (list . (print . "." $namespace) $service (print $service "." $.Values.clusterDomain)) }}
{{- end }}
{{- $names = concat $names .Values.tls.extraNames }}
{{- $addresses := concat (list "127.0.0.1" "::1") .Values.tls.extraAddresses }}

{{- $authority := dict }}
{{- with lookup "v1" "Secret" $namespace (print $name "-ca") }}
{{- $authority = buildCustomCert (get .data "tls.crt") (get .data "tls.key") }}
{{- else }}
{{- $authority = genCA (print $name "-ca") 3650 }}
{{- end }}

{{- $checksum := list $names $addresses $authority.Cert | toJson | sha256sum }}
{{- $kept := lookup "v1" "Secret" $namespace (include "lanewise.tlsSecret" .) }}
{{- $certificate := dict }}
{{- if eq $checksum (dig "metadata" "annotations" "checksum/issue" "" $kept) }}
{{- $certificate = buildCustomCert (get $kept.data "tls.crt") (get $kept.data "tls.key") }}
{{- else }}
{{- $certificate = genSignedCert $name $addresses $names 3650 $authority }}
{{- end }}
# No pod mounts this one.
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-ca
  labels: {{- include "lanewise.labels" . | nindent 4 }}
type: kubernetes.io/tls
data:
  tls.crt: {{ b64enc $authority.Cert }}
  tls.key: {{ b64enc $authority.Key }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "lanewise.tlsSecret" . }}
  labels: {{- include "lanewise.labels" . | nindent 4 }}
  annotations:
    checksum/issue: {{ quote $checksum }}
type: kubernetes.io/tls
data:
  ca.crt: {{ b64enc $authority.Cert }}
  tls.crt: {{ b64enc $certificate.Cert }}
  tls.key: {{ b64enc $certificate.Key }}
{{- end }}
