# Set the image, and first: kubectl create secret generic samestep --from-literal=token=TOKEN
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: samestep
spec:
  replicas: 2
  template:
    spec:
      # Invites name the first port. The API is not opened on the node: reach it at the pod's address.
      ports:
        - name: default
          portPolicy: Dynamic
          containerPort: 7000
          protocol: UDP
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
      template:
        spec:
          # Running matches have this long to finish after SIGTERM.
          terminationGracePeriodSeconds: 1800
          containers:
            - name: samestep
              image: samestep:latest
              args: ["--agones", "--no-websocket"]
              env:
                - name: SAMESTEP_TOKEN
                  valueFrom:
                    secretKeyRef: { name: samestep, key: token }
              resources:
                requests: { cpu: "1", memory: 256Mi }
