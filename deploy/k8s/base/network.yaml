# Nothing may enter a pod unless it is allowed below. Pods may reach DNS, and pods that let them in.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - to: [{podSelector: {}}]
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
# Label the namespace of your ingress or gateway, and of any other caller.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: clients
spec:
  podSelector:
    matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [portal, searcher, indexer]}]
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {idiomary-client: "true"}
      ports: [{port: 8080}, {port: 8081}, {port: 50051}, {port: 50052}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: metrics
spec:
  podSelector: {}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {idiomary-monitoring: "true"}
      ports: [{port: 9090}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: searcher
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: searcher}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: portal}
      ports: [{port: 50051}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: embedder
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: embedder}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [searcher, indexer, ray]}]
      ports: [{port: 50053}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: matcher
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: matcher}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: searcher}
      ports: [{port: 50054}]
---
# Ray runs whatever code it is sent. Its nodes talk to each other on any port.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ray
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: ray}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [searcher, indexer]}]
      ports: [{port: 10001}]
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: searcher}
      ports: [{port: 50055}]
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: ray}
---
# These four limit only ports. Add `to` with the addresses of your own servers.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: bucket
spec:
  podSelector:
    matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [indexer, embedder, matcher, searcher, ray]}]
  policyTypes: [Egress]
  egress:
    - ports: [{port: 443}]
    # EKS Pod Identity's agent, on the pod's own node.
    - to: [{ipBlock: {cidr: 169.254.170.23/32}}, {ipBlock: {cidr: "fd00:ec2::23/128"}}]
      ports: [{port: 80}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: elasticsearch
spec:
  podSelector:
    matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [indexer, searcher]}]
  policyTypes: [Egress]
  egress:
    - ports: [{port: 443}, {port: 9200}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: git
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: indexer}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 22}, {port: 443}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sign-on
spec:
  podSelector:
    matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [portal, searcher]}]
  policyTypes: [Egress]
  egress:
    - ports: [{port: 443}]
