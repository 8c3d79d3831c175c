# A job without steps: both the schema and the server must object.
version: 2.1

jobs:
  build:
    machine:
      image: ubuntu-2204:current

workflows:
  main:
    jobs:
      - build
