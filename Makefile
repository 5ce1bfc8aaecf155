# Keep to GNU make 3.81 and BSD tools: that is what macOS has.
# Recipes end in `exec`, so that Ctrl-C reaches the program and make reports no error.

MODE    ?= graceful
RUNG    ?= graceful
PREFIX  ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS  = -ldflags '-X lastorders/internal/cli.version=$(VERSION)'
KIND     = $(if $(CONTEXT),--context '$(CONTEXT)')

.PHONY: help build learn doctor prepare kind-up kind-demo kind-ladder kind-down test

help:
	@awk -F ':.*## ' '/^##/ { print "\n" substr($$0, 4) } \
		/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' Makefile

## Learn it
learn: build ## go on with the workbook
	@exec bin/workshop lesson next
doctor: ## check this laptop, and say how to fix what is missing
	@exec sh internal/doctor/doctor.sh
prepare: build ## fetch and build everything, for a room with no network
	@exec bin/workshop prepare

## On Kubernetes
kind-up: build ## create the kind cluster, and load the image
	@exec bin/workshop kind up $(KIND)
kind-demo: build ## roll one rung under load, and audit: RUNG=naive
	@exec bin/workshop kind demo '$(RUNG)' $(KIND)
kind-ladder: build ## every rung, in one table
	@exec bin/workshop kind ladder $(KIND)
kind-down: build ## delete the kind cluster
	@exec bin/workshop kind down

## Work on it
build: ## build checkout, drill and workshop into bin/
	@go build $(LDFLAGS) -o bin/ ./cmd/...
test: ## run every test, with the race detector
	go test -race -count=1 -p 2 -timeout 30m ./...
