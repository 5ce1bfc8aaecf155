# The base as it stands, on PostgreSQL: the pods share no disk, so any number of nodes will do.
# The database and its password are for the workshop. In production, bring your own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - postgres.yaml
components:
  - ../../components/node-port
secretGenerator:
  - name: checkout
    literals:
      - password=workshop-only
      - db=postgres://postgres:workshop-only@postgres/postgres?sslmode=disable
