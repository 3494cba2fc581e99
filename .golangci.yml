version: "2"

run:
  build-tags: [gpu]

linters:
  default: standard
  enable: [copyloopvar, errorlint, intrange, misspell, nolintlint, revive, unconvert]
  settings:
    misspell:
      ignore-rules: [synchronise]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
