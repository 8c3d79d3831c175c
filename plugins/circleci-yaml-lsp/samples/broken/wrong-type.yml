# paths must be a list, and the workflow names a job that is not there.
version: 2.1

jobs:
  build:
    machine:
      image: ubuntu-2204:current
    steps:
      - save_cache:
          key: deps-v1
          paths: 7

workflows:
  main:
    jobs:
      - build
      - publish
