# One server on SQLite. `docker compose up` prints the link that sets it up.

name: knotwork

services:
  knotwork:
    build: ..
    restart: unless-stopped
    stop_grace_period: 15s
    ports:
      - 127.0.0.1:3000:3000
    environment:
      PUBLIC_URL: ${PUBLIC_URL:-http://localhost:3000}
      TRUST_PROXY: ${TRUST_PROXY:-false}
    volumes:
      - data:/data

volumes:
  data:
