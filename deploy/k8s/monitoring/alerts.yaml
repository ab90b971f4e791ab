# `spec` is also a plain Prometheus rule file. The rules expect a `service` label on every target.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: idiomary
spec:
  groups:
    - name: idiomary
      rules:
        - alert: IdiomaryServiceDown
          expr: |
            max by (service) (idiomary_ready) == 0
            or absent(idiomary_ready{service="indexer"})
            or absent(idiomary_ready{service="embedder"})
            or absent(idiomary_ready{service="matcher"})
            or absent(idiomary_ready{service="searcher"})
            or absent(idiomary_ready{service="portal"})
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No {{ $labels.service }} is ready.
        - alert: IdiomaryCallsFailing
          expr: |
            sum by (service) (rate(idiomary_rpc_seconds_count{code=~"UNAVAILABLE|INTERNAL|UNKNOWN|DATA_LOSS|DEADLINE_EXCEEDED"}[5m]))
            / sum by (service) (rate(idiomary_rpc_seconds_count[5m])) > 0.05
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: Over 5% of the {{ $labels.service }}'s calls fail. Its log says what it cannot reach.
        - alert: IdiomaryOverloaded
          expr: sum by (service) (rate(idiomary_rpc_seconds_count{code="RESOURCE_EXHAUSTED"}[5m])) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: The {{ $labels.service }} is turning calls away. Add replicas.
        - alert: IdiomarySearchSlow
          expr: histogram_quantile(0.95, sum by (le) (rate(idiomary_rpc_seconds_bucket{method="Search"}[5m]))) > 2.5
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: One search in twenty takes over 2.5 s. The stage metric shows where.
        - alert: IdiomaryAnswersDegraded
          expr: sum(rate(idiomary_degraded_answers_total[5m])) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: Searches are answered without the model. Check the embedders and the matchers.
        - alert: IdiomaryBackendDown
          expr: min by (backend) (avg_over_time(idiomary_backend_up[5m])) < 0.5
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.backend }} is down or too slow. Searchers answer without it, but indexing needs it."
        - alert: IdiomaryOwnersMissing
          expr: max(idiomary_own_segments) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: A searcher reads segments itself, since no owner answers for them. Its log says why.
        - alert: IdiomaryIndexStale
          expr: max(idiomary_index_age_seconds) > 7200
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: A repository has not been read for two hours. Check the indexer's operations.
