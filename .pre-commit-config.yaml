# The checks of `make lint`, with the tools of the active environment. `pre-commit install` adds them.
repos:
  - repo: local
    hooks:
      - id: ruff
        name: ruff
        entry: ruff check --fix
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: ruff format
        language: system
        types_or: [python, markdown]
      - id: import-linter
        name: layers
        entry: lint-imports
        language: system
        files: ^src/
        pass_filenames: false
      - id: mypy
        name: mypy
        entry: mypy
        language: system
        files: ^src/
        pass_filenames: false
