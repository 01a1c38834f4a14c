version: "2"
run:
  build-tags: [e2e, system]
linters:
  enable: [errorlint, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    misspell:
      ignore-rules: [mosquitto] # A program.
    errcheck:
      # Closing what was only read, and printing to a stream that nobody can be told about.
      exclude-functions: [(*os.File).Close, golang.org/x/sys/unix.Close]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
