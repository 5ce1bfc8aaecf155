# The checkout service. Its slowest checkout takes 20 s, the cluster's balancers need 5 s to
# hear that a pod is leaving, and the image has no shell.
#
# TODO: every rollout of this Deployment refuses some customers, and mending that alone
# would get others killed in mid-checkout. Mend the hook, the sum and the probes.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
spec:
  replicas: 3
  selector:
    matchLabels: {app: checkout}
  template:
    metadata:
      labels: {app: checkout}
    spec:
      terminationGracePeriodSeconds: 30
      containers:
        - name: checkout
          image: lastorders:dev
          ports:
            - containerPort: 8080
          env:
            - name: CHECKOUT_TIMEOUT
              value: 25s
          lifecycle:
            preStop:
              exec:
                command: [sh, -c, sleep 10]
          readinessProbe:
            httpGet: {path: /ready, port: 8080}
          livenessProbe:
            httpGet: {path: /ready, port: 8080}
