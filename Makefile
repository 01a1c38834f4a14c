PREFIX ?= $(HOME)/.local
VERSION ?= 0.1.0
export CGO_ENABLED = 0

BUILD = go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'
SEANCE = resources/bin/seance

.PHONY: build install uninstall test race fuzz lint demo picture bench dist clean

build:
	$(BUILD) -o $(SEANCE) ./cmd/seance
	ln -sf seance resources/bin/hermes

# The binary is renamed into place, so that sessions which run the old one are undisturbed.
install: build
	mkdir -p '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 $(SEANCE) '$(DESTDIR)$(PREFIX)/bin/.seance.next'
	mv -f '$(DESTDIR)$(PREFIX)/bin/.seance.next' '$(DESTDIR)$(PREFIX)/bin/seance'
	packaging/share.sh $(SEANCE) '$(DESTDIR)$(PREFIX)/share'
	$(if $(DESTDIR),,'$(PREFIX)/bin/seance' install $(INSTALL_FLAGS))

uninstall:
	$(if $(DESTDIR),,'$(PREFIX)/bin/seance' uninstall)
	cd '$(DESTDIR)$(PREFIX)' && rm -f bin/seance share/man/man1/seance.1 share/bash-completion/completions/seance \
		share/zsh/site-functions/_seance share/fish/vendor_completions.d/seance.fish

# Most tests wait on Hermes rather than compute, so more run at once than there are cores.
test:
	go test -tags e2e,system -count=1 -timeout 20m -parallel 4 ./...

race:
	CGO_ENABLED=1 LAB_RACE=1 go test -race -count=1 -timeout 30m -parallel 3 ./...

FUZZTIME ?= 30s
fuzz:
	go test ./pty -run '^$$' -fuzz FuzzKeys -fuzztime $(FUZZTIME)
	go test ./pty -run '^$$' -fuzz FuzzScreen -fuzztime $(FUZZTIME)
	go test ./hooks -run '^$$' -fuzz FuzzFrames -fuzztime $(FUZZTIME)
	go test ./internal/headroom -run '^$$' -fuzz FuzzHash -fuzztime $(FUZZTIME)
	go test ./internal/yamledit -run '^$$' -fuzz FuzzAdd -fuzztime $(FUZZTIME)

lint:
	golangci-lint run
	GOOS=linux go vet ./...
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
