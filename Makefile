PYTHON ?= python3
VENV := .venv/.installed
BIN := .venv/bin
CLUSTER := $(BIN)/python -m tests.cluster
MAINTENANCE := PYTHONPATH=scripts $(BIN)/python -m maintenance
# Each worker runs a cluster of its own, in about 1 GB and a quarter of a core: it mostly waits for OLM.
WORKERS ?= 8
PYTEST_ARGS ?=
ENGINE ?= $(firstword $(foreach engine,buildah podman docker,$(if $(shell command -v $(engine)),$(engine))))
CHART_VERSION = $(shell sed -n 's/^version: //p' charts/operators-installer/Chart.yaml)

.PHONY: help demo test test-quick lint test-e2e test-argocd test-flux test-image bench format generate
.PHONY: image package set-version tools cluster-up cluster-down cluster-catalog

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "%-16s %s\n", $$1, $$2 }' Makefile

$(VENV): requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --requirement requirements-dev.txt
	touch $@

demo: $(VENV) ## Install and upgrade an operator on a local cluster, and clean up
	$(BIN)/python -m tests.demo

test: test-quick test-e2e ## Run the quick checks, then the end-to-end tests

test-quick: lint ## Run everything that needs no cluster: lint, unit and chart tests, helm-unittest, ct lint
	$(CLUSTER) tools quick
	$(BIN)/pytest tests/unit tests/chart tests/model --numprocesses 2 $(PYTEST_ARGS)

lint: $(VENV) ## Run ruff, mypy, import-linter and the generated-file check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=scripts $(BIN)/lint-imports
	$(MAINTENANCE).generate --check

test-e2e: $(VENV) ## Run the end-to-end tests and ct install on real OLM
	$(CLUSTER) tools cluster quick
	$(BIN)/pytest tests/e2e --numprocesses $(WORKERS) --maxschedchunk 1 $(PYTEST_ARGS)

test-argocd: $(VENV) ## Run the tests on real Argo CD
	$(CLUSTER) tools cluster gitops
	$(BIN)/pytest tests/argocd --numprocesses 3 --dist worksteal $(PYTEST_ARGS)

test-flux: $(VENV) ## Run the tests on real Flux
	$(CLUSTER) tools cluster flux
	$(BIN)/pytest tests/flux $(PYTEST_ARGS)

test-image: $(VENV) ## Build the image on a local base and run it against the cluster (needs root and buildah)
	$(CLUSTER) tools cluster
	$(BIN)/pytest tests/image $(PYTEST_ARGS)

.PHONY: test-catalog
test-catalog: WORKERS = 3
test-catalog: $(VENV) ## Compare predicted routes with real OLM, for the file-based catalog DIR or GENERATED=40 graphs
	$(if $(DIR)$(GENERATED),,$(error usage: make test-catalog [DIR=path [COUNT=60]] [GENERATED=40] [SEED=1] [WORKERS=3]))
	PYTHONPATH=scripts $(BIN)/python -m tests.catalog $(if $(SEED),--seed="$$SEED") $(if $(COUNT),--count="$$COUNT") \
		$(if $(GENERATED),--generated="$$GENERATED") --workers="$(WORKERS)" $(if $(DIR),-- "$$DIR")

bench: $(VENV) ## Measure the figures of docs/reference/performance.md (ONLY="hops memory" for some, RUNS=3)
	$(BIN)/python -m tests.bench $(if $(RUNS),--runs="$$RUNS") $(ONLY)

format: $(VENV) ## Format the code, and fix what ruff can
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

generate: $(VENV) ## Write the chart's copy of the Job's code, and the values reference
	$(MAINTENANCE).generate

image: ## Build the Jobs' image (IMAGE=name:tag BASE=image ENGINE=buildah|podman|docker BUILD_FLAGS=...)
	$(if $(ENGINE),,$(error make image needs buildah, podman or docker: install one, or name it with ENGINE=))
	$(ENGINE) build --file image/Containerfile --tag "$(or $(IMAGE),localhost/operators-installer:$(CHART_VERSION))" \
		--label org.opencontainers.image.version=$(CHART_VERSION) $(if $(BASE),--build-arg "BASE=$(BASE)") $(BUILD_FLAGS) .

package: $(VENV) ## Build the chart and the wheel into dist/ (IMAGE=name@sha256:... points the chart at that image)
	$(MAINTENANCE).generate --check
	helm=$$($(CLUSTER) which helm) && $(MAINTENANCE).package --helm "$$helm" --image="$$IMAGE"

set-version: $(VENV) ## Set the version of the chart, the package and the image (VERSION=1.2.3)
	$(if $(VERSION),,$(error usage: make set-version VERSION=1.2.3))
	$(MAINTENANCE).version set -- "$$VERSION"
	$(MAINTENANCE).generate

tools: $(VENV) ## Fetch the pinned tools ahead of time (GROUPS="quick cluster ...")
	$(CLUSTER) tools $(GROUPS)

cluster-up: $(VENV) ## Start the local cluster, or find it running, and write .cluster/env
	$(CLUSTER) up

cluster-down: $(VENV) ## Stop the local cluster and discard its state
	$(CLUSTER) down

cluster-catalog: $(VENV) ## Serve the file-based catalog DIR as CatalogSource NAME in namespace olm
	$(if $(and $(NAME),$(DIR)),,$(error usage: make cluster-catalog NAME=name DIR=path))
	$(CLUSTER) catalog "$(NAME)" "$(DIR)"
