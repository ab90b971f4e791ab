apiVersion: v1
kind: Namespace
metadata:
  name: idiomary
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
# Nothing here calls the Kubernetes API. The account is for binding a cloud identity to.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: idiomary
automountServiceAccountToken: false
