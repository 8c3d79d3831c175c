# Releases differ in speed, which shows only on a long file with many parameters.
version: 2.1

parameters:
  flags:
    type: string
    default: -j2

jobs:
  part-1:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-1
      - run: make << pipeline.parameters.flags >> check-1
      - run: make << pipeline.parameters.flags >> pack-1
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-1
  part-2:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-2
      - run: make << pipeline.parameters.flags >> check-2
      - run: make << pipeline.parameters.flags >> pack-2
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-2
  part-3:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-3
      - run: make << pipeline.parameters.flags >> check-3
      - run: make << pipeline.parameters.flags >> pack-3
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-3
  part-4:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-4
      - run: make << pipeline.parameters.flags >> check-4
      - run: make << pipeline.parameters.flags >> pack-4
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-4
  part-5:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-5
      - run: make << pipeline.parameters.flags >> check-5
      - run: make << pipeline.parameters.flags >> pack-5
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-5
  part-6:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-6
      - run: make << pipeline.parameters.flags >> check-6
      - run: make << pipeline.parameters.flags >> pack-6
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-6
  part-7:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-7
      - run: make << pipeline.parameters.flags >> check-7
      - run: make << pipeline.parameters.flags >> pack-7
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-7
  part-8:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-8
      - run: make << pipeline.parameters.flags >> check-8
      - run: make << pipeline.parameters.flags >> pack-8
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-8
  part-9:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-9
      - run: make << pipeline.parameters.flags >> check-9
      - run: make << pipeline.parameters.flags >> pack-9
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-9
  part-10:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-10
      - run: make << pipeline.parameters.flags >> check-10
      - run: make << pipeline.parameters.flags >> pack-10
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-10
  part-11:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-11
      - run: make << pipeline.parameters.flags >> check-11
      - run: make << pipeline.parameters.flags >> pack-11
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-11
  part-12:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-12
      - run: make << pipeline.parameters.flags >> check-12
      - run: make << pipeline.parameters.flags >> pack-12
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-12
  part-13:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-13
      - run: make << pipeline.parameters.flags >> check-13
      - run: make << pipeline.parameters.flags >> pack-13
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-13
  part-14:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-14
      - run: make << pipeline.parameters.flags >> check-14
      - run: make << pipeline.parameters.flags >> pack-14
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-14
  part-15:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-15
      - run: make << pipeline.parameters.flags >> check-15
      - run: make << pipeline.parameters.flags >> pack-15
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-15
  part-16:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-16
      - run: make << pipeline.parameters.flags >> check-16
      - run: make << pipeline.parameters.flags >> pack-16
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-16
  part-17:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-17
      - run: make << pipeline.parameters.flags >> check-17
      - run: make << pipeline.parameters.flags >> pack-17
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-17
  part-18:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-18
      - run: make << pipeline.parameters.flags >> check-18
      - run: make << pipeline.parameters.flags >> pack-18
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-18
  part-19:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-19
      - run: make << pipeline.parameters.flags >> check-19
      - run: make << pipeline.parameters.flags >> pack-19
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-19
  part-20:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-20
      - run: make << pipeline.parameters.flags >> check-20
      - run: make << pipeline.parameters.flags >> pack-20
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-20
  part-21:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-21
      - run: make << pipeline.parameters.flags >> check-21
      - run: make << pipeline.parameters.flags >> pack-21
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-21
  part-22:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-22
      - run: make << pipeline.parameters.flags >> check-22
      - run: make << pipeline.parameters.flags >> pack-22
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-22
  part-23:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-23
      - run: make << pipeline.parameters.flags >> check-23
      - run: make << pipeline.parameters.flags >> pack-23
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-23
  part-24:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-24
      - run: make << pipeline.parameters.flags >> check-24
      - run: make << pipeline.parameters.flags >> pack-24
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-24
  part-25:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-25
      - run: make << pipeline.parameters.flags >> check-25
      - run: make << pipeline.parameters.flags >> pack-25
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-25
  part-26:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-26
      - run: make << pipeline.parameters.flags >> check-26
      - run: make << pipeline.parameters.flags >> pack-26
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-26
  part-27:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-27
      - run: make << pipeline.parameters.flags >> check-27
      - run: make << pipeline.parameters.flags >> pack-27
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-27
  part-28:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-28
      - run: make << pipeline.parameters.flags >> check-28
      - run: make << pipeline.parameters.flags >> pack-28
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-28
  part-29:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-29
      - run: make << pipeline.parameters.flags >> check-29
      - run: make << pipeline.parameters.flags >> pack-29
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-29
  part-30:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-30
      - run: make << pipeline.parameters.flags >> check-30
      - run: make << pipeline.parameters.flags >> pack-30
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-30
  part-31:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-31
      - run: make << pipeline.parameters.flags >> check-31
      - run: make << pipeline.parameters.flags >> pack-31
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-31
  part-32:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-32
      - run: make << pipeline.parameters.flags >> check-32
      - run: make << pipeline.parameters.flags >> pack-32
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-32
  part-33:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-33
      - run: make << pipeline.parameters.flags >> check-33
      - run: make << pipeline.parameters.flags >> pack-33
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-33
  part-34:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-34
      - run: make << pipeline.parameters.flags >> check-34
      - run: make << pipeline.parameters.flags >> pack-34
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-34
  part-35:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-35
      - run: make << pipeline.parameters.flags >> check-35
      - run: make << pipeline.parameters.flags >> pack-35
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-35
  part-36:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-36
      - run: make << pipeline.parameters.flags >> check-36
      - run: make << pipeline.parameters.flags >> pack-36
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-36
  part-37:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-37
      - run: make << pipeline.parameters.flags >> check-37
      - run: make << pipeline.parameters.flags >> pack-37
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-37
  part-38:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-38
      - run: make << pipeline.parameters.flags >> check-38
      - run: make << pipeline.parameters.flags >> pack-38
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-38
  part-39:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-39
      - run: make << pipeline.parameters.flags >> check-39
      - run: make << pipeline.parameters.flags >> pack-39
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-39
  part-40:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-40
      - run: make << pipeline.parameters.flags >> check-40
      - run: make << pipeline.parameters.flags >> pack-40
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-40
  part-41:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-41
      - run: make << pipeline.parameters.flags >> check-41
      - run: make << pipeline.parameters.flags >> pack-41
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-41
  part-42:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-42
      - run: make << pipeline.parameters.flags >> check-42
      - run: make << pipeline.parameters.flags >> pack-42
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-42
  part-43:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-43
      - run: make << pipeline.parameters.flags >> check-43
      - run: make << pipeline.parameters.flags >> pack-43
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-43
  part-44:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-44
      - run: make << pipeline.parameters.flags >> check-44
      - run: make << pipeline.parameters.flags >> pack-44
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-44
  part-45:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-45
      - run: make << pipeline.parameters.flags >> check-45
      - run: make << pipeline.parameters.flags >> pack-45
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-45
  part-46:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-46
      - run: make << pipeline.parameters.flags >> check-46
      - run: make << pipeline.parameters.flags >> pack-46
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-46
  part-47:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-47
      - run: make << pipeline.parameters.flags >> check-47
      - run: make << pipeline.parameters.flags >> pack-47
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-47
  part-48:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-48
      - run: make << pipeline.parameters.flags >> check-48
      - run: make << pipeline.parameters.flags >> pack-48
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-48
  part-49:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-49
      - run: make << pipeline.parameters.flags >> check-49
      - run: make << pipeline.parameters.flags >> pack-49
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-49
  part-50:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-50
      - run: make << pipeline.parameters.flags >> check-50
      - run: make << pipeline.parameters.flags >> pack-50
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-50
  part-51:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-51
      - run: make << pipeline.parameters.flags >> check-51
      - run: make << pipeline.parameters.flags >> pack-51
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-51
  part-52:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-52
      - run: make << pipeline.parameters.flags >> check-52
      - run: make << pipeline.parameters.flags >> pack-52
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-52
  part-53:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-53
      - run: make << pipeline.parameters.flags >> check-53
      - run: make << pipeline.parameters.flags >> pack-53
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-53
  part-54:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-54
      - run: make << pipeline.parameters.flags >> check-54
      - run: make << pipeline.parameters.flags >> pack-54
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-54
  part-55:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-55
      - run: make << pipeline.parameters.flags >> check-55
      - run: make << pipeline.parameters.flags >> pack-55
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-55
  part-56:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-56
      - run: make << pipeline.parameters.flags >> check-56
      - run: make << pipeline.parameters.flags >> pack-56
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-56
  part-57:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-57
      - run: make << pipeline.parameters.flags >> check-57
      - run: make << pipeline.parameters.flags >> pack-57
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-57
  part-58:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-58
      - run: make << pipeline.parameters.flags >> check-58
      - run: make << pipeline.parameters.flags >> pack-58
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-58
  part-59:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-59
      - run: make << pipeline.parameters.flags >> check-59
      - run: make << pipeline.parameters.flags >> pack-59
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-59
  part-60:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-60
      - run: make << pipeline.parameters.flags >> check-60
      - run: make << pipeline.parameters.flags >> pack-60
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-60
  part-61:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-61
      - run: make << pipeline.parameters.flags >> check-61
      - run: make << pipeline.parameters.flags >> pack-61
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-61
  part-62:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-62
      - run: make << pipeline.parameters.flags >> check-62
      - run: make << pipeline.parameters.flags >> pack-62
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-62
  part-63:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-63
      - run: make << pipeline.parameters.flags >> check-63
      - run: make << pipeline.parameters.flags >> pack-63
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-63
  part-64:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-64
      - run: make << pipeline.parameters.flags >> check-64
      - run: make << pipeline.parameters.flags >> pack-64
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-64
  part-65:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-65
      - run: make << pipeline.parameters.flags >> check-65
      - run: make << pipeline.parameters.flags >> pack-65
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-65
  part-66:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-66
      - run: make << pipeline.parameters.flags >> check-66
      - run: make << pipeline.parameters.flags >> pack-66
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-66
  part-67:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-67
      - run: make << pipeline.parameters.flags >> check-67
      - run: make << pipeline.parameters.flags >> pack-67
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-67
  part-68:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-68
      - run: make << pipeline.parameters.flags >> check-68
      - run: make << pipeline.parameters.flags >> pack-68
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-68
  part-69:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-69
      - run: make << pipeline.parameters.flags >> check-69
      - run: make << pipeline.parameters.flags >> pack-69
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-69
  part-70:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-70
      - run: make << pipeline.parameters.flags >> check-70
      - run: make << pipeline.parameters.flags >> pack-70
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-70
  part-71:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-71
      - run: make << pipeline.parameters.flags >> check-71
      - run: make << pipeline.parameters.flags >> pack-71
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-71
  part-72:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-72
      - run: make << pipeline.parameters.flags >> check-72
      - run: make << pipeline.parameters.flags >> pack-72
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-72
  part-73:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-73
      - run: make << pipeline.parameters.flags >> check-73
      - run: make << pipeline.parameters.flags >> pack-73
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-73
  part-74:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-74
      - run: make << pipeline.parameters.flags >> check-74
      - run: make << pipeline.parameters.flags >> pack-74
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-74
  part-75:
    machine:
      image: ubuntu-2204:current
    steps:
      - run: make << pipeline.parameters.flags >> part-75
      - run: make << pipeline.parameters.flags >> check-75
      - run: make << pipeline.parameters.flags >> pack-75
      - run:
          name: Ship with << pipeline.parameters.flags >>
          command: make << pipeline.parameters.flags >> ship-75

workflows:
  main:
    jobs:
      - part-1
      - part-2:
          requires: [part-1]
      - part-3:
          requires: [part-2]
      - part-4:
          requires: [part-3]
      - part-5:
          requires: [part-4]
      - part-6:
          requires: [part-5]
      - part-7:
          requires: [part-6]
      - part-8:
          requires: [part-7]
      - part-9:
          requires: [part-8]
      - part-10:
          requires: [part-9]
      - part-11:
          requires: [part-10]
      - part-12:
          requires: [part-11]
      - part-13:
          requires: [part-12]
      - part-14:
          requires: [part-13]
      - part-15:
          requires: [part-14]
      - part-16:
          requires: [part-15]
      - part-17:
          requires: [part-16]
      - part-18:
          requires: [part-17]
      - part-19:
          requires: [part-18]
      - part-20:
          requires: [part-19]
      - part-21:
          requires: [part-20]
      - part-22:
          requires: [part-21]
      - part-23:
          requires: [part-22]
      - part-24:
          requires: [part-23]
      - part-25:
          requires: [part-24]
      - part-26:
          requires: [part-25]
      - part-27:
          requires: [part-26]
      - part-28:
          requires: [part-27]
      - part-29:
          requires: [part-28]
      - part-30:
          requires: [part-29]
      - part-31:
          requires: [part-30]
      - part-32:
          requires: [part-31]
      - part-33:
          requires: [part-32]
      - part-34:
          requires: [part-33]
      - part-35:
          requires: [part-34]
      - part-36:
          requires: [part-35]
      - part-37:
          requires: [part-36]
      - part-38:
          requires: [part-37]
      - part-39:
          requires: [part-38]
      - part-40:
          requires: [part-39]
      - part-41:
          requires: [part-40]
      - part-42:
          requires: [part-41]
      - part-43:
          requires: [part-42]
      - part-44:
          requires: [part-43]
      - part-45:
          requires: [part-44]
      - part-46:
          requires: [part-45]
      - part-47:
          requires: [part-46]
      - part-48:
          requires: [part-47]
      - part-49:
          requires: [part-48]
      - part-50:
          requires: [part-49]
      - part-51:
          requires: [part-50]
      - part-52:
          requires: [part-51]
      - part-53:
          requires: [part-52]
      - part-54:
          requires: [part-53]
      - part-55:
          requires: [part-54]
      - part-56:
          requires: [part-55]
      - part-57:
          requires: [part-56]
      - part-58:
          requires: [part-57]
      - part-59:
          requires: [part-58]
      - part-60:
          requires: [part-59]
      - part-61:
          requires: [part-60]
      - part-62:
          requires: [part-61]
      - part-63:
          requires: [part-62]
      - part-64:
          requires: [part-63]
      - part-65:
          requires: [part-64]
      - part-66:
          requires: [part-65]
      - part-67:
          requires: [part-66]
      - part-68:
          requires: [part-67]
      - part-69:
          requires: [part-68]
      - part-70:
          requires: [part-69]
      - part-71:
          requires: [part-70]
      - part-72:
          requires: [part-71]
      - part-73:
          requires: [part-72]
      - part-74:
          requires: [part-73]
      - part-75:
          requires: [part-74]
