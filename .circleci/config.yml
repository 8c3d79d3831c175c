version: 2.1

parameters:
  # A schedule starts every workflow, so it sets this to pick one.
  run-maintenance:
    type: boolean
    default: false

executors:
  go:
    docker:
      - image: cimg/go:1.26

jobs:
  lint:
    executor: go
    steps:
      - checkout
      - run:
          name: gofmt, go vet and golangci-lint
          command: |
            test -z "$(gofmt -l . | tee /dev/stderr)"
            go vet ./...
            go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2 run

  test:
    executor: go
    steps:
      - checkout
      - run:
          name: Test
          command: go run gotest.tools/gotestsum@v1.13.0 --junitfile test-results/go.xml -- -race ./...
      - store_test_results:
          path: test-results

  release:
    executor: go
    steps:
      - checkout
      - run:
          name: Build and publish
          command: |
            go run ./cmd/dist "$CIRCLE_TAG"
            go run github.com/cli/cli/v2/cmd/gh@v2.83.2 release create "$CIRCLE_TAG" dist/* \
              --verify-tag --generate-notes --repo "$CIRCLE_PROJECT_USERNAME/$CIRCLE_PROJECT_REPONAME"

  # Each of the next three jobs builds pinbot from the checkout. None restores a cache or
  # runs a file from the workspace, which upstream's program could have written.
  upstream-prepare:
    executor: go
    steps:
      - checkout
      - run:
          name: Work out the change
          command: go run ./cmd/pinbot run --prepare /tmp/pinbot
      - persist_to_workspace:
          root: /tmp/pinbot
          paths: ["*"]

  upstream-prove:
    executor: go
    steps:
      - checkout
      - attach_workspace:
          at: /tmp/pinbot
      - run:
          name: Probe and test it, away from the token
          command: go run ./cmd/pinbot prove /tmp/pinbot
      - persist_to_workspace:
          root: /tmp/pinbot
          paths: [proofs.json]

  upstream-update:
    executor: go
    steps:
      - checkout
      - attach_workspace:
          at: /tmp/pinbot
      - run:
          name: Derive it again and propose it
          command: go run ./cmd/pinbot run --proven /tmp/pinbot

workflows:
  ci:
    unless: << pipeline.parameters.run-maintenance >>
    jobs:
      - lint:
          filters: {tags: {only: /^v.*/}}
      - test:
          filters: {tags: {only: /^v.*/}}
      - release:
          context: [gh-bot]
          requires: [lint, test]
          filters: {tags: {only: /^v.*/}, branches: {ignore: /.*/}}

  maintenance:
    when: << pipeline.parameters.run-maintenance >>
    jobs:
      - upstream-prepare:
          context: [gh-bot]
      - upstream-prove:
          requires: [upstream-prepare]
      - upstream-update:
          context: [gh-bot]
          requires: [upstream-prove]
          serial-group: << pipeline.project.slug >>/pinbot
