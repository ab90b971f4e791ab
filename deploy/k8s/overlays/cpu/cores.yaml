# A thread works on one batch, on one core.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cores
spec:
  template:
    spec:
      containers:
        - name: service
          env:
            - {name: IDIOMARY_THREADS, value: "2"}
          resources:
            requests: {cpu: "2"}
