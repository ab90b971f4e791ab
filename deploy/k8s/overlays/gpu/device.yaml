apiVersion: apps/v1
kind: Deployment
metadata:
  name: device
spec:
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}  # so that an upgrade needs no spare GPU
  template:
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: service
          image: idiomary-gpu
          env:
            - {name: IDIOMARY_DEVICE, value: cuda}
          resources:
            requests: {memory: 6Gi}
            limits: {memory: 6Gi, nvidia.com/gpu: 1}
