apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: idiomary
spec:
  selector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [indexer, embedder, matcher, searcher, portal]}
  podMetricsEndpoints:
    - port: metrics
      interval: 30s
      relabelings:
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_name], targetLabel: service}
