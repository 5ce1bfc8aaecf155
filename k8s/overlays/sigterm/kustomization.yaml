# naive, but it handles SIGTERM. Orders are whole. The listener closes before routing has
# heard, so new connections are refused.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../naive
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
                  - name: CHECKOUT_MODE
                    value: graceful
