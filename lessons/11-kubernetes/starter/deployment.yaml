# The checkout service. After SIGTERM it needs 20 s: 3 to linger, and 17 for its slowest
# checkout. The cluster needs 5 s to hear that a pod is leaving. The image has no shell.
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
            - name: CHECKOUT_DRAIN_DELAY
              value: 3s
            - name: CHECKOUT_TIMEOUT # the drain delay is part of this
              value: 25s
          lifecycle:
            preStop:
              exec:
                command: [sh, -c, sleep 10]
          readinessProbe:
            httpGet: {path: /ready, port: 8080}
          livenessProbe:
            httpGet: {path: /ready, port: 8080}
