# slow, with a grace period that is longer than a checkout, but forgets the preStop sleep.
# SIGKILL comes in the middle of the drain, and orders are torn.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../slow
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: checkout
      spec:
        template:
          spec:
            terminationGracePeriodSeconds: 7
