# GKE's load balancer copies a readiness probe only if that is on the port which it sends requests to.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: portal
spec:
  template:
    spec:
      containers:
        - name: service
          readinessProbe:
            httpGet: {port: http}
