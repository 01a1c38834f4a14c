PREFIX ?= $(HOME)/.local
# zsh and sh leave the tilde of PREFIX=~/x as it is, and a folder named ~ is dangerous to remove.
override PREFIX := $(patsubst ~,$(HOME),$(patsubst ~/%,$(HOME)/%,$(PREFIX)))
VERSION ?= 0.2.0
export CGO_ENABLED = 0

BUILD = go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'
SEANCE = resources/bin/seance

.PHONY: build install uninstall unit test test-system race mutate soak fuzz lint demo picture bench dist clean

build:
	$(BUILD) -o $(SEANCE) ./cmd/seance
	ln -sf seance resources/bin/hermes

install: build
	packaging/prefix.sh install '$(DESTDIR)$(PREFIX)' $(SEANCE)
	$(if $(DESTDIR),,'$(PREFIX)/lib/seance/seance' install $(INSTALL_FLAGS))

# The checkout's own build does it, because the seance in PREFIX may be the Séance app.
uninstall: build
	$(if $(DESTDIR),,$(SEANCE) uninstall $(UNINSTALL_FLAGS))
	packaging/prefix.sh uninstall '$(DESTDIR)$(PREFIX)'

unit:
	@e2e/needs.sh unit
	go test ./...

# Most tests wait on Hermes rather than compute, so more run at once than there are cores.
test:
	@e2e/needs.sh test
	go run ./internal/lab/fetch
	go test -tags e2e -count=1 -timeout 20m -parallel 4 $(TEST_FLAGS) ./...

test-system:
	@e2e/needs.sh test-system
	go run ./internal/lab/fetch -system
	e2e/isolated.sh go test -tags system -count=1 -timeout 20m -parallel 4 $(TEST_FLAGS) ./e2e

race:
	@e2e/needs.sh test-system
	CGO_ENABLED=1 LAB_RACE=1 e2e/isolated.sh go test -tags e2e,system -race -count=1 -timeout 40m -parallel 3 $(TEST_FLAGS) ./...

mutate:
	go run ./status/mutate

SOAK ?= 1h
SEED ?= 1
soak:
	@e2e/needs.sh test
	go run ./soak/run -for $(SOAK) -seed $(SEED)

FUZZTIME ?= 30s
fuzz:
	grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' . | while IFS=: read -r file found; do \
		go test "$${file%/*}" -run '^$$' -fuzz "^$${found#func }\$$" -fuzztime $(FUZZTIME) || exit; \
	done

lint:
	golangci-lint run
	GOOS=linux go vet -tags e2e ./...
	GOOS=linux go vet -tags system ./e2e
	GOOS=darwin go vet ./...
	ruff check .
	ruff format --check .
	mypy

demo:
	go run ./demo

picture:
	go run ./demo -picture docs

bench:
	go run ./bench $(ONLY)

dist: build
	BUILD="$(BUILD)" packaging/dist.sh $(VERSION)

clean:
	rm -rf resources/bin dist
