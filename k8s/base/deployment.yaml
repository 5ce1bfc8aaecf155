apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
  labels:
    app.kubernetes.io/name: checkout
spec:
  replicas: 3
  # An old pod goes only once its replacement has been ready long enough to get traffic.
  minReadySeconds: 2
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: checkout
  template:
    metadata:
      labels:
        app.kubernetes.io/name: checkout
    spec:
      # The clock starts when the pod is deleted, not at SIGTERM:
      #
      #     5 s  preStop sleep      new connections stop coming
      #  + 20 s  CHECKOUT_TIMEOUT   3 s for kept-alive connections to leave, then the drain
      #  +  5 s  to spare
      #  = 30 s  and then SIGKILL
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: checkout
      containers:
        - name: checkout
          image: lastorders:dev
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: CHECKOUT_DB
              valueFrom:
                secretKeyRef:
                  name: checkout
                  key: db
            # A Service moves no connection that is already open. For this long after
            # SIGTERM each answer says "Connection: close", so that clients move themselves.
            - name: CHECKOUT_DRAIN_DELAY
              value: 3s
            - name: CHECKOUT_TIMEOUT
              value: 20s
            - name: CHECKOUT_LOG
              value: json
            # Each answer names its pod, so that `drill rollout` can size the sleep below.
            - name: CHECKOUT_SERVED_BY
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
          lifecycle:
            # Routing hears of a deletion at the same time as the kubelet, and is slower to
            # act. The kubelet does this sleep itself (from 1.30): the image needs no shell.
            preStop:
              sleep:
                seconds: 5
          # Holds back the other two probes while migrations run, for up to a minute.
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 1
            failureThreshold: 60
          # Failing this restarts the container.
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 10
            timeoutSeconds: 3
          # Failing this only diverts traffic.
          readinessProbe:
            httpGet:
              path: /ready
              port: http
            periodSeconds: 2
            timeoutSeconds: 2
          # No CPU limit: throttling would stretch the drain. Passing the memory limit is a
          # SIGKILL with no grace at all, so leave room.
          resources:
            requests:
              cpu: 50m
              memory: 64Mi
            limits:
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir: {}
