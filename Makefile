CARGO ?= cargo
TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/tagsweep
# The optimised build has its own compiler, and so its own folder.
RELEASE_DIR ?= $(CACHE)/dist$(if $(SYSTEM_CC),-system-cc)
RELEASE = $(RELEASE_DIR)/release
MOTO_VERSION := 5.2.7
MOTO := $(CACHE)/moto-$(MOTO_VERSION)
BOTO3_VERSION := 1.45.9
BOTO3 := $(CACHE)/boto3-$(BOTO3_VERSION)
SEEDS ?= 10000
# The test crate of each platform. With no PLATFORM, `make soak` runs them all.
TESTS_aws := simulated
TESTS_gcp := gcp
TESTS_azure := azure
TESTS_vsphere := vsphere
TESTS_ := $(TESTS_aws) $(TESTS_gcp) $(TESTS_azure) $(TESTS_vsphere)
VERSION = $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml | head -n 1)
DIST = tagsweep-$(VERSION)-$(shell rustc --print host-tuple)

.PHONY: demo build needs-rust test lint soak mutants bench release portable dist check-dist live-test

demo: build
	scripts/demo.sh $(TARGET_DIR)/debug $(PLATFORM)

build: needs-rust
	$(CARGO) build --locked --bins --examples

needs-rust:
	@CARGO=$(firstword $(CARGO)) scripts/needs.sh rust

test: needs-rust $(MOTO)/installed
	MOTO_VENV=$(MOTO) $(CARGO) test --locked --workspace

$(MOTO)/installed:
	@scripts/needs.sh python
	python3 -m venv $(MOTO)
	$(MOTO)/bin/pip install --quiet 'moto[server]==$(MOTO_VERSION)'
	touch $@

# Needs the programs that .ci/tools installs.
lint:
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --workspace --all-targets -- --deny warnings
	$(CARGO) deny --locked check licenses bans sources
	shellcheck .ci/* scripts/*.sh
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

release: needs-rust
	$(CARGO) build --locked --release --bins --examples

# On Linux it links against glibc 2.28. With SYSTEM_CC=1 it needs no conda, and links against this machine's.
portable: needs-rust
	CARGO='$(CARGO)' SYSTEM_CC=$(SYSTEM_CC) scripts/build-release.sh $(RELEASE_DIR)

bench: portable
	scripts/bench.py $(RELEASE) $(if $(PEER),--peer $(PEER)) $(CASES)

dist: portable
	$(if $(SYSTEM_CC)$(filter-out Linux,$(shell uname -s)),,scripts/check-symbols.sh $(RELEASE)/tagsweep)
	scripts/package.sh $(RELEASE)/tagsweep $(DIST)

check-dist: dist
	.ci/check-tarball dist/$(DIST).tar.gz $(RELEASE)/examples/tagsweep-sim

# Makes and deletes things in a real AWS account: see docs/live-test.md. Only the command line can name that account.
ifneq ($(filter live-test,$(MAKECMDGOALS)),)
ifneq ($(origin ACCOUNT),command line)
$(error usage: make live-test ACCOUNT=123456789012 REGION=us-east-1)
endif
ifeq ($(REGION),)
$(error usage: make live-test ACCOUNT=123456789012 REGION=us-east-1)
endif
endif
live-test: $(BOTO3)/installed $(if $(BINARY),,build)
	PYTHONPATH=scripts $(BOTO3)/bin/python -m live_test '$(or $(BINARY),$(TARGET_DIR)/debug/tagsweep)' \
		--account '$(ACCOUNT)' --region '$(REGION)' $(if $(filter command,$(origin YES)),$(if $(filter 1,$(YES)),--yes))

$(BOTO3)/installed:
	@scripts/needs.sh python
	python3 -m venv $(BOTO3)
	$(BOTO3)/bin/pip install --quiet 'boto3==$(BOTO3_VERSION)'
	touch $@
