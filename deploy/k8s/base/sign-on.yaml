# Merged into the portal and the searcher. The rules are read only if the secret `sign-on` names a provider.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sign-on
spec:
  template:
    spec:
      containers:
        - name: service
          volumeMounts:
            - {name: rules, mountPath: /etc/idiomary/rules, readOnly: true}
      volumes:
        - name: rules
          configMap: {name: rules, optional: true}
