# Releases differ in speed, which shows on a long file that passes many parameters.
version: 2.1

commands:
  make:
    parameters:
      goal: {type: string}
      part: {type: integer}
      quiet: {type: boolean}
    steps:
      - run: make << parameters.goal >> PART=<< parameters.part >> QUIET=<< parameters.quiet >>

jobs:
  part-1:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 1
          quiet: true
  part-2:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 2
          quiet: true
  part-3:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 3
          quiet: true
  part-4:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 4
          quiet: true
  part-5:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 5
          quiet: true
  part-6:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 6
          quiet: true
  part-7:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 7
          quiet: true
  part-8:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 8
          quiet: true
  part-9:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 9
          quiet: true
  part-10:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 10
          quiet: true
  part-11:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 11
          quiet: true
  part-12:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 12
          quiet: true
  part-13:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 13
          quiet: true
  part-14:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 14
          quiet: true
  part-15:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 15
          quiet: true
  part-16:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 16
          quiet: true
  part-17:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 17
          quiet: true
  part-18:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 18
          quiet: true
  part-19:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 19
          quiet: true
  part-20:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 20
          quiet: true
  part-21:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 21
          quiet: true
  part-22:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 22
          quiet: true
  part-23:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 23
          quiet: true
  part-24:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 24
          quiet: true
  part-25:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 25
          quiet: true
  part-26:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 26
          quiet: true
  part-27:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 27
          quiet: true
  part-28:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 28
          quiet: true
  part-29:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 29
          quiet: true
  part-30:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 30
          quiet: true
  part-31:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 31
          quiet: true
  part-32:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 32
          quiet: true
  part-33:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 33
          quiet: true
  part-34:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 34
          quiet: true
  part-35:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 35
          quiet: true
  part-36:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 36
          quiet: true
  part-37:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 37
          quiet: true
  part-38:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 38
          quiet: true
  part-39:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 39
          quiet: true
  part-40:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 40
          quiet: true
  part-41:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 41
          quiet: true
  part-42:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 42
          quiet: true
  part-43:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 43
          quiet: true
  part-44:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 44
          quiet: true
  part-45:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 45
          quiet: true
  part-46:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 46
          quiet: true
  part-47:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 47
          quiet: true
  part-48:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 48
          quiet: true
  part-49:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 49
          quiet: true
  part-50:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 50
          quiet: true
  part-51:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 51
          quiet: true
  part-52:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 52
          quiet: true
  part-53:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 53
          quiet: true
  part-54:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 54
          quiet: true
  part-55:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 55
          quiet: true
  part-56:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 56
          quiet: true
  part-57:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 57
          quiet: true
  part-58:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 58
          quiet: true
  part-59:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 59
          quiet: true
  part-60:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 60
          quiet: true
  part-61:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 61
          quiet: true
  part-62:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 62
          quiet: true
  part-63:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 63
          quiet: true
  part-64:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 64
          quiet: true
  part-65:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 65
          quiet: true
  part-66:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 66
          quiet: true
  part-67:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 67
          quiet: true
  part-68:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 68
          quiet: true
  part-69:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 69
          quiet: true
  part-70:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 70
          quiet: true
  part-71:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 71
          quiet: true
  part-72:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 72
          quiet: true
  part-73:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 73
          quiet: true
  part-74:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 74
          quiet: true
  part-75:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 75
          quiet: true
  part-76:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 76
          quiet: true
  part-77:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 77
          quiet: true
  part-78:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 78
          quiet: true
  part-79:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 79
          quiet: true
  part-80:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 80
          quiet: true
  part-81:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 81
          quiet: true
  part-82:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 82
          quiet: true
  part-83:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 83
          quiet: true
  part-84:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 84
          quiet: true
  part-85:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 85
          quiet: true
  part-86:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 86
          quiet: true
  part-87:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 87
          quiet: true
  part-88:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 88
          quiet: true
  part-89:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 89
          quiet: true
  part-90:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 90
          quiet: true
  part-91:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 91
          quiet: true
  part-92:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 92
          quiet: true
  part-93:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 93
          quiet: true
  part-94:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 94
          quiet: true
  part-95:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 95
          quiet: true
  part-96:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 96
          quiet: true
  part-97:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 97
          quiet: true
  part-98:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 98
          quiet: true
  part-99:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 99
          quiet: true
  part-100:
    machine:
      image: ubuntu-2204:current
    steps:
      - make:
          goal: build
          part: 100
          quiet: true

workflows:
  main:
    jobs:
      - part-1
      - part-2
      - part-3
      - part-4
      - part-5
      - part-6
      - part-7
      - part-8
      - part-9
      - part-10
      - part-11
      - part-12
      - part-13
      - part-14
      - part-15
      - part-16
      - part-17
      - part-18
      - part-19
      - part-20
      - part-21
      - part-22
      - part-23
      - part-24
      - part-25
      - part-26
      - part-27
      - part-28
      - part-29
      - part-30
      - part-31
      - part-32
      - part-33
      - part-34
      - part-35
      - part-36
      - part-37
      - part-38
      - part-39
      - part-40
      - part-41
      - part-42
      - part-43
      - part-44
      - part-45
      - part-46
      - part-47
      - part-48
      - part-49
      - part-50
      - part-51
      - part-52
      - part-53
      - part-54
      - part-55
      - part-56
      - part-57
      - part-58
      - part-59
      - part-60
      - part-61
      - part-62
      - part-63
      - part-64
      - part-65
      - part-66
      - part-67
      - part-68
      - part-69
      - part-70
      - part-71
      - part-72
      - part-73
      - part-74
      - part-75
      - part-76
      - part-77
      - part-78
      - part-79
      - part-80
      - part-81
      - part-82
      - part-83
      - part-84
      - part-85
      - part-86
      - part-87
      - part-88
      - part-89
      - part-90
      - part-91
      - part-92
      - part-93
      - part-94
      - part-95
      - part-96
      - part-97
      - part-98
      - part-99
      - part-100
