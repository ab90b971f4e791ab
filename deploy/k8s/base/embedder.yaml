apiVersion: apps/v1
kind: Deployment
metadata:
  name: embedder
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: embedder}
  template:
    metadata:
      labels: {app.kubernetes.io/name: embedder}
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: embedder}
      containers:
        - name: service
          args: [serve, embedder, "--listen=0.0.0.0:50053"]
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: service-token}
            - secretRef: {name: bucket, optional: true}
          ports:
            - {name: grpc, containerPort: 50053}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: embedder
spec:
  clusterIP: None  # so that callers see each replica, and spread their calls
  selector: {app.kubernetes.io/name: embedder}
  ports:
    - {name: grpc, port: 50053, targetPort: grpc}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: embedder
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: embedder}
