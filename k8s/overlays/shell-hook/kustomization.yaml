# graceful, with the hook as it is often written. The image has no shell, so the hook fails
# and SIGTERM comes at once. Only a FailedPreStopHook event says so.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../graceful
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
                lifecycle:
                  preStop:
                    sleep: null
                    exec:
                      command: [sh, -c, sleep 5]
