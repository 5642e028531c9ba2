# A proxy, two nodes, Postgres, Redis and a collector on one machine. See docs/deploying.md.
name: crewlist

x-node: &node
  build:
    context: ../..
    dockerfile: deploy/Dockerfile
  environment:
    DATABASE_URL: postgres://crewlist:${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}@postgres/crewlist
    REDIS_URL: redis://redis
    CREWLIST_SECRET_KEY: ${CREWLIST_SECRET_KEY:?make one with openssl rand -hex 32}
    CREWLIST_PUBLIC_URL: ${CREWLIST_PUBLIC_URL:-http://localhost:8080}
    CREWLIST_TRUSTED_PROXIES: 172.29.80.0/24
    OTEL_EXPORTER_OTLP_ENDPOINT: http://collector:4318
    OTEL_METRIC_EXPORT_INTERVAL: "15000"
    OTEL_TRACES_SAMPLER: parentbased_traceidratio
    OTEL_TRACES_SAMPLER_ARG: "0.01"
  depends_on:
    postgres:
      condition: service_healthy
  read_only: true
  # For large imports.
  volumes: [/tmp]
  cap_drop: [ALL]
  ulimits:
    nofile: 65536
  stop_grace_period: 30s
  restart: unless-stopped

services:
  proxy:
    image: nginx:1.28-alpine
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./nginx.conf:/etc/nginx/nginx.conf:ro"]
    ulimits: { nofile: 65536 }
    # nginx looks the nodes up once, so it is restarted when they are made anew.
    depends_on:
      node1: { condition: service_started, restart: true }
      node2: { condition: service_started, restart: true }
    restart: unless-stopped

  node1: *node
  node2: *node

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: crewlist
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=crewlist]
      interval: 2s
      retries: 30
    restart: unless-stopped

  # It holds nothing that must outlive it.
  redis:
    image: redis:7-alpine
    command: [redis-server, --save, ""]
    restart: unless-stopped

  collector:
    image: otel/opentelemetry-collector-contrib:0.120.0
    ports: ["127.0.0.1:9464:9464"]
    volumes: ["./collector.yaml:/etc/otelcol-contrib/config.yaml:ro"]
    restart: unless-stopped

networks:
  default:
    ipam:
      config: [{ subnet: 172.29.80.0/24 }]

volumes:
  postgres:
