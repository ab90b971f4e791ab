# One replica and no disruption budget: queries go on without it, and its operations resume.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: indexer
spec:
  replicas: 1
  serviceName: indexer
  selector:
    matchLabels: {app.kubernetes.io/name: indexer}
  template:
    metadata:
      labels: {app.kubernetes.io/name: indexer}
    spec:
      containers:
        - name: service
          args:
            - serve
            - indexer
            - --listen=0.0.0.0:50052
            - --repositories=/etc/idiomary/repositories/repositories.toml
            - --state=/var/lib/idiomary/state
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: service-token}
            - secretRef: {name: ray-token}
            - secretRef: {name: bucket, optional: true}
            - secretRef: {name: elasticsearch, optional: true}
            - secretRef: {name: hosts, optional: true}
          env:
            - {name: GIT_CONFIG_GLOBAL, value: /etc/idiomary/git/config}
          ports:
            - {name: grpc, containerPort: 50052}
            - {name: webhook, containerPort: 8081}  # open only if the secret `hosts` says so
          resources:
            requests: {cpu: "1", memory: 4Gi}
            limits: {memory: 4Gi}
          volumeMounts:
            - {name: state, mountPath: /var/lib/idiomary}
            - {name: repositories, mountPath: /etc/idiomary/repositories, readOnly: true}
            - {name: git, mountPath: /etc/idiomary/git, readOnly: true}
      volumes:
        - name: repositories
          configMap: {name: repositories}
        - name: git
          secret: {secretName: git, optional: true}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: indexer
spec:
  selector: {app.kubernetes.io/name: indexer}
  ports:
    - {name: grpc, port: 50052, targetPort: grpc}
    - {name: webhook, port: 8081, targetPort: webhook}
