# CREDENTIALS=/path/to/folder CREDENTIALS_OWNER=$(id -u) docker compose -f compose.yaml -f compose.tls.yaml up
services:
  lanewise:
    # So that the key and the token need not be readable by others.
    user: ${CREDENTIALS_OWNER:?the number of the user who owns the credentials}
    environment:
      LANEWISE_INSECURE: "false"
      LANEWISE_TLS_CERT: /etc/lanewise/tls.crt
      LANEWISE_TLS_KEY: /etc/lanewise/tls.key
      LANEWISE_TOKEN_FILE: /etc/lanewise/token
    volumes:
      # The folder and not its files, so that the server sees one that is replaced.
      - type: bind
        source: ${CREDENTIALS:?a folder with tls.crt, tls.key and token}
        target: /etc/lanewise
        read_only: true
    ports: !override
      - 50051:50051
      - 127.0.0.1:9464:9464
