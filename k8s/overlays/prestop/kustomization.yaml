# sigterm, with a sleep before the signal: the usual advice. New connections have moved in
# time. Kept-alive ones have not, and now and then a request races their close.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../sigterm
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
                    sleep:
                      seconds: 5
