# Merged into the indexer and the searcher, which have users and call everything else.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: backends
spec:
  template:
    spec:
      containers:
        - name: service
          env:
            - {name: IDIOMARY_TOKENS, value: /etc/idiomary/tokens/tokens.toml}
            - {name: IDIOMARY_EMBEDDER, value: "dns:///embedder:50053"}
            - {name: IDIOMARY_RAY, value: "ray://ray-head-svc:10001"}
            - {name: RAY_AUTH_MODE, value: token}
            # With Ray's defaults, a call would wait half a minute for a head that is down.
            - {name: RAY_CLIENT_RECONNECT_GRACE_PERIOD, value: "5"}
            - {name: RAY_CLIENT_INITIAL_CONNECTION_TIMEOUT_S, value: "1"}
            - {name: RAY_CLIENT_MAX_CONNECTION_TIMEOUT_S, value: "2"}
          volumeMounts:
            - {name: tokens, mountPath: /etc/idiomary/tokens, readOnly: true}
            - {name: elasticsearch-ca, mountPath: /etc/idiomary/elasticsearch, readOnly: true}
      volumes:
        - name: tokens
          secret: {secretName: tokens}
        - name: elasticsearch-ca
          secret: {secretName: elasticsearch-ca, optional: true}
