# One pod and one volume, with no other server. The indexer's pod does every service's work. The Services keep
# their names and ports, so clients need no change if you move to the whole cluster.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: idiomary
resources: [../../base]
patches:
  - path: all-in-one.yaml
  - target: {kind: Service, name: portal|searcher}
    patch: |
      - {op: replace, path: /spec/selector, value: {app.kubernetes.io/name: indexer}}
  - target: {kind: Deployment|RayCluster|PodDisruptionBudget|HorizontalPodAutoscaler}
    path: removed.yaml
  - target: {kind: Service, name: embedder|matcher}
    path: removed.yaml
  - target: {kind: NetworkPolicy, name: searcher|embedder|matcher|ray|bucket|elasticsearch|sign-on}
    path: removed.yaml
configMapGenerator:
  - name: settings
    behavior: replace
    literals:
      - IDIOMARY_INDEX=/var/lib/idiomary/index
      - IDIOMARY_SYNC_SECONDS=900
