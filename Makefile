LINT_VERSION := v2.15.0
LINT := .tools/golangci-lint

.PHONY: build test lint bench redis-server

build:
	CGO_ENABLED=0 go build -trimpath -o bin/ ./cmd/...

# REQUIRE_REDIS=1 fails the tests that would otherwise skip. Most tests wait on a
# chat's pace and not on a processor, so more run at once than there are cores.
test: redis-server
	REQUIRE_REDIS=1 go test -race -parallel 12 -timeout 14m ./...

lint: $(LINT)-$(LINT_VERSION).installed
	go vet ./...
	$(LINT) run ./...

bench: redis-server
	REQUIRE_REDIS=1 go test -run '^$$' -bench . ./e2e/

redis-server:
	@sh scripts/need-redis.sh

# Naming a version keeps the linter's dependencies out of go.mod.
$(LINT)-$(LINT_VERSION).installed:
	GOBIN="$(CURDIR)/.tools" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	@rm -f $(LINT)-*.installed
	@touch $@
