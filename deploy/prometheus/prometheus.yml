# Merge this into your Prometheus's configuration. The alerts depend on the job's name.
rule_files:
  - alerts.yml

scrape_configs:
  - job_name: coordigent
    scrape_interval: 30s
    scrape_timeout: 20s # the page is slow while the store is down
    authorization:
      credentials_file: coordigent.token # docs/operations.md says how to make one
    # List every replica, and not a load balancer: each has counters of its own.
    static_configs:
      - targets: ["127.0.0.1:4242"]
    # On Kubernetes, in place of static_configs:
    # dns_sd_configs:
    #   - {names: [replicas.coordigent.svc.cluster.local], type: A, port: 4242}
