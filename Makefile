# Every target installs what it needs: the pinned Bun into .tools, then the locked packages.
BUN_VERSION := $(shell sed -n 's/.*"packageManager": "bun@\(.*\)".*/\1/p' package.json)
BUN_HOME := .tools/bun-$(BUN_VERSION)
BUN := $(BUN_HOME)/node_modules/.bin/bun
PRISM_VERSION := 5.14.2
PRISM := .tools/prism-$(PRISM_VERSION)/node_modules/.bin/prism
UV_VERSION := 0.13.15
PEERS := .tools/peers/node_modules/.installed
SCIPY := .tools/scipy/.installed
SCHEMATHESIS := .tools/schemathesis/.installed
CONFORMANCE := .tools/conformance/node_modules/.installed
SENDERS := .tools/senders/node_modules/.installed
HARBOR := .tools/harbor/.installed
PACKAGES := node_modules/.installed
# Their apps and servers install packages from npm.
ONLINE_PEERS := ./test/peers/harbor.peer.ts
NPM_INSTALL := npm install --no-save --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel=error

export PATH := $(CURDIR)/$(BUN_HOME)/node_modules/.bin:$(PATH)

.PHONY: build docs release demo browser confinement test pins test-stacks test-peers test-install lint format bench clean
.DELETE_ON_ERROR:

build: $(PACKAGES)
	$(BUN) bin/build.ts

docs: $(PACKAGES)
	$(BUN) bin/docs.ts

release: $(PACKAGES)
	$(BUN) bin/release.ts

demo: build
	dist/pdesk demo

browser: $(PACKAGES)
	bin/install-browser.sh

confinement:
	bin/install-bubblewrap.sh

# Nothing here needs an extra certificate, and with one every start of Node reads the whole store.
# Most files spend part of their time waiting for a process, so it takes three to keep two cores busy.
test: build browser confinement
	env -u NODE_EXTRA_CA_CERTS $(BUN) test --timeout 60000 --parallel=3 --no-isolate \
		--timings=.tools/timings.json --update-timings ./src ./test

pins: build browser confinement
	rm -rf test/fixtures/pinned
	PDESK_REWRITE_PINS=1 $(BUN) test --timeout 60000 ./test/pinned.test.ts

test-stacks: build browser confinement
	$(BUN) test --timeout 240000 --parallel=2 --no-isolate \
		--timings=.tools/stack-timings.json --update-timings $(wildcard ./test/stacks/*.stack.ts)

test-peers: build browser confinement $(PEERS) $(SCIPY) $(SCHEMATHESIS) $(CONFORMANCE) $(SENDERS) $(HARBOR)
	test/peers/offline.sh $(BUN) test --timeout 240000 --max-concurrency 4 $(filter-out $(ONLINE_PEERS),$(wildcard ./test/peers/*.peer.ts))
	$(BUN) test --timeout 240000 --max-concurrency 2 $(ONLINE_PEERS)

test-install: build browser confinement
	$(BUN) test --timeout 600000 ./test/install/npm.install.ts

lint: $(PACKAGES)
	$(BUN) run --bun biome ci --error-on-warnings --colors=off .
	$(BUN) run --bun tsc
	$(BUN) run --bun tsc -p tsconfig.in-page.json
	$(BUN) bin/lint-scripts.ts

format: $(PACKAGES)
	$(BUN) run --bun biome check --write .

bench: build browser confinement $(PRISM)
	PRISM=$(CURDIR)/$(PRISM) $(BUN) bin/bench.ts $(ONLY)

clean:
	rm -rf dist node_modules .tools

# npm may be set to skip install scripts, so the one that puts Bun in place is run by name.
$(BUN):
	$(NPM_INSTALL) --prefix $(BUN_HOME) bun@$(BUN_VERSION)
	cd $(BUN_HOME)/node_modules/bun && node install.js

$(PACKAGES): package.json bun.lock | $(BUN)
	$(BUN) install --frozen-lockfile
	touch $@

$(PEERS): test/peers/package.json test/peers/package-lock.json
	mkdir -p .tools/peers
	cp $^ .tools/peers
	cd .tools/peers && npm ci --no-audit --no-fund --ignore-scripts --loglevel=error
	cd .tools/peers/node_modules/@anthropic-ai/claude-code && node install.cjs
	cd .tools/peers/node_modules/opencode-ai && node postinstall.mjs
	touch $@

$(SCIPY): test/peers/requirements.txt
	python3 -m venv .tools/scipy
	.tools/scipy/bin/pip install --quiet --disable-pip-version-check --only-binary :all: -r $<
	touch $@

$(SCHEMATHESIS): test/peers/schemathesis-requirements.txt
	python3 -m venv .tools/schemathesis
	.tools/schemathesis/bin/pip install --quiet --disable-pip-version-check --no-compile --only-binary :all: --no-deps -r $<
	touch $@

$(CONFORMANCE) $(SENDERS): .tools/%/node_modules/.installed: test/peers/%/package.json test/peers/%/package-lock.json
	mkdir -p .tools/$*
	cp $^ .tools/$*
	cd .tools/$* && npm ci --no-audit --no-fund --ignore-scripts --loglevel=error
	touch $@

# uv takes a fifth of pip's time for these, but does not read pip's settings, such as a mirror.
$(HARBOR): test/peers/harbor-requirements.txt test/peers/recent-python.sh
	rm -rf .tools/harbor
	"$$(test/peers/recent-python.sh .tools/python)" -m venv .tools/harbor
	.tools/harbor/bin/pip install --quiet --disable-pip-version-check uv==$(UV_VERSION)
	.tools/harbor/bin/uv pip install --quiet --python .tools/harbor --no-deps -r $< || \
		.tools/harbor/bin/pip install --quiet --disable-pip-version-check --no-compile --prefer-binary --no-deps -r $<
	touch $@

$(PRISM):
	$(NPM_INSTALL) --prefix .tools/prism-$(PRISM_VERSION) @stoplight/prism-cli@$(PRISM_VERSION)
