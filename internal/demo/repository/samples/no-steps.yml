oven: 180
