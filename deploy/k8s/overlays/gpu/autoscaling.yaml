# CPU use says little about a GPU. This needs an adapter that serves Prometheus metrics to the autoscaler.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: matcher
spec:
  maxReplicas: 4
  metrics:
    - type: Pods
      pods:
        metric: {name: idiomary_queue_depth}
        target: {type: AverageValue, averageValue: "8"}
