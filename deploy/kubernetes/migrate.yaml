# Nodes migrate when they start. Run this first, and a migration that fails stops the upgrade
# before any node is replaced.
apiVersion: batch/v1
kind: Job
metadata:
  name: crewlist-migrate
spec:
  backoffLimit: 2
  ttlSecondsAfterFinished: 600
  template:
    spec:
      automountServiceAccountToken: false
      # Service links would set CREWLIST_PORT and the like, which look like settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      restartPolicy: Never
      containers:
        - name: migrate
          image: crewlist:0.2.0
          args: [migrate]
          envFrom:
            - secretRef: { name: crewlist }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
