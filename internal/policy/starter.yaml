# What coding agents must ask about, and what they may never do.
# A guard rail, not a sandbox. Try a change with: coord policy test 'git push -f'
#
# For each command in a line the first rule that matches wins, so put exceptions
# (action: allow) above the rule they excuse from. In a pattern, flags match in
# any order, * is any text and a|b is either. An ask rule may also name
# `approvers: [alice, bob]` and `expires: 4h`.
rules:
  # Keep agents from deciding their own requests or switching this policy off.
  - command:
      - coord approve|deny|token|pair|setup|init|su|login|logout|backup|restore|hook
      - coord access allow|deny
      - coord people add|remove
      - coord --as
    action: deny
    reason: only a person may decide requests, act as another agent or set up Coordigent
  - command:
      - coord resume|runner|serve|service
      - coord agent create|approve|deny|remove|share
    action: deny
    reason: only a person may resume a paused agent, or change what Coordigent runs
  - env:
      - COORD_AGENT|COORD_HOME|COORD_URL|COORD_TOKEN|COORDIGENT_RUN
      - CLAUDECODE|CLAUDE_CODE_SESSION_ID|CODEX_THREAD_ID|CODEX_SESSION_ID
      - GEMINI_CLI|CURSOR_AGENT|CURSOR_CONVERSATION_ID|KIRO_SESSION_ID
    action: deny
    reason: an agent may not change the variables that tell Coordigent who it is
  - path: [$COORD_HOME, "**/coordigent/{token,login,config.env}"]
    action: deny
    reason: COORD_HOME holds Coordigent's tokens and is closed to agents
  - tool: edit
    path:
      - "**/.coordigent/policy.{yaml,yml}"
      - "**/.claude/settings*.json"
      - "**/.codex/{hooks.json,config.toml}"
      - "**/.gemini/settings.json"
      - "**/.cursor/hooks.json"
      - "**/.kiro/hooks"
    action: deny
    reason: only a person may change the policy or a coding client's hook settings
  - command: [git clean -x|-X, git stash -a|--all]
    action: ask
    reason: this takes away ignored files, and the coding clients' hook settings are among them

  # Rehearsals change nothing.
  - command:
      - npm|pnpm|cargo publish --dry-run
      - kubectl|helm * --dry-run
      - terraform|tofu|kubectl|helm|cargo|gh --help
    action: allow

  # What is hard to undo.
  - command: git push --force|--mirror|--delete|--prune
    action: ask
    reason: a force-push or a deletion rewrites shared history
  - command: [rm -r, find -delete, rimraf]
    path: ["/**", "!**", .git] # everything, except in the repo, but its .git too
    action: ask
    reason: a recursive delete outside the repo, or of the repo itself
  - command: [aws s3 rm --recursive, aws s3 rb, gh repo delete]
    action: ask
    reason: this deletes a bucket's files or a hosted repository
  - command: psql|pgcli|mysql|mariadb|mycli|sqlite3|duckdb|sqlcmd|cockroach|clickhouse*|mongo|mongosh|redis-cli|valkey-cli
    text: [drop|truncate, delete from, update * set, dropDatabase|deleteMany|flushall|flushdb]
    action: ask
    reason: a destructive database statement
  - command: [dropdb, mysqladmin drop, pg_restore --clean|-c]
    action: ask
    reason: a destructive database command
  - command:
      - prisma migrate deploy|dev|reset
      - prisma|supabase db push|reset
      - rails|rake db:migrate|db:migrate:up|db:migrate:down|db:migrate:re*|db:rollback|db:drop*|db:reset|db:schema:load
      - manage.py|django-admin migrate|flush
      - alembic upgrade|downgrade
      - flyway|liquibase migrate|clean|update|rollback*|drop-all
      - goose|dbmate|migrate * up|down|drop|reset
      - artisan|knex|sequelize*|drizzle-kit migrate|migrate:fresh|migrate:latest|migrate:r*|db:migrate|db:wipe|push
      - sqlx|diesel|atlas migrate|migration|database run|apply|revert|redo|reset|drop
      - typeorm* migration:run|migration:revert|schema:drop
      - dotnet ef database update|drop
      - mix ecto.migrate|ecto.rollback|ecto.drop|ecto.reset
      - make|just|task|pnpm|yarn|bun migrate*|db:migrate*|db-migrate*
      - npm|pnpm|yarn|bun run|run-script migrate*|db:migrate*|db-migrate*
      - migrate*.sh
    action: ask
    reason: a database migration
  - command:
      - terraform|tofu|terragrunt|pulumi apply|destroy|up
      - kubectl|oc apply|create|delete|replace|patch|scale|set|drain
      - kubectl|oc rollout restart|undo
      - helm install|upgrade|uninstall|delete|rollback
      - fly|flyctl|vercel|netlify|firebase|wrangler|serverless|sls|cdk|sam|kamal deploy|destroy
      - vercel --prod
      - gcloud|aws * deploy|delete|delete-*|terminate-*
      - make|just|task|pnpm|yarn|bun deploy*
      - npm|pnpm|yarn|bun run|run-script deploy*
      - deploy|deploy*.sh|ansible-playbook
    action: ask
    reason: a deploy
  - command:
      - npm|pnpm|yarn|bun|lerna|changeset|cargo|poetry|uv|hatch|flit|vsce publish|unpublish|yank
      - gem|docker|podman|helm push
      - docker|podman image|compose|manifest push
      - docker build|buildx --push
      - twine upload
      - dotnet nuget push
      - mvn|mvnw|gradle|gradlew deploy|publish
      - gh release create|upload|delete
      - goreleaser release
    action: ask
    reason: publishing
