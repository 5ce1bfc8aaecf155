apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: checkout
spec:
  # "Once" counts nodes, not pods.
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
