apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
patches:
  - path: device.yaml
    target: {kind: Deployment, name: embedder|matcher}
  - path: autoscaling.yaml
