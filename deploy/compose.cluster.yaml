# Two servers on PostgreSQL and an S3 store, behind Caddy, which gets the certificate.
# Put DOMAIN and the three secrets in .env beside this file. `openssl rand -hex 32` makes one.

name: knotwork-cluster

x-server: &server
  build: ..
  restart: unless-stopped
  stop_grace_period: 15s
  environment:
    PUBLIC_URL: https://${DOMAIN:?}
    TRUST_PROXY: "true"
    APP_SECRET: ${APP_SECRET:?}
    DATABASE_URL: postgres://knotwork:${POSTGRES_PASSWORD:?}@postgres/knotwork
    STORAGE_URL: s3://knotwork
    AWS_ENDPOINT: http://store:8333
    AWS_ALLOW_HTTP: "true"
    AWS_ACCESS_KEY_ID: knotwork
    AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?}
  depends_on:
    postgres:
      condition: service_healthy
    store:
      condition: service_healthy

services:
  server-1: *server
  server-2: *server

  proxy:
    image: ${PROXY_IMAGE:-caddy:2}
    restart: unless-stopped
    ports:
      - 80:80
      - 443:443
    environment:
      DOMAIN: ${DOMAIN:?}
    volumes:
      - ./Caddyfile.cluster:/etc/caddy/Caddyfile:ro
      - certificates:/data

  postgres:
    image: ${POSTGRES_IMAGE:-postgres:17}
    restart: unless-stopped
    environment:
      POSTGRES_USER: knotwork
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=knotwork]
      interval: 5s
      start_period: 60s
    volumes:
      - database:/var/lib/postgresql/data

  # Its inner services ask for no keys, so they stay on loopback. The first write makes the bucket.
  store:
    image: ${STORE_IMAGE:-chrislusf/seaweedfs:4.18}
    restart: unless-stopped
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -master.peers=none
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: knotwork
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?}
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 60s
    volumes:
      - files:/data

volumes:
  certificates:
  database:
  files:
