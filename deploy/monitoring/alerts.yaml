# Prometheus alert rules.
groups:
  - name: crewlist
    rules:
      - alert: CrewlistAbsent
        expr: absent(crewlist_waits)
        for: 2m
        labels: { severity: page }
        annotations:
          summary: No node reports metrics.

      - alert: CrewlistFailing
        expr: >
          sum(rate(crewlist_request_duration_seconds_count{status=~"5.."}[5m]))
          / sum(rate(crewlist_request_duration_seconds_count[5m])) > 0.02
        for: 5m
        labels: { severity: page }
        annotations:
          summary: Over 2% of requests fail. A 503 means that Postgres is away or overloaded.

      - alert: CrewlistDiskFull
        expr: max(crewlist_postgres_disk_full) == 1
        labels: { severity: page }
        annotations:
          summary: Postgres's disk is full, so writes fail.

      - alert: CrewlistToolFaults
        expr: sum(rate(crewlist_tool_duration_seconds_count{outcome="fault"}[10m])) > 0
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: Tool calls keep failing on the server's side. The logs have the cause.

      - alert: CrewlistSlow
        expr: >
          histogram_quantile(0.95, sum by (le)
          (rate(crewlist_tool_duration_seconds_bucket{tool!~"news|import"}[5m]))) > 0.5
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: One tool call in twenty takes over half a second.

      - alert: CrewlistPoolFull
        expr: max_over_time(crewlist_pool_connections{state="free"}[5m]) == 0
        labels: { severity: ticket }
        annotations:
          summary: A node has had no free connection to Postgres for five minutes.

      - alert: CrewlistRedisAway
        expr: crewlist_redis_connected == 0
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: A node cannot reach Redis. Nothing is lost, but news from other nodes is late.

      - alert: CrewlistNewsLate
        expr: histogram_quantile(0.95, sum by (le) (rate(crewlist_news_delay_seconds_bucket[5m]))) > 5
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: Waiting agents hear news over five seconds late.
