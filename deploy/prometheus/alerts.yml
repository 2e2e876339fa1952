# docs/operations.md says what to do about each. Only the leader polls and posts,
# and every replica reports on that from the store. So these rules take the max,
# and fire once for the whole gateway.
groups:
  - name: coordigent
    rules:
      - alert: CoordigentCardUndelivered
        expr: max by (job) (coord_undelivered_card_age_seconds) > 120
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: An agent waits on a request whose card has reached no chat

      - alert: CoordigentOutboxOld
        expr: max by (job) (coord_outbox_age_seconds) > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Posts and card updates have waited over 10 minutes to go to chat

      - alert: CoordigentPollerDead
        expr: max by (job, platform) (coord_chat_connected) == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No replica is receiving from {{ $labels.platform }}

      # With no leader, the others go on reporting its last word on the platforms.
      - alert: CoordigentNoLeader
        expr: max by (job) (coord_leader) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica leads, so nothing polls, posts or expires

      # The rules above are silent without metrics, so these two watch for that.
      - alert: CoordigentDown
        expr: absent(up{job="coordigent"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica can be scraped

      # A gauge that the store could not give is NaN, which differs from itself.
      - alert: CoordigentStoreDown
        expr: coord_approvals_pending != coord_approvals_pending
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot read its store"
