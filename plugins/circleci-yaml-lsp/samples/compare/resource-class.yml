# Releases differ on whether they know a bad resource class, image or Xcode without the network.
version: 2.1

jobs:
  build:
    machine:
      image: ubuntu-2204:current
    resource_class: enormous
    steps:
      - checkout
  old:
    machine:
      image: ubuntu-9999:never
    steps:
      - checkout
  mac:
    macos:
      xcode: 1.0.0
    steps:
      - checkout

workflows:
  main:
    jobs:
      - build
      - old
      - mac
