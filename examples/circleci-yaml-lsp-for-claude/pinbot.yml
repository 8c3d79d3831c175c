# For CIRCLECI-GWP/circleci-yaml-lsp-for-claude. With this file at its top,
# `pinbot run` does the work of the four scripts in its scripts/ folder.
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
      - file: plugins/circleci-yaml-lsp/bin/circleci-yaml-lsp
        patterns:
          - 'VERSION="{version}"'
          - '{asset}) expected_size={size}; expected_sha="{sha256}"'
      - file: plugins/circleci-yaml-lsp/bin/lsp-hover.mjs
        patterns:
          - 'from schema.json @ {version};'
    hover:
      schema: schema.json
      output: plugins/circleci-yaml-lsp/bin/lsp-hover.mjs
      block: generated:hover-docs
      template: |
        const HOVER_DOCS = {
        {{- range .Keys}}
          {{json .Name}}: {{json .Doc}},
        {{- end}}
        };
    bump:
      - plugins/circleci-yaml-lsp/.claude-plugin/plugin.json
      - package.json
    test: npm test
    pr:
      labels: [automated]
