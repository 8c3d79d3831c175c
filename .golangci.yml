version: "2"
linters:
  enable: [bodyclose, errorlint, gocritic, misspell, modernize, nolintlint, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      # A test's own writes to a recorder or a scratch file fail the assertion that follows.
      - path: _test\.go$
        linters: [errcheck]
