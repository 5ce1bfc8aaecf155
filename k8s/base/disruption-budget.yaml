# Limits evictions, as when a node is drained. A rollout obeys the Deployment's strategy instead.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: checkout
  labels:
    app.kubernetes.io/name: checkout
spec:
  maxUnavailable: 1
  # A pod that is already broken must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: checkout
