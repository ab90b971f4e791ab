version: v2
modules:
  - path: protos
lint:
  use: [STANDARD, COMMENTS]
breaking:
  use: [FILE]
