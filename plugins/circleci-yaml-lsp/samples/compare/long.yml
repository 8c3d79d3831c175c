# Releases differ in speed, which shows only on a long file.
version: 2.1

jobs:
  part-1:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 1
          command: make part-1
  part-2:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 2
          command: make part-2
  part-3:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 3
          command: make part-3
  part-4:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 4
          command: make part-4
  part-5:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 5
          command: make part-5
  part-6:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 6
          command: make part-6
  part-7:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 7
          command: make part-7
  part-8:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 8
          command: make part-8
  part-9:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 9
          command: make part-9
  part-10:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 10
          command: make part-10
  part-11:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 11
          command: make part-11
  part-12:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 12
          command: make part-12
  part-13:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 13
          command: make part-13
  part-14:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 14
          command: make part-14
  part-15:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 15
          command: make part-15
  part-16:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 16
          command: make part-16
  part-17:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 17
          command: make part-17
  part-18:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 18
          command: make part-18
  part-19:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 19
          command: make part-19
  part-20:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 20
          command: make part-20
  part-21:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 21
          command: make part-21
  part-22:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 22
          command: make part-22
  part-23:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 23
          command: make part-23
  part-24:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 24
          command: make part-24
  part-25:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 25
          command: make part-25
  part-26:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 26
          command: make part-26
  part-27:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 27
          command: make part-27
  part-28:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 28
          command: make part-28
  part-29:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 29
          command: make part-29
  part-30:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 30
          command: make part-30
  part-31:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 31
          command: make part-31
  part-32:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 32
          command: make part-32
  part-33:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 33
          command: make part-33
  part-34:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 34
          command: make part-34
  part-35:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 35
          command: make part-35
  part-36:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 36
          command: make part-36
  part-37:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 37
          command: make part-37
  part-38:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 38
          command: make part-38
  part-39:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 39
          command: make part-39
  part-40:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 40
          command: make part-40
  part-41:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 41
          command: make part-41
  part-42:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 42
          command: make part-42
  part-43:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 43
          command: make part-43
  part-44:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 44
          command: make part-44
  part-45:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 45
          command: make part-45
  part-46:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 46
          command: make part-46
  part-47:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 47
          command: make part-47
  part-48:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 48
          command: make part-48
  part-49:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 49
          command: make part-49
  part-50:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 50
          command: make part-50
  part-51:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 51
          command: make part-51
  part-52:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 52
          command: make part-52
  part-53:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 53
          command: make part-53
  part-54:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 54
          command: make part-54
  part-55:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 55
          command: make part-55
  part-56:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 56
          command: make part-56
  part-57:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 57
          command: make part-57
  part-58:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 58
          command: make part-58
  part-59:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 59
          command: make part-59
  part-60:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 60
          command: make part-60
  part-61:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 61
          command: make part-61
  part-62:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 62
          command: make part-62
  part-63:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 63
          command: make part-63
  part-64:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 64
          command: make part-64
  part-65:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 65
          command: make part-65
  part-66:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 66
          command: make part-66
  part-67:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 67
          command: make part-67
  part-68:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 68
          command: make part-68
  part-69:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 69
          command: make part-69
  part-70:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 70
          command: make part-70
  part-71:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 71
          command: make part-71
  part-72:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 72
          command: make part-72
  part-73:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 73
          command: make part-73
  part-74:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 74
          command: make part-74
  part-75:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 75
          command: make part-75
  part-76:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 76
          command: make part-76
  part-77:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 77
          command: make part-77
  part-78:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 78
          command: make part-78
  part-79:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 79
          command: make part-79
  part-80:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 80
          command: make part-80
  part-81:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 81
          command: make part-81
  part-82:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 82
          command: make part-82
  part-83:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 83
          command: make part-83
  part-84:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 84
          command: make part-84
  part-85:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 85
          command: make part-85
  part-86:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 86
          command: make part-86
  part-87:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 87
          command: make part-87
  part-88:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 88
          command: make part-88
  part-89:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 89
          command: make part-89
  part-90:
    machine:
      image: ubuntu-2204:current
    steps:
      - checkout
      - run:
          name: Part 90
          command: make part-90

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
      - part-76:
          requires: [part-75]
      - part-77:
          requires: [part-76]
      - part-78:
          requires: [part-77]
      - part-79:
          requires: [part-78]
      - part-80:
          requires: [part-79]
      - part-81:
          requires: [part-80]
      - part-82:
          requires: [part-81]
      - part-83:
          requires: [part-82]
      - part-84:
          requires: [part-83]
      - part-85:
          requires: [part-84]
      - part-86:
          requires: [part-85]
      - part-87:
          requires: [part-86]
      - part-88:
          requires: [part-87]
      - part-89:
          requires: [part-88]
      - part-90:
          requires: [part-89]
