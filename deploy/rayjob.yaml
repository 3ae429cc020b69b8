# One run as a KubeRay job. It has never been applied to a Kubernetes cluster: see docs/cluster.md.
#
# It needs:
#   - KubeRay 1.6 or later, and the image of the Dockerfile
#   - a volume claim `evalray-inputs` that holds tasks.jsonl
#   - a secret `evalray` with OPENAI_BASE_URL, OPENAI_API_KEY and the store's AWS_* variables
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: evalray
spec:
  entrypoint: evalray run tasks=/data/tasks.jsonl models=my-model store=s3://my-bucket/sweep
  backoffLimit: 5 # each retry gets a new cluster, and resumes from the store
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: 2.61.0
    authOptions:
      mode: token
    headGroupSpec:
      rayStartParams:
        num-cpus: "0" # so the head has the driver and no worker; keep it off spot machines
      template:
        spec:
          shareProcessNamespace: true # KubeRay replaces the image's init, so the pod's own reaps ended browsers
          containers:
            - name: head
              image: &image my-registry/evalray:latest
              envFrom:
                - secretRef:
                    name: evalray # the driver passes these on to the workers
              resources:
                requests: &head { cpu: "2", memory: 8Gi }
                limits: *head
              volumeMounts:
                - { name: inputs, mountPath: /data, readOnly: true }
          volumes:
            - name: inputs
              persistentVolumeClaim:
                claimName: evalray-inputs
    workerGroupSpecs:
      - groupName: browsers
        replicas: 4
        minReplicas: 4
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            shareProcessNamespace: true
            containers:
              - name: worker
                image: *image
                resources:
                  requests: &worker { cpu: "16", memory: 32Gi }
                  limits: *worker
