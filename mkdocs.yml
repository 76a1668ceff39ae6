site_name: partiscore
strict: true
theme: readthedocs

nav:
  - index.md
  - Questions:
      - from-sklearn.md
      - which-measure.md
      - best.md
      - intervals.md
      - differences.md
      - stability.md
  - Fields:
      - objects.md
      - entities.md
      - communities.md
  - Reference:
      - inputs.md
      - command.md
      - measures.md
      - api.md
      - performance.md
      - numerics.md
      - limits.md
      - architecture.md

hooks: [docs/hooks.py]
exclude_docs: |
  hooks.py
  __pycache__/

validation:
  anchors: warn
  omitted_files: warn

markdown_extensions:
  - pymdownx.superfences

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: numpy
            docstring_section_style: list
            docstring_options: { warn_missing_types: false }
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
