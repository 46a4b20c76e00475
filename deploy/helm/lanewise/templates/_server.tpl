{{- define "lanewise.serverArgs" -}}
{{- $server := .Values.server -}}
{{- $host := ternary (printf "[%s]" $server.host) $server.host (contains ":" $server.host) -}}
- --listen={{ $host }}:{{ $server.port }}
- --admin-listen={{ $host }}:{{ $server.adminPort }}
- --device={{ ternary "cpu" "cuda" (not .Values.gpu.count) }}
- --memory-limit={{ $server.memoryLimit | default (include "lanewise.memoryLimit" .) }}
- --shutdown-grace={{ $server.shutdownGraceSeconds }}s
- --drain-timeout={{ $server.drainSeconds }}s
- --log-format={{ $server.logFormat }}
{{- include "lanewise.accessArgs" . }}
{{- if .Values.models }}
- --models=/etc/lanewise/models.json
{{- end }}
{{- range $server.extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}

{{- define "lanewise.accessArgs" -}}
{{- $tls := .Values.tls -}}
{{- if $tls.enabled }}
- --tls-cert=/etc/lanewise/tls.crt
- --tls-key=/etc/lanewise/tls.key
{{- end }}
{{- if $tls.clientCASecret }}
{{- if not $tls.enabled }}{{ fail "tls.clientCASecret needs tls.enabled" }}{{ end }}
- --tls-client-ca=/etc/lanewise/ca.crt
{{- end }}
{{- if .Values.token.enabled }}
- --token-file=/etc/lanewise/token
{{- end }}
{{- if .Values.insecure }}
- --insecure
{{- else if not (and $tls.enabled (or .Values.token.enabled $tls.clientCASecret)) }}
{{- fail "the server needs tls.enabled and either token.enabled or tls.clientCASecret; set insecure=true to do without" }}
{{- end }}
{{- end }}

{{/*
The process stays under 1.75 times --memory-limit plus 256 MiB, and 1 GiB more for each GPU. A factor
of 2 leaves room for the sockets' buffers, which count against the container too.
*/}}
{{- define "lanewise.memoryLimit" -}}
{{- if not .Values.server.memoryLimit -}}
{{- $limit := dig "limits" "memory" "" .Values.resources | required "set resources.limits.memory or server.memoryLimit" -}}
{{- $overhead := add 256 (mul 1024 .Values.gpu.count) -}}
{{- $tensors := div (sub (include "lanewise.mebibytes" $limit) $overhead) 2 -}}
{{- if lt $tensors 16 -}}
{{- fail (printf "resources.limits.memory is %v, and the server needs at least %dMi" $limit (add $overhead 32)) -}}
{{- end -}}
{{- $tensors }}MiB
{{- end -}}
{{- end }}

{{/* The whole mebibytes in a Kubernetes quantity. */}}
{{- define "lanewise.mebibytes" -}}
{{- $units := dict "" 1 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 -}}
{{- $unit := regexFind "[A-Za-z]*$" (toString .) -}}
{{- $number := toString . | trimSuffix $unit | float64 -}}
{{- if not (and $number (hasKey $units $unit)) -}}
{{- fail (printf "resources.limits.memory must be a size such as 8Gi, not %v" .) -}}
{{- end -}}
{{- divf (mulf $number (get $units $unit)) 1048576 | int64 -}}
{{- end }}

{{- define "lanewise.serverFiles" -}}
{{- if .Values.tls.enabled }}
{{ include "lanewise.secretFiles" (list (include "lanewise.tlsSecret" .) "tls.crt" "tls.key") }}
{{- end }}
{{- with .Values.tls.clientCASecret }}
{{ include "lanewise.secretFiles" (list . "ca.crt") }}
{{- end }}
{{- if .Values.token.enabled }}
{{ include "lanewise.secretFiles" (list (include "lanewise.tokenSecret" .) "token") }}
{{- end }}
{{- if .Values.models }}
- configMap:
    name: {{ include "lanewise.name" . }}-models
{{- end }}
{{- end }}
