oven: 220
steps: [knead, wait, bake]
