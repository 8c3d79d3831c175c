targets:
  recipe:
    upstream: sandbox/recipe-server
    assets: [darwin-amd64, darwin-arm64, linux-amd64, linux-arm64, schema.json]
    pins:
      - lock: plugin/pins.json
    hover: {schema: schema.json, output: plugin/hover.json}
    bump: [plugin/.claude-plugin/plugin.json]
    probe:
      plugin: plugin
      valid: [samples/bread.yml]
      broken: [samples/no-steps.yml]
      compare: [samples/burnt.yml]
    test: grep -q oven plugin/hover.json
