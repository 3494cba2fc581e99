version: "2"

run:
  build-tags: [gpu]

linters:
  default: standard
  enable: [copyloopvar, errorlint, intrange, misspell, nolintlint, revive, unconvert]
  exclusions:
    presets: [std-error-handling]
    rules:
      # avo's instructions are meant to read as assembly.
      - path: simd/gen/
        text: dot-imports

formatters:
  enable: [gofmt, goimports]
