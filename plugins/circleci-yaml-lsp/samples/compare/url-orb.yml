# Releases differ on orbs that are named by a URL.
version: 2.1

orbs:
  tools: https://example.invalid/orbs/tools.yml

jobs:
  build:
    machine:
      image: ubuntu-2204:current
    steps:
      - tools/install

workflows:
  main:
    jobs:
      - build
