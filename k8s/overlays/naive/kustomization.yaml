# The foot of the ladder: the base with every protection taken away. SIGTERM ends the
# process on the spot, so requests are lost and orders are torn.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
components:
  - ../../components/one-node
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
                lifecycle: null
                env:
                  - name: CHECKOUT_MODE
                    value: naive
                  - name: CHECKOUT_DRAIN_DELAY
                    value: 0s
                  # Stands for real work, so that some checkout is always in progress.
                  - name: CHECKOUT_STEP_DELAY
                    value: 20ms
