apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: idiomary
labels:
  - pairs: {app.kubernetes.io/part-of: idiomary}
resources:
  - namespace.yaml
  - indexer.yaml
  - embedder.yaml
  - matcher.yaml
  - searcher.yaml
  - portal.yaml
  - ray.yaml
  - network.yaml
patches:
  - path: every-service.yaml
    target: {kind: Deployment|StatefulSet}
  - path: backends.yaml
    target: {kind: Deployment|StatefulSet, name: indexer|searcher}
  - path: sign-on.yaml
    target: {kind: Deployment, name: portal|searcher}
  - path: portal-probe.yaml
configMapGenerator:
  - name: settings
    envs: [settings.env]
  # Under a fixed name, so that an edit reaches the running indexer and is read at its next sync.
  - name: repositories
    files: [repositories.toml]
    options: {disableNameSuffixHash: true}
