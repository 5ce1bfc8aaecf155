# prestop, with a drain delay. Kept-alive clients are told "Connection: close" while the
# pod still serves, and leave by themselves. Nothing is lost.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../prestop
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: checkout
      spec:
        template:
          spec:
            containers:
              - name: checkout
                env:
                  - name: CHECKOUT_DRAIN_DELAY
                    value: 3s
