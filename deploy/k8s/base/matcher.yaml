apiVersion: apps/v1
kind: Deployment
metadata:
  name: matcher
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: matcher}
  template:
    metadata:
      labels: {app.kubernetes.io/name: matcher}
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: matcher}
      containers:
        - name: service
          args: [serve, matcher, "--listen=0.0.0.0:50054"]
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: service-token}
            - secretRef: {name: bucket, optional: true}
          ports:
            - {name: grpc, containerPort: 50054}
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: matcher
spec:
  clusterIP: None  # so that callers see each replica, and spread their calls
  selector: {app.kubernetes.io/name: matcher}
  ports:
    - {name: grpc, port: 50054, targetPort: grpc}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: matcher
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: matcher}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: matcher
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: matcher}
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
