# promtool test rules alerts_test.yml
rule_files: [alerts.yml]
tests:
  - name: a hand-over between replicas, and a short backlog, alert nobody
    interval: 1m
    input_series:
      - {series: 'up{job="coordigent",instance="a"}', values: 1x4 0x15}
      - {series: 'up{job="coordigent",instance="b"}', values: 1x20}
      - {series: 'coord_chat_connected{job="coordigent",instance="a",platform="telegram"}', values: 1x4 stale}
      - {series: 'coord_chat_connected{job="coordigent",instance="b",platform="telegram"}', values: 0x5 1x14}
      - {series: 'coord_leader{job="coordigent",instance="a"}', values: 1x4 stale}
      - {series: 'coord_leader{job="coordigent",instance="b"}', values: 0x5 1x14}
      - {series: 'coord_leader{job="coordigent",instance="c"}', values: 0x20}
      - {series: 'coord_undelivered_card_age_seconds{job="coordigent",instance="b"}', values: 0x4 600 2x14}
      - {series: 'coord_outbox_age_seconds{job="coordigent",instance="b"}', values: 30x20}
      - {series: 'coord_approvals_pending{job="coordigent",instance="b"}', values: 3x20}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[20m])', eval_time: 20m, exp_samples: []}

  - name: a stuck chat alerts once, however many replicas report it
    interval: 1m
    input_series:
      - {series: 'coord_undelivered_card_age_seconds{job="coordigent",instance="a"}', values: 0+60x20}
      - {series: 'coord_undelivered_card_age_seconds{job="coordigent",instance="b"}', values: 0+60x20}
      - {series: 'coord_outbox_age_seconds{job="coordigent",instance="a"}', values: 0+60x20}
      - {series: 'coord_outbox_age_seconds{job="coordigent",instance="b"}', values: NaN+0x20}
    alert_rule_test:
      - alertname: CoordigentCardUndelivered
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: coordigent, severity: critical}
            exp_annotations: {summary: An agent waits on a request whose card has reached no chat}
      - alertname: CoordigentOutboxOld
        eval_time: 16m
        exp_alerts:
          - exp_labels: {job: coordigent, severity: warning}
            exp_annotations: {summary: Posts and card updates have waited over 10 minutes to go to chat}

  - name: a live platform does not hide a dead one
    interval: 1m
    input_series:
      - {series: 'coord_chat_connected{job="coordigent",instance="a",platform="telegram"}', values: 1 0x9}
      - {series: 'coord_chat_connected{job="coordigent",instance="b",platform="telegram"}', values: 0x10}
      - {series: 'coord_chat_connected{job="coordigent",instance="a",platform="slack"}', values: 1x10}
      - {series: 'coord_chat_connected{job="coordigent",instance="b",platform="slack"}', values: 0x10}
    alert_rule_test:
      - alertname: CoordigentPollerDead
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: coordigent, platform: telegram, severity: critical}
            exp_annotations: {summary: No replica is receiving from telegram}

  - name: the leader goes, and nobody takes over
    interval: 1m
    input_series:
      - {series: 'coord_leader{job="coordigent",instance="a"}', values: 1 stale}
      - {series: 'coord_leader{job="coordigent",instance="b"}', values: 0x5}
    alert_rule_test:
      - alertname: CoordigentNoLeader
        eval_time: 4m
        exp_alerts:
          - exp_labels: {job: coordigent, severity: critical}
            exp_annotations: {summary: "No replica leads, so nothing polls, posts or expires"}

  - name: the store goes, and then the gateway
    interval: 1m
    input_series:
      - {series: 'up{job="coordigent",instance="a"}', values: 1x5 0x5}
      - {series: 'coord_approvals_pending{job="coordigent",instance="a"}', values: 3 NaN+0x4 stale}
    alert_rule_test:
      - alertname: CoordigentStoreDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: {job: coordigent, instance: a, severity: critical}
            exp_annotations: {summary: a cannot read its store}
      - alertname: CoordigentDown
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No replica can be scraped}
