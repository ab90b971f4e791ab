apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: indexer
spec:
  template:
    spec:
      securityContext:
        fsGroupChangePolicy: OnRootMismatch  # or each start would go through the whole index
      containers:
        - name: service
          args:
            - serve
            - --listen=0.0.0.0:50051
            - --http=0.0.0.0:8080
            - --repositories=/etc/idiomary/repositories/repositories.toml
            - --state=/var/lib/idiomary/state
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: hosts, optional: true}
            - secretRef: {name: sign-on, optional: true}
          env:
            - {name: IDIOMARY_PROCESSES, value: "2"}  # the cores that it requests, not all of the node's
            - {name: IDIOMARY_EMBEDDER, $patch: delete}
            - {name: IDIOMARY_RAY, $patch: delete}
            - {name: RAY_AUTH_MODE, $patch: delete}
            - {name: RAY_CLIENT_RECONNECT_GRACE_PERIOD, $patch: delete}
            - {name: RAY_CLIENT_INITIAL_CONNECTION_TIMEOUT_S, $patch: delete}
            - {name: RAY_CLIENT_MAX_CONNECTION_TIMEOUT_S, $patch: delete}
          ports:
            - {containerPort: 50052, $patch: delete}
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {port: http}
          resources:
            requests: {cpu: "2", memory: 8Gi}
            limits: {memory: 8Gi}
          volumeMounts:
            - {mountPath: /etc/idiomary/elasticsearch, $patch: delete}
            - {name: rules, mountPath: /etc/idiomary/rules, readOnly: true}
      volumes:
        - {name: elasticsearch-ca, $patch: delete}
        - name: rules
          configMap: {name: rules, optional: true}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
