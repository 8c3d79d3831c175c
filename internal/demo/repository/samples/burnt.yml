oven: 900
steps:
  - ""
