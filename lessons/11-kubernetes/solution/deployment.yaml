# The checkout service. After SIGTERM it needs 20 s: 3 to linger, and 17 for its slowest
# checkout. The cluster needs 5 s to hear that a pod is leaving. The image has no shell.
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
      terminationGracePeriodSeconds: 40 # preStop 10 + timeout 25 + 5 to spare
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
              sleep:
                seconds: 10
          readinessProbe:
            httpGet: {path: /ready, port: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: 8080}
