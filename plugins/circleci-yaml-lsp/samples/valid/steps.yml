# The common steps. No sample names a registry orb or an image, as the server would look those up.
version: 2.1

parameters:
  deploy:
    type: boolean
    default: false

commands:
  greet:
    parameters:
      who:
        type: string
    steps:
      - run: echo "héllo << parameters.who >>"

jobs:
  build:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - restore_cache:
          keys: [deps-v1]
      - greet:
          who: world
      - save_cache:
          key: deps-v1
          paths: [vendor]
      - persist_to_workspace:
          root: .
          paths: [dist]
  deploy:
    machine:
      image: ubuntu-2204:current
    steps:
      - attach_workspace:
          at: .
      - run: ./deploy

workflows:
  main:
    when: << pipeline.parameters.deploy >>
    jobs:
      - build
      - deploy:
          requires: [build]
