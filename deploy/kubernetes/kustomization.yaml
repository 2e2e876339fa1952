# Three gateways and a durable Redis. They start once the two secrets exist; see
# docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: coordigent
resources:
  - namespace.yaml
  - redis.yaml
  - gateway.yaml
images:
  - name: coordigent
    newName: registry.example.com/coordigent # where you pushed it
    newTag: dev
# A change here rolls the gateways.
configMapGenerator:
  - name: settings
    literals:
      - COORD_DECIDE_FROM=chat
      # - COORD_PEOPLE=alice=slack:U01,bob=slack:U02
      # - COORD_SLACK_CHANNEL=C01
      # - COORD_GITHUB_REPOS=acme/*
