GO ?= go
GOLANGCI_LINT ?= golangci-lint

.PHONY: build install test test-race lint clean

build: ## Build every program into bin/.
	$(GO) build -o bin/ ./cmd/...

install: ## Install every program into GOBIN.
	$(GO) install ./cmd/...

test: ## Run the tests. They need only Go.
	$(GO) test ./...

test-race: ## Run the tests under the race detector, which needs a C compiler.
	$(GO) test -race ./...

lint: ## Run go vet and golangci-lint on every module.
	$(GO) vet ./...
	$(GOLANGCI_LINT) run ./...
	cd internal/tools/mergekeys && $(GO) vet ./... && $(GOLANGCI_LINT) run ./...

clean:
	rm -rf bin
