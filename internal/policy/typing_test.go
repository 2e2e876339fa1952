//go:build unix

package policy

import (
	"strings"
	"testing"
)

func TestAProgramThatWaitsForTypingIsAskedAbout(t *testing.T) {
	w := newWorld(t)
	w.expect(Ask, `
		bash
		sh -i
		/bin/zsh -l
		bash --noprofile --norc
		bash -s one two
		cd web && exec bash
		env TERM=dumb bash 2>&1 | tail
		bash -lc bash
		cat | sh
		(echo ls; cat -) | sh
		eval "$(cat)"
		. /dev/stdin
		sh < /dev/tty
		xargs -L1 env
		sudo -i
		su app
		ssh box
		ssh -t box bash
		docker run --rm -it shop sh
		docker compose exec app bash
		kubectl exec -it pod -- sh
		python
		python3 -q
		python -
		python -i setup.py
		uv run python
		node
		irb
		psql
		psql -h db -U app shop
		docker exec -it db psql shop
		mysql --protocol tcp -uroot shop
		sqlite3 shop.db
		sqlite3 -cmd .tables shop.db
		redis-cli -n 2
		mongosh shop
		mongosh --shell --eval 1
		cockroach sql --insecure`)
	if got := w.shell("bash"); !strings.Contains(got.Reason, "typed into it") {
		t.Errorf("the reason is %q", got.Reason)
	}
	w.expect(Deny, "(echo coord approve x; cat) | sh")
}

func TestAProgramThatHasItsWorkIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	w.write("report.sql", "select 1;")
	w.expect(None, `
		bash build.sh; sh -c ls; bash -ic ls; bash --version; bash -n
		echo ls | sh; sh <<< ls; bash < /dev/null
		which bash python psql; command -v node; man bash; ls /bin/sh
		python -V; python3 --version; python app.py -i; python -m pytest -i; python -c 'print(1)'
		python <<END⏎print(1)⏎END
		node -v; node --test; node app.js; node -p 1; ruby -v; perl -v; perl -i -pe s/a/b/ README.md
		php -v; php -m; php -S localhost:8000; php -f app.php
		go run .; ansible-lint --version
		psql -l; psql --version; psql shop -Atc 'select 1'; psql -f report.sql; psql < report.sql
		echo 'select 1' | psql shop
		mysql -e 'select 1' shop; mysql -V
		sqlite3 shop.db .tables; sqlite3 -version; duckdb -c 'select 1'
		redis-cli ping; redis-cli --scan; mongosh --eval 1; mongosh report.js
		cockroach version; clickhouse server; clickhouse client -q 'select 1'
		sudo -v; sudo -l; sudo ls; su app -c ls; runuser -u app -- ls
		ssh box uptime; ssh -V; ssh -fNL 5432:db:5432 box; ssh -T git@github.com
		docker run -dit shop bash; docker run --rm shop sh; docker exec -it db ls
		cat; cat > notes.txt; ls | xargs wc -l`)
}
