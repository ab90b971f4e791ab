# For the KubeRay operator, which names the head's service `ray-head-svc`.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: ray
spec:
  headGroupSpec:
    rayStartParams:
      num-cpus: "0"  # the head serves the clients, and runs no task
      object-store-memory: "536870912"
    template:
      metadata:
        labels: {app.kubernetes.io/name: ray}
      spec:
        serviceAccountName: idiomary
        enableServiceLinks: false
        securityContext: &pod-security
          runAsNonRoot: true
          runAsUser: 10001
          fsGroup: 10001
          seccompProfile: {type: RuntimeDefault}
        containers:
          - name: ray
            image: idiomary
            env: &env
              - name: RAY_AUTH_TOKEN  # in `env`, which KubeRay copies to the container that waits for the head
                valueFrom:
                  secretKeyRef: {name: ray-token, key: RAY_AUTH_TOKEN}
              - {name: RAY_AUTH_MODE, value: token}
              # gRPC's fork handlers sometimes abort the process that the head starts for each client.
              - {name: GRPC_ENABLE_FORK_SUPPORT, value: "0"}
            ports:
              - {name: gcs-server, containerPort: 6379}
              - {name: client, containerPort: 10001}
            readinessProbe:
              tcpSocket: {port: client}
            livenessProbe:
              tcpSocket: {port: gcs-server}
              initialDelaySeconds: 60
            resources:
              requests: {cpu: "1", memory: 4Gi}
              limits: {memory: 4Gi}
            securityContext: &container-security
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities: {drop: [ALL]}
            volumeMounts: &mounts
              - {name: scratch, mountPath: /tmp}
        volumes: &volumes
          - name: scratch
            emptyDir: {sizeLimit: 20Gi}
  workerGroupSpecs:
    - groupName: workers
      replicas: 4  # each owns a quarter of the index, and is the spare for another quarter
      minReplicas: 4
      maxReplicas: 32
      rayStartParams:
        object-store-memory: "536870912"
      template:
        metadata:
          labels: {app.kubernetes.io/name: ray, app.kubernetes.io/component: worker}
        spec:
          serviceAccountName: idiomary
          enableServiceLinks: false
          securityContext: *pod-security
          containers:
            - name: ray
              image: idiomary
              envFrom:
                - secretRef: {name: bucket, optional: true}
              env: *env
              ports:
                - {name: owner, containerPort: 50055}
              # KubeRay's own probes may need wget, which the image lacks.
              readinessProbe:
                httpGet: &raylet {path: /api/local_raylet_healthz, port: 52365}
                timeoutSeconds: 5
              livenessProbe:
                httpGet: *raylet
                initialDelaySeconds: 60
                timeoutSeconds: 5
                failureThreshold: 12
              resources:  # Ray runs one task for each core of the limit
                requests: {cpu: "2", memory: 4Gi}
                limits: {cpu: "2", memory: 4Gi}
              securityContext: *container-security
              volumeMounts: *mounts
          volumes: *volumes
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ray
spec:
  minAvailable: 3  # a count, since a budget cannot ask KubeRay how many there should be
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: ray, app.kubernetes.io/component: worker}
