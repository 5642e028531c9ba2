# The nodes. Their settings come from a Secret named crewlist. See docs/deploying.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: crewlist
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: crewlist }
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  template:
    metadata:
      labels: { app.kubernetes.io/name: crewlist }
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      automountServiceAccountToken: false
      # Service links would set CREWLIST_PORT and the like, which look like settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      terminationGracePeriodSeconds: 35
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: crewlist }
      containers:
        - name: server
          image: crewlist:0.2.0
          envFrom:
            - secretRef: { name: crewlist }
          env:
            - { name: CREWLIST_METRICS_LISTEN, value: "0.0.0.0:9464" }
          ports:
            - { name: http, containerPort: 8080 }
            - { name: metrics, containerPort: 9464 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 1
            failureThreshold: 300
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # A node stops listening at SIGTERM, so the Service must forget it first.
            preStop:
              sleep: { seconds: 5 }
          resources:
            requests: { cpu: 500m, memory: 256Mi }
            limits: { memory: 3Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts: [{ name: imports, mountPath: /tmp }]
      volumes: [{ name: imports, emptyDir: {} }]
---
apiVersion: v1
kind: Service
metadata:
  name: crewlist
spec:
  selector: { app.kubernetes.io/name: crewlist }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: crewlist
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: crewlist }
  minReplicas: 2
  # Five pools of 16 fit Postgres's default of 100 connections. Raise the two together.
  maxReplicas: 5
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: crewlist
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: crewlist }
