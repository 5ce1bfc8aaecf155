# For the workshop: opens the Service on the port that ../../kind.yaml maps to 127.0.0.1.
# `kubectl port-forward` won't do, as it pins one pod and so shows nothing of a rollout.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |
      apiVersion: v1
      kind: Service
      metadata:
        name: checkout
      spec:
        type: NodePort
        ports:
          - port: 80
            nodePort: 30080
