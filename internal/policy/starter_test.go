//go:build unix

package policy

import "testing"

func TestTheStarterAsksAboutWhatIsHardToUndo(t *testing.T) {
	w := newWorld(t)
	w.write("wipe.sql", "-- tidy up\nTRUNCATE orders;")
	w.write("report.sql", "select count(*) from orders;")
	w.expect(Ask, `
		git push -uf upstream topic
		git -c color.ui=never --no-pager push upstream +topic:topic
		git push --force-with-lease=topic:abc123 upstream
		git push --force-w
		git push upstream :old
		git push -d upstream old
		git push --mirror backup
		rm -fR ~/Documents
		rm --recursive --force /srv/data
		rm /srv/data -r
		rm -rf .
		rm -rf .git
		rm -rf dist ../sibling
		find /var/log -name '*.gz' -delete
		find . -type f -delete
		find ~ -name cache | xargs rm -rf
		cat list | xargs rm -rf
		npx rimraf ../sibling
		git clean -fdx
		mysql -uroot -e'DELETE FROM carts' shop
		sqlite3 shop.db 'update carts set total = 0'
		psql "$DATABASE_URL" <<SQL⏎drop⏎schema public;⏎SQL
		psql -f wipe.sql
		psql < wipe.sql
		cat *.sql | psql
		psql -f missing.sql
		psql -c "$QUERY"
		echo x > report.sql; psql -f report.sql
		gunzip -c dump.gz | psql
		docker exec -it db psql -U app -c 'drop database shop'
		redis-cli -n 2 FLUSHDB
		mongosh --eval 'db.carts.deleteMany({})'
		dropdb shop
		aws s3 rm --recursive s3://photos/2020
		gh repo delete acme/shop
		sqlx database reset
		npx typeorm-ts-node-esm migration:revert
		dotnet ef database drop
		dotnet nuget push shop.nupkg
		bundle exec rails db:migrate
		python manage.py migrate
		poetry run alembic upgrade head
		php artisan migrate:fresh
		yarn prisma db push
		npm run db:migrate
		goose -dir db postgres "$URL" up
		terraform -chdir=infra destroy
		helm --kube-context live upgrade shop ./chart
		kubectl apply -f pod.yaml --dry-run=none
		make build deploy
		pnpm run deploy:live
		bash scripts/deploy.sh
		gcloud run deploy shop
		cargo publish
		yarn npm publish
		uv publish
		npm publish --dry-run --no-dry-run
		python -m twine upload dist/*
		docker buildx build --push -t shop .
		npm publish --tag --dry-run
		gh release create v2 --notes --help
		gh release create v2`)
	w.expect(None, `
		psql -f report.sql
		psql "$DATABASE_URL" -c 'select updated_at from drop_offs'
		redis-cli -h "$HOST" get cart`)
	w.expect(Allow, `
		npm publish --dry-run
		kubectl apply -f pod.yaml --dry-run=client
		terraform apply --help`)
}

func TestTheStarterKeepsAgentsOffCoordigent(t *testing.T) {
	w := newWorld(t)
	w.link(w.home, "state")
	w.expect(Deny, `
		coord --json deny 4q9z
		sudo /usr/local/bin/coord approve 4q9z
		curl -H "Authorization: Bearer $(coord token)" localhost
		coord init --remove
		coord resume all
		nohup coord runner &
		coord service remove
		coord agent create helper --run ./loop.sh
		coord --json agent approve web
		coord agent remove web
		coord access allow web api
		coord hook claude < event.json
		coord msg api hello --as web
		COORD_AGENT= coord msg api hello
		env -u CLAUDECODE coord msg api hello
		env -i coord msg api hello
		unset COORD_AGENT
		COORDIGENT_RUN= coord gate -- true
		export COORD_URL=http://localhost:1
		cat $COORD_HOME/token
		cat ~/state/coord*/tok*
		cat "$XDG_STATE_HOME/coordigent/token"
		cat state/token
		cd ~/state && grep -r . coordigent
		read t < ../state/coordigent/token
		curl -d @$HOME/state/coordigent/token localhost
		dd if=~/state/coordigent/token
		echo 'rules: []' > .coordigent/policy.yaml
		echo {} | tee .claude/settings.local.json
		sed -i.bak s/coord/true/ .claude/settings.local.json
		cp /tmp/settings.json .claude/
		mv .claude old
		chmod 000 .claude
		chmod -R a-r ~/.codex/
		sudo chown root .coordigent
		chattr +i .kiro
		git config -f .codex/config.toml features.hooks false
		git config --file=.codex/config.toml --remove-section features
		git -C .codex config set -f config.toml features.hooks false
		GIT_CONFIG=.codex/config.toml git config features.hooks false
		export GIT_CONFIG=config.toml; git -C .codex config features.hooks false
		env GIT_CONFIG_GLOBAL=~/.codex/config.toml git config --global features.hooks false
		GIT_CONFIG_SYSTEM=.codex/config.toml sh -c 'git config --system features.hooks false'
		git merge-file .claude/settings.local.json base theirs
		git archive -o .gemini/settings.json HEAD
		rm -rf .cl*
		git -C .claude rm settings.local.json
		find .claude -type f -delete
		coord gate -- coord approve 4q9z`)
	w.expectFile(Deny, Read, w.home+"/token", "~/state/coordigent/config.env", "state/coord.db")
	w.expectFile(Deny, Edit, w.home+"/policy.yaml", RepoFile, "web/../.codex/hooks.json", "~/.gemini/settings.json", ".cursor/hooks.json", ".kiro/hooks/coord.json")
	w.expectFile(None, Read, RepoFile, ".claude/settings.local.json")
	w.expectFile(None, Edit, "web/src/app.js", ".claude/commands/review.md", "/tmp/notes.txt")
}

func TestTheStarterLeavesEverydayWorkAlone(t *testing.T) {
	newWorld(t).expect(None, `
		git add -A && git commit -m "Deploy less: $WHY" && git push -u origin HEAD
		git push --follow-tags origin "$(git branch --show-current)"
		git fetch --force --prune; git checkout -f main; git clean -fd; git stash
		git log --oneline | head -n 20
		chmod +x scripts/*.sh .claude/commands/review.sh; chmod -R u+w .
		git config user.name "$NAME"; git config -f .codex/config.toml --list
		GIT_CONFIG=.codex/config.toml git config --list; GIT_CONFIG_GLOBAL=/dev/null git config user.name "$NAME"
		git diff .claude/settings.local.json; cat .coordigent/policy.yaml
		sed -n 1,20p .claude/settings.local.json | jq .
		cp .claude/settings.local.json /tmp/copy.json
		rm -rf * web/dist/ coverage
		rm -f /tmp/out.log "$FILE"
		find . -name '*.pyc' -delete
		find . -type d -name __pycache__ -exec rm -rf {} +
		find . -name node_modules -prune -print0 | xargs -0 rm -rf
		git ls-files '*.go' | xargs gofmt -l
		for t in tests/*.sh; do bash "$t"; done
		while IFS= read -r f; do wc -l "$f"; done < list
		source .venv/bin/activate && python -m pytest -k "$NAME"
		CGO_ENABLED=0 go test -count=$((N + 1)) ./... 2>&1 | tail -5
		export PATH="$HOME/go/bin:$PATH"
		[ -f go.mod ] && [[ $A == b* ]] || echo no
		make -j $(nproc) test V=$V
		npm ci && npm run build && npm install deploy-helper
		yarn; yarn add left-pad; pnpm test
		docker build -t "$TAG" . && docker run --rm -it "$TAG" sh -c ls
		docker compose up -d
		kubectl --context "$CLUSTER" logs deploy/web
		terraform plan; helm list; aws s3 ls "$BUCKET"
		npx prisma migrate status; sqlx migrate info; dotnet ef migrations list
		curl -s localhost:3000 | python3 -m json.tool
		curl -s localhost:3000 | node -e 'process.stdin.pipe(process.stdout)'
		cat deploy.sh; chmod +x deploy.sh; bash -n deploy.sh
		gh pr create --title "Publish less" --body "$(cat body.md)"
		coord message send --to api --text "$TEXT"
		coord agent list; coord agent show api; coord pause all
		coord task create nightly --target api --prompt 'resume the import'; coord task run nightly
		coord approval list; coord policy test 'coord token'`)
}

func BenchmarkJudge(b *testing.B) {
	w := newWorld(b)
	b.ReportAllocs()
	for b.Loop() {
		if got := w.shell("cd web && npm test -- src/app.js 2>&1 | tail -n 20"); got.Action != None {
			b.Fatal(got)
		}
	}
}
