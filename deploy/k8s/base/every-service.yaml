# Merged into the pod of each service.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-service
spec:
  template:
    spec:
      serviceAccountName: idiomary
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40  # longer than the drain and the 20 s that calls then get
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: service
          image: idiomary
          env:
            - {name: IDIOMARY_METRICS, value: "0.0.0.0:9090"}
            - {name: IDIOMARY_DRAIN_SECONDS, value: "5"}
          ports:
            - {name: metrics, containerPort: 9090}
          startupProbe:
            httpGet: {path: /livez, port: metrics}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /livez, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: scratch  # copies of segments, and of the compiled kernels
          emptyDir: {sizeLimit: 10Gi}
