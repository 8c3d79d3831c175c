targets:
  circleci-yaml:
    upstream: CircleCI-Public/circleci-yaml-language-server
    assets:
      - darwin-arm64-lsp
      - darwin-amd64-lsp
      - linux-amd64-lsp
      - linux-arm64-lsp
      - schema.json
    pins:
      - lock: plugins/circleci-yaml-lsp/pins.json
    hover:
      schema: schema.json
      output: plugins/circleci-yaml-lsp/hover.json
    bump:
      - plugins/circleci-yaml-lsp/.claude-plugin/plugin.json
    probe:
      plugin: plugins/circleci-yaml-lsp
      valid: [plugins/circleci-yaml-lsp/samples/valid/*.yml]
      broken: [plugins/circleci-yaml-lsp/samples/broken/*.yml]
      compare: [plugins/circleci-yaml-lsp/samples/compare/*.yml]
    test: go test ./...
    pr:
      labels: [automated]
