CARGO ?= cargo
TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
MOTO_VERSION := 5.2.7
MOTO := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/tagsweep/moto-$(MOTO_VERSION)
SEEDS ?= 10000
# The test crate of each platform. With no PLATFORM, `make soak` runs them all.
TESTS_aws := simulated
TESTS_gcp := gcp
TESTS_azure := azure
TESTS_vsphere := vsphere
TESTS_ := $(TESTS_aws) $(TESTS_gcp) $(TESTS_azure) $(TESTS_vsphere)
VERSION = $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml | head -n 1)
DIST = tagsweep-$(VERSION)-$(shell rustc --print host-tuple)

.PHONY: demo test lint soak mutants bench release dist

demo:
	$(CARGO) build --locked --bins --examples
	scripts/demo.sh $(TARGET_DIR)/debug $(PLATFORM)

test: $(MOTO)/installed
	MOTO_VENV=$(MOTO) $(CARGO) test --locked

$(MOTO)/installed:
	python3 -m venv $(MOTO)
	$(MOTO)/bin/pip install --quiet 'moto[server]==$(MOTO_VERSION)'
	touch $@

# Needs the programs that .ci/tools installs.
lint:
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --all-targets -- --deny warnings
	$(CARGO) deny --locked check licenses bans sources
	shellcheck .ci/run .ci/tools .ci/lint-deploy scripts/*.sh
	ruff check --no-cache --line-length 120 --select E,F,I,B,UP scripts tests
	mypy --cache-dir /dev/null --strict scripts
	.ci/lint-deploy

# SEEDS is a count or FROM..TO. docs/simulator.md says which test takes which seeds.
soak:
	SEEDS=$(SEEDS) $(CARGO) test --locked --config profile.dev.opt-level=2 \
		$(addprefix --test ,$(or $(TESTS_$(PLATFORM)),$(error PLATFORM must be aws or gcp or azure or vsphere))) \
		-- random:: --test-threads 1 --nocapture

mutants:
	scripts/mutants.sh

release:
	$(CARGO) build --locked --release --bins --examples

bench: release
	scripts/bench.py $(TARGET_DIR)/release $(if $(PEER),--peer $(PEER)) $(CASES)

dist: release
	rm -rf dist/$(DIST)
	mkdir -p dist/$(DIST)/completions
	cp -R $(TARGET_DIR)/release/tagsweep LICENSE README.md docs deploy dist/$(DIST)/
	cd dist/$(DIST) && ./tagsweep man man \
		&& ./tagsweep completions bash >completions/tagsweep.bash \
		&& ./tagsweep completions zsh >completions/_tagsweep \
		&& ./tagsweep completions fish >completions/tagsweep.fish
	tar -C dist -czf dist/$(DIST).tar.gz $(DIST)
	rm -rf dist/$(DIST)
