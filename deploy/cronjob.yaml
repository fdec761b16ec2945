# The nightly reaper, for Kubernetes 1.29 or OpenShift 4.16 and later. See docs/deploy.md.
# The image and the account IDs are placeholders, and the CronJob starts suspended.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tagsweep
  labels:
    app.kubernetes.io/name: tagsweep
  annotations:
    # The pod identity webhook of EKS or OpenShift gives the pods a token for this role.
    eks.amazonaws.com/role-arn: arn:aws:iam::000000000000:role/tagsweep-scheduler
# tagsweep never calls the Kubernetes API.
automountServiceAccountToken: false
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: tagsweep
  labels:
    app.kubernetes.io/name: tagsweep
data:
  reap.yaml: |
    version: 1
    regions: [us-east-1, us-west-2]
    max-clusters: 50 # For each shard.
    rules:
      older-than: 24h
      notice: 23h # The run of the night after the notice destroys the cluster.
      names: ["ci-*"]
    accounts:
      - id: "111111111111"
        role: arn:aws:iam::111111111111:role/tagsweep
      - id: "222222222222"
        role: arn:aws:iam::222222222222:role/tagsweep
        rules:
          older-than: 3d
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: tagsweep
  labels:
    app.kubernetes.io/name: tagsweep
spec:
  suspend: true
  schedule: "17 3 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  successfulJobsHistoryLimit: 3
  failedJobsHistoryLimit: 7
  jobTemplate:
    spec:
      completionMode: Indexed
      # Keep both equal to the N of --shard below. With a larger N, some accounts are never reaped.
      completions: 2
      parallelism: 2
      # A failed shard is not retried before the next run, and the other shards continue.
      backoffLimitPerIndex: 0
      # A shard that was evicted or preempted starts again.
      podFailurePolicy:
        rules:
          - action: Ignore
            onPodConditions:
              - type: DisruptionTarget
                status: "True"
      # Much longer than --timeout. It ends a Job whose pods never start, which would block every later run.
      activeDeadlineSeconds: 10800
      template:
        metadata:
          labels:
            app.kubernetes.io/name: tagsweep
        spec:
          serviceAccountName: tagsweep
          restartPolicy: Never
          enableServiceLinks: false
          # No runAsUser or fsGroup: OpenShift assigns them, and elsewhere the image's user is not root.
          securityContext:
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: reap
              image: registry.example.com/tagsweep:0.1.0
              args:
                - reap
                - --config=/etc/tagsweep/reap.yaml
                - --shard=$(JOB_COMPLETION_INDEX)/2
                - --timeout=1h
                - --audit=/dev/stdout
                - --yes
              env:
                - name: TAGSWEEP_WEBHOOK
                  valueFrom:
                    secretKeyRef:
                      name: tagsweep
                      key: webhook
                      optional: true
              resources:
                requests:
                  cpu: 100m
                  memory: 128Mi
                limits:
                  memory: 512Mi
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - name: config
                  mountPath: /etc/tagsweep
                  readOnly: true
          volumes:
            - name: config
              configMap:
                name: tagsweep
