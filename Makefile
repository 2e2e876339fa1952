LINT_VERSION := v2.15.0
LINT := .tools/golangci-lint
VSCODE := editors/vscode

.PHONY: build release record test test-clients test-vscode test-vscode-live vscode vsix lint bench chaos chaos-short chaos-mutants redis-server

build:
	CGO_ENABLED=0 go build -trimpath -o bin/ ./cmd/...

# make release VERSION=v1.2.0 [TARGETS=linux/amd64]
release:
	@sh scripts/release.sh "$(VERSION)" $(TARGETS)

# The REQUIREs fail the tests that would otherwise skip. Most tests wait on a
# chat's pace and not on a processor, so more run at once than there are cores.
test: redis-server test-vscode
	@sh scripts/need.sh chromium tmux curl jq
	REQUIRE_REDIS=1 REQUIRE_PROGRAMS=1 go test -race -parallel 12 -timeout 14m ./...

# Writes compat/ and the generated references, unless a change would break a program.
record:
	go test ./compat -count 1 -run PublicFace -record

# These tests have no network, so `go list` fetches what they need to build coord.
test-clients:
	@sh scripts/need-clients.sh
	@go list -deps ./cmd/coord >/dev/null
	go test -tags clients -race -count 1 -parallel 3 -timeout 12m ./e2e/clients/

test-vscode: vscode
	go build -o $(VSCODE)/out/coord ./cmd/coord
	cd $(VSCODE) && npm test

# Needs code-server and chromium on PATH, or in CODE_SERVER and CHROMIUM.
test-vscode-live: vsix
	go build -o $(VSCODE)/out/coord ./cmd/coord
	cd $(VSCODE) && npm run test:live

vsix: vscode
	mkdir -p dist && cp LICENSE $(VSCODE)/
	cd $(VSCODE) && npm run package -- --out "$(CURDIR)/dist/coordigent.vsix"

# Compiling the extension is also its type check.
vscode: $(VSCODE)/node_modules/.package-lock.json
	cd $(VSCODE) && rm -rf out && npm run build

$(VSCODE)/node_modules/.package-lock.json: $(VSCODE)/package-lock.json
	@command -v npm >/dev/null || { echo "The VS Code extension needs Node.js 20 or later, with npm." >&2; exit 1; }
	cd $(VSCODE) && npm ci --no-audit --no-fund

lint: $(LINT)-$(LINT_VERSION).installed
	go vet -tags clients,chaos,bench ./...
	$(LINT) run --build-tags clients,chaos,bench ./...
	cd e2e/bench/asynq && go vet . && "$(CURDIR)/$(LINT)" run .

# make bench BENCH=Send runs some of the rows.
BENCH := .
bench: redis-server
	REQUIRE_REDIS=1 go test -tags bench -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 90m ./e2e/bench/

# The logs and the history of the latest run are left in chaos.out.
SEED := 1
CHAOS = rm -rf chaos.out && mkdir chaos.out && go test -tags chaos -count 1 -v -artifacts -outputdir "$(CURDIR)/chaos.out" ./e2e/chaos/

chaos: redis-server
	$(CHAOS) -timeout 2h -run Chaos -seed $(SEED)

chaos-short: redis-server
	$(CHAOS) -timeout 12m -run 'Chaos|PatchesFit' -seed $(SEED) -requests 600 -rounds 1

chaos-mutants: redis-server
	$(CHAOS) -timeout 60m -run Mutants -seed $(SEED)

redis-server:
	@sh scripts/need.sh redis-server

# Naming a version keeps the linter's dependencies out of go.mod.
$(LINT)-$(LINT_VERSION).installed:
	GOBIN="$(CURDIR)/.tools" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	@rm -f $(LINT)-*.installed
	@touch $@
