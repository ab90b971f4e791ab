apiVersion: apps/v1
kind: Deployment
metadata:
  name: searcher
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: searcher}
  template:
    metadata:
      labels: {app.kubernetes.io/name: searcher}
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: searcher}
      containers:
        - name: service
          args:
            - serve
            - searcher
            - --listen=0.0.0.0:50051
            - --matcher=dns:///matcher:50054
            - --owner-port=50055
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: service-token}
            - secretRef: {name: ray-token}
            - secretRef: {name: bucket, optional: true}
            - secretRef: {name: elasticsearch, optional: true}
            - secretRef: {name: sign-on, optional: true}
          ports:
            - {name: grpc, containerPort: 50051}
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: searcher
spec:
  clusterIP: None  # so that callers see each replica, and spread their calls
  selector: {app.kubernetes.io/name: searcher}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: searcher
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: searcher}
