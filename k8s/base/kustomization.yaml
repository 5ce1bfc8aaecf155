# The part to copy. It has no storage of its own, so first tell it where its database is:
#
#   kubectl create secret generic checkout --from-literal=db=postgres://…
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
